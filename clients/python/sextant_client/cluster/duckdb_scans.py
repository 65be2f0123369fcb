"""Exposes an instance's share of a table to DuckDB as a view."""

import re
import uuid
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import duckdb
import pyarrow as pa

from sextant_client.cluster.tables import StoredTable
from sextant_client.engines.engine import text_literal
from sextant_client.files.rows import WHOLE, DataFile, ParquetReader, open_parquet, row_groups_in
from sextant_client.names import quoted

_MOST_BRANCHES = 64
_STORED_INTERVAL = pa.binary(12)  # the type that Arrow gives a Parquet interval


def attach_share(
    db: duckdb.DuckDBPyConnection,
    name: str,
    share: StoredTable,
    columns: Sequence[str],
    *,
    is_reread: bool = False,
) -> None:
    """DuckDB reads local Parquet without deletes itself.

    Other files reach it as an Arrow stream.
    """
    reader = share.reader
    schema = pa.schema(map(reader.schema.field, columns))
    if isinstance(reader, ParquetReader) and share.is_local_parquet:
        with suppress(duckdb.BinderException):  # a column is missing from all the files of a branch
            if branches := _branches(db, reader, share.files, schema):
                db.execute(f"CREATE VIEW {name} AS {' UNION ALL '.join(branches)}")
                return
    if share.files and (unclear := [each.name for each in schema if each.type == _STORED_INTERVAL]):
        raise ValueError(
            f'"{unclear[0]}" may hold intervals, which are read only from local Parquet'
        )
    attach_rows(db, name, reader.read(share.files, columns), is_copied=is_reread)


def attach_rows(
    db: duckdb.DuckDBPyConnection, name: str, rows: Any, *, is_copied: bool, values: str = "*"
) -> None:
    """Exposes Arrow rows to DuckDB under `name`.

    They are passed as a bare stream, so that DuckDB cannot push filters into Arrow, which treats
    NaN and some types differently. A stream has no known size and can be read only once, so
    `is_copied` copies it into a table.
    """
    stream = f"stream_{uuid.uuid4().hex}"
    db.register(stream, rows.__arrow_c_stream__())
    db.execute(f"CREATE {'TABLE' if is_copied else 'VIEW'} {name} AS SELECT {values} FROM {stream}")


def _is_read_alike(kind: pa.DataType) -> bool:
    """Whether the type is one that files may widen, and that DuckDB reads as Arrow does."""
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    return bool(is_number or pa.types.is_timestamp(kind) or pa.types.is_date(kind))


def _without_patterns(path: str) -> str:
    return text_literal(re.sub(r"[*?[]", r"[\g<0>]", path))


def _branches(
    db: duckdb.DuckDBPyConnection,
    reader: ParquetReader,
    files: Sequence[DataFile],
    schema: pa.Schema,
) -> list[str]:
    """One SELECT for the whole files of each partition, and one for each part of a file."""
    groups: dict[object, list[DataFile]] = defaultdict(list)
    for file in files:
        partition = tuple(file.partition.get(name) for name in schema.names)
        groups[partition, file.portion == WHOLE or file.path].append(file)
    if len(groups) > _MOST_BRANCHES:
        return []
    kinds = db.from_arrow(pa.Table.from_batches([], schema)).types
    branches = []
    for first, *others in groups.values():
        values = []
        for column, kind in zip(schema, kinds, strict=True):
            value = quoted(reader.stored_names.get(column.name, column.name))
            if column.name in first.partition:
                fixed = pa.table([pa.array([first.partition[column.name]], column.type)], ["v"])
                ((text,),) = db.from_arrow(fixed).project("v::VARCHAR").fetchall()
                value = "NULL" if text is None else text_literal(text)
            is_cast = column.name in first.partition or _is_read_alike(column.type)
            values.append(f"{value}{f'::{kind}' if is_cast else ''} AS {quoted(column.name)}")
        paths = ", ".join(_without_patterns(file.path) for file in (first, *others))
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
