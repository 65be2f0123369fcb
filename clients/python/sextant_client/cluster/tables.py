"""The files that a query reads, and each instance's share of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sextant.v1.catalog_pb2 import Distribution
from sextant.v1.plan_pb2 import FragmentQuery
from sextant.v1.planner_pb2 import WhatIf
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.client import Client
from sextant_client.column_types import table_of
from sextant_client.errors import SextantError
from sextant_client.files.rows import DataFile, ParquetReader, RowReader
from sextant_client.importing import Importer
from sextant_client.local_choices import renamed_columns
from sextant_client.names import display_name
from sextant_client.sources.origins import source_of
from sextant_client.sources.snapshots import Snapshot

_MOST_PLACEMENTS = 4


@dataclass(frozen=True)
class StoredTable:
    """A snapshot of a table, or a share of one."""

    reader: RowReader
    files: Sequence[DataFile]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def is_local_parquet(self) -> bool:
        is_whole = all(file.deletes is None for file in self.files)
        return isinstance(self.reader, ParquetReader) and not self.reader.is_remote and is_whole

    def check_readable(self, scan: FragmentQuery.Scan) -> None:
        """Refuses a struct under Delta's column mapping.

        Mapping renames a struct's fields too, and the reader maps only whole columns.
        """
        is_mapped = isinstance(self.reader, ParquetReader) and self.reader.stored_names
        for column in scan.columns:
            if is_mapped and "struct<" in str(self.reader.schema.field(column.name).type):
                name = f"{display_name(scan.table)}.{column.name}"
                raise SextantError("UNIMPLEMENTED", f"{name} is a struct under column mapping")

    def shared_out(self, instances: int) -> list["StoredTable"]:
        """Splits the table into shares of about equal bytes.

        A Parquet file may span several shares.
        """
        shares: list[list[DataFile]] = [[] for _ in range(instances)]
        length, start = max(self.size, 1) / instances, 0
        for file in self.files:
            if isinstance(self.reader, ParquetReader):
                cuts = [(n * length - start) / max(file.size, 1) for n in range(1, instances)]
                ends = [0.0, *(min(max(cut, 0.0), 1.0) for cut in cuts), 1.0]
                for share, low, high in zip(shares, ends, ends[1:], strict=False):
                    share += [replace(file, portion=(low, high))] if low < high else []
            else:
                shares[min(int((start + file.size / 2) / length), instances - 1)].append(file)
            start += file.size
        if isinstance(self.reader, ParquetReader) and self.files:
            # An empty share gets an empty portion of a file, so that the engine infers the same
            # types.
            shares = [files or [replace(self.files[0], portion=(0.0, 0.0))] for files in shares]
        return [StoredTable(self.reader, files) for files in shares]


def open_table(client: Client, name: QualifiedName) -> StoredTable:
    """Opens the table's current version.

    If its columns have changed, it is imported again first.
    """
    table = client.table(name)
    if table is None or (source := source_of(client, table)) is None:
        reason = "a cluster reads only tables that were imported from Parquet, Delta or Iceberg"
        raise SextantError("FAILED_PRECONDITION", f'table "{display_name(name)}": {reason}')
    snapshot = source.snapshot(name)
    reader = snapshot.reader()
    is_same_shape = table.columns == table_of(name, reader.schema).columns
    if not is_same_shape or _has_renamed_columns(client, name, snapshot):
        Importer(client, table.database).add_files(source, name, scan=True, progress=lambda _: None)
    return StoredTable(reader, snapshot.files())


def _has_renamed_columns(client: Client, name: QualifiedName, snapshot: Snapshot) -> bool:
    """Whether a column that was imported has another name now, as when two have swapped names."""
    if not (column_ids := snapshot.column_ids(snapshot.version)):
        return False
    imported = client.source_calls.version(name).partition(" ")[2]
    return bool(renamed_columns(snapshot.column_ids(imported), column_ids))


def placements(tables: Sequence[tuple[QualifiedName, StoredTable]]) -> Iterator[list[WhatIf]]:
    """Yields alternative distributions of the tables, for the planner to cost.

    Every worker can reach every file, so it may read a smaller table whole rather than receive it
    in a motion. Each alternative divides the largest tables among the workers, and treats the rest
    as replicated. The last alternative divides all of them.
    """
    by_size = [name for name, table in sorted(tables, key=lambda each: -each[1].size)]
    for shared in (*range(1, min(len(tables), _MOST_PLACEMENTS)), len(tables)):
        kinds = [Distribution.KIND_RANDOM] * shared + [Distribution.KIND_REPLICATED] * len(tables)
        yield [
            WhatIf(table=name, distribution=Distribution(kind=kind))
            for name, kind in zip(by_size, kinds, strict=False)
        ]
