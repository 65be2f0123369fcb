"""Compares the rows of two engines."""

import math
from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

Row = tuple[Any, ...]

# Engines round quotients differently, and add floats in different orders.
RELATIVE_TOLERANCE = 1e-11
ABSOLUTE_TOLERANCE = 1e-10


def _comparable(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.replace(tzinfo=None)
    if isinstance(value, date):
        return datetime.combine(value, time())
    return value


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _is_inexact(value: Any) -> bool:
    return isinstance(value, float) or (
        isinstance(value, Decimal) and value != _without_far_places(value)
    )


def _without_far_places(value: Decimal) -> Decimal:
    return Decimal(f"{value:.8f}")


def _same_value(a: Any, b: Any, slack: float) -> bool:
    if not (_is_number(a) and _is_number(b)):
        return type(_comparable(a)) is type(_comparable(b)) and _comparable(a) == _comparable(b)
    if a == b or (math.isnan(a) and math.isnan(b)):
        return True
    if slack:
        return math.isclose(a, b, rel_tol=slack, abs_tol=slack)
    return (_is_inexact(a) or _is_inexact(b)) and math.isclose(
        a, b, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE
    )


def _same_row(a: Row, b: Row, slack: float) -> bool:
    return len(a) == len(b) and all(_same_value(x, y, slack) for x, y in zip(a, b, strict=True))


def _sort_key(row: Row) -> tuple[str, ...]:
    return tuple(f"{float(v) + 0:.7g}" if _is_number(v) else str(_comparable(v)) for v in row)


def difference(
    actual: Sequence[Row], expected: Sequence[Row], *, ordered: bool, slack: float = 0
) -> str | None:
    """Says how the rows differ, if they do. `slack` is for an engine that keeps few digits."""
    if not ordered:
        actual, expected = sorted(actual, key=_sort_key), sorted(expected, key=_sort_key)
    counts = f"{len(actual)} rows, expected {len(expected)}"
    for number, (got, wanted) in enumerate(zip(actual, expected, strict=False), 1):
        if not _same_row(got, wanted, slack):
            return f"{counts}; row {number} is {got}, expected {wanted}"
    return counts if len(actual) != len(expected) else None
