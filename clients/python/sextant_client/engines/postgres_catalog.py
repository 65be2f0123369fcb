"""What PostgreSQL's catalog says of tables: their declarations, and its own statistics."""

from collections.abc import Iterator
from typing import Any

from psycopg import Cursor
from sextant.v1 import types_pb2 as types
from sextant.v1.catalog_pb2 import Table
from sextant.v1.summary_pb2 import ColumnStatistics, TableStatistics
from sextant.v1.types_pb2 import QualifiedName, Value

from sextant_client.column_types import sql_column
from sextant_client.statistics.coding import Coding
from sextant_client.statistics.summary import summarised_columns

# A type groups and sorts by its default B-tree class. If that has the fourth support function,
# equal values are the same bytes.
_COLUMNS = """
WITH RECURSIVE domain (type, base, modifier) AS (
  SELECT oid, typbasetype, typtypmod FROM pg_type WHERE typtype = 'd'
  UNION ALL
  SELECT d.type, t.typbasetype, t.typtypmod
  FROM domain AS d JOIN pg_type AS t ON t.oid = d.base AND t.typtype = 'd'),
sorted (type, is_identical) AS (
  SELECT o.opcintype, EXISTS (
    SELECT FROM pg_amproc
    WHERE amprocfamily = o.opcfamily AND amproclefttype = o.opcintype AND amprocnum = 4)
  FROM pg_opclass AS o JOIN pg_am AS m ON m.oid = o.opcmethod
  WHERE m.amname = 'btree' AND o.opcdefault)
SELECT c.oid, n.nspname, c.relname, a.attnum, a.attname,
       format_type(coalesce(d.base, a.atttypid), coalesce(d.modifier, a.atttypmod))
         || CASE WHEN NOT l.collisdeterministic THEN ' with a nondeterministic collation'
                 ELSE '' END,
       CASE WHEN l.collname <> 'default' THEN l.collname::text ELSE '' END,
       CASE WHEN NOT l.collisdeterministic THEN 'EQUALITY_EQUIVALENT'
            WHEN t.typtype = 'e' OR t.oid IN (SELECT type FROM sorted WHERE is_identical)
              THEN 'EQUALITY_IDENTICAL'
            WHEN t.typtype IN ('r', 'm') OR t.oid IN (SELECT type FROM sorted)
              OR (t.typlen = -1 AND t.typelem IN (SELECT type FROM sorted))
              THEN 'EQUALITY_EQUIVALENT'
            ELSE 'EQUALITY_UNSPECIFIED' END,
       a.attnotnull AND c.relkind <> 'f' AND NOT EXISTS (
         SELECT FROM pg_constraint AS k
         WHERE k.conrelid = c.oid AND k.contype = 'n' AND k.conkey[1] = a.attnum
           AND (NOT k.convalidated OR k.connoinherit))
FROM pg_class AS c
JOIN pg_namespace AS n ON n.oid = c.relnamespace
JOIN pg_attribute AS a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN pg_collation AS l ON l.oid = a.attcollation
LEFT JOIN domain AS d ON d.type = a.atttypid AND d.base NOT IN (SELECT type FROM domain)
JOIN pg_type AS t ON t.oid = coalesce(d.base, a.atttypid)
WHERE c.relkind IN ('r', 'p', 'f', 'm', 'v')
  AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
ORDER BY n.nspname, c.relname, a.attnum"""

# A scan shows the rows of a table's heirs, which its constraints do not cover.
_HAS_HEIRS = "(c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid))"

_INDEXES = f"""
SELECT i.indrelid, x.relname, (i.indkey::int2[])[0:i.indnkeyatts - 1], i.indisunique,
       i.indisprimary, NOT i.indimmediate OR {_HAS_HEIRS}
FROM pg_index AS i
JOIN pg_class AS x ON x.oid = i.indexrelid
JOIN pg_class AS c ON c.oid = i.indrelid
JOIN pg_am AS m ON m.oid = x.relam
WHERE m.amname = 'btree' AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
ORDER BY x.relname"""

# Row security may hide the row that a key refers to. A key to a partitioned table has a
# constraint for each partition as well, which holds for only some of the rows.
_FOREIGN_KEYS = f"""
SELECT k.conrelid, k.conkey, k.confrelid, k.confkey,
       NOT k.convalidated OR k.condeferrable OR target.relrowsecurity OR {_HAS_HEIRS}
FROM pg_constraint AS k
JOIN pg_class AS c ON c.oid = k.conrelid
JOIN pg_class AS target ON target.oid = k.confrelid
LEFT JOIN pg_constraint AS parent ON parent.oid = k.conparentid
WHERE k.contype = 'f' AND parent.conrelid IS DISTINCT FROM k.conrelid
ORDER BY k.conname"""

_COLUMN_STATISTICS = """
SELECT DISTINCT ON (attname) attname, null_frac, n_distinct, avg_width,
       most_common_vals::text::text[], most_common_freqs, histogram_bounds::text::text[]
FROM pg_stats WHERE schemaname = %s AND tablename = %s ORDER BY attname, inherited DESC"""

_UNORDERED = ("NaN", "infinity", "-infinity", "Infinity", "-Infinity")


def declared_tables(cursor: Cursor[tuple[Any, ...]]) -> Iterator[Table]:
    """A view counts as a table, so that its owner's rights and its barriers still apply."""
    tables: dict[int, Table] = {}
    names: dict[tuple[int, int], str] = {}
    for row in cursor.execute(_COLUMNS):
        oid, schema, name, number, column, type_name, collation, equality, not_null = row
        table = tables.setdefault(oid, Table(name=QualifiedName(schema=schema, name=name)))
        declared = sql_column(column, type_name, not_null=not_null)
        declared.collation = collation
        if declared.opaque_type:
            declared.equality = Table.Equality.Value(equality)
        table.columns.append(declared)
        names[oid, number] = column
    for oid, index, numbers, unique, primary, unproven in cursor.execute(_INDEXES):
        if oid in tables and len(set(numbers)) == len(numbers):
            columns = [names[oid, number] for number in numbers]
            tables[oid].indexes.add(name=index, columns=columns)
            if unique:
                tables[oid].keys.add(columns=columns, primary=primary, not_enforced=unproven)
    for oid, numbers, target, target_numbers, unproven in cursor.execute(_FOREIGN_KEYS):
        if oid in tables and target in tables:
            tables[oid].foreign_keys.add(
                columns=[names[oid, number] for number in numbers],
                referenced_table=tables[target].name,
                referenced_columns=[names[target, number] for number in target_numbers],
                not_enforced=unproven,
            )
    yield from tables.values()


def analyzed_statistics(
    cursor: Cursor[tuple[Any, ...]], table: Table, table_sql: str
) -> TableStatistics | None:
    """None if the table has never been analyzed."""
    ((rows,),) = cursor.execute(
        "SELECT reltuples FROM pg_class WHERE oid = %s::regclass", [table_sql]
    )
    if rows < 0:
        return None
    statistics = TableStatistics(rows=rows)
    columns = {column.name: column for column in summarised_columns(table)}
    cursor.execute(_COLUMN_STATISTICS, [table.name.schema, table.name.name])
    for name, null_share, distinct, width, common, shares, bounds in cursor:
        if name not in columns:
            continue
        out = statistics.columns[name]
        out.nulls = null_share * rows
        out.width = width
        if distinct != 0:
            out.distinct = distinct if distinct > 0 else -distinct * rows
        if Coding(columns[name].type).is_listed:
            frequent = {
                text: share * rows for text, share in zip(common or [], shares or [], strict=True)
            }
            _list_values(columns[name], frequent, bounds or [], rows - out.nulls, out)
    return statistics


def _list_values(
    column: Table.Column,
    frequent: dict[str, float],
    bounds: list[str],
    rows: float,
    out: ColumnStatistics,
) -> None:
    for text, count in frequent.items():
        if text not in _UNORDERED:
            out.frequent_values.add(value=Value(text=text), rows=count)
    bounds = [text for text in bounds if text not in _UNORDERED]
    if column.type.id == types.TYPE_ID_STRING:
        bounds.sort()  # by bytes, whatever the collation
    rest = max(0.0, rows - sum(frequent.values()))
    # The first bound, with no rows up to it, marks where the first bucket begins.
    for position, text in enumerate(bounds):
        out.histogram.add(upper=Value(text=text), rows=rest / (len(bounds) - 1) if position else 0)
