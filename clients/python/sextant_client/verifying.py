"""Runs both forms of a query, and compares their answers, times and joins."""

import itertools
import json
import re
import time
from dataclasses import dataclass, replace
from statistics import median
from typing import Any

from sextant.v1.planner_pb2 import PlanResponse

from sextant_client.answers import Answer, difference
from sextant_client.client import Client, Settings
from sextant_client.engines import engine_of
from sextant_client.engines.engine import Engine
from sextant_client.errors import SextantError
from sextant_client.forms import UNNAMED, Wishes, plan_for
from sextant_client.join_tree import JoinTree, same_joins
from sextant_client.queries import Query

# Aggregates that add up floats, whose rounding therefore depends on the order of the rows.
_SUMS = re.compile(r"\b(f?sum|f?avg|mean|corr|(stddev|var|covar|regr)\w*)\s*\(", re.IGNORECASE)


@dataclass(frozen=True)
class Verdict:
    plan: PlanResponse
    rows: int  # the number of rows that the original returned
    difference: str | None  # how the two answers differ, or None
    original_seconds: float
    planned_seconds: float
    intended_joins: list[JoinTree]
    actual_joins: list[JoinTree]  # in the engine's EXPLAIN of Sextant's form

    @property
    def same_answer(self) -> bool:
        return self.difference is None

    @property
    def plan_followed(self) -> bool:
        return same_joins(self.intended_joins, self.actual_joins)

    @property
    def speedup(self) -> float:
        return self.original_seconds / self.planned_seconds


def verify(
    client: Client,
    connection: Any,
    sql: str,
    *,
    runs: int = 3,
    pin: bool | None = None,
    profile: str | None = None,
    settings: Settings | None = None,
) -> Verdict:
    """Runs the query as written and in Sextant's form, and compares the two.

    Each time is the median of `runs` runs, after one that warms the caches. A failure is raised,
    with no fallback to the original.
    """
    if runs < 1:
        raise ValueError("runs must be at least 1")
    engine = engine_of(connection)
    plan = plan_for(client, engine, Query(sql), Wishes(pin, profile, settings))
    if plan.sql.has_side_effects:
        raise SextantError(
            "INVALID_ARGUMENT",
            "it would write, or may, and many times; verify a query that only reads",
        )
    engine.check_session(plan)
    engine.check_guard(plan.sql)
    expected = engine.answer(sql)
    try:
        with engine.configured(plan.sql):
            answer = engine.answer(plan.sql.query)
            actual_joins = engine.join_trees(plan.sql.query)
    except Exception as error:  # each driver has its own exception classes
        error.add_note("Sextant's form fails, though the query as written runs")
        raise
    if engine.tells_names:
        answer = _with_engines_names(answer, expected, plan)
    original, planned = [], []
    # The forms alternate, so that a change in the machine's load affects both.
    for _ in range(runs):
        original.append(_seconds(engine, sql))
        with engine.configured(plan.sql):
            planned.append(_seconds(engine, plan.sql.query))
    return Verdict(
        plan=plan,
        rows=len(expected.rows),
        difference=difference_for(plan, sql, answer, expected),
        original_seconds=median(original),
        planned_seconds=median(planned),
        intended_joins=[json.loads(tree) for tree in plan.sql.join_trees],
        actual_joins=actual_joins,
    )


def difference_for(plan: PlanResponse, sql: str, got: Answer, wanted: Answer) -> str | None:
    return difference(got, wanted, _sorted_positions(plan), bool(_SUMS.search(sql)))


def _with_engines_names(answer: Answer, original: Answer, plan: PlanResponse) -> Answer:
    """Gives unnamed columns the original's names, as `run` does."""
    names = zip(answer.description.names, original.description.names, plan.result, strict=False)
    taken = [theirs if column.name == UNNAMED else ours for ours, theirs, column in names]
    return replace(answer, description=replace(answer.description, names=taken))


def _seconds(engine: Engine, sql: str) -> float:
    start = time.perf_counter()
    engine.execute(sql)
    return time.perf_counter() - start


def _sorted_positions(plan: PlanResponse) -> list[int]:
    """The result positions of the sort keys, up to the first key that is not in the result."""
    shown = [result.column for result in plan.result]
    keys = itertools.takewhile(lambda key: key.column in shown, plan.order)
    return [shown.index(key.column) for key in keys]
