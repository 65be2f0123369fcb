"""Tells whether two forms of a query gave the same rows."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

Row = tuple[Any, ...]

# Sums of floats depend on the order of the rows, and quotients on how they are rounded.
_RELATIVE_TOLERANCE = 1e-9
_FEWEST_ROUNDED_PLACES = 6


def difference(rows: Sequence[Row], expected: Sequence[Row], order: Sequence[int]) -> str | None:
    """`order` has the columns that the rows are sorted by. Rows that tie may come in any order."""
    if len(rows) != len(expected):
        return f"{len(rows)} rows in place of {len(expected)}"
    inexact = {i for row in (*rows, *expected) for i, value in enumerate(row) if _is_inexact(value)}

    def sort_key(row: Row) -> list[tuple[int, Any]]:
        # Exact columns go first, so that rounding seldom decides a row's place.
        return [_ranked(row[i]) for i in sorted(range(len(row)), key=inexact.__contains__)]

    for got, wanted in zip(sorted(rows, key=sort_key), sorted(expected, key=sort_key), strict=True):
        if len(got) != len(wanted) or not all(map(_same, got, wanted)):
            return f"{got} in place of {wanted}"
    for number, (got, wanted) in enumerate(zip(rows, expected, strict=True), 1):
        if not all(_same(got[i], wanted[i]) for i in order):
            return f"another order: row {number} is {got} in place of {wanted}"
    return None


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _places(value: Any) -> int:
    exponent = value.as_tuple().exponent if isinstance(value, Decimal) else 0
    return -exponent if isinstance(exponent, int) else 0


def _is_inexact(value: Any) -> bool:
    return isinstance(value, float) or _places(value) >= _FEWEST_ROUNDED_PLACES


def _ranked(value: Any) -> tuple[int, Any]:
    if _is_number(value) and not math.isnan(value):
        return 0, float(f"{value:.7g}") if _is_inexact(value) else value
    return 1, str(value)


def _same(a: Any, b: Any) -> bool:
    if not (_is_number(a) and _is_number(b)):
        return bool(a == b) or repr(a) == repr(b)
    if a == b or (math.isnan(a) and math.isnan(b)):
        return True
    last_places = [10.0 ** -_places(v) for v in (a, b) if _places(v) >= _FEWEST_ROUNDED_PLACES]
    return (_is_inexact(a) or _is_inexact(b)) and math.isclose(
        a, b, rel_tol=_RELATIVE_TOLERANCE, abs_tol=max(last_places, default=1e-12)
    )
