"""Races the candidates of queries ahead of their use, and stores the times in the plan history."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from statistics import mean
from typing import Any

import pyarrow as pa
from sextant.v1.history_pb2 import ReportRunRequest
from sextant.v1.planner_pb2 import Measuring, PlanResponse, RunAdvice

from sextant_client.answers import Answer
from sextant_client.client import Client, Settings
from sextant_client.engines import engine_of
from sextant_client.engines.caps import Cap, CapError
from sextant_client.engines.engine import Engine
from sextant_client.errors import SextantError
from sextant_client.forms import Forms, Wishes, plan_for
from sextant_client.queries import Description, Query
from sextant_client.verifying import difference_for

AS_WRITTEN = "as written"
_FINISHED = ReportRunRequest.OUTCOME_FINISHED
_CAP = 1.5  # a candidate's first run is capped at this multiple of the best time so far
_CONTENDER = 1.15  # a candidate runs again if it is within this multiple of the best time
_LEAST_CAP = 0.02  # seconds


@dataclass
class Tuned:
    """How one query's race went."""

    name: str
    shape: str = ""
    seconds: dict[str, float] = field(default_factory=dict)  # the time of each form that finished
    winner: str = ""  # the form that the history has chosen
    notes: list[str] = field(default_factory=list)
    error: str = ""  # why there was no race


def tune(
    client: Client,
    connection: Any,
    queries: Mapping[str, str],
    *,
    budget: float = 600,
    runs: int = 3,
    pin: bool | None = None,
    profile: str | None = None,
    settings: Settings | None = None,
    progress: Callable[[float], None] = lambda _: None,
) -> Iterator[Tuned]:
    """Races the forms of each query, the costliest query first, for up to `budget` seconds.

    `queries` maps names to SQL. Pass the same `pin` and `profile` as `run` will get. Only queries
    that read are run. `progress` is called with the fraction that is done.
    """
    if runs < 2:
        raise ValueError("runs must be at least 2, since the first may be a cold one")
    start = time.monotonic()
    engine = engine_of(connection)
    if not engine.takes_plans(always=False):
        raise ValueError("end the connection's transaction first")
    wishes = Wishes(pin, profile, {**(settings or {}), "use_plan": "measured"})
    races = [
        _Race(client, engine, name, sql, wishes, start + budget) for name, sql in queries.items()
    ]
    for done, race in enumerate(sorted(races, key=lambda race: -race.cost)):
        progress(min(1, max(done / len(races), (time.monotonic() - start) / budget)))
        yield race.result(runs, queries_left=len(races) - done)


@dataclass
class _Runner:
    name: str
    plan: PlanResponse
    forms: Forms
    form: RunAdvice.Form = RunAdvice.FORM_PLANNED

    @property
    def seconds(self) -> float:
        """The mean time, or infinity unless the last run finished.

        The cold first run counts only if it is the only one.
        """
        attempts = self.forms.attempts
        if not attempts or attempts[-1].outcome != _FINISHED:
            return float("inf")
        return mean(each.seconds for each in attempts[len(attempts) > 1 :])


class _Race:
    def __init__(
        self, client: Client, engine: Engine, name: str, sql: str, wishes: Wishes, deadline: float
    ) -> None:
        self._client, self._engine, self._wishes, self._deadline = client, engine, wishes, deadline
        self._query = Query(sql)
        self._tuned = Tuned(name)
        self._expected: pa.Table | None = None
        self._first = PlanResponse()
        try:
            self._first = self._plan(1)
        except SextantError as error:
            if error.code in ("UNAVAILABLE", "UNAUTHENTICATED", "PERMISSION_DENIED"):
                raise
            self._tuned.error = str(error)
        self.cost = self._first.cost.total

    def result(self, runs: int, queries_left: int) -> Tuned:
        tuned = self._tuned
        if self._first.sql.has_side_effects:
            tuned.error = "it may write, and tune runs only queries that read"
        elif self._left() <= 0 and not tuned.error:
            tuned.notes.append("the budget was spent")
        elif not self._first.advice.steps and not tuned.error:
            tuned.notes.append(
                "there is nothing to race: it has hints, parameters or no other form"
            )
        elif not tuned.error:
            try:
                self._race(runs, queries_left)
            except Exception as error:  # each driver has its own exception classes
                tuned.error = str(error).strip().partition("\n")[0]
        return tuned

    def _plan(self, number: int) -> PlanResponse:
        return plan_for(
            self._client, self._engine, self._query, self._wishes, Measuring(caps=True, race=number)
        )

    def _left(self) -> float:
        return self._deadline - time.monotonic()

    def _runner(self, plan: PlanResponse) -> _Runner:
        return _Runner(plan.advice.candidate, plan, Forms(self._engine, self._query, plan))

    def _start(self, runner: _Runner, seconds: float) -> pa.Table | None:
        """Runs a form under a cap.

        Returns None if it was stopped, or is a candidate that failed.
        """
        try:
            return runner.forms.start(runner.form, Cap(max(seconds, _LEAST_CAP)))
        except CapError:
            return None
        except Exception as error:
            if runner.form == RunAdvice.FORM_ORIGINAL or not runner.forms.attempts:
                raise
            self._tuned.notes.append(f"{runner.name} failed: {str(error).splitlines()[0]}")
            return None

    def _race(self, runs: int, queries_left: int) -> None:
        # A hopeless original may take a few queries' shares of the budget, but not all of it.
        patience = self._left() * min(1 / 4, 2 / queries_left)
        original = self._runner(self._first)
        original.name, original.form = AS_WRITTEN, RunAdvice.FORM_ORIGINAL
        self._expected = self._start(original, patience)
        if self._expected is None:
            self._tuned.notes.append(
                f"stopped as written after {patience:.1f} s, so no answer was compared"
            )
        runners = [original]
        for number in count(1):
            plan = self._first if number == 1 else self._plan(number)
            if not plan.advice.steps or self._left() <= 0:
                break
            runners.append(self._runner(plan))
            answer = self._start(
                runners[-1], min(patience, _CAP * min(each.seconds for each in runners))
            )
            if answer is not None:
                self._compare(runners[-1], answer, original)
        for _ in range(runs - 1):
            best = min(each.seconds for each in runners)
            for runner in runners:
                # A close race needs the original's warm time too.
                is_close = runner.seconds <= (4 if runner is original else _CONTENDER) * best
                if is_close and runner.seconds < self._left():
                    self._start(runner, 2 * _CAP * runner.seconds)
        self._expected = None
        self._store(original, sorted(runners[1:], key=lambda each: each.seconds))

    def _difference(self, answer: pa.Table, expected: pa.Table) -> str | None:
        got, wanted = (
            Answer.of(Description(table.column_names, [*map(str, table.schema.types)]), table)
            for table in (answer, expected)
        )
        return difference_for(self._first, self._query.text, got, wanted)

    def _compare(self, runner: _Runner, answer: pa.Table, original: _Runner) -> None:
        if self._expected is None or not (how := self._difference(answer, self._expected)):
            return
        again = self._start(original, 2 * _CAP * original.seconds)
        if again is not None and self._difference(again, self._expected):
            self._expected = None
            self._tuned.notes.append("its answer changes from run to run, so none was compared")
            return
        runner.forms.note(runner.form, ReportRunRequest.OUTCOME_FAILED, 0)
        self._tuned.notes.append(f"{runner.name} is ruled out, since it gave {how}")

    def _store(self, original: _Runner, candidates: list[_Runner]) -> None:
        tuned = self._tuned
        tuned.shape = self._first.advice.shape
        for runner in candidates:
            as_written = original.forms.attempts if runner is candidates[0] else []
            self._client.reports.send(
                runner.plan.advice.ticket, [*as_written, *runner.forms.attempts]
            )
        finishers = (each for each in (original, *candidates) if each.seconds < float("inf"))
        tuned.seconds = {each.name: each.seconds for each in finishers}
        chosen = plan_for(self._client, self._engine, self._query, self._wishes, Measuring())
        tuned.winner = AS_WRITTEN if chosen.sql.keep_original else chosen.advice.candidate
