"""Asks Sextant for the forms of a query, and starts one on the engine."""

import time
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa
import xxhash
from sextant.v1.history_pb2 import ReportRunRequest
from sextant.v1.planner_pb2 import Measuring, PlanResponse, RunAdvice, SqlBundle

from sextant_client.client import Client, Settings
from sextant_client.engines.caps import Cap, CapError
from sextant_client.engines.engine import Engine
from sextant_client.errors import GuardError
from sextant_client.queries import Description, Query, shape_of
from sextant_client.reports import Attempt

UNNAMED = "?column?"  # a plan's name for a result column that only the engine can name
_MOST_SHAPES = 10_000
# The result columns of each shape for which the engine has described the original and Sextant's
# form alike.
_descriptions: OrderedDict[bytes, Description] = OrderedDict()


@dataclass(frozen=True)
class Wishes:
    """The options of `run`."""

    pin: bool | None = None
    profile: str | None = None
    settings: Settings | None = None
    timeout: float | None = None


def plan_for(
    client: Client, engine: Engine, query: Query, wishes: Wishes, measuring: Measuring | None = None
) -> PlanResponse:
    place = engine.place()
    own: dict[str, object] = {"dialect": engine.dialect, "search_path": place.search_path}
    if "database" not in client.settings:
        own["database"] = place.database
    if engine.tells_names:
        own["exact_names"] = False
    if wishes.pin:
        own["pin_database"] = True
    if query.values:
        own |= {"keep_parameters": True, "parameter_names": query.names}
    return client.plan(
        query.text,
        query.values_for_estimates(),
        engine=wishes.profile or engine.profile,
        render=["sql_rewrite_only" if wishes.pin is False else "sql"],
        measuring=measuring,
        settings={**own, **(wishes.settings or {})},
        timeout=wishes.timeout,
    )


class Forms:
    """Runs the forms that one plan offers, and records the time and outcome of each attempt."""

    def __init__(self, engine: Engine, query: Query, plan: PlanResponse) -> None:
        self._engine, self._query, self._plan = engine, query, plan
        self.attempts: list[Attempt] = []
        self.has_started_side_effects = False

    def start(self, form: RunAdvice.Form, cap: Cap | None) -> pa.Table:
        """Raises CapError, GuardError, or the engine's own error."""
        if form == RunAdvice.FORM_ORIGINAL:
            return self._timed(form, SqlBundle(query=self._query.text), Description([], []), cap)
        bundle = self._plan.sql if form == RunAdvice.FORM_PLANNED else self._plan.advice.other
        self._engine.check_session(self._plan)
        try:
            description = self._description(bundle)
        except GuardError:
            self.note(form, ReportRunRequest.OUTCOME_FAILED, 0)
            raise
        self.has_started_side_effects = bundle.has_side_effects
        answer = self._timed(form, bundle, description, cap)
        if bundle.writes or not any(each.name == UNNAMED for each in self._plan.result):
            return answer
        return answer.rename_columns(description.names)

    def note(
        self,
        form: RunAdvice.Form,
        outcome: ReportRunRequest.Outcome,
        seconds: float,
    ) -> None:
        self.attempts.append(Attempt(form=form, outcome=outcome, seconds=seconds))

    def _timed(
        self,
        form: RunAdvice.Form,
        bundle: SqlBundle,
        description: Description,
        cap: Cap | None,
    ) -> pa.Table:
        start = time.perf_counter()
        try:
            answer = self._engine.execute_guarded(bundle, self._query, description, cap)
        except GuardError:
            raise
        except Exception as error:  # each driver has its own exception classes
            was_stopped = isinstance(error, CapError) or self._engine.is_final(error)
            outcome = (
                ReportRunRequest.OUTCOME_STOPPED if was_stopped else ReportRunRequest.OUTCOME_FAILED
            )
            self.note(form, outcome, time.perf_counter() - start)
            raise
        self.note(form, ReportRunRequest.OUTCOME_FINISHED, time.perf_counter() - start)
        return answer

    def _description(self, bundle: SqlBundle) -> Description:
        """The final safety check: both forms must get the same column names and types."""
        engine, query = self._engine, self._query
        is_named = [each.name != UNNAMED or not engine.tells_names for each in self._plan.result]
        parts = (engine.place(), shape_of(query.text), shape_of(bundle.query), bundle.guard)
        key = xxhash.xxh3_128_digest(repr((parts, engine.parameter_kinds(query))))
        # Skip the cache if a column has no alias, since the engine may name it after a literal.
        if all(is_named) and (known := _descriptions.get(key)):
            return known
        original, form = engine.describe_both(bundle, query)
        names = zip(original.names, form.names, is_named, strict=False)
        if form.types != original.types or any(a != b and counts for a, b, counts in names):
            raise GuardError("the engine gives Sextant's form other columns than the original")
        _descriptions[key] = original
        if len(_descriptions) > _MOST_SHAPES:
            with suppress(KeyError):  # another thread was first
                _descriptions.popitem(last=False)
        return original
