"""What a query gives through `run`, and what its engine gives for it."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from sextant_client import Client, FallbackWarning, run
from sextant_client.engines import engine_of

ALWAYS = {"use_plan": "always", "verify_plans": "true"}


@dataclass(frozen=True)
class Outcome:
    columns: list[str]
    rows: list[str]  # sorted, unless the query sorts them
    error: str = ""
    fallback: str = field(default="", compare=False)  # why the original ran


def _outcome(sql: str, execute: Callable[[], pa.Table]) -> Outcome:
    with warnings.catch_warnings(record=True, action="always", category=FallbackWarning) as caught:
        try:
            table = execute()
        except Exception as error:  # each driver has classes of its own
            return Outcome([], [], f"{type(error).__name__}: {str(error).partition('\n')[0]}")
    texts = ([repr(value) for value in column] for column in table.columns)
    rows = [", ".join(row) for row in zip(*texts, strict=True)]
    return Outcome(
        [f"{each.name} {each.type}" for each in table.schema],
        rows if sql.endswith("-- ordered") else sorted(rows),
        fallback=" ".join(str(each.message) for each in caught if each.category is FallbackWarning),
    )


def as_written(connection: Any, sql: str) -> Outcome:
    return _outcome(
        sql, lambda: engine_of(connection).execute_original(sql, None, has_side_effects=False)
    )


def through_run(client: Client, connection: Any, sql: str, **settings: object) -> Outcome:
    return _outcome(sql, lambda: run(client, connection, sql, settings=ALWAYS | settings))
