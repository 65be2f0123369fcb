"""DuckDB, through its own Python package."""

import json
import re
from collections.abc import Iterator, Set
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from sextant.v1.catalog_pb2 import EngineCatalog, Function, Table
from sextant.v1.planner_pb2 import SqlBundle
from sextant.v1.summary_pb2 import TableStatistics

from sextant_client.column_types import result_column
from sextant_client.engines.caps import Cap, stopped_at
from sextant_client.engines.duckdb_catalog import OURS, declared_tables
from sextant_client.engines.duckdb_functions import DESCRIBABLE, DIGEST, FUNCTIONS, overloads
from sextant_client.engines.engine import Engine, Place, database_name, text_literal
from sextant_client.join_tree import JoinTree, Operator, trees_of
from sextant_client.names import DEFAULT_SCHEMA, IDENTIFIER, quoted, unquoted
from sextant_client.queries import Description, Parameters, Query
from sextant_client.sources.source import ChangeMark, Unreadable


class DuckDb(Engine):
    profile = dialect = "duckdb"
    refusals = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException)

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        self._is_in_transaction = False

    def execute(self, sql: str, parameters: Parameters = None) -> pa.Table:
        return self._connection.execute(sql, parameters).to_arrow_table()

    def find_place(self) -> Place:
        """A database is identified by its file, so in-memory databases cannot be told apart."""
        ((schemas, name, path),) = self._connection.execute(
            f"""SELECT current_schemas(false), database_name, path FROM duckdb_databases()
                WHERE {OURS}"""
        ).fetchall()
        database = database_name(name, str(Path(path).resolve()) if path else "")
        return Place(database, (*schemas, "main", DEFAULT_SCHEMA))

    def takes_plans(self, *, always: bool) -> bool:
        """DuckDB has no savepoints, so a failed form would abort the caller's open transaction."""
        try:
            first, second = (
                self._connection.execute("SELECT txid_current()").fetchall() for _ in "ab"
            )
        except duckdb.TransactionException:
            return False  # the transaction has failed, and accepts only ROLLBACK
        self._is_in_transaction = first == second
        return always or not self._is_in_transaction

    def parameters_for(self, form: str, query: Query) -> Parameters:
        """Passes only the values that the form uses, since DuckDB rejects any others."""
        used = self._connection.extract_statements(form)[0].named_parameters if query.values else ()
        return {number: query.values[int(number) - 1] for number in used}

    def describe(self, sql: str, parameters: Parameters = None) -> Description:
        columns = self._connection.execute(f"DESCRIBE {sql}", parameters).fetchall()
        return Description([column[0] for column in columns], [column[1] for column in columns])

    def can_cap(self) -> bool:
        return not self._is_in_transaction

    def execute_guarded(
        self, bundle: SqlBundle, query: Query, description: Description, cap: Cap | None = None
    ) -> pa.Table:
        """In one transaction, the guard and the query see one state of the catalog.

        A read runs as READ ONLY, so that it fails before any write that Sextant did not know of.
        """
        if self._is_in_transaction:
            return super().execute_guarded(bundle, query, description)
        with self.configured(bundle):
            self._connection.execute("BEGIN" if bundle.has_side_effects else "BEGIN READ ONLY")
            try:
                self.check_guard(bundle)
                answer = self.execute_form(bundle.query, query, cap)
            except BaseException:
                self._connection.rollback()
                raise
            self._connection.commit()
            return answer

    def execute_capped(self, sql: str, parameters: Parameters, cap: Cap) -> pa.Table:
        # While DuckDB returns rows, it reports an interruption under other exception classes.
        with stopped_at(
            cap, self._connection.interrupt, lambda error: "interrupt" in str(error).lower()
        ):
            return self.execute(sql, parameters)

    def is_refused_write(self, error: Exception) -> bool:
        return not self._is_in_transaction and "read-only mode" in str(error)

    def is_final(self, error: Exception) -> bool:
        """RuntimeError counts too, since DuckDB has no exception class of its own for Ctrl-C."""
        is_stopped = isinstance(
            error, duckdb.InterruptException | duckdb.TransactionException | RuntimeError
        )
        return is_stopped or self._is_in_transaction

    def setting(self, name: str) -> str:
        return str(self.rows(f"SELECT current_setting({text_literal(name)})::text")[0][0])

    def statement_restoring(self, setting: str) -> str:
        ((value,),) = self.rows(f"SELECT current_setting({text_literal(setting)})::text")
        return f"RESET {setting}" if value is None else f"SET {setting} = {text_literal(value)}"

    def restore(self, statement: str) -> None:
        """In a failed transaction, a second connection restores the setting, which is global."""
        try:
            self._connection.execute(statement)
        except duckdb.TransactionException:
            with self._connection.cursor() as other:
                other.execute(statement)

    def join_trees(self, sql: str) -> list[JoinTree]:
        ((_, plan),) = self.rows(f"EXPLAIN (FORMAT json) {sql}")
        views = self.rows(
            f"""SELECT table_name, list(column_name) FROM duckdb_columns()
                WHERE {OURS} AND table_oid IN (SELECT view_oid FROM duckdb_views()) GROUP BY 1"""
        )
        return trees_of(_operator(json.loads(plan)[0], dict(views)))

    def relations(self, names: Set[str] | None = None) -> Iterator[Table | Unreadable]:
        return declared_tables(self._connection, names)

    def functions(self) -> EngineCatalog:
        catalog = EngineCatalog(dialect=self.dialect, overloads=overloads(self.rows(FUNCTIONS)))
        ((digest,),) = self.rows(DIGEST)
        describable = {name for (name,) in self.rows(DESCRIBABLE)}
        for overload in catalog.overloads:
            overload.signature = "" if overload.built_in else digest
            if overload.kind == EngineCatalog.KIND_TABLE and overload.name in describable:
                overload.results.extend(self._columns_given_by(overload))
                if overload.built_in:
                    overload.volatility = Function.VOLATILITY_STABLE
        return catalog

    def _columns_given_by(self, function: EngineCatalog.Overload) -> list[Table.Column]:
        """A table function's columns, without types, since those may depend on the arguments."""
        nulls = ", ".join(["NULL"] * function.arguments)
        place = "" if function.built_in else f"{quoted(function.schema)}."
        try:
            names = self.describe(f"FROM {place}{quoted(function.name)}({nulls})").names
        except duckdb.Error:
            return []
        return [result_column(name, None) for name in names]

    def value_sql(self, column: Table.Column) -> str:
        name = super().value_sql(column)
        return f"{name}::VARCHAR" if column.equality else name

    def distinct_sql(self, value: str, sampled: int) -> str:
        # DuckDB's approx_count_distinct can be 25% off. Instead, count exactly the values whose
        # hash is a multiple of `share`, and scale up.
        share = max(1, sampled // 2000)
        return f"count(DISTINCT {value}) FILTER (hash({value}) % {share} = 0) * {share}"

    def change_mark(self, table: Table) -> ChangeMark | None:
        """Combines the block layout, the write-ahead log's time and, for deletes, the row count."""
        ((path,),) = self.rows(f"SELECT path FROM duckdb_databases() WHERE {OURS}")
        if table.signature != "table" or not path:
            return None
        name, log = self.table_sql(table), Path(f"{path}.wal")
        blocks = self.rows(
            f"""SELECT (SELECT count(*) FROM {name}), bit_xor(hash(blocks))
                FROM pragma_storage_info({text_literal(name)}) blocks"""
        )
        return ChangeMark(f"{blocks} {log.stat().st_mtime_ns if log.exists() else ''}")

    def kept_statistics(self, table: Table) -> TableStatistics | None:
        """Counts the rows, which reads no column.

        The catalog's estimate would include deleted rows.
        """
        if table.signature != "table":
            return None
        return TableStatistics(
            rows=self.rows(f"SELECT count(*) FROM {self.table_sql(table)}")[0][0]
        )

    def table_sql(self, table: Table) -> str:
        # A schema may share its name with the database.
        ((database,),) = self.rows("SELECT current_database()")
        return f"{quoted(database)}.{super().table_sql(table)}"


def _scanned(details: dict[str, Any], views: dict[str, list[str]]) -> str:
    """The table that an operator scans.

    A file scan has no name, so it is matched to the one view that has its columns.
    """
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
