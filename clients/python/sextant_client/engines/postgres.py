"""PostgreSQL, through psycopg."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import psycopg
import pyarrow as pa
from psycopg.rows import tuple_row
from sextant.v1 import types_pb2 as types
from sextant.v1.catalog_pb2 import EngineCatalog, Table
from sextant.v1.planner_pb2 import SqlBundle
from sextant.v1.summary_pb2 import TableStatistics

from sextant_client.column_types import ARROW_TYPES, sql_column
from sextant_client.engines.engine import Engine, text_literal
from sextant_client.engines.postgres_catalog import analyzed_statistics, declared_tables
from sextant_client.engines.postgres_functions import overloads
from sextant_client.join_tree import JoinTree, Operator, trees_of
from sextant_client.statistics.coding import Coding

_JOINS = ("Hash Join", "Merge Join", "Nested Loop")
_LONG_NAMES = {
    "bool": "boolean",
    "int2": "smallint",
    "int4": "integer",
    "int8": "bigint",
    "float4": "real",
    "float8": "double precision",
    "timestamptz": "timestamp with time zone",
}


class Postgres(Engine):
    profile = dialect = "postgres"
    tells_names = False
    refusals = (psycopg.ProgrammingError, psycopg.NotSupportedError)
    table_errors = (
        psycopg.ProgrammingError,
        psycopg.DataError,
        psycopg.errors.ObjectNotInPrerequisiteState,
    )

    assumed_settings: ClassVar = {
        "standard_conforming_strings": "on",
        "transform_null_equals": "off",
    }

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection

    @contextmanager
    def _cursor(self) -> Iterator[psycopg.Cursor[tuple[Any, ...]]]:
        """A failure leaves the user's transaction usable, and none is left open that was not."""
        with (
            self._connection.transaction(),
            self._connection.cursor(row_factory=tuple_row) as cursor,
        ):
            yield cursor

    def execute(self, sql: str) -> pa.Table:
        with self._cursor() as cursor:
            # A prepared statement would keep the plan of other settings.
            cursor.execute(sql, prepare=False)
            if cursor.description is None:
                return pa.table({})
            rows = cursor.fetchall()
            columns = [
                _as_arrow([row[position] for row in rows], column.type_display)
                for position, column in enumerate(cursor.description)
            ]
            return pa.table(columns, names=[column.name for column in cursor.description])

    @contextmanager
    def configured(self, bundle: SqlBundle) -> Iterator[None]:
        # One transaction, so that a pooler sends all the statements to the same server.
        with self._connection.transaction(), super().configured(bundle):
            yield

    def search_path(self) -> list[str]:
        return list(self.rows("SELECT current_schemas(false)::text[]")[0][0])

    def setting(self, name: str) -> str:
        return str(self.rows(f"SELECT current_setting({text_literal(name)})")[0][0])

    def temporary_tables(self) -> list[str]:
        found = self.rows(
            "SELECT relname::text FROM pg_class WHERE relnamespace = pg_my_temp_schema()"
        )
        return [name for (name,) in found]

    def statement_restoring(self, setting: str) -> str:
        value = self.setting(setting)
        return f"SELECT set_config({text_literal(setting)}, {text_literal(value)}, false)"

    def join_trees(self, sql: str) -> list[JoinTree]:
        with self._cursor() as cursor:
            (((explained,),),) = cursor.execute(f"EXPLAIN (FORMAT json) {sql}", prepare=False)
        return trees_of(_operator(explained["Plan"]))

    def relations(self) -> Iterator[Table]:
        with self._cursor() as cursor:
            tables = list(declared_tables(cursor))
        yield from tables

    def functions(self) -> EngineCatalog:
        with self._cursor() as cursor:
            return EngineCatalog(dialect=self.dialect, overloads=overloads(cursor))

    def kept_statistics(self, table: Table) -> TableStatistics | None:
        with self._cursor() as cursor:
            return analyzed_statistics(cursor, table, self.table_sql(table))

    def value_sql(self, column: Table.Column) -> str:
        name = super().value_sql(column)
        coding = Coding(column.type)
        if coding.is_text:
            return f'{name}::text COLLATE "C"'
        if coding.is_point_in_time:
            return f"CASE WHEN {name} BETWEEN '0001-01-02' AND '9999-12-30' THEN {name} END"
        if coding.is_decimal:
            whole_digits = column.type.precision - column.type.scale
            rounded = f"round({name}, {column.type.scale})"
            return f"CASE WHEN abs({rounded}) < 1e{whole_digits} THEN {rounded} END"
        return f"nullif({name}, '24:00')" if column.type.id == types.TYPE_ID_TIME else name

    def distinct_sql(self, value: str, sampled: int) -> str:
        # ANALYZE extrapolates from sampled rows, and can be several times too low. This counts a
        # share of the hashes exactly.
        share = max(1, sampled // 2000)
        chosen = f"hashtext(({value})::text) % {share} = 0"
        return f"count(DISTINCT {value}) FILTER (WHERE {chosen}) * {share}"


def _as_arrow(values: list[Any], type_name: str) -> pa.Array:
    """As text where Arrow has no type for the values."""
    kind = ARROW_TYPES.get(sql_column("", _LONG_NAMES.get(type_name, type_name)).type.id)
    if not type_name.startswith("json"):
        try:
            return pa.array(values, pa.string() if kind == pa.large_string() else kind)
        except (pa.ArrowException, TypeError, OverflowError):
            pass
    as_text = json.dumps if type_name.startswith("json") else str
    return pa.array([None if value is None else as_text(value) for value in values], pa.string())


def _operator(node: dict[str, Any]) -> Operator:
    return Operator(
        table=node.get("Relation Name", ""),
        is_join=node["Node Type"] in _JOINS,
        is_subplan=node.get("Parent Relationship") in ("InitPlan", "SubPlan"),
        inputs=[_operator(child) for child in node.get("Plans", [])],
    )
