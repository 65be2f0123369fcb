"""Spark, through a SparkSession."""

import re
import uuid
from collections.abc import Callable, Iterator, Set
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.errors import AnalysisException, PySparkException
from sextant.v1.catalog_pb2 import EngineCatalog, Function, Table
from sextant.v1.planner_pb2 import PlanResponse
from sextant.v1.summary_pb2 import TableStatistics
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.column_types import sql_column
from sextant_client.engines.caps import Cap, stopped_at
from sextant_client.engines.engine import Engine, Place
from sextant_client.engines.function_kinds import WINDOW_FUNCTIONS, is_null_over_no_rows
from sextant_client.errors import GuardError
from sextant_client.join_tree import JoinTree, Operator, indented_operators, trees_of
from sextant_client.names import DEFAULT_SCHEMA, quoted
from sextant_client.queries import Description, Parameters, Query
from sextant_client.sources.source import ChangeMark, Unreadable
from sextant_client.statistics.summary import summarised_columns

# The field metadata that holds char(n), which otherwise shows as a string.
_DECLARED_TEXT = "__CHAR_VARCHAR_TYPE_STRING"
_BUILT_IN = "org.apache.spark.sql.catalyst."
# The functions that return rows. They are not imported, since the catalog does not list their
# columns. Sextant already knows the columns of some.
_GENERATORS = re.compile(
    r"(pos|variant_)?explode(_outer)?|inline(_outer)?|json_tuple|stack|range"
    r"|(session_)?window|collations|sql_keywords|python_worker_logs"
)
_VOLATILE = re.compile(
    r"rand\w*|uniform|uuid|shuffle|monotonically_increasing_id|spark_partition_id|input_file_\w+"
    r"|(try_)?reflect|java_method|(try_)?aes_encrypt|raise_error|assert_true"
)
# The settings under spark.sql that the guard cannot test, with the values that Sextant assumes.
_ASSUMED_SETTINGS = {
    "groupByAliases": "true",
    "groupByOrdinal": "true",
    "orderByOrdinal": "true",
    "lateralColumnAlias.enableImplicitResolution": "true",
    "legacy.ctePrecedencePolicy": "corrected",
    "legacy.integerGroupingId": "false",
    "legacy.parser.havingWithoutGroupByAsWhere": "false",
    "legacy.setopsPrecedence.enabled": "false",
    "parser.quotedRegexColumnNames": "false",
}


class Spark(Engine):
    profile = dialect = "spark"
    quote = "`"
    refusals = (AnalysisException,)
    zone_setting = "spark.sql.session.timeZone"

    def __init__(self, session: Any) -> None:
        self._session = session
        self._temporary: set[str] = set()

    def execute(self, sql: str, parameters: Parameters = None) -> pa.Table:
        frame = self._frame(sql, parameters)
        return frame.toArrow() if frame.columns else pa.table({})

    def can_cap(self) -> bool:
        return True

    def execute_capped(self, sql: str, parameters: Parameters, cap: Cap) -> pa.Table:
        """Cancels the query by a tag, which marks only this thread's jobs."""
        tag = f"sextant-{uuid.uuid4().hex}"
        add, stop, remove = self._tag_methods()
        add(tag)
        try:
            with stopped_at(cap, partial(stop, tag), self.is_final):
                return self.execute(sql, parameters)
        finally:
            remove(tag)

    def _tag_methods(self) -> tuple[Callable[[str], object], ...]:
        """The methods that add, cancel and remove a job tag.

        Without Spark Connect the context's tags are used, since only the thread that added a
        session's tag can interrupt it.
        """
        session = self._session
        if ".connect." in type(session).__module__:
            return session.addTag, session.interruptTag, session.removeTag
        context = session.sparkContext
        return context.addJobTag, context.cancelJobsWithTag, context.removeJobTag

    def _frame(self, sql: str, parameters: Parameters) -> Any:
        return self._session.sql(
            sql, list(parameters) if isinstance(parameters, tuple) else parameters
        )

    def find_place(self) -> Place:
        # Temporary views, which are imported into the default schema, hide tables of the same name.
        # The database's name is fixed, since nothing tells one metastore from another.
        return Place(
            "spark_catalog@spark", (DEFAULT_SCHEMA, self._session.catalog.currentDatabase())
        )

    def setting(self, name: str) -> str:
        return str(self._session.conf.get(name))

    def parameters_for(self, form: str, query: Query) -> Parameters:
        return {f"p{number}": value for number, value in enumerate(query.values, 1)}

    def describe(self, sql: str, parameters: Parameters = None) -> Description:
        columns = self._frame(sql, parameters).dtypes
        return Description([name for name, _ in columns], [kind for _, kind in columns])

    def check_session(self, plan: PlanResponse) -> None:
        super().check_session(plan)
        for name, assumed in _ASSUMED_SETTINGS.items():
            if (value := self.setting(f"spark.sql.{name}")).lower() != assumed:
                raise GuardError(f"the session has spark.sql.{name} = {value}", is_stale=False)
        # A user's function hides a built-in one of the same name, and the guard's SQL cannot detect
        # that.
        for name in set(plan.facts.functions) - set(plan.facts.declared_functions):
            try:
                origin = self._session.catalog.getFunction(quoted(name, self.quote)).className
            except AnalysisException:
                continue  # only Spark's parser knows this function
            if not (origin or "").startswith(_BUILT_IN):
                raise GuardError(f"the session has a function {name} of its own", is_stale=False)

    def is_final(self, error: Exception) -> bool:
        return "cancel" in str(error).lower()

    def statement_restoring(self, setting: str) -> str:
        value = self._session.conf.get(setting, None)
        return f"RESET {setting}" if value is None else f"SET {setting}={value}"

    def join_trees(self, sql: str) -> list[JoinTree]:
        ((plan,),) = self.rows(f"EXPLAIN {sql}")
        lines = plan.partition("== Physical Plan ==\n")[2].splitlines()
        return trees_of(indented_operators(lines, r"[ :+-]*", _operator))

    def relations(self, names: Set[str] | None = None) -> Iterator[Table | Unreadable]:
        """A view counts as a table. Temporary views go into the schema "public"."""
        self._temporary = {name for _, name, passing in self.rows("SHOW VIEWS") if passing}
        found = [
            QualifiedName(schema=DEFAULT_SCHEMA, name=name) for name in sorted(self._temporary)
        ]
        for database in self._session.catalog.listDatabases():
            listed = self.rows(f"SHOW TABLES IN {quoted(database.name, self.quote)}")
            found += [
                QualifiedName(schema=database.name, name=row[1]) for row in listed if not row[2]
            ]
        for name in found:
            if names is not None and name.name.lower() not in names:
                continue
            table = Table(name=name)
            try:
                fields = self._session.table(self.table_sql(table)).schema.fields
            except PySparkException as error:
                yield Unreadable(name, str(error))
                continue
            for field in fields:
                spelling = field.metadata.get(_DECLARED_TEXT, field.dataType.simpleString())
                spelling += " with time zone" if spelling == "timestamp" else ""
                # Spark enforces no NOT NULL on what it reads.
                table.columns.append(sql_column(field.name, spelling))
                table.columns[-1].signature = field.dataType.simpleString()
            yield table

    def functions(self) -> EngineCatalog:
        """Lists only the built-in functions.

        Nothing tells whether a user's function is an aggregate.
        """
        catalog = EngineCatalog(dialect=self.dialect)
        for function in self._session.catalog.listFunctions():
            name, origin = function.name, function.className or ""
            if not origin.startswith(_BUILT_IN) or _GENERATORS.fullmatch(name):
                continue
            overload = catalog.overloads.add(name=name, built_in=True)
            if ".aggregate." in origin or name.endswith("_agg"):
                overload.kind = EngineCatalog.KIND_AGGREGATE
            elif name in WINDOW_FUNCTIONS:
                overload.kind = EngineCatalog.KIND_WINDOW
            else:
                overload.kind = EngineCatalog.KIND_SCALAR
            is_volatile = _VOLATILE.fullmatch(name)
            overload.volatility = (
                Function.VOLATILITY_VOLATILE if is_volatile else Function.VOLATILITY_STABLE
            )
            overload.null_over_no_rows = is_null_over_no_rows(overload)
        return catalog

    def table_sql(self, table: Table) -> str:
        if table.name.schema == DEFAULT_SCHEMA and table.name.name in self._temporary:
            return quoted(table.name.name, self.quote)
        return super().table_sql(table)

    def distinct_sql(self, value: str, sampled: int) -> str:
        return f"approx_count_distinct({value}, 0.02)"

    def change_mark(self, table: Table) -> ChangeMark | None:
        """The list of files shows every change, since Spark never modifies a file."""
        self._session.catalog.refreshTable(self.table_sql(table))
        files = self._session.table(self.table_sql(table)).inputFiles()
        return ChangeMark(" ".join(sorted(files))) if files else None

    def kept_statistics(self, table: Table) -> TableStatistics | None:
        """The statistics that ANALYZE TABLE has stored."""
        described = {row[0]: row[1] for row in self.rows(f"DESC EXTENDED {self.table_sql(table)}")}
        size = re.fullmatch(r"(\d+) bytes, (\d+) rows", described.get("Statistics", ""))
        if size is None:
            return None
        statistics = TableStatistics(bytes=int(size[1]), rows=int(size[2]))
        for column in summarised_columns(table):
            facts = dict(
                self.rows(f"DESC EXTENDED {self.table_sql(table)} {self.value_sql(column)}")
            )
            if facts.get("distinct_count", "NULL") == "NULL":
                continue
            out = statistics.columns[column.name]
            out.distinct, out.nulls = int(facts["distinct_count"]), int(facts["num_nulls"])
            out.width = int(facts["avg_col_len"])
            if facts["min"] not in ("NULL", "NaN") and facts["max"] != "NaN":
                out.min.text, out.max.text = facts["min"], facts["max"]
        return statistics


def _operator(line: str) -> Operator:
    line = re.sub(r"^\*\(\d+\) ", "", line)
    name = line.partition(" ")[0]
    scan = re.match(r"(?:File|Batch)?Scan \w+ ([^\[ ]+)", line)
    # A scan for a temporary view shows no table name, but its files are usually named after the
    # view.
    files = re.search(r"^FileScan .*Location: [^[]*\[[^\]]*/(\w+)(?:\.\w+)?\]", line)
    return Operator(
        table=scan[1].rpartition(".")[2] if scan else files[1] if files else "",
        is_join=name.endswith("Join") or name == "CartesianProduct",
        builds_first="BuildLeft" in line,
        is_broadcast=name == "BroadcastExchange",
        is_subplan="Subquery" in name,
    )
