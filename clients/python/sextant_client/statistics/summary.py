"""A table's statistics, from counts over all its rows and a uniform sample of them."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from sextant.v1 import types_pb2 as types
from sextant.v1.catalog_pb2 import Table
from sextant.v1.summary_pb2 import ColumnStatistics, DistinctSketch, TableStatistics

from sextant_client.statistics.coding import Coding, total_bytes, value_counts

SAMPLE_ROWS = 30_000  # that frequent values and histograms are made from
MOST_FREQUENT_VALUES = 512
_MANY_ROWS = 10  # the server plans every role from a value that so many rows share
_BUCKETS = 128
_SENT_ROWS = 16_384
_SENT_BYTES = 800_000
_DAYS_KEPT, _HOURS_KEPT = 366, 1344


@dataclass
class ColumnCounts:
    """Over all the rows, with values in their plain form. What is None comes from the sample."""

    nulls: int = 0
    distinct: float | None = None
    bounds: list[Any] = field(default_factory=list)  # the least and the greatest are among these
    frequencies: Counter[Any] | None = None  # of every value
    slots: Counter[int] = field(default_factory=Counter)  # rows by day, or for a timestamp by hour
    sketch: DistinctSketch | None = None


def summarised_columns(table: Table) -> list[Table.Column]:
    chosen = table.statistics_policy.columns
    return [column for column in table.columns if not chosen or column.name in chosen]


def summarise(
    table: Table, rows: int, counts: Mapping[str, ColumnCounts], sample: Mapping[str, pa.Array]
) -> TableStatistics:
    """The sample has plain values, of rows in random order. It may lack any column."""
    result = TableStatistics(rows=rows)
    codings = {column.name: Coding(column.type) for column in table.columns}
    listed: dict[str, pa.Array] = {}
    for name, counted in counts.items():
        coding, out = codings[name], result.columns[name]
        out.nulls = counted.nulls
        if counted.distinct is not None:
            out.distinct = counted.distinct
        if counted.sketch is not None:
            out.sketch.CopyFrom(counted.sketch)
        if name not in sample or sample[name].null_count == len(sample[name]):
            seen = []
        else:
            if (size := total_bytes(sample[name])) is not None:
                out.width = size / (len(sample[name]) - sample[name].null_count)
            seen = value_counts(coding.shortened(sample[name]))
        if coding.is_listed:
            seen = sorted(seen if counted.frequencies is None else counted.frequencies.items())
            _describe_values(coding, counted, seen, rows - counted.nulls, out)
            if name in sample:
                listed[name] = coding.shortened(sample[name])
    if listed and not table.statistics_policy.no_samples:
        size = min(rows, _rows_to_send(listed))
        for name, values in listed.items():
            result.columns[name].sample.CopyFrom(codings[name].sample(values[:size]))
    return result


def _rows_to_send(sample: Mapping[str, pa.Array]) -> int:
    rows = len(next(iter(sample.values())))
    size = sum(rows * 5 + (total_bytes(values) or 0) for values in sample.values())
    return min(_SENT_ROWS, rows * _SENT_BYTES // max(size, _SENT_BYTES))


def _describe_values(
    coding: Coding,
    counted: ColumnCounts,
    seen: list[tuple[Any, int]],
    rows: int,
    out: ColumnStatistics,
) -> None:
    # The rows may have changed between the count and the sample.
    ends = [*counted.bounds, *(value for value, _ in seen[:1] + seen[-1:])]
    if not ends or rows <= 0:
        return
    out.min.CopyFrom(coding.value(min(ends)))
    out.max.CopyFrom(coding.value(max(ends)))
    kept = _DAYS_KEPT if coding.kind.id == types.TYPE_ID_DATE else _HOURS_KEPT
    for slot, count in sorted(counted.slots.items())[-kept:]:
        out.timeline.slots.append(slot)
        out.timeline.rows.append(count)
    if not seen:
        return

    weight = rows / sum(count for _, count in seen)
    distinct = max(counted.distinct or 0, len(seen))
    out.distinct = distinct
    # Scaling a sample up must not pass off the value of a few rows as one that many share.
    frequent = {
        value: count
        for value, count in _standing_out(seen, distinct).items()
        if not count < _MANY_ROWS <= count * weight
    }
    for value, count in frequent.items():
        out.frequent_values.add(value=coding.value(value), rows=count * weight)
    rest = [(value, count) for value, count in seen if value not in frequent]
    depth = sum(count for _, count in rest) / _BUCKETS
    filled = 0
    for position, (value, count) in enumerate(rest, 1):
        filled += count
        if filled >= depth or position == len(rest):
            upper = max(ends) if position == len(rest) else value
            out.histogram.add(upper=coding.value(upper), rows=filled * weight)
            filled = 0


def _standing_out(seen: list[tuple[Any, int]], distinct: float) -> dict[Any, int]:
    if len(seen) <= MOST_FREQUENT_VALUES and distinct <= len(seen) * 1.05:
        return dict(seen)
    # Chance alone seldom takes a count this far above the mean.
    mean = sum(count for _, count in seen) / distinct
    least = mean + 4 * math.sqrt(mean) + 3
    common = Counter({value: count for value, count in seen if count >= least})
    return dict(common.most_common(MOST_FREQUENT_VALUES))
