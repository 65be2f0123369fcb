"""Shorthand for tests of statistics."""

import itertools
from pathlib import Path
from typing import Any

import duckdb

from tests.support.server import Server

_numbers = itertools.count()


def new_name() -> str:
    """For a table, so that tests can share a server."""
    return f"t{next(_numbers)}"


def value(content: float | str) -> dict[str, object]:
    return {"text": str(content)}


def column(low: float | str, high: float | str, distinct: float, **more: Any) -> dict[str, object]:
    return {"min": value(low), "max": value(high), "distinct": distinct, **more}


def declare(
    server: Server, columns: str, statistics: dict[str, Any] | None = None, **push: Any
) -> str:
    """Makes a foreign table, and gives its name."""
    name = new_name()
    server.client.execute(f"CREATE FOREIGN TABLE {name} ({columns})")
    if statistics is not None:
        server.client.push(name, statistics, **push)
    return name


def write_parquet(query: str, path: Path) -> Path:
    """The rows of a query in DuckDB's SQL."""
    path.parent.mkdir(parents=True, exist_ok=True)
    duckdb.sql(query).write_parquet(str(path))
    return path


def push_rows(server: Server, query: str, folder: Path, *flags: object, table: str = "") -> str:
    """Sketches the rows of a query, into a new table by default, and gives the table's name.

    DuckDB gets a view of that name, to count true rows with.
    """
    name = table or new_name()
    file = write_parquet(query, folder / f"{new_name()}.parquet")
    server.cli("stats", "push", name, file, *flags)
    duckdb.read_parquet(str(file)).create_view(name)
    return name


def true_rows(query: str) -> int:
    ((rows,),) = duckdb.sql(f"SELECT count(*) FROM ({query})").fetchall()
    return int(rows)
