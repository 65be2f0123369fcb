"""Opens the rows that a caller passes in, as an Arrow stream or as files."""

import os
from collections.abc import Sequence
from typing import Any, Protocol

import pyarrow as pa
from sextant.v1 import types_pb2 as types
from sextant.v1.catalog_pb2 import Table

from sextant_client.files.csv import read_csv
from sextant_client.files.listing import File, list_files, place_of
from sextant_client.files.parquet import ParquetFiles
from sextant_client.files.rows import ParquetReader


class ArrowStream(Protocol):
    """An Arrow table or reader, or a DataFrame of pandas, Polars or DuckDB."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Rows = ArrowStream | File | Sequence[File]


def open_rows(rows: Rows, table: Table | None = None) -> pa.RecordBatchReader:
    """Where types are inferred, as from CSV, the text columns of `table` stay text."""
    if hasattr(rows, "__arrow_c_stream__"):
        return pa.RecordBatchReader.from_stream(rows)
    if isinstance(rows, str | os.PathLike):
        rows = [rows]
    if not isinstance(rows, Sequence):
        raise TypeError(f"a {type(rows).__name__} is neither statistics, rows nor files")
    if not rows:
        raise ValueError("no files are given")
    columns = table.columns if table else ()
    texts = {column.name.lower() for column in columns if column.type.id == types.TYPE_ID_STRING}
    listings = [(place, list_files(place)) for place in map(place_of, rows)]
    files = [place.at(file.path) for place, listed in listings for file in listed]
    if files and all(".csv" in file.name.lower() for file in files):
        return read_csv(files, texts)
    parts = [ParquetFiles(place, listed, texts) for place, listed in listings]
    schema = pa.unify_schemas([part.reader.schema for part in parts], promote_options="permissive")
    readers = ((ParquetReader(part.reader.filesystem, schema), part.files) for part in parts)
    return pa.RecordBatchReader.from_batches(
        schema, (batch for reader, files in readers for batch in reader.batches(files, schema))
    )
