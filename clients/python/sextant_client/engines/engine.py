"""What the client needs of an engine."""

import random
import re
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, ClassVar

import pyarrow as pa
from sextant.v1 import types_pb2 as types
from sextant.v1.catalog_pb2 import Table
from sextant.v1.planner_pb2 import SqlBundle
from sextant.v1.summary_pb2 import TableStatistics

from sextant_client.join_tree import JoinTree
from sextant_client.names import quoted
from sextant_client.sources.source import Source
from sextant_client.statistics.coding import Coding
from sextant_client.statistics.summary import (
    SAMPLE_ROWS,
    ColumnCounts,
    summarise,
    summarised_columns,
)

_SET = re.compile(r"SET\s+([\w.]+)\s*=", re.IGNORECASE)
_UTC = re.compile(r"(Etc/)?(UTC|GMT|Z|Zulu)|[+-]00:?00", re.IGNORECASE)
_COLUMNS_A_QUERY = 200  # engines limit the length of a select list


class Engine(Source):
    profile: ClassVar[str]
    dialect: ClassVar[str]
    quote: ClassVar[str] = '"'
    # The engine turned a query down, as against failing in it or being told to stop.
    refusals: tuple[type[Exception], ...]
    tells_names: ClassVar[bool] = True  # by column_names
    zone_setting: ClassVar[str] = "TimeZone"
    # Settings that change what a query means, with the values under which Sextant reads it.
    assumed_settings: ClassVar[dict[str, str]] = {}

    @abstractmethod
    def execute(self, sql: str) -> pa.Table: ...

    @abstractmethod
    def search_path(self) -> list[str]:
        """Sextant's schemas in which a bare name is to be looked up."""

    @abstractmethod
    def join_trees(self, sql: str) -> list[JoinTree]:
        """As the engine's EXPLAIN shows them."""

    @abstractmethod
    def statement_restoring(self, setting: str) -> str:
        """What gives the setting the value that it has now."""

    @abstractmethod
    def kept_statistics(self, table: Table) -> TableStatistics | None: ...

    @abstractmethod
    def setting(self, name: str) -> str: ...

    def temporary_tables(self) -> list[str]:
        """Those that hide a table of their name, and that an import leaves out."""
        return []

    def column_names(self, sql: str) -> list[str] | None:
        """Of the query's result, without running it; None if they are those that Sextant gives."""
        return None

    def difference_in_meaning(self, sql: str, bundle: SqlBundle) -> str | None:
        """Why this session may read the query otherwise than Sextant has."""
        for name, assumed in self.assumed_settings.items():
            if (value := self.setting(name)).lower() != assumed:
                return f"the session has {name} = {value}"
        if bundle.depends_on_time_zone and not _UTC.fullmatch(
            zone := self.setting(self.zone_setting)
        ):
            return f"it depends on the time zone, which is {zone} and not UTC"
        hiding = (name for name in self.temporary_tables() if _mentions(sql, name))
        return next((f'"{name}" is a temporary table' for name in hiding), None)

    @contextmanager
    def configured(self, bundle: SqlBundle) -> Iterator[None]:
        """Afterwards each setting has the value that it had, which need not be its default.

        Only where a statement is no plain SET do the bundle's own statements undo it.
        """
        names = [_SET.match(statement) for statement in bundle.settings]
        restoring = [] if all(names) else list(bundle.restore)
        restoring += [self.statement_restoring(name[1]) for name in names if name]
        with ExitStack() as undo:
            for statement in reversed(restoring):
                undo.callback(self.execute, statement)
            for statement in bundle.settings:
                self.execute(statement)
            yield

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return rows_of(self.execute(sql))

    def table_sql(self, table: Table) -> str:
        return f"{quoted(table.name.schema, self.quote)}.{quoted(table.name.name, self.quote)}"

    def value_sql(self, column: Table.Column) -> str:
        """The column, in a form that can be fetched and whose order is Sextant's."""
        return quoted(column.name, self.quote)

    def distinct_sql(self, value: str, sampled: int) -> str:
        """An aggregate that estimates the distinct values, of which the sample had so many."""
        return f"approx_count_distinct({value})"

    def statistics(self, table: Table, *, scan: bool) -> TableStatistics | None:
        table = _with_labels_as_text(table)
        statistics = self._measure(table) if scan else self.kept_statistics(table)
        if statistics is not None:
            statistics.source = self.profile
            _count_keys(table, statistics)
        return statistics

    def _measure(self, table: Table) -> TableStatistics:
        """The engine counts. Only a sample of the rows leaves it."""
        ((rows,),) = self.rows(f"SELECT count(*) FROM {self.table_sql(table)}")
        columns = summarised_columns(table)
        sample = self._sample(table, [c for c in columns if Coding(c.type).is_listed], rows)
        counts: dict[str, ColumnCounts] = {}
        for start in range(0, len(columns), _COLUMNS_A_QUERY):
            counts |= self._count(table, columns[start : start + _COLUMNS_A_QUERY], rows, sample)
        return summarise(table, rows, counts, sample)

    def _sample(self, table: Table, columns: list[Table.Column], rows: int) -> dict[str, pa.Array]:
        if not columns:
            return {}
        values = ", ".join(f"{self.value_sql(c)} AS v{i}" for i, c in enumerate(columns))
        chance = f" WHERE random() < {SAMPLE_ROWS / rows:e}" if rows > SAMPLE_ROWS else ""
        drawn = self.execute(f"SELECT {values} FROM {self.table_sql(table)}{chance}")
        order = pa.array(random.Random(0).sample(range(len(drawn)), len(drawn)), pa.int64())
        return {c.name: Coding(c.type).plain(drawn[i]).take(order) for i, c in enumerate(columns)}

    def _count(
        self, table: Table, columns: list[Table.Column], rows: int, sample: dict[str, pa.Array]
    ) -> dict[str, ColumnCounts]:
        aggregates: dict[tuple[str, str], str] = {}
        for column in columns:
            name, value = column.name, self.value_sql(column)
            aggregates[name, "count"] = f"count({value})"
            if name not in sample or rows <= SAMPLE_ROWS or column.type.id == types.TYPE_ID_BOOL:
                continue
            aggregates[name, "min"] = f"min({value})"
            aggregates[name, "max"] = f"max({value})"
            # A sample in which every value recurs has most likely seen them all.
            repeats = sample[name].value_counts().field("counts").to_pylist()
            if min(repeats, default=0) <= 2:
                aggregates[name, "distinct"] = self.distinct_sql(value, len(repeats))
        selected = ", ".join(f"{sql} AS v{i}" for i, sql in enumerate(aggregates.values()))
        row = self.execute(f"SELECT {selected} FROM {self.table_sql(table)}")
        found = dict(zip(aggregates, row.columns, strict=True))

        counts = {}
        for column in columns:
            name, coding = column.name, Coding(column.type)
            ends = [found[name, end] for end in ("min", "max") if (name, end) in found]
            counts[name] = ColumnCounts(
                nulls=max(0, rows - found[name, "count"][0].as_py()),
                distinct=found[name, "distinct"][0].as_py()
                if (name, "distinct") in found
                else None,
                bounds=[v for end in ends for v in coding.plain(end).drop_null().to_pylist()],
            )
        return counts


def _with_labels_as_text(table: Table) -> Table:
    """The statistics of a uuid, an enum or the like are those of its text."""
    copy = Table()
    copy.CopyFrom(table)
    for column in copy.columns:
        if column.equality == Table.EQUALITY_IDENTICAL or column.opaque_type == "citext":
            column.type.id = types.TYPE_ID_STRING
    return copy


def rows_of(table: pa.Table) -> list[tuple[Any, ...]]:
    # Python has no type for nanoseconds.
    columns = (
        c.cast(pa.int64()) if getattr(c.type, "unit", "") == "ns" else c for c in table.columns
    )
    return list(zip(*(column.to_pylist() for column in columns), strict=True))


def _mentions(sql: str, name: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", sql, re.IGNORECASE) is not None


def text_literal(text: str) -> str:
    return quoted(text, "'")


def _count_keys(table: Table, statistics: TableStatistics) -> None:
    for key in table.keys:
        if len(key.columns) == 1 and key.columns[0] in statistics.columns:
            column = statistics.columns[key.columns[0]]
            column.distinct = statistics.rows - column.nulls
