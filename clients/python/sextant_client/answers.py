"""Tells whether two forms of a query gave the same answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from sextant_client.queries import Description

Row = tuple[str | None, ...]

# By type, the relative difference allowed between sums of the same floats in different orders.
_TOLERANCES = {"real": 1e-5, "float4": 1e-5, "float": 1e-5, "double": 1e-9, "float8": 1e-9}


@dataclass(frozen=True)
class Answer:
    description: Description
    rows: list[Row]  # values are compared as text, so 1.0 differs from 1.00

    @classmethod
    def of(cls, description: Description, table: pa.Table) -> "Answer":
        return cls(description, list(zip(*map(_texts, table.columns), strict=True)))


def _texts(column: pa.ChunkedArray) -> list[str | None]:
    # Python has no type for nanoseconds, or for the year 10000.
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        column = column.cast(pa.string())
    elif getattr(column.type, "unit", "") == "ns":
        column = column.cast(pa.int64())
    try:
        return [None if value is None else str(value) for value in column.to_pylist()]
    except (OverflowError, ValueError):  # such a value is nested in a list
        return [column.slice(row, 1).to_string(window=1 << 30) for row in range(len(column))]


def difference(got: Answer, wanted: Answer, order: Sequence[int], sums: bool) -> str | None:
    """Describes the first difference between two answers, or returns None if there is none.

    `order` has the positions of the columns that the rows are sorted by. Rows that tie may come in
    any order. Floats may differ by rounding only if `sums` says that the query adds them up.
    """
    for what, ours, theirs in (
        ("names", got.description.names, wanted.description.names),
        ("types", got.description.types, wanted.description.types),
    ):
        if ours != theirs:
            return f"the {what} {_shown(ours)} in place of {_shown(theirs)}"
    if len(got.rows) != len(wanted.rows):
        return f"{len(got.rows)} rows in place of {len(wanted.rows)}"
    tolerances = [sums * _TOLERANCES.get(name.lower(), 0) for name in wanted.description.types]

    def sort_key(row: Row) -> tuple[list[str], list[str]]:
        # Exact columns go first, so that rounding seldom decides a row's place.
        cells = list(zip(row, tolerances, strict=True))
        rounded = [f"{float(value or 'nan'):.3e} {value}" for value, margin in cells if margin]
        return [repr(value) for value, margin in cells if not margin], rounded

    for row, other in zip(
        sorted(got.rows, key=sort_key), sorted(wanted.rows, key=sort_key), strict=True
    ):
        if not all(map(_same, row, other, tolerances)):
            return f"{_shown(row)} in place of {_shown(other)}"
    for number, (row, other) in enumerate(zip(got.rows, wanted.rows, strict=True), 1):
        if not all(_same(row[i], other[i], tolerances[i]) for i in order):
            return f"another order: row {number} is {_shown(row)} in place of {_shown(other)}"
    return None


def _shown(values: Sequence[str | None]) -> str:
    return f"({', '.join('NULL' if value is None else value for value in values)})"


def _same(a: str | None, b: str | None, tolerance: float) -> bool:
    if a is None or b is None or not tolerance:
        return a == b
    return a == b or math.isclose(float(a), float(b), rel_tol=tolerance)
