"""DataFusion, through a SessionContext that has its information schema turned on."""

import asyncio
import re
from collections.abc import Iterator, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow as pa
from sextant.v1.catalog_pb2 import EngineCatalog, Function, Table
from sextant.v1.planner_pb2 import SqlBundle
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.column_types import table_of
from sextant_client.engines.caps import Cap, CapError
from sextant_client.engines.engine import Engine, Place, text_literal
from sextant_client.engines.function_kinds import is_null_over_no_rows
from sextant_client.errors import GuardError
from sextant_client.join_tree import JoinTree, Operator, indented_operators, trees_of
from sextant_client.names import DEFAULT_SCHEMA
from sextant_client.queries import Description, Parameters, Query
from sextant_client.sources.source import Unreadable


class DataFusionRefusal(Exception):
    """DataFusion could not plan a statement. It raises no class of its own for that."""


@contextmanager
def panics_as_errors() -> Iterator[None]:
    """Turns a DataFusion panic into a RuntimeError.

    The panic's class does not derive from Exception, and cannot be imported.
    """
    try:
        yield
    except BaseException as error:
        if type(error).__name__ != "PanicException":
            raise
        raise RuntimeError(f"DataFusion panicked: {error}") from error


class DataFusion(Engine):
    profile = dialect = "datafusion"
    refusals = (DataFusionRefusal,)
    zone_setting = "datafusion.execution.time_zone"

    def __init__(self, context: Any) -> None:
        self._context = context

    def execute(self, sql: str, parameters: Parameters = None) -> pa.Table:
        if parameters:
            raise ValueError("DataFusion's driver takes no parameters")
        frame = self._context.sql(sql)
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

    def describe(self, sql: str, parameters: Parameters = None) -> Description:
        schema = self._planned(sql).schema()
        return Description(list(schema.names), [str(kind) for kind in schema.types])

    def describe_both(self, bundle: SqlBundle, query: Query) -> tuple[Description, Description]:
        """DataFusion starts a write when it plans it, so a write is first tried with EXPLAIN."""
        if bundle.writes:
            try:
                self._planned(f"EXPLAIN {bundle.query}")
            except DataFusionRefusal as error:
                raise GuardError(f"datafusion refused Sextant's form: {error}") from error
        return super().describe_both(bundle, query)

    def execute_guarded(
        self, bundle: SqlBundle, query: Query, description: Description, cap: Cap | None = None
    ) -> pa.Table:
        with panics_as_errors():
            return super().execute_guarded(bundle, query, description, cap)

    def can_cap(self) -> bool:
        return True

    def execute_capped(self, sql: str, parameters: Parameters, cap: Cap) -> pa.Table:
        """Reads asynchronously, since only then can the stream be dropped, which ends its tasks."""
        if parameters:
            return self.execute(sql, parameters)

        async def read() -> pa.Table | None:
            frame = self._context.sql(sql)
            with suppress(TimeoutError):
                async with asyncio.timeout(cap.seconds):
                    batches = [batch.to_pyarrow() async for batch in frame.execute_stream()]
                return pa.Table.from_batches(batches) if batches else frame.schema().empty_table()
            return None

        # The caller's thread may have an event loop already.
        with ThreadPoolExecutor(1) as thread:
            answer = thread.submit(asyncio.run, read()).result()
        if answer is None:
            raise CapError
        return answer

    def find_place(self) -> Place:
        schema = self.setting("datafusion.catalog.default_schema")
        return Place("datafusion@datafusion", (schema, DEFAULT_SCHEMA))

    def join_trees(self, sql: str) -> list[JoinTree]:
        lines = self._planned(sql).execution_plan().display_indent().splitlines()
        tables = {name for (name,) in self.rows("SELECT table_name FROM information_schema.tables")}
        return trees_of(indented_operators(lines, " *", lambda line: _operator(line, tables)))

    def relations(self, names: Set[str] | None = None) -> Iterator[Table | Unreadable]:
        catalog = text_literal(self.setting("datafusion.catalog.default_catalog"))
        signatures: dict[tuple[str, str], list[str]] = {}
        for schema, name, type_name in self.rows(
            f"""SELECT table_schema, table_name, data_type FROM information_schema.columns
                WHERE table_catalog = {catalog} AND table_schema <> 'information_schema'
                ORDER BY 1, 2, ordinal_position"""
        ):
            if names is None or name.lower() in names:
                signatures.setdefault((schema, name), []).append(type_name)
        for (schema, name), type_names in signatures.items():
            table = Table(name=QualifiedName(schema=schema, name=name))
            try:
                fields = self._planned(f"SELECT * FROM {self.table_sql(table)}").schema()
            except DataFusionRefusal as error:
                yield Unreadable(table.name, str(error))
                continue
            table = table_of(table.name, fields)
            for column, field, signature in zip(table.columns, fields, type_names, strict=True):
                column.engine_type = "" if column.opaque_type else str(field.type)
                column.signature = signature
            yield table

    def functions(self) -> EngineCatalog:
        """Lists the functions. Only built-in ones have a description.

        DataFusion's catalog marks clock functions as non-deterministic, just like random(), so the
        volatile built-ins are listed here by name.
        """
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
                signature=f"{kind} {str(is_certain).lower()} {str(built_in).lower()}",
            )
            overload.null_over_no_rows = is_null_over_no_rows(overload)
        return catalog

    def distinct_sql(self, value: str, sampled: int) -> str:
        # DataFusion's approx_distinct takes only integers and strings.
        return f"approx_distinct(arrow_cast({value}, 'Utf8'))"

    def kept_statistics(self, table: Table) -> None:
        """DataFusion keeps no statistics."""


def _operator(line: str, tables: set[str]) -> Operator:
    """A scan shows only its files. A table is recognised if they or their folder have its name."""
    file = re.search(r"file_groups=\{\d+ groups?: \[\[([^,\]]+)", line)
    parts = re.split(r"[/.]", file[1]) if file else []
    return Operator(
        table=next((part for part in reversed(parts) if part in tables), ""),
        is_join=line.partition(":")[0].endswith("JoinExec"),
        builds_first=True,
    )
