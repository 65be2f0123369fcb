"""Runs a query on an engine, in the form that Sextant advises."""

import time
import warnings
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

import pyarrow as pa
from sextant.v1.history_pb2 import ReportRunRequest
from sextant.v1.planner_pb2 import Measuring, PlanResponse, RunAdvice

from sextant_client.client import Client, Settings
from sextant_client.engines import engine_of
from sextant_client.engines.caps import Cap, CapError
from sextant_client.engines.engine import Place
from sextant_client.errors import FallbackWarning, GuardError, SextantError, printable
from sextant_client.forms import Forms, Wishes, plan_for
from sextant_client.queries import Parameters, Query, shape_of
from sextant_client.refreshing import refresh
from sextant_client.reports import Attempt

# The last known Place of each connection. Asking DuckDB for it takes a millisecond, which a query
# that runs as written need not wait for.
_last_places: WeakKeyDictionary[Any, Place] = WeakKeyDictionary()


def run(
    client: Client,
    connection: Any,
    sql: str,
    parameters: Parameters = None,
    *,
    pin: bool | None = None,
    profile: str | None = None,
    settings: Settings | None = None,
    timeout: float | None = None,
) -> pa.Table:
    """Gives the engine's own answer or error, and leaves the session as it was.

    `parameters` are in the driver's own style. Sextant learns from the time of each run which form
    of a query is fastest, and that may be the query as written. It also runs as written, with a
    FallbackWarning, if the server is down, slower than `timeout` or refuses it, if the guard fails,
    or if Sextant's form fails and may be started again.

    By default the plan is pinned only in ways that affect no other connection. `pin=True` also
    allows database-wide settings, for a caller that has the database to itself. With `pin=False`
    the engine may reorder the joins.

    With a Dask client for `connection`, the query is cut into fragments that the cluster's workers
    run with DuckDB, or with `profile="datafusion"`. It is then refused if it cannot be cut.
    """
    wishes = Wishes(pin, profile, settings, timeout)
    if any(base.__module__.startswith("distributed.") for base in type(connection).__mro__):
        from sextant_client.cluster.running import run_on_cluster

        return run_on_cluster(client, connection, Query.of(sql, parameters), wishes).rows
    call = _Run(client, connection, wishes)
    answer, refusal = None, None
    try:
        try:
            answer = call.as_advised(sql, parameters)
        except SextantError as error:
            refusal = error
            warnings.warn(f"running the query as written: {error}", FallbackWarning, stacklevel=2)
        if answer is None:
            answer = call.as_written(sql, parameters)
    finally:
        call.report()
    # Refresh and warn only here, after the query has succeeded. If it fails as written too, Sextant
    # was not at fault.
    if refusal is not None:
        call.refresh_after(refusal)
    if call.failure:
        warnings.warn(printable(call.failure), FallbackWarning, stacklevel=2)
    return answer


def _left_for_others(attempts: Sequence[Attempt]) -> float:
    """The seconds left for other forms once the session's time-out has ended the original's turns.

    Together they get no more time than the original has had.
    """
    return sum(
        each.seconds if each.form == RunAdvice.FORM_ORIGINAL else -each.seconds for each in attempts
    )


class _Run:
    def __init__(self, client: Client, connection: Any, wishes: Wishes) -> None:
        self._client, self._connection, self._wishes = client, connection, wishes
        self._engine = engine_of(connection)
        self._start = time.perf_counter()
        self._query: Query | None = None
        self._key: Hashable = None  # see Reports
        self._plan = PlanResponse()
        self._forms: Forms | None = None
        self.failure = ""

    def as_advised(self, sql: str, parameters: Parameters) -> pa.Table | None:
        """Follows Sextant's advice. Returns None if the original should now run without a cap."""
        try:
            if not self._ask(sql, parameters):
                return None
        except SextantError:
            raise
        except Exception as error:  # each driver has its own exception classes
            self._survive(error, has_side_effects=False)
            return None
        assert self._query is not None
        forms = self._forms = Forms(self._engine, self._query, self._plan)
        given_up: set[int] = set()
        for step in self._steps():
            is_original = step.form == RunAdvice.FORM_ORIGINAL
            if is_original and not step.cap_seconds:
                break
            cap = Cap(
                step.cap_seconds, step.least_cap_seconds, is_original and step.least_cap_seconds > 0
            )
            if RunAdvice.FORM_ORIGINAL in given_up:
                cap = Cap(min(cap.seconds, _left_for_others(forms.attempts)))
            if step.form in given_up or (step.cap_seconds and cap.seconds <= 0):
                continue
            try:
                return forms.start(step.form, cap if step.cap_seconds else None)
            except CapError as stop:
                if stop.was_fitted:
                    given_up.add(step.form)
            except SextantError:
                raise
            except Exception as error:
                if not is_original:
                    self._survive(error, has_side_effects=forms.has_started_side_effects)
                    given_up.add(step.form)
                elif self._engine.is_refused_write(error):
                    break
                else:
                    raise
        return None

    def _ask(self, sql: str, parameters: Parameters) -> bool:
        engine, wishes = self._engine, self._wishes
        query = self._query = engine.query_of(sql, parameters)
        last_place = _last_places.get(self._connection)
        if last_place and self._may_run_unasked(last_place, query):
            return False
        if not engine.takes_plans(always=self._setting("use_plan").lower() == "always"):
            return False
        place = _last_places[self._connection] = engine.place()
        if place != last_place and self._may_run_unasked(place, query):
            return False
        self._plan = plan_for(self._client, engine, query, wishes, Measuring(caps=engine.can_cap()))
        return True

    def _may_run_unasked(self, place: Place, query: Query) -> bool:
        wishes = self._wishes
        settings = repr((self._client.settings, wishes.settings))
        self._key = (place, shape_of(query.text), wishes.pin, wishes.profile, settings)
        return self._client.reports.may_run_unasked(self._key)

    def _steps(self) -> Sequence[RunAdvice.Step]:
        if self._plan.advice.steps or self._plan.sql.keep_original:
            return [*self._plan.advice.steps]
        return [RunAdvice.Step(form=RunAdvice.FORM_PLANNED)]

    def _survive(self, error: Exception, *, has_side_effects: bool) -> None:
        if not self._engine.may_retry(error, has_side_effects=has_side_effects):
            raise error
        self.failure = f"ran the query as written: Sextant's form failed: {error}"

    def as_written(self, sql: str, parameters: Parameters) -> pa.Table:
        start = time.perf_counter()
        outcome = ReportRunRequest.OUTCOME_FAILED
        try:
            answer = self._engine.execute_original(
                sql, parameters, has_side_effects=self._plan.sql.has_side_effects
            )
            outcome = ReportRunRequest.OUTCOME_FINISHED
        except Exception as error:
            if self._engine.is_final(error):
                outcome = ReportRunRequest.OUTCOME_STOPPED
            raise
        finally:
            seconds = time.perf_counter() - start
            if self._forms is None:
                self._client.reports.note_unasked(self._key, seconds)
            else:
                self._forms.note(RunAdvice.FORM_ORIGINAL, outcome, seconds)
        return answer

    def report(self) -> None:
        """Reports the attempts, unless the query failed as written.

        Such a failure is no evidence against any form.
        """
        attempts = self._forms.attempts if self._forms else []
        ticket = self._plan.advice.ticket
        if ticket and attempts and attempts[-1].outcome != ReportRunRequest.OUTCOME_FAILED:
            overhead = time.perf_counter() - self._start - sum(each.seconds for each in attempts)
            only_reads = not self._plan.sql.has_side_effects
            request = ReportRunRequest(ticket=ticket, attempts=attempts, overhead_seconds=overhead)
            self._client.reports.report(self._key, request, takes_leave=only_reads)

    def _setting(self, name: str) -> str:
        return str({**self._client.settings, **(self._wishes.settings or {})}.get(name, ""))

    def refresh_after(self, error: SextantError) -> None:
        is_unknown = error.code == "NOT_FOUND" or "is not known" in error.message
        if self._query is None or not (
            error.is_stale if isinstance(error, GuardError) else is_unknown
        ):
            return
        names = self._query.words() | {t.table.name.name.lower() for t in self._plan.facts.tables}
        cause = self._plan.sql.guard or error.message.partition(": ")[2]
        # The caller already has its answer, so any failure is ignored. The caller's role may not
        # allow an import, for example.
        with suppress(Exception):
            refresh(self._client, self._engine, names, cause, self._setting("database"))
