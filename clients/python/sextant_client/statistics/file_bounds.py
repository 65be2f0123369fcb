"""A table's statistics from what its metadata says of each file."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from sextant.v1.catalog_pb2 import Table
from sextant.v1.summary_pb2 import ColumnStatistics, TableStatistics

from sextant_client.statistics.coding import Coding
from sextant_client.statistics.summary import (
    ColumnCounts,
    add_histogram,
    summarise,
    summarised_columns,
)

_MOST_STEPS = 20_000


@dataclass
class FileBounds:
    """One column's minimum, maximum and NULL count in each file. An unknown entry is NULL."""

    least: pa.Array
    greatest: pa.Array
    nulls: pa.Array  # these counts include deleted rows


def summarise_bounds(
    table: Table, rows: Sequence[int], bounds: Mapping[str, FileBounds]
) -> TableStatistics:
    """`rows` has each file's row count, without deleted rows."""
    result = TableStatistics(rows=sum(rows))
    for column in summarised_columns(table):
        known, coding = bounds.get(column.name), Coding(column.type)
        if known is None or not coding.is_counted:
            continue
        if not result.rows:
            # With only a row count, the server would keep the old values.
            result.columns[column.name].nulls = 0
            continue
        nulls = [
            min(count, null or 0) for count, null in zip(rows, known.nulls.to_pylist(), strict=True)
        ]
        ends = (coding.plain(each).to_pylist() for each in (known.least, known.greatest))
        files = [
            (low, high, count - null)
            for low, high, count, null in zip(*ends, rows, nulls, strict=True)
            if count > null
        ]
        bounded = [
            (low, high, count)
            for low, high, count in files
            if None not in (low, high) and low <= high
        ]
        if len(bounded) == len(files) and all(low == high for low, high, _ in bounded):
            frequencies: Counter[Any] = Counter()
            for value, _, count in bounded:
                frequencies[value] += count
            counts = ColumnCounts(nulls=sum(nulls), frequencies=frequencies)
            result.MergeFrom(summarise(table, sum(rows), {column.name: counts}, {}))
        elif bounded and 2 * len(bounded) >= len(files):
            _describe_ranges(coding, bounded, result.rows - sum(nulls), result.columns[column.name])
        if not pc.all(known.nulls.is_null()).as_py():
            result.columns[column.name].nulls = sum(nulls)
    return result


def _describe_ranges(
    coding: Coding, files: list[tuple[Any, Any, int]], rows: float, out: ColumnStatistics
) -> None:
    """Each file's rows are taken to be spread evenly between its bounds."""
    out.min.CopyFrom(coding.value(min(low for low, _, _ in files)))
    out.max.CopyFrom(coding.value(max(high for _, high, _ in files)))
    if not isinstance(files[0][0], int | float):
        return
    chosen = files[:: len(files) // _MOST_STEPS + 1]
    points = max(1, min(256, _MOST_STEPS // len(chosen)))
    steps: dict[Any, float] = {}
    for low, high, count in chosen:
        for point in range(points):
            value = min(
                high, low + type(low)((high - low + isinstance(low, int)) * (point + 0.5) / points)
            )
            steps[value] = steps.get(value, 0) + count / points
    add_histogram(coding, sorted(each for each in steps.items() if each[0] == each[0]), rows, out)
