"""Reads the declarations of the current database's tables from DuckDB's catalog."""

import re
from collections.abc import Iterator, Set

import duckdb
from sextant.v1.catalog_pb2 import EngineCatalog, Function, Table
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.column_types import sql_column
from sextant_client.ddl.indexes import parse_index
from sextant_client.engines.duckdb_functions import FUNCTIONS, overloads
from sextant_client.engines.measured_source import VOLATILE_VIEW
from sextant_client.engines.volatile_views import volatile_views
from sextant_client.names import quoted
from sextant_client.sources.source import Unreadable

OURS = "database_name = current_database()"

_RELATIONS = f"""
FROM (SELECT database_name, schema_name, table_name, 'table' FROM duckdb_tables() WHERE {OURS}
      UNION ALL
      SELECT database_name, schema_name, view_name, 'view' FROM duckdb_views()
      WHERE {OURS} AND NOT internal)
ORDER BY ALL"""

_CONSTRAINTS = f"""
SELECT schema_name, table_name, constraint_type, constraint_column_names,
       referenced_table, referenced_column_names
FROM duckdb_constraints() WHERE {OURS} ORDER BY constraint_index"""

_INDEXES = (
    f"SELECT schema_name, table_name, sql FROM duckdb_indexes() WHERE {OURS} ORDER BY index_name"
)


def declared_tables(
    connection: duckdb.DuckDBPyConnection, names: Set[str] | None
) -> Iterator[Table | Unreadable]:
    """A view counts as a table."""
    tables: dict[tuple[str, str], Table] = {}
    for *path, kind in connection.execute(_RELATIONS).fetchall():
        name = QualifiedName(schema=path[1], name=path[2])
        if names is not None and name.name.lower() not in names:
            continue
        try:
            columns = _columns(connection, ".".join(map(quoted, path)), name.name)
            tables[name.schema, name.name] = Table(name=name, columns=columns, signature=kind)
        except (duckdb.ProgrammingError, duckdb.OperationalError) as error:
            yield Unreadable(name, str(error))
    _mark_volatile_views(connection, [each for each in tables.values() if each.signature == "view"])
    for schema, name, *constraint in connection.execute(_CONSTRAINTS).fetchall():
        if table := tables.get((schema, name)):
            _add_constraint(table, *constraint)
    for schema, name, definition in connection.execute(_INDEXES).fetchall():
        if table := tables.get((schema, name)):
            parse_index(definition).add_to(table)
    yield from tables.values()


def _mark_volatile_views(connection: duckdb.DuckDBPyConnection, views: list[Table]) -> None:
    if not views:
        return
    functions = overloads(connection.execute(FUNCTIONS).fetchall())
    volatile = volatile_views(
        connection.execute(
            "SELECT view_name, sql FROM duckdb_views() WHERE NOT internal"
        ).fetchall(),
        (
            each.name
            for each in functions
            if each.volatility == Function.VOLATILITY_VOLATILE
            and each.kind != EngineCatalog.KIND_TABLE
        ),
    )
    for view in views:
        view.signature = VOLATILE_VIEW if view.name.name.lower() in volatile else "view"


def _columns(
    connection: duckdb.DuckDBPyConnection, table_sql: str, table: str
) -> list[Table.Column]:
    described = connection.execute(f"DESCRIBE SELECT * FROM {table_sql}").fetchall()
    texts = [name for name, type_name, *_ in described if type_name == "VARCHAR"]
    collated = _collated(connection, table_sql, texts) if texts else set()
    columns = []
    for name, type_name, *_ in described:
        column = sql_column(name, type_name + (" with a collation" if name in collated else ""))
        column.collation = f"that of {table}.{name}" if name in collated else ""
        column.signature = type_name
        if re.fullmatch(r"UUID|ENUM\(.*\)", type_name):
            column.equality = Table.EQUALITY_IDENTICAL
        columns.append(column)
    return columns


def _collated(
    connection: duckdb.DuckDBPyConnection, table_sql: str, columns: list[str]
) -> set[str]:
    """Finds the collated columns by test comparisons, as the guard does. The catalog shows none."""
    places = range(1, len(columns) + 1)
    tests = ", ".join(f"#{n} > 'B' AND #{n} <> 'ae' AND #{n} <> 'ae' || chr(769)" for n in places)
    nothing = f"SELECT {', '.join(map(quoted, columns))} FROM {table_sql} LIMIT 0"
    probes = ", ".join(["'aé'"] * len(columns))
    (are_plain,) = connection.execute(
        f"SELECT {tests} FROM (({nothing}) UNION ALL SELECT {probes})"
    ).fetchall()
    return {name for name, is_plain in zip(columns, are_plain, strict=True) if not is_plain}


def _add_constraint(
    table: Table, kind: str, columns: list[str], target: str | None, target_columns: list[str]
) -> None:
    if kind == "NOT NULL":
        for column in table.columns:
            column.not_null |= column.name in columns
    elif kind in ("PRIMARY KEY", "UNIQUE"):
        table.keys.add(columns=columns, primary=kind == "PRIMARY KEY")
    elif kind == "FOREIGN KEY":
        table.foreign_keys.add(
            columns=columns,
            referenced_table=QualifiedName(schema=table.name.schema, name=target),
            referenced_columns=target_columns,
        )
