"""DataFusion, through a SessionContext that has its information schema turned on."""

import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from sextant.v1.catalog_pb2 import EngineCatalog, Function, Table
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.column_types import table_of
from sextant_client.engines.engine import Engine, text_literal
from sextant_client.engines.function_kinds import is_null_over_no_rows
from sextant_client.join_tree import JoinTree, Operator, indented_operators, trees_of
from sextant_client.names import DEFAULT_SCHEMA


class DataFusionRefusal(Exception):
    """DataFusion could not plan a statement. It raises no class of its own for that."""


class DataFusion(Engine):
    profile = dialect = "datafusion"
    refusals = table_errors = (DataFusionRefusal,)
    zone_setting = "datafusion.execution.time_zone"

    def __init__(self, context: Any) -> None:
        self._context = context

    def execute(self, sql: str) -> pa.Table:
        frame = self._planned(sql)
        batches = frame.collect()
        return pa.Table.from_batches(batches) if batches else frame.schema().empty_table()

    def _planned(self, sql: str) -> Any:
        try:
            return self._context.sql(sql)
        except Exception as error:
            raise DataFusionRefusal(str(error)) from error

    def setting(self, name: str) -> str:
        ((_, value),) = self.rows(f"SHOW {name}")
        return str(value)

    def column_names(self, sql: str) -> list[str]:
        return list(self._planned(sql).schema().names)

    def search_path(self) -> list[str]:
        return [self.setting("datafusion.catalog.default_schema"), DEFAULT_SCHEMA]

    def statement_restoring(self, setting: str) -> str:
        return f"SET {setting} = {text_literal(self.setting(setting))}"

    def join_trees(self, sql: str) -> list[JoinTree]:
        lines = self._planned(sql).execution_plan().display_indent().splitlines()
        tables = {name for (name,) in self.rows("SELECT table_name FROM information_schema.tables")}
        return trees_of(indented_operators(lines, " *", lambda line: _operator(line, tables)))

    def relations(self) -> Iterator[Table]:
        catalog = text_literal(self.setting("datafusion.catalog.default_catalog"))
        for schema, name in self.rows(
            f"""SELECT table_schema, table_name FROM information_schema.tables
                WHERE table_catalog = {catalog} AND table_schema <> 'information_schema'
                ORDER BY 1, 2"""
        ):
            table = Table(name=QualifiedName(schema=schema, name=name))
            fields = self._planned(f"SELECT * FROM {self.table_sql(table)}").schema()
            table = table_of(table.name, fields)
            for column, field in zip(table.columns, fields, strict=True):
                column.engine_type = "" if column.opaque_type else str(field.type)
            yield table

    def functions(self) -> EngineCatalog:
        """Its own functions have descriptions. It calls the clock's no more certain than random."""
        catalog = EngineCatalog(dialect=self.dialect)
        for name, kind, is_certain, built_in in self.rows(
            """SELECT DISTINCT routine_name, function_type, is_deterministic,
                      description IS NOT NULL
               FROM information_schema.routines ORDER BY 1, 2"""
        ):
            is_stable = is_certain or (built_in and name not in ("rand", "random", "uuid"))
            overload = catalog.overloads.add(
                name=name,
                kind=f"KIND_{kind}",
                volatility=Function.VOLATILITY_STABLE
                if is_stable
                else Function.VOLATILITY_VOLATILE,
                built_in=built_in,
            )
            overload.null_over_no_rows = is_null_over_no_rows(overload)
        return catalog

    def distinct_sql(self, value: str, sampled: int) -> str:
        # It estimates only integers and strings.
        return f"approx_distinct(arrow_cast({value}, 'Utf8'))"

    def kept_statistics(self, table: Table) -> None:
        """It keeps none."""


def _operator(line: str, tables: set[str]) -> Operator:
    """A scan shows only its files. A table is recognised if they or their folder have its name."""
    file = re.search(r"file_groups=\{\d+ groups?: \[\[([^,\]]+)", line)
    parts = re.split(r"[/.]", file[1]) if file else []
    return Operator(
        table=next((part for part in reversed(parts) if part in tables), ""),
        is_join=line.partition(":")[0].endswith("JoinExec"),
        builds_first=True,
    )
