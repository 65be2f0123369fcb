"""What PostgreSQL's catalog declares of tables."""

from typing import Any

from psycopg import Cursor
from sextant.v1.catalog_pb2 import Table
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.column_types import sql_column
from sextant_client.ddl.indexes import parse_index
from sextant_client.engines.measured_source import VOLATILE_VIEW
from sextant_client.engines.volatile_views import volatile_views

# Constraints cover a scan's rows only if PostgreSQL stores them all, and the table has no heirs.
_TABLES = """
SELECT c.oid, n.nspname, c.relname, c.relkind::text, NOT EXISTS (
         SELECT FROM pg_class
         WHERE oid = ANY (ARRAY(SELECT relid::oid FROM pg_partition_tree(c.oid)
                                WHERE c.relkind = 'p') || c.oid)
           AND (relkind NOT IN ('r', 'm', 'p')
                OR relkind = 'r' AND oid IN (SELECT inhparent FROM pg_inherits)))
FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'f', 'm', 'v')
  AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
  AND (%(names)s::text[] IS NULL OR lower(c.relname COLLATE "default") = ANY (%(names)s))
ORDER BY n.nspname, c.relname"""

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
SELECT a.attrelid, a.attname, concat_ws(' ', attnum, atttypid, atttypmod, attcollation),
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
       a.attnotnull AND NOT EXISTS (
         SELECT FROM pg_constraint
         WHERE conrelid = a.attrelid AND contype = 'n' AND NOT convalidated)
FROM pg_attribute AS a
LEFT JOIN pg_collation AS l ON l.oid = a.attcollation
LEFT JOIN domain AS d ON d.type = a.atttypid AND d.base NOT IN (SELECT type FROM domain)
JOIN pg_type AS t ON t.oid = coalesce(d.base, a.atttypid)
WHERE a.attrelid = ANY (%s::oid[]) AND a.attnum > 0 AND NOT a.attisdropped
ORDER BY a.attrelid, a.attnum"""

_VIEWS = """
SELECT relname::text, pg_get_viewdef(oid) FROM pg_class WHERE relkind = 'v' AND oid >= 16384"""
_VOLATILE_FUNCTIONS = "SELECT DISTINCT proname::text FROM pg_proc WHERE provolatile = 'v'"

_INDEXES = """
SELECT indrelid, pg_get_indexdef(indexrelid), indisprimary, indimmediate FROM pg_index
WHERE indrelid = ANY (%s::oid[]) AND indisvalid ORDER BY indexrelid::regclass::text"""

# Row security may hide the row that a key refers to. A key to a partitioned table has a
# constraint for each partition as well, which holds for only some of the rows.
_FOREIGN_KEYS = """
SELECT k.conrelid, n.nspname, target.relname,
       ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = k.conrelid
             AND attnum = ANY (k.conkey) ORDER BY array_position(k.conkey, attnum)),
       ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = k.confrelid
             AND attnum = ANY (k.confkey) ORDER BY array_position(k.confkey, attnum)),
       k.convalidated AND NOT k.condeferrable AND NOT target.relrowsecurity
FROM pg_constraint AS k
JOIN pg_class AS target ON target.oid = k.confrelid
JOIN pg_namespace AS n ON n.oid = target.relnamespace
LEFT JOIN pg_constraint AS parent ON parent.oid = k.conparentid
WHERE k.conrelid = ANY (%s::oid[]) AND k.contype = 'f'
  AND parent.conrelid IS DISTINCT FROM k.conrelid
ORDER BY k.conname"""


def declared_tables(cursor: Cursor[tuple[Any, ...]], names: list[str] | None) -> list[Table]:
    """A view counts as a table, so that its owner's rights and its barriers still apply."""
    tables: dict[int, Table] = {}
    covered = set()
    for oid, schema, name, kind, is_covered in cursor.execute(
        _TABLES, {"names": names}, prepare=False
    ):
        tables[oid] = Table(name=QualifiedName(schema=schema, name=name), signature=kind)
        if is_covered:
            covered.add(oid)

    if views := [table for table in tables.values() if table.signature == "v"]:
        functions = [name for (name,) in cursor.execute(_VOLATILE_FUNCTIONS, prepare=False)]
        definitions = (row for row in cursor.execute(_VIEWS, prepare=False) if row[1])
        volatile = volatile_views(definitions, functions)
        for view in views:
            view.signature = VOLATILE_VIEW if view.name.name.lower() in volatile else "v"

    def rows(sql: str) -> list[tuple[Any, ...]]:
        return cursor.execute(sql, [list(tables)], prepare=False).fetchall()

    for oid, name, signature, type_name, collation, equality, not_null in rows(_COLUMNS):
        column = sql_column(name, type_name, not_null=not_null and oid in covered)
        column.collation, column.signature = collation, signature
        if column.opaque_type:
            column.equality = Table.Equality.Value(equality)
        tables[oid].columns.append(column)
    for oid, definition, primary, is_immediate in rows(_INDEXES):
        if definition is not None:  # otherwise it has just been dropped
            is_proven = is_immediate and oid in covered
            parse_index(definition).add_to(tables[oid], primary=primary, not_enforced=not is_proven)
    for oid, schema, target, columns, target_columns, is_proven in rows(_FOREIGN_KEYS):
        tables[oid].foreign_keys.add(
            columns=columns,
            referenced_table=QualifiedName(schema=schema, name=target),
            referenced_columns=target_columns,
            not_enforced=not (is_proven and oid in covered),
        )
    return list(tables.values())
