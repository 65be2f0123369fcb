"""Reads and runs files in the format of SQLite's sqllogictest, under PostgreSQL's conditions."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.sql.answers import Row

ENGINE = "postgresql"


@dataclass(frozen=True)
class Record:
    line: int
    header: list[str]  # such as ["query", "IIT", "rowsort"] or ["statement", "ok"]
    sql: str
    expected: list[str]


def _applies(condition: list[str]) -> bool:
    return (condition[1] == ENGINE) == (condition[0] == "onlyif")


def records(path: Path) -> Iterator[Record]:
    next_line = 1
    for block in path.read_text().split("\n\n"):
        line, next_line = next_line, next_line + block.count("\n") + 2
        lines = [text for text in block.splitlines() if text and not text.startswith("#")]
        conditions = []
        while lines and lines[0].startswith(("skipif", "onlyif")):
            conditions.append(lines.pop(0).split())
        if not lines or lines[0].startswith("hash-threshold") or not all(map(_applies, conditions)):
            continue
        if lines[0] == "halt":
            return
        end = lines.index("----") if "----" in lines else len(lines)
        yield Record(line, lines[0].split(), "\n".join(lines[1:end]), lines[end + 1 :])


def _as_text(value: Any, kind: str) -> str:
    if value is None:
        return "NULL"
    if kind == "I":
        return str(int(value))
    if kind == "R":
        return f"{float(value):.3f}"
    return re.sub("[^ -~]", "@", str(value)) or "(empty)"


def _result_lines(record: Record, rows: Sequence[Row]) -> list[str]:
    kinds, order = [*record.header, "nosort"][1:3]
    table = [[_as_text(*pair) for pair in zip(row, kinds, strict=True)] for row in rows]
    values = [text for row in (sorted(table) if order == "rowsort" else table) for text in row]
    if order == "valuesort":
        values.sort()
    if not record.expected or " values hashing to " not in record.expected[0]:
        return values
    digest = hashlib.md5("".join(f"{text}\n" for text in values).encode()).hexdigest()
    return [f"{len(values)} values hashing to {digest}"]


def failure(
    record: Record, run: Callable[[str], Sequence[Row]], refusal: type[Exception]
) -> str | None:
    """Says how the engine that `run` calls, and that raises `refusal`, fails the record."""
    must_fail = record.header == ["statement", "error"]
    try:
        rows = run(record.sql)
    except refusal as error:
        return None if must_fail else str(error)
    if record.header[0] == "statement":
        return "expected an error" if must_fail else None
    lines = _result_lines(record, rows)
    return None if lines == record.expected else f"got {lines[:20]}, not {record.expected[:20]}"
