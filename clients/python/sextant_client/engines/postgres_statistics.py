"""The statistics that PostgreSQL's own ANALYZE has gathered."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Any

from psycopg import Cursor
from sextant.v1.catalog_pb2 import Table
from sextant.v1.summary_pb2 import ColumnStatistics, TableStatistics
from sextant.v1.types_pb2 import TypeId, Value

from sextant_client.statistics.coding import Coding
from sextant_client.statistics.summary import summarised_columns

# The table, and its partitions and heirs at any depth. A partitioned table has no rows of its own.
_FAMILY = """
WITH RECURSIVE family (oid) AS (
  SELECT %s::regclass::oid
  UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = oid)
SELECT nspname::text, relname::text, CASE WHEN relkind <> 'p' THEN reltuples END
FROM family JOIN pg_class AS c USING (oid) JOIN pg_namespace AS n ON n.oid = relnamespace"""

_COLUMNS = """
SELECT attname, inherited, null_frac, n_distinct, avg_width,
       most_common_vals::text::text[], most_common_freqs, histogram_bounds::text::text[]
FROM pg_stats WHERE schemaname = %s AND tablename = %s"""

_UNORDERED = {"NaN", "infinity", "-infinity", "Infinity", "-Infinity"}
_MOST_VALUES = 100
_MOST_MEMBERS = 200  # whose statistics are read; they stand for the others


@dataclass(frozen=True)
class _Part:
    """One table's statistics of one column."""

    rows: float
    nulls: float
    distinct: float
    width: int
    frequent: dict[str, float]
    bounds: list[str]


def analyzed_statistics(
    cursor: Cursor[tuple[Any, ...]], table: Table, table_sql: str
) -> TableStatistics | None:
    """None if it has never been analyzed.

    Autovacuum never analyzes a partitioned table, so those of its partitions may have to be merged.
    """
    family = cursor.execute(_FAMILY, [table_sql], prepare=False).fetchall()
    counted = [
        (rows, schema, name) for schema, name, rows in family if rows is not None and rows >= 0
    ]
    if not counted:
        return None
    statistics = TableStatistics(rows=sum(rows for rows, _, _ in counted))
    parts = _parts(cursor, table.name.schema, table.name.name, statistics.rows, len(family) > 1)
    if not parts:
        members = sorted((each for each in counted if each[0] > 0), key=lambda each: each[1:])
        members = members[:: len(members) // _MOST_MEMBERS + 1]
        scale = statistics.rows / max(sum(rows for rows, _, _ in members), 1)
        for rows, schema, name in members:
            for column, found in _parts(
                cursor, schema, name, rows * scale, inherited=False
            ).items():
                parts[column] += found
    for column in summarised_columns(table):
        if column.name in parts:
            _merge(column, parts[column.name], statistics.columns[column.name])
    return statistics


def _parts(
    cursor: Cursor[tuple[Any, ...]], schema: str, table: str, rows: float, inherited: bool
) -> dict[str, list[_Part]]:
    parts = defaultdict(list)
    for row in cursor.execute(_COLUMNS, [schema, table], prepare=False):
        name, has_heirs, null_share, distinct, width, common, shares, bounds = row
        if has_heirs == inherited:
            frequent = {
                text: share * rows for text, share in zip(common or [], shares or [], strict=False)
            }
            distinct = distinct if distinct >= 0 else -distinct * rows
            parts[name].append(
                _Part(rows, null_share * rows, distinct, width, frequent, bounds or [])
            )
    return parts


def _merge(column: Table.Column, parts: list[_Part], out: ColumnStatistics) -> None:
    out.nulls = sum(part.nulls for part in parts)
    out.width = max(part.width for part in parts)
    is_listed = Coding(column.type).is_listed
    order = _order_of(column)
    if distinct := max(part.distinct for part in parts):
        is_unique = all(part.distinct > (part.rows - part.nulls) / 2 for part in parts)
        are_apart = is_unique or (is_listed and _have_ranges_apart(parts, order))
        out.distinct = sum(part.distinct for part in parts) if are_apart else distinct
    if not is_listed:
        return

    frequent: dict[str, float] = defaultdict(float)
    rows_up_to: dict[str, float] = defaultdict(float)
    for part in parts:
        for text in part.frequent.keys() - _UNORDERED:
            frequent[text] += part.frequent[text]
        bounds = sorted((text for text in part.bounds if text not in _UNORDERED), key=order)
        rest = max(0.0, part.rows - part.nulls - sum(part.frequent.values()))
        # The first bound, with no rows up to it, marks where the first bucket begins.
        for position, text in enumerate(bounds):
            rows_up_to[text] += rest / (len(bounds) - 1) if position else 0
    most = max(_MOST_VALUES, *(len(part.frequent) for part in parts))
    for position, (text, rows) in enumerate(
        sorted(frequent.items(), key=lambda each: (-each[1], each[0]))
    ):
        if position < most:
            out.frequent_values.add(value=Value(text=text), rows=rows)
        else:
            rows_up_to[text] += rows
    uppers = sorted(rows_up_to, key=order)
    step, rows = (
        len(uppers) // max(_MOST_VALUES + 2, *(len(part.bounds) + 1 for part in parts)) + 1,
        0.0,
    )
    for position, text in enumerate(uppers):
        rows += rows_up_to[text]
        if position % step == 0 or position == len(uppers) - 1:
            out.histogram.add(upper=Value(text=text), rows=rows)
            rows = 0


def _order_of(column: Table.Column) -> Callable[[str], Any]:
    """Text goes by its bytes, whatever its collation. So do dates, as ISO writes them."""
    return Decimal if re.search(r"INT\d|FLOAT|DECIMAL", TypeId.Name(column.type.id)) else str


def _have_ranges_apart(parts: list[_Part], order: Callable[[str], Any]) -> bool:
    """As they do in the column by which the table is partitioned."""
    values = (
        [order(text) for text in (*part.frequent, *part.bounds) if text not in _UNORDERED]
        for part in parts
    )
    ranges = sorted((min(each), max(each)) for each in values if each)
    return all(before[1] < after[0] for before, after in pairwise(ranges))
