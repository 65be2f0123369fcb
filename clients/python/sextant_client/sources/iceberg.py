"""Iceberg tables, through the package `pyiceberg`."""

import os
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import pyarrow as pa
from sextant.v1.catalog_pb2 import Table
from sextant.v1.summary_pb2 import TableStatistics
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.files.listing import File, Place, is_hidden, place_of, s3_settings
from sextant_client.files.rows import DataFile, RowReader
from sextant_client.names import DEFAULT_SCHEMA, display_name
from sextant_client.sources.snapshots import FileSource, Snapshot
from sextant_client.statistics.file_bounds import FileBounds, summarise_bounds

_CATALOG_ADDRESS = re.compile(r"(https?|thrift|sqlite|postgresql(\+\w+)?)://")
_CREDENTIALS = re.compile(r"(?<=://).*@|\?.*")
_METADATA_FILE = re.compile(r"v?(\d+)\b.*\.metadata\.json(\.gz)?")


class IcebergTables(FileSource):
    """The tables of a catalog, or those at a path or an address.

    A catalog is given as pyiceberg's object, by its URI, or by its name in `.pyiceberg.yaml`; its
    namespaces become schemas. Without one, a table is read from its newest metadata file and takes
    its folder's name.
    """

    format_name = "Iceberg"

    def __init__(self, location: File | Any, schema: str = DEFAULT_SCHEMA) -> None:
        is_text = isinstance(location, str | os.PathLike)
        self._catalog: Any = _catalog_at(os.fspath(location)) if is_text else location
        self._location, self._schema = location, schema
        self.has_catalog = self._catalog is not None
        if not self.has_catalog:
            self.origin = f"iceberg {place_of(location).address}"
        else:
            name = os.fspath(location) if is_text else cast(Any, location).name
            self.origin = f"iceberg {_CREDENTIALS.sub('', name)}"
        self._tables: dict[str, Any] = {}  # an identifier in the catalog, or a metadata file

    def names(self) -> list[QualifiedName]:
        found: list[tuple[str, str, Any]]
        if self._catalog is None:
            found = [
                (self._schema, name, file)
                for name, file in _metadata_files(place_of(self._location)).items()
            ]
        else:
            found = [
                (".".join(each[:-1]), each[-1], each) for each in _identifiers(self._catalog, ())
            ]
        names = [QualifiedName(schema=schema, name=name) for schema, name, _ in found]
        self._tables = {
            display_name(name): each[2] for name, each in zip(names, found, strict=True)
        }
        return names

    def snapshot(self, name: QualifiedName) -> Snapshot:
        from pyiceberg.table import StaticTable

        if display_name(name) not in self._tables:
            self.names()
        entry = self._tables[display_name(name)]
        if self._catalog is None:
            return _IcebergSnapshot(StaticTable.from_metadata(entry, _storage_properties()))
        return _IcebergSnapshot(self._catalog.load_table(entry))


def _storage_properties() -> dict[str, str]:
    endpoint, region = s3_settings()
    properties = {"s3.endpoint": endpoint, "s3.region": region}
    return {name: value for name, value in properties.items() if value}


def _catalog_at(location: str) -> Any:
    """Opens the catalog that `location` names. Returns None if it is a path to tables instead."""
    from pyiceberg.catalog import load_catalog
    from pyiceberg.utils.config import Config

    if not _CATALOG_ADDRESS.match(location):
        configured = Config().get_catalog_config(location) if "/" not in location else None
        return configured and load_catalog(location, **_storage_properties() | configured)
    catalog = load_catalog("default", uri=location, **_storage_properties())
    if hasattr(catalog, "engine"):
        # A SQL database may hold several catalogs. If it has one, that is the one meant.
        with catalog.engine.connect() as connection:
            names = connection.exec_driver_sql(
                "SELECT DISTINCT catalog_name FROM iceberg_tables"
            ).all()
        catalog.name = names[0][0] if len(names) == 1 else catalog.name
    return catalog


def _identifiers(catalog: Any, above: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for namespace in sorted(catalog.list_namespaces(above)):
        if len(namespace) > len(above):
            yield from sorted(catalog.list_tables(namespace))
            yield from _identifiers(catalog, namespace)


def _metadata_files(place: Place) -> dict[str, str]:
    """Maps each table's name to the address of its metadata file."""
    if _METADATA_FILE.fullmatch(place.name):
        return {place.path.split("/")[-3]: place.address}
    if newest := _newest_metadata(place):
        return {place.name: newest}
    below = (place.at(entry.path) for entry in place.entries() if not entry.is_file)
    tables = {
        each.name: newest
        for each in below
        if not is_hidden(each.name) and (newest := _newest_metadata(each))
    }
    if not tables:
        raise FileNotFoundError(
            f"{place.address}: there is no Iceberg table; give the folder of a table or a namespace"
        )
    return dict(sorted(tables.items()))


def _newest_metadata(place: Place) -> str | None:
    numbered = [
        (int(found[1]), entry.mtime_ns, entry.path)
        for entry in place.at(f"{place.path}/metadata").entries()
        if (found := _METADATA_FILE.fullmatch(entry.base_name))
    ]
    return place.at(max(numbered)[2]).address if numbered else None


@dataclass
class _IcebergReader(RowReader):
    """A file's `deletes` are pyiceberg's task for it, which lists its delete files."""

    metadata: Any
    io: Any

    def __post_init__(self) -> None:
        self.schema = pa.schema(
            pa.field(each.name, each.type) for each in self.metadata.schema().as_arrow()
        )
        self.is_remote = re.match(r"(?!file:)\w+://", self.metadata.location) is not None

    def read_file(self, file: DataFile, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        from pyiceberg.expressions import AlwaysTrue
        from pyiceberg.io.pyarrow import ArrowScan

        # Select at least one column, or pyiceberg returns no rows.
        columns = self.metadata.schema().select(*schema.names or self.schema.names[:1])
        for batch in ArrowScan(self.metadata, self.io, columns, AlwaysTrue()).to_record_batches(
            [file.deletes]
        ):
            rows = batch.select(schema.names)
            yield rows if rows.schema == schema else rows.cast(schema)


class _IcebergSnapshot(Snapshot):
    def __init__(self, table: Any) -> None:
        self._table = table
        metadata = table.metadata
        self.version = (
            f"{metadata.table_uuid} {metadata.current_snapshot_id} {metadata.current_schema_id}"
        )

    def column_ids(self, version: str) -> dict[str, str]:
        metadata = self._table.metadata
        table_id, schema_id = version.partition(" ")[0], version.rpartition(" ")[2]
        schemas = metadata.schemas if table_id == str(metadata.table_uuid) else ()
        return {
            field.name: str(field.field_id)
            for schema in schemas
            if str(schema.schema_id) == schema_id
            for field in schema.fields
        }

    def reader(self) -> RowReader:
        return _IcebergReader(self._table.metadata, self._table.io)

    def files(self) -> Sequence[DataFile]:
        return self._files

    @cached_property
    def _files(self) -> list[DataFile]:
        try:
            tasks = list(self._table.scan().plan_files())
        except (EOFError, IndexError, KeyError, ValueError, zlib.error) as error:
            raise ValueError(f"its manifests cannot be read: {error}") from error
        # The newest manifest is listed first.
        return [
            DataFile(
                task.file.file_path,
                task.file.file_size_in_bytes,
                " ".join(sorted(deletes.file_path for deletes in task.delete_files)),
                self._partition_of(task.file),
                task,
            )
            for task in reversed(tasks)
        ]

    def _partition_of(self, file: Any) -> dict[str, Any]:
        """The file's partition values.

        Only an identity transform fixes a column's value in a file.
        """
        return {name: file.partition[n] for n, name in self._identity_fields.get(file.spec_id, ())}

    @cached_property
    def _identity_fields(self) -> dict[int, list[tuple[int, str]]]:
        names = {field.field_id: field.name for field in self._table.schema().fields}
        return {
            spec.spec_id: [
                (n, names[field.source_id])
                for n, field in enumerate(spec.fields)
                if str(field.transform) == "identity" and field.source_id in names
            ]
            for spec in self._table.metadata.partition_specs
        }

    def kept_statistics(self, table: Table) -> TableStatistics:
        tasks = [file.deletes for file in self._files]
        files = [task.file for task in tasks]
        bounds = {}
        for field, column in zip(self._table.schema().fields, self.reader().schema, strict=True):
            if not field.field_type.is_primitive or column.type == pa.uuid():
                continue

            def entries(kind: str, field: Any = field) -> list[Any]:
                return [(getattr(file, kind) or {}).get(field.field_id) for file in files]

            least, greatest = (
                pa.array(
                    [
                        None if end is None else _bound(field.field_type, end)
                        for end in entries(kind)
                    ],
                    column.type,
                )
                for kind in ("lower_bounds", "upper_bounds")
            )
            # A file whose counts cover only lower field ids predates this column, so the column is
            # NULL there, unless it has a default.
            nulls = [
                file.record_count
                if file.value_counts
                and field.field_id > max(file.value_counts)
                and field.initial_default is None
                else null
                for file, null in zip(files, entries("null_value_counts"), strict=True)
            ]
            bounds[field.name] = FileBounds(least, greatest, pa.array(nulls, pa.int64()))
        return summarise_bounds(table, _rows_left(tasks), bounds)


def _bound(kind: Any, written: bytes) -> Any:
    """Decodes a bound. A file written before its column was widened to 8 bytes has bounds of 4."""
    from pyiceberg import types
    from pyiceberg.conversions import from_bytes

    narrow = {types.LongType(): types.IntegerType(), types.DoubleType(): types.FloatType()}
    return from_bytes(narrow.get(kind, kind) if len(written) == 4 else kind, written)


def _rows_left(tasks: list[Any]) -> list[int]:
    """Estimates each data file's rows after deletes.

    A delete file may cover several data files, and does not say how many rows it deletes from each.
    """
    unplaced = {deletes: deletes.record_count for task in tasks for deletes in task.delete_files}
    rows = []
    for task in tasks:
        rows.append(task.file.record_count)
        for deletes in task.delete_files:
            taken = min(rows[-1], unplaced[deletes])
            rows[-1] -= taken
            unplaced[deletes] -= taken
    return rows
