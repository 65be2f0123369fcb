"""Spark, through a SparkSession."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

import pyarrow as pa
from pyspark.errors import AnalysisException, PySparkException
from sextant.v1.catalog_pb2 import EngineCatalog, Function, Table
from sextant.v1.summary_pb2 import TableStatistics
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.column_types import sql_column
from sextant_client.engines.engine import Engine
from sextant_client.engines.function_kinds import WINDOW_FUNCTIONS, is_null_over_no_rows
from sextant_client.join_tree import JoinTree, Operator, indented_operators, trees_of
from sextant_client.names import DEFAULT_SCHEMA, quoted
from sextant_client.sources.source import Unreadable

_DECLARED_TEXT = "__CHAR_VARCHAR_TYPE_STRING"  # a table's char(n) shows as a string
_BUILT_IN = "org.apache.spark.sql.catalyst."
# Those that give rows. Sextant knows the columns of some, and the catalog has those of none.
_GENERATORS = re.compile(
    r"(pos|variant_)?explode(_outer)?|inline(_outer)?|json_tuple|stack|range"
    r"|(session_)?window|collations|sql_keywords|python_worker_logs"
)
_VOLATILE = re.compile(
    r"rand\w*|uniform|uuid|shuffle|monotonically_increasing_id|spark_partition_id|input_file_\w+"
    r"|(try_)?reflect|java_method|(try_)?aes_encrypt|raise_error|assert_true"
)


class Spark(Engine):
    profile = dialect = "spark"
    quote = "`"
    refusals = (AnalysisException,)
    table_errors = (PySparkException,)
    zone_setting = "spark.sql.session.timeZone"
    assumed_settings: ClassVar = {
        "spark.sql.ansi.enabled": "true",
        "spark.sql.caseSensitive": "false",
    }

    def __init__(self, session: Any) -> None:
        self._session = session
        self._temporary: set[str] = set()

    def execute(self, sql: str) -> pa.Table:
        frame = self._session.sql(sql)
        return frame.toArrow() if frame.columns else pa.table({})

    def search_path(self) -> list[str]:
        # A temporary view hides a table of its name.
        return [DEFAULT_SCHEMA, self._session.catalog.currentDatabase()]

    def setting(self, name: str) -> str:
        return str(self._session.conf.get(name))

    def column_names(self, sql: str) -> list[str]:
        return list(self._session.sql(sql).columns)

    def statement_restoring(self, setting: str) -> str:
        value = self._session.conf.get(setting, None)
        return f"RESET {setting}" if value is None else f"SET {setting}={value}"

    def join_trees(self, sql: str) -> list[JoinTree]:
        ((plan,),) = self.rows(f"EXPLAIN {sql}")
        lines = plan.partition("== Physical Plan ==\n")[2].splitlines()
        return trees_of(indented_operators(lines, r"[ :+-]*", _operator))

    def relations(self) -> Iterator[Table | Unreadable]:
        """A view counts as a table. Temporary views go into the schema "public"."""
        self._temporary = {name for _, name, passing in self.rows("SHOW VIEWS") if passing}
        names = [
            QualifiedName(schema=DEFAULT_SCHEMA, name=name) for name in sorted(self._temporary)
        ]
        for database in self._session.catalog.listDatabases():
            listed = self.rows(f"SHOW TABLES IN {quoted(database.name, self.quote)}")
            names += [
                QualifiedName(schema=database.name, name=row[1]) for row in listed if not row[2]
            ]
        for name in names:
            table = Table(name=name)
            try:
                fields = self._session.table(self.table_sql(table)).schema.fields
            except self.table_errors as error:
                yield Unreadable(name, str(error))
                continue
            for field in fields:
                spelling = field.metadata.get(_DECLARED_TEXT, field.dataType.simpleString())
                spelling += " with time zone" if spelling == "timestamp" else ""
                table.columns.append(sql_column(field.name, spelling, not_null=not field.nullable))
            yield table

    def functions(self) -> EngineCatalog:
        """Its own alone: nothing tells whether a user's function is an aggregate."""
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

    def kept_statistics(self, table: Table) -> TableStatistics | None:
        """Those of ANALYZE TABLE."""
        described = {row[0]: row[1] for row in self.rows(f"DESC EXTENDED {self.table_sql(table)}")}
        size = re.fullmatch(r"(\d+) bytes, (\d+) rows", described.get("Statistics", ""))
        if size is None:
            return None
        statistics = TableStatistics(bytes=int(size[1]), rows=int(size[2]))
        for column in table.columns:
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
    # The files of a temporary view have no table's name, but most often the view's.
    files = re.search(r"^FileScan .*Location: [^[]*\[[^\]]*/(\w+)(?:\.\w+)?\]", line)
    return Operator(
        table=scan[1].rpartition(".")[2] if scan else files[1] if files else "",
        is_join=name.endswith("Join") or name == "CartesianProduct",
        builds_first="BuildLeft" in line,
        is_broadcast=name == "BroadcastExchange",
        is_subplan="Subquery" in name,
    )
