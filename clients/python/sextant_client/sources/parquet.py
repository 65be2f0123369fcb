"""A folder in which each Parquet file, and each folder of them, is a table."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from sextant.v1.catalog_pb2 import Table
from sextant.v1.summary_pb2 import TableStatistics
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.column_types import table_of
from sextant_client.files import File, TableFormatError, open_files, refuse_if_within_table_format
from sextant_client.names import DEFAULT_SCHEMA
from sextant_client.sources.source import Source, Unreadable
from sextant_client.statistics.rows import open_rows, summarise_rows


class ParquetFolder(Source):
    def __init__(self, folder: File, schema: str = DEFAULT_SCHEMA) -> None:
        refuse_if_within_table_format(Path(folder))
        self._schema = schema
        self.paths = {
            path.name.removesuffix(".parquet"): path
            for path in sorted(Path(folder).resolve().iterdir())
            if not path.name.startswith((".", "_"))
            and (path.suffix == ".parquet" or any(path.rglob("*.parquet")))
        }

    def relations(self) -> Iterator[Table | Unreadable]:
        for table, path in self.paths.items():
            name = QualifiedName(schema=self._schema, name=table)
            try:
                yield table_of(name, open_files([path]).schema)
            except (pa.ArrowException, OSError, TableFormatError) as error:
                yield Unreadable(name, str(error))

    def statistics(self, table: Table, *, scan: bool) -> TableStatistics:
        path = self.paths[table.name.name]
        if scan:
            statistics = summarise_rows(open_rows(path), table)
        else:
            statistics = TableStatistics(rows=open_files([path]).count_rows())
        statistics.bytes = sum(Path(file).stat().st_size for file in open_files([path]).files)
        statistics.source = "Parquet files"
        return statistics
