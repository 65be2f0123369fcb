"""Frequent values and histograms, as statsstore/sketch/value_lists.cc makes them.

tests/clients/test_python_twins.py checks that the two give the same results.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

LONGEST_LISTED = 100  # characters of a bound or a frequent value
MOST_FREQUENT_VALUES = 512
_MOST_FREQUENT_BYTES = 9_000
_BUCKETS = 128
_MOST_HISTOGRAM_BYTES = 5_000


def frequent_threshold(rows: float, distinct: float) -> float:
    """The least count of a frequent value.

    With many distinct values it is so far above the mean that chance alone seldom reaches it.
    """
    if distinct <= MOST_FREQUENT_VALUES:
        return 1
    return rows / distinct + 3 * math.sqrt(rows / distinct)


def most_frequent(counts: Mapping[Any, float], threshold: float) -> dict[Any, float]:
    """The most frequent values that reach the threshold and fit the size limits, ascending."""
    kept: dict[Any, float] = {}
    size = 0
    listable = (each for each in counts.items() if each[1] >= threshold and _can_be_listed(each[0]))
    for value, rows in sorted(listable, key=lambda each: (-each[1], each[0])):
        size += _listed_bytes(value)
        if len(kept) == MOST_FREQUENT_VALUES or size > _MOST_FREQUENT_BYTES:
            break
        kept[value] = rows
    return dict(sorted(kept.items()))


def histogram(
    steps: Sequence[tuple[Any, float]], wanted: int = _BUCKETS
) -> list[tuple[Any, float]]:
    """Equal-depth buckets from ascending values and their rows."""
    depth = sum(rows for _, rows in steps) / wanted
    buckets, filled = [], 0.0
    for position, (value, rows) in enumerate(steps, 1):
        filled += rows
        # A bucket closes early before a value with many rows, so that the histogram shows where
        # those rows begin.
        if position == len(steps) or filled >= depth or filled + steps[position][1] >= 1.5 * depth:
            buckets.append((value, filled))
            filled = 0
    size = sum(_listed_bytes(value) for value, _ in buckets)
    return (
        buckets if size <= _MOST_HISTOGRAM_BYTES or wanted <= 4 else histogram(steps, wanted // 2)
    )


def _can_be_listed(value: Any) -> bool:
    return len(value) <= LONGEST_LISTED if isinstance(value, str | bytes) else value == value


def _listed_bytes(value: Any) -> int:
    if isinstance(value, str):
        return len(value[:LONGEST_LISTED].encode()) + 14
    return len(value[:LONGEST_LISTED]) + 14 if isinstance(value, bytes) else 17
