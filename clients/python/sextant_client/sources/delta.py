"""Delta Lake tables, through the package `deltalake`."""

from collections.abc import Sequence
from functools import cached_property, reduce
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
from sextant.v1.catalog_pb2 import Table
from sextant.v1.summary_pb2 import TableStatistics
from sextant.v1.types_pb2 import QualifiedName
from xxhash import xxh3_64_hexdigest

from sextant_client.files.listing import File, Place, is_hidden, place_of, s3_settings
from sextant_client.files.rows import DataFile, ParquetReader, open_parquet
from sextant_client.names import DEFAULT_SCHEMA
from sextant_client.sources.snapshots import FileSource, Snapshot
from sextant_client.statistics.file_bounds import FileBounds, summarise_bounds

_KNOWN_FEATURES = {
    "columnMapping",
    "deletionVectors",
    "timestampNtz",
    "typeWidening",
    "v2Checkpoint",
    "vacuumProtocolCheck",
}


class DeltaTables(FileSource):
    """The Delta Lake table at a path or an address, or else the tables in its subfolders.

    Each table takes its folder's name. Credentials come from the environment.
    """

    format_name = "Delta Lake"

    def __init__(self, location: File, schema: str = DEFAULT_SCHEMA) -> None:
        self._place, self._schema = place_of(location), schema
        self.origin = f"delta {self._place.address}"
        self._tables: dict[str, Place] = {}

    def names(self) -> list[QualifiedName]:
        places = [self._place]
        if not _is_table(self._place):
            below = (
                self._place.at(entry.path) for entry in self._place.entries() if not entry.is_file
            )
            places = [place for place in below if not is_hidden(place.name) and _is_table(place)]
        if not places:
            raise FileNotFoundError(f"{self._place.address}: there is no Delta Lake table")
        self._tables = {place.name: place for place in places}
        return [QualifiedName(schema=self._schema, name=name) for name in sorted(self._tables)]

    def snapshot(self, name: QualifiedName) -> Snapshot:
        if name.name not in self._tables:
            self.names()
        return _DeltaSnapshot(self._tables[name.name])


def _is_table(place: Place) -> bool:
    return place.at(f"{place.path}/_delta_log").is_folder()


def _load(place: Place, **options: Any) -> Any:
    from deltalake import DeltaTable

    endpoint, region = s3_settings()
    storage = {"max_retries": "3"}
    if place.scheme == "s3://" and endpoint and region:
        is_plain = str(endpoint.startswith("http://")).lower()
        storage |= {"aws_endpoint": endpoint, "aws_region": region, "allow_http": is_plain}
    return DeltaTable(place.address, storage_options=storage if place.scheme else None, **options)


def _physical_names(table: Any) -> dict[str, str]:
    """Maps each column to its name in the files. Empty without column mapping."""
    if table.metadata().configuration.get("delta.columnMapping.mode", "none") == "none":
        return {}
    fields = table.schema().fields
    return {f.name: f.metadata.get("delta.columnMapping.physicalName", f.name) for f in fields}


class _DeltaSnapshot(Snapshot):
    def __init__(self, place: Place) -> None:
        self._place = place
        self._head = _load(place, without_files=True)
        # A table that is made again counts its versions from 0, under a new id.
        self.version = f"{self._head.metadata().id} {self._head.version()}"

    @cached_property
    def _table(self) -> Any:
        features = set(self._head.protocol().reader_features or ())
        if unknown := sorted(features - _KNOWN_FEATURES):
            raise ValueError(
                f"the table needs the Delta Lake feature {unknown[0]}, which is not supported"
            )
        return _load(self._place, version=self._head.version())

    @cached_property
    def _actions(self) -> pa.Table:
        actions = pa.table(self._table.get_add_actions())
        return actions.sort_by([("modification_time", "ascending"), ("path", "ascending")])

    @cached_property
    def _stored_names(self) -> dict[str, str]:
        return _physical_names(self._head)

    def column_ids(self, version: str) -> dict[str, str]:
        from deltalake.exceptions import DeltaError

        table_id, _, number = version.partition(" ")
        if version == self.version or not self._stored_names:
            return self._stored_names
        if table_id != self._head.metadata().id:
            return {}
        try:
            earlier = _load(self._place, version=int(number), without_files=True)
        except DeltaError:
            return {}
        return _physical_names(earlier) or {f.name: f.name for f in earlier.schema().fields}

    def reader(self) -> ParquetReader:
        fields = pa.schema(self._table.schema().to_arrow())
        schema = pa.schema(pa.field(field.name, field.type) for field in fields)
        return ParquetReader(self._place.filesystem, schema, self._stored_names)

    def files(self) -> Sequence[DataFile]:
        return self._files

    @cached_property
    def _files(self) -> list[DataFile]:
        masks = self._deletion_vectors()
        names = self._head.metadata().partition_columns
        values = [self._of_files("partition", name).to_pylist() for name in names]
        files = []
        for written, size, *partition in zip(
            self._actions["path"].to_pylist(),
            self._actions["size_bytes"].to_pylist(),
            *values,
            strict=True,
        ):
            path = self._path_of(written)
            mask = masks.get(path)
            revision = "" if mask is None else xxh3_64_hexdigest(mask.cast(pa.int8()).buffers()[1])
            files.append(
                DataFile(path, size, revision, dict(zip(names, partition, strict=True)), mask)
            )
        if masks.keys() - {file.path for file in files}:
            raise ValueError("a deletion vector is of a file that the table does not list")
        return files

    def _path_of(self, written: str) -> str:
        """Converts a URL from the log to a path. URLs are relative, except in a shallow clone."""
        path = unquote(written)
        if "://" in written or written.startswith("file:"):
            return path.partition("://")[2] if "://" in written else path.removeprefix("file:")
        return f"{self._place.path}/{path}"

    def _deletion_vectors(self) -> dict[str, pa.Array]:
        if "deletionVectors" not in (self._table.protocol().reader_features or ()):
            return {}
        root = self._table.table_uri.rstrip("/") + "/"
        return {
            self._path_of(url.as_py().removeprefix(root)): mask.values
            for batch in pa.RecordBatchReader.from_stream(self._table.deletion_vectors())
            for url, mask in zip(batch["filepath"], batch["selection_vector"], strict=True)
        }

    def _of_files(self, kind: str, column: str) -> pa.Array:
        """A column's entry in each file's partition values, or in one of its statistics."""
        if kind in self._actions.column_names:
            entries = self._actions[kind].combine_chunks()
            for name in (self._stored_names.get(column, column), column):
                if entries.type.get_field_index(name) >= 0:
                    return entries.flatten()[entries.type.get_field_index(name)]
        return pa.nulls(len(self._actions))

    def kept_statistics(self, table: Table) -> TableStatistics:
        rows = []
        for file, count in zip(self._files, self._actions["num_records"].to_pylist(), strict=True):
            if count is None:
                count = open_parquet(self._place.filesystem, file.path).metadata.num_rows
            rows.append(count - (0 if file.deletes is None else file.deletes.false_count))
        bounds = {}
        for field in self.reader().schema:
            if field.name in self._head.metadata().partition_columns:
                values = self._of_files("partition", field.name)
                nulls = [
                    count if is_null else 0
                    for count, is_null in zip(rows, values.is_null().to_pylist(), strict=True)
                ]
                bounds[field.name] = FileBounds(values, values, pa.array(nulls, pa.int64()))
            elif not pa.types.is_nested(field.type):
                least, greatest = (
                    self._of_files(end, field.name).cast(field.type) for end in ("min", "max")
                )
                bounds[field.name] = FileBounds(least, greatest, self._nulls(field.name, rows))
        return summarise_bounds(table, rows, bounds)

    def _nulls(self, column: str, rows: list[int]) -> pa.Array:
        """The column's NULL count in each file.

        If a file has counts for other columns but not for this one, although other files do, then
        the file lacks the column, and all its rows are NULL.
        """
        counts = self._of_files("null_count", column)
        if counts.null_count in (0, len(counts)):
            return counts
        has_counts = reduce(pc.or_, map(pc.is_valid, self._actions["null_count"].flatten()))
        return pc.if_else(pc.and_(counts.is_null(), has_counts), pa.array(rows), counts)
