"""Collects a table's statistics by running SQL on its engine."""

import random
from abc import abstractmethod
from typing import Any, ClassVar

import pyarrow as pa
from sextant.v1 import types_pb2 as types
from sextant.v1.catalog_pb2 import Table
from sextant.v1.summary_pb2 import TableStatistics

from sextant_client.names import quoted
from sextant_client.queries import Parameters
from sextant_client.sources.source import Source
from sextant_client.statistics.coding import Coding
from sextant_client.statistics.summary import (
    FEW_VALUES,
    MOST_RARE_ROWS,
    RARE_SAMPLED_ROWS,
    SENT_ROWS,
    ColumnCounts,
    summarise,
    summarised_columns,
)

VOLATILE_VIEW = "volatile view"  # the signature of a view whose reading may have side effects
SAMPLE_ROWS = 30_000  # the size of the sample for frequent values and histograms
# Looking for rare values takes a scan for each column, so it is limited to this many columns, and
# to tables of at most this many rows.
_MOST_RARE_COLUMNS, _LARGEST_DIMENSION = 12, 5_000_000
_COLUMNS_A_QUERY = 200  # engines limit the length of a select list


class MeasuredSource(Source):
    profile: ClassVar[str]
    quote: ClassVar[str] = '"'

    @abstractmethod
    def execute(self, sql: str, parameters: Parameters = None) -> pa.Table:
        """Runs a statement as the engine's driver would."""

    @abstractmethod
    def kept_statistics(self, table: Table) -> TableStatistics | None: ...

    def rows(self, sql: str, parameters: Parameters = None) -> list[tuple[Any, ...]]:
        return rows_of(self.execute(sql, parameters))

    def table_sql(self, table: Table) -> str:
        return f"{quoted(table.name.schema, self.quote)}.{quoted(table.name.name, self.quote)}"

    def value_sql(self, column: Table.Column) -> str:
        """The column, in a form that can be fetched and whose order is Sextant's."""
        return quoted(column.name, self.quote)

    def distinct_sql(self, value: str, sampled: int) -> str:
        """SQL that estimates the column's distinct values.

        The sample had `sampled` distinct values.
        """
        return f"approx_count_distinct({value})"

    def statistics(self, table: Table, *, scan: bool) -> TableStatistics | None:
        if table.signature == VOLATILE_VIEW:
            return None
        table = _with_labels_as_text(table)
        statistics = self._measure(table) if scan else self.kept_statistics(table)
        if statistics is not None:
            statistics.source = self.profile
            _count_keys(table, statistics)
        return statistics

    def _measure(self, table: Table) -> TableStatistics:
        """Has the engine compute the counts, so that only a sample of the rows is transferred."""
        ((rows,),) = self.rows(f"SELECT count(*) FROM {self.table_sql(table)}")
        columns = summarised_columns(table)
        sample = self._sample(table, [c for c in columns if _is_fetched(Coding(c.type))], rows)
        counts: dict[str, ColumnCounts] = {}
        for start in range(0, len(columns), _COLUMNS_A_QUERY):
            counts |= self._count(table, columns[start : start + _COLUMNS_A_QUERY], rows, sample)
        return summarise(table, rows, counts, sample, self._rare_rows(table, rows, counts, sample))

    def _rare_rows(
        self, table: Table, rows: int, counts: dict[str, ColumnCounts], sample: dict[str, pa.Array]
    ) -> dict[str, pa.Array]:
        """Fetches rows with rare values, which a uniform sample would miss.

        They show which keys a rare value occurs with, so only a table with a nearly unique column
        needs them.
        """
        has_key = any((each.distinct or 0) > 0.9 * rows for each in counts.values())
        if (
            not has_key
            or not SAMPLE_ROWS < rows <= _LARGEST_DIMENSION
            or table.statistics_policy.no_samples
        ):
            return {}
        columns = [column for column in table.columns if column.name in sample]
        values = ", ".join(f"{self.value_sql(c)} AS v{i}" for i, c in enumerate(columns))
        source, fewest = self.table_sql(table), round(RARE_SAMPLED_ROWS * rows / SENT_ROWS)
        parts = []
        for column in [c for c in columns if len(sample[c.name].unique()) <= FEW_VALUES][
            :_MOST_RARE_COLUMNS
        ]:
            value = self.value_sql(column)
            rare = f"SELECT {value} FROM {source} GROUP BY 1 HAVING count(*) < {fewest}"
            chosen = f"{value} IN ({rare}) LIMIT {MOST_RARE_ROWS // 2}"
            parts.append(self.execute(f"SELECT {values} FROM {source} WHERE {chosen}"))
        if not (parts := sorted((part for part in parts if len(part)), key=len)):
            return {}
        found = pa.concat_tables(
            pa.table({c.name: Coding(c.type).plain(part[i]) for i, c in enumerate(columns)})
            for part in parts
        )
        # A row may have rare values in several columns.
        distinct = found.group_by(found.column_names, use_threads=False).aggregate([])
        return {name: distinct[name].combine_chunks() for name in found.column_names}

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


def _is_fetched(coding: Coding) -> bool:
    """Whether the column is sampled. A binary one is not, since a value may be a whole file."""
    return coding.is_counted and not coding.is_binary


def _with_labels_as_text(table: Table) -> Table:
    """A copy of the table in which uuids, enums and the like are text, for their statistics."""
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


def _count_keys(table: Table, statistics: TableStatistics) -> None:
    for key in table.keys:
        if len(key.columns) == 1 and key.columns[0] in statistics.columns:
            column = statistics.columns[key.columns[0]]
            column.distinct = statistics.rows - column.nulls
