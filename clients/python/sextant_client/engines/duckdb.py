"""DuckDB, through its own Python package."""

import json
import re
from collections.abc import Iterator
from typing import Any, ClassVar

import duckdb
import pyarrow as pa
from sextant.v1.catalog_pb2 import EngineCatalog, Table
from sextant.v1.summary_pb2 import TableStatistics
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.column_types import sql_column
from sextant_client.engines.duckdb_functions import FUNCTIONS, overloads
from sextant_client.engines.engine import Engine, text_literal
from sextant_client.join_tree import JoinTree, Operator, trees_of
from sextant_client.names import DEFAULT_SCHEMA, IDENTIFIER, quoted, unquoted
from sextant_client.sources.pg_script import parenthesised

_OURS = "database_name = current_database()"


class DuckDb(Engine):
    profile = dialect = "duckdb"
    refusals = (duckdb.ProgrammingError, duckdb.NotSupportedError)
    table_errors = (duckdb.ProgrammingError, duckdb.IOException, duckdb.DataError)
    assumed_settings: ClassVar = {
        "integer_division": "false",
        "default_order": "ascending",
        "default_null_order": "nulls_last",
        "default_collation": "",
    }

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection

    def execute(self, sql: str) -> pa.Table:
        return self._connection.execute(sql).to_arrow_table()

    def search_path(self) -> list[str]:
        ((schemas,),) = self.rows("SELECT current_schemas(false)")
        return [*schemas, "main", DEFAULT_SCHEMA]

    def setting(self, name: str) -> str:
        return str(self.rows(f"SELECT current_setting({text_literal(name)})::text")[0][0])

    def temporary_tables(self) -> list[str]:
        found = self.rows(
            "SELECT table_name FROM information_schema.tables WHERE table_catalog = 'temp'"
        )
        return [name for (name,) in found]

    def column_names(self, sql: str) -> list[str]:
        return self._connection.sql(sql).columns

    def statement_restoring(self, setting: str) -> str:
        ((value,),) = self.rows(f"SELECT current_setting({text_literal(setting)})::text")
        return f"RESET {setting}" if value is None else f"SET {setting} = {text_literal(value)}"

    def join_trees(self, sql: str) -> list[JoinTree]:
        ((_, plan),) = self.rows(f"EXPLAIN (FORMAT json) {sql}")
        views = self.rows(
            f"""SELECT table_name, list(column_name) FROM duckdb_columns()
                WHERE {_OURS} AND table_oid IN (SELECT view_oid FROM duckdb_views()) GROUP BY 1"""
        )
        return trees_of(_operator(json.loads(plan)[0], dict(views)))

    def relations(self) -> Iterator[Table]:
        """Those of the current database. A view counts as a table."""
        tables: dict[tuple[str, str], Table] = {}
        # The catalog shows no collation of a view's column, so any may have one if any is in use.
        ((has_collations,),) = self.rows(
            """SELECT count(*) > 0
               FROM (SELECT sql FROM duckdb_tables() UNION ALL SELECT sql FROM duckdb_views()
                     WHERE NOT internal)
               WHERE sql LIKE '% COLLATE %'"""
        )
        for schema, name, column, type_name, nullable, definition in self.rows(
            f"""SELECT schema_name, table_name, column_name, data_type, is_nullable, t.sql
                FROM duckdb_columns() AS c
                LEFT JOIN duckdb_tables() AS t USING (database_name, schema_name, table_name)
                WHERE {_OURS} AND NOT c.internal ORDER BY 1, 2, column_index"""
        ):
            empty = Table(name=QualifiedName(schema=schema, name=name))
            is_collated = type_name == "VARCHAR" and (
                column.lower() in _collated_columns(definition) if definition else has_collations
            )
            type_name += " with a collation" if is_collated else ""
            declared = sql_column(column, type_name, not_null=not nullable)
            declared.collation = f"that of {name}.{column}" if is_collated else ""
            if re.fullmatch(r"UUID|ENUM\(.*\)", type_name):
                declared.equality = Table.EQUALITY_IDENTICAL
            tables.setdefault((schema, name), empty).columns.append(declared)
        self._add_constraints(tables)
        self._add_indexes(tables)
        yield from tables.values()

    def functions(self) -> EngineCatalog:
        return EngineCatalog(dialect=self.dialect, overloads=overloads(self.rows(FUNCTIONS)))

    def value_sql(self, column: Table.Column) -> str:
        name = super().value_sql(column)
        return f"{name}::VARCHAR" if column.equality else name

    def _add_constraints(self, tables: dict[tuple[str, str], Table]) -> None:
        for schema, name, kind, columns, target, target_columns in self.rows(
            f"""SELECT schema_name, table_name, constraint_type, constraint_column_names,
                       referenced_table, referenced_column_names
                FROM duckdb_constraints() WHERE {_OURS} ORDER BY constraint_index"""
        ):
            if kind in ("PRIMARY KEY", "UNIQUE"):
                tables[schema, name].keys.add(columns=columns, primary=kind == "PRIMARY KEY")
            elif kind == "FOREIGN KEY":
                tables[schema, name].foreign_keys.add(
                    columns=columns,
                    referenced_table=QualifiedName(schema=schema, name=target),
                    referenced_columns=target_columns,
                )

    def _add_indexes(self, tables: dict[tuple[str, str], Table]) -> None:
        for schema, name, index, unique, definition in self.rows(
            f"""SELECT schema_name, table_name, index_name, is_unique, sql
                FROM duckdb_indexes() WHERE {_OURS} ORDER BY index_name"""
        ):
            table = tables[schema, name]
            parts = _first_list(definition)
            known = {column.name.lower(): column.name for column in table.columns}
            plain = (unquoted(part).lower() for part in parts if re.fullmatch(IDENTIFIER, part))
            columns = [known[part] for part in plain if part in known]
            if len(set(columns)) == len(parts):
                table.indexes.add(name=index, columns=columns)
                if unique:
                    table.keys.add(columns=columns)

    def distinct_sql(self, value: str, sampled: int) -> str:
        # Its approx_count_distinct can be a quarter off. This counts a share of the hashes exactly.
        share = max(1, sampled // 2000)
        return f"count(DISTINCT {value}) FILTER (hash({value}) % {share} = 0) * {share}"

    def kept_statistics(self, table: Table) -> TableStatistics | None:
        found = self.rows(
            f"""SELECT estimated_size FROM duckdb_tables() WHERE {_OURS}
                AND schema_name = {text_literal(table.name.schema)}
                AND table_name = {text_literal(table.name.name)}"""
        )
        return TableStatistics(rows=found[0][0]) if found else None

    def table_sql(self, table: Table) -> str:
        # A schema may share its name with the database.
        ((database,),) = self.rows("SELECT current_database()")
        return f"{quoted(database)}.{super().table_sql(table)}"


def _first_list(definition: str) -> list[str]:
    start = re.match(r'(?:"[^"]*"|[^"(])*(?=\()', definition)
    return parenthesised(definition[start.end() :])[0] if start else []


def _collated_columns(definition: str) -> set[str]:
    """The catalog shows a collation only in the table's definition."""
    if " COLLATE " not in definition:
        return set()
    elements = (element for element in _first_list(definition) if " COLLATE " in element)
    return {unquoted(re.findall(IDENTIFIER, element)[0]).lower() for element in elements}


def _scanned(details: dict[str, Any], views: dict[str, list[str]]) -> str:
    """A scan of files shows no name. It is taken for the one view that has its columns."""
    if "Table" in details:
        return unquoted(re.findall(IDENTIFIER, details["Table"])[-1])
    read = details.get("Projections") if "Function" in details else None
    columns = {read} if isinstance(read, str) else set(read or ())
    candidates = [view for view, names in views.items() if columns and columns <= set(names)]
    return candidates[0] if len(candidates) == 1 else ""


def _operator(node: dict[str, Any], views: dict[str, list[str]]) -> Operator:
    inputs = [_operator(child, views) for child in node["children"]]
    if node["name"].strip() == "CTE":
        inputs[0].is_subplan = True
    return Operator(
        table=_scanned(node.get("extra_info", {}), views),
        is_join=node["name"].strip().endswith(("JOIN", "CROSS_PRODUCT")),
        inputs=inputs,
    )
