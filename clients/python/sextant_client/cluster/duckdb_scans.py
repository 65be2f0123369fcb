"""Shows DuckDB an instance's share of a table as a view."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import duckdb
import pyarrow as pa

from sextant_client.cluster.tables import StoredTable
from sextant_client.engines.engine import text_literal
from sextant_client.files.rows import WHOLE, DataFile, ParquetReader, open_parquet, row_groups_in
from sextant_client.names import quoted

_MOST_BRANCHES = 64


def attach_share(
    db: duckdb.DuckDBPyConnection, name: str, share: StoredTable, columns: Sequence[str]
) -> None:
    """DuckDB reads plain local files itself, and the format's own reader streams it any others."""
    reader = share.reader
    schema = pa.schema(map(reader.schema.field, columns))
    if (
        isinstance(reader, ParquetReader)
        and not reader.is_remote
        and all(map(_is_plain, share.files))
    ):
        with suppress(duckdb.BinderException):  # no file of some branch has a column
            if branches := _branches(db, reader, share.files, schema):
                db.execute(f"CREATE VIEW {name} AS {' UNION ALL '.join(branches)}")
                return
    db.register(name, reader.read(share.files, columns).__arrow_c_stream__())


def _is_plain(file: DataFile) -> bool:
    """DuckDB would take some paths for patterns."""
    return file.deletes is None and not re.search(r"[*?[]", file.path)


def _branches(
    db: duckdb.DuckDBPyConnection,
    reader: ParquetReader,
    files: Sequence[DataFile],
    schema: pa.Schema,
) -> list[str]:
    """One SELECT for the whole files of each partition, and one for each part of a file."""
    groups: dict[object, list[DataFile]] = defaultdict(list)
    for file in files:
        values = tuple(file.partition.get(name) for name in schema.names)
        groups[values, file.portion == WHOLE or file.path].append(file)
    if len(groups) > _MOST_BRANCHES:
        return []
    kinds = db.from_arrow(schema.empty_table()).types
    branches = []
    for first, *others in groups.values():
        values = []
        for column, kind in zip(schema, kinds, strict=True):
            value = quoted(reader.stored_names.get(column.name, column.name))
            if column.name in first.partition:
                fixed = pa.table([pa.array([first.partition[column.name]], column.type)], ["v"])
                ((text,),) = db.from_arrow(fixed).project("v::VARCHAR").fetchall()
                value = "NULL" if text is None else text_literal(text)
            values.append(f"{value}::{kind} AS {quoted(column.name)}")
        paths = ", ".join(text_literal(file.path) for file in (first, *others))
        options, where = "hive_partitioning = false", ""
        if others:
            options += ", union_by_name = true"
        elif first.portion != WHOLE:
            _, rows = row_groups_in(
                open_parquet(reader.filesystem, first.path).metadata, first.portion
            )
            options += ", file_row_number = true"
            where = f"WHERE file_row_number >= {rows.start} AND file_row_number < {rows.stop}"
        branches.append(
            f"SELECT {', '.join(values)} FROM read_parquet([{paths}], {options}) {where}"
        )
    return branches
