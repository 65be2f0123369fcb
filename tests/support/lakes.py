"""Delta Lake and Iceberg tables, written by their own libraries."""

import json
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pyarrow as pa
from sextant_client import DeltaTables, IcebergTables
from sextant_client.files.listing import place_of


class DeltaLake:
    kind = "delta"

    def __init__(self, location: str, _scratch: Path) -> None:
        self.location = location
        self._storage = {"allow_http": "true"} if "://" in location else None

    def source(self) -> DeltaTables:
        return DeltaTables(self.location)

    def table(self) -> Any:
        from deltalake import DeltaTable

        return DeltaTable(self.location, storage_options=self._storage)

    def append(self, rows: pa.Table, partition_by: str | None = None) -> None:
        from deltalake import write_deltalake

        write_deltalake(
            self.location,
            rows,
            mode="append",
            schema_mode="merge",
            partition_by=partition_by,
            storage_options=self._storage,
        )

    def delete(self, condition: str) -> None:
        self.table().delete(condition)

    def compact(self) -> None:
        self.table().optimize.compact()

    def rows(self) -> pa.Table:
        from deltalake import QueryBuilder

        return pa.table(
            QueryBuilder().register("t", self.table()).execute("SELECT * FROM t").read_all()
        )

    def commit(self, *actions: dict[str, Any]) -> None:
        """Writes the next entry of the log, for what the library reads but cannot write."""
        log = place_of(f"{self.location}/_delta_log")
        version = sum(entry.extension == "json" for entry in log.entries())
        if not log.scheme:
            log.filesystem.create_dir(log.path)
        with log.filesystem.open_output_stream(f"{log.path}/{version:020}.json") as stream:
            stream.write("\n".join(map(json.dumps, actions)).encode())

    def damage_file_list(self) -> None:
        self.commit({"add": {"size": "a path is missing"}})


class IcebergLake:
    kind = "iceberg"

    def __init__(self, location: str, scratch: Path) -> None:
        from pyiceberg.catalog import load_catalog

        self.location, self.catalog_uri = location, f"sqlite:///{scratch}/catalog.db"
        storage = (
            {"s3.endpoint": os.environ["AWS_ENDPOINT_URL"], "s3.region": "us-east-1"}
            if "://" in location
            else {}
        )
        self.catalog = load_catalog("lake", uri=self.catalog_uri, **storage)
        self.catalog.create_namespace_if_not_exists("sales")
        self._name = ("sales", location.rpartition("/")[2])

    def source(self) -> IcebergTables:
        return IcebergTables(self.location)

    def table(self) -> Any:
        return self.catalog.load_table(self._name)

    def append(self, rows: pa.Table, partition_by: str | None = None) -> None:
        if not self.catalog.table_exists(self._name):
            table = self.catalog.create_table(self._name, rows.schema, location=self.location)
            if partition_by:
                table.update_spec().add_identity(partition_by).commit()
        self.table().update_schema().union_by_name(rows.schema).commit()
        self.table().append(rows)

    def delete(self, condition: str) -> None:
        self.table().delete(condition)

    def compact(self) -> None:
        self.table().overwrite(self.rows())

    def rows(self) -> pa.Table:
        return self.table().scan().to_arrow()

    def damage_file_list(self) -> None:
        self.append(self.rows()[:1])
        table = self.table()
        manifest = place_of(table.current_snapshot().manifests(table.io)[0].manifest_path)
        with manifest.filesystem.open_output_stream(manifest.path) as stream:
            stream.write(b"Obj\x01 and no more")


# The two libraries need different versions of Python.
Lake: type[DeltaLake | IcebergLake] = IcebergLake if find_spec("pyiceberg") else DeltaLake
