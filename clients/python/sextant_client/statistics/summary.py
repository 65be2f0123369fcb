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
from sextant_client.statistics.value_lists import (
    MOST_FREQUENT_VALUES,
    frequent_threshold,
    histogram,
    most_frequent,
)

SENT_ROWS = 16_384
# A value is rare if the sample is expected to have fewer than RARE_SAMPLED_ROWS rows of it, and its
# column has at most FEW_VALUES distinct values.
RARE_SAMPLED_ROWS, FEW_VALUES = 4, 256
MOST_RARE_ROWS = 256
# The server lets every role's plans use a frequent value that at least this many rows share.
_MANY_ROWS = 10
_SENT_BYTES = 950_000
_FEWEST_SENT_ROWS = 512
_DAYS_KEPT, _HOURS_KEPT = 366, 1344


@dataclass
class ColumnCounts:
    """One column's counts over all rows, with plain values.

    A field left None comes from the sample.
    """

    nulls: int = 0
    distinct: float | None = None
    width: float | None = None
    bounds: list[Any] = field(default_factory=list)  # values that include the minimum and maximum
    frequencies: Mapping[Any, float] | None = None
    lists_all: bool = True  # if False, `frequencies` has only the most frequent values
    slots: Counter[int] = field(default_factory=Counter)  # rows by day, or for a timestamp by hour
    sketch: DistinctSketch | None = None


def summarised_columns(table: Table) -> list[Table.Column]:
    policy = table.statistics_policy
    chosen = {*policy.columns, *(name for group in policy.groups for name in group.columns)}
    takes_all = not policy.columns and not policy.no_columns
    return [column for column in table.columns if takes_all or column.name in chosen]


def summarise(
    table: Table,
    rows: int,
    counts: Mapping[str, ColumnCounts],
    sample: Mapping[str, pa.Array],
    rare_rows: Mapping[str, pa.Array] | None = None,
) -> TableStatistics:
    """Builds the statistics.

    `sample` holds plain values in random row order, and may lack columns.
    """
    result = TableStatistics(rows=rows)
    codings = {column.name: Coding(column.type) for column in table.columns}
    for name, counted in counts.items():
        out = result.columns[name]
        out.nulls = counted.nulls
        if counted.distinct is not None:
            out.distinct = counted.distinct
        if counted.sketch is not None:
            out.sketch.CopyFrom(counted.sketch)
        sampled = sample[name].drop_null() if name in sample else pa.array([])
        if counted.width is not None:
            out.width = counted.width
        elif len(sampled) and (size := total_bytes(sampled)) is not None:
            out.width = size / len(sampled)
        if codings[name].is_counted:
            _describe_values(codings[name], counted, sampled, rows - counted.nulls, out)
    if rows and not table.statistics_policy.no_samples:
        fitted = _fit(
            {name: codings[name].shortened(values) for name, values in sample.items()}, rows
        )
        for name, values in fitted.items():
            result.columns[name].sample.CopyFrom(codings[name].sample(values))
            if rare_rows and len(rare := rare_rows[name][:MOST_RARE_ROWS]):
                result.columns[name].rare_rows.CopyFrom(
                    codings[name].sample(codings[name].shortened(rare))
                )
    return result


def _fit(sample: Mapping[str, pa.Array], rows: int) -> dict[str, pa.Array]:
    """Trims the sample to a little more than the server keeps.

    Columns so wide that few rows would fit are left out.
    """
    widths = {
        name: 3 + (total_bytes(values) or 0) / len(values)
        for name, values in sample.items()
        if len(values)
    }
    kept, row_bytes = [], 0.0
    for name in sorted(widths, key=widths.__getitem__):
        if (row_bytes + widths[name]) * min(rows, _FEWEST_SENT_ROWS) <= _SENT_BYTES:
            kept.append(name)
            row_bytes += widths[name]
    return {
        name: sample[name][: min(rows, SENT_ROWS, int(_SENT_BYTES / row_bytes))] for name in kept
    }


def _describe_values(
    coding: Coding, counted: ColumnCounts, sampled: pa.Array, rows: int, out: ColumnStatistics
) -> None:
    is_exact = counted.frequencies is not None and counted.lists_all
    seen = (
        counted.frequencies
        if is_exact
        else dict(value_counts(coding.shortened(sampled)) if len(sampled) else ())
    )
    steps = sorted(each for each in (seen or {}).items() if each[0] == each[0])  # drops NaN
    # The rows may have changed between the count and the sample.
    ends = [*counted.bounds, *(value for value, _ in steps[:1] + steps[-1:])]
    if not ends or rows <= 0:
        return
    out.min.CopyFrom(coding.value(min(ends)))
    out.max.CopyFrom(coding.value(max(ends)))
    kept = _DAYS_KEPT if coding.kind.id == types.TYPE_ID_DATE else _HOURS_KEPT
    for slot, count in sorted(counted.slots.items())[-kept:]:
        out.timeline.slots.append(slot)
        out.timeline.rows.append(count)
    if not steps:
        return

    if counted.sketch is None:
        out.distinct = max(counted.distinct or 0, len(steps))
    if counted.frequencies is None:
        frequent = most_frequent(_scaled_up(steps, out.distinct, rows), 0)
    else:
        frequent = most_frequent(counted.frequencies, frequent_threshold(rows, out.distinct))
    for value, share in frequent.items():
        out.frequent_values.add(value=coding.value(value), rows=share)
    add_histogram(
        coding,
        [each for each in steps if each[0] not in frequent],
        rows - sum(frequent.values()),
        out,
    )
    if out.histogram and not is_exact:
        out.histogram[-1].upper.CopyFrom(out.max)


def add_histogram(
    coding: Coding, steps: list[tuple[Any, float]], rows: float, out: ColumnStatistics
) -> None:
    """Adds a histogram from ascending (value, count) pairs, scaled to a total of `rows`."""
    if steps and rows > 0:
        weight = rows / sum(count for _, count in steps)
        for upper, depth in histogram([(value, count * weight) for value, count in steps]):
            out.histogram.add(upper=coding.value(upper), rows=depth)


def _scaled_up(sampled: list[tuple[Any, float]], distinct: float, rows: int) -> dict[Any, float]:
    """Estimates the table's row counts of the values that are clearly frequent in a sample."""
    size = sum(count for _, count in sampled)
    has_all = len(sampled) <= MOST_FREQUENT_VALUES and distinct <= len(sampled) * 1.05
    # A sample's counts vary more than the table's own.
    least = 0 if has_all else size / distinct + 4 * math.sqrt(size / distinct) + 3
    # Scaling up must not make a value seen in a few rows look shared by _MANY_ROWS, which would
    # reveal it to every role.
    return {
        value: count * rows / size
        for value, count in sampled
        if count >= least and not count < _MANY_ROWS <= count * rows / size
    }
