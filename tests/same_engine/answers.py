"""A query's answer as its engine shows it, and whether two answers are the same."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

Row = tuple[str | None, ...]

_FLOAT_TYPES = {"real", "double precision", "float", "double"}
_SUMS = re.compile(r"\b(sum|avg|mean|corr|(stddev|var|covar|regr)\w*)\s*\(", re.IGNORECASE)
_SUM_TOLERANCE = 1e-9
_TOKEN = re.compile(r"""--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|`[^`]*`|\w+|\S""", re.DOTALL)
_AFTER_ORDER = {"limit", "offset", "fetch", "for", ";"}
_DIRECTIONS = {"asc", "desc", "nulls", "first", "last"}


@dataclass(frozen=True)
class Answer:
    names: list[str]
    types: list[str]
    rows: list[Row]  # each value as the engine's own text for it


def difference(sql: str, got: Answer, wanted: Answer, *, is_open: bool = False) -> str | None:
    """Of an answer that SQL leaves open, only the names, types and number of rows are compared."""
    for what, ours, theirs in (
        ("names", got.names, wanted.names),
        ("types", got.types, wanted.types),
        ("row count", len(got.rows), len(wanted.rows)),
    ):
        if ours != theirs:
            return f"{what}: {ours} in place of {theirs}"
    if is_open:
        return None
    # The order in which floats are added changes their sum, also between an engine's own plans.
    summed = {i for i, name in enumerate(wanted.types) if name.lower() in _FLOAT_TYPES}
    summed = summed if _SUMS.search(sql) else set()
    every_column = range(len(wanted.names))
    return _first_difference(
        "values", _sorted(got.rows, summed), _sorted(wanted.rows, summed), every_column, summed
    ) or _first_difference("order", got.rows, wanted.rows, sort_columns(sql, wanted.names), summed)


def sort_columns(sql: str, names: list[str]) -> list[int]:
    """The result's columns in which two right answers agree row by row.

    These are the keys of the outermost ORDER BY. If a key is not plainly a column of the result,
    nothing shows which rows tie, so all the columns must agree.
    """
    known = [name.lower() for name in names]
    columns = []
    for key in _outermost_sort_keys(sql):
        match key:
            case [number] if number.isdigit():
                columns.append(int(number) - 1)
            case [name] | [_, ".", name] if known.count(name) == 1:
                columns.append(known.index(name))
            case _:
                return list(range(len(names)))
    return columns


def _outermost_sort_keys(sql: str) -> list[list[str]]:
    """Each key as its words, in lower case and without its direction."""
    keys: list[list[str]] = []
    depth, previous = 0, ""
    for token in _TOKEN.findall(sql.lower()):
        if token.startswith(("--", "/*")):
            continue
        depth += (token in ("(", "[")) - (token in (")", "]"))
        if depth == 0 and ((previous, token) == ("order", "by") or (keys and token == ",")):
            keys.append([])
        elif keys and depth == 0 and token in _AFTER_ORDER:
            break
        elif keys and token not in _DIRECTIONS:
            keys[-1].append(token.strip('"`'))
        previous = token
    return keys


def _sorted(rows: list[Row], summed: set[int]) -> list[Row]:
    def key(row: Row) -> tuple[list[str], list[str]]:
        exact = [repr(value) for i, value in enumerate(row) if i not in summed]
        return exact, [f"{float(row[i] or 'nan') + 0.0:.6e}" for i in sorted(summed)]

    return sorted(rows, key=key)


def _first_difference(
    what: str, rows: list[Row], wanted_rows: list[Row], columns: Sequence[int], summed: set[int]
) -> str | None:
    for got, wanted in zip(rows, wanted_rows, strict=True):
        for i in columns:
            if got[i] != wanted[i] and not (i in summed and _are_close(got[i], wanted[i])):
                return f"{what}: column {i + 1} has {got[i]!r} in place of {wanted[i]!r}"
    return None


def _are_close(a: str | None, b: str | None) -> bool:
    if a is None or b is None:
        return False
    return math.isclose(float(a), float(b), rel_tol=_SUM_TOLERANCE)
