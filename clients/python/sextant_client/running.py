"""Runs a query on an engine, in the form that Sextant gives it."""

import warnings
from collections import OrderedDict
from contextlib import suppress
from typing import Any

import pyarrow as pa
import xxhash
from sextant.v1.planner_pb2 import PlanResponse

from sextant_client.client import Client, Settings
from sextant_client.engines import engine_of
from sextant_client.engines.engine import Engine
from sextant_client.errors import FallbackWarning, GuardError, SextantError, printable
from sextant_client.queries import Description, Parameters, Query, shape_of
from sextant_client.refreshing import refresh

UNNAMED = "?column?"  # in a plan, where only the engine can name a column
_MOST_SHAPES = 10_000
# Of the shapes whose two forms the engine has described alike.
_descriptions: OrderedDict[bytes, Description] = OrderedDict()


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

    `parameters` are in the driver's own style. The query runs as written if Sextant expects no
    gain. It also does, with a FallbackWarning, if the server is down, slower than `timeout` or
    refuses it, if the guard fails, or if Sextant's form fails and may be started again.

    By default the plan is pinned as far as that reaches no other connection. `pin=True` says that
    the database is the caller's own. With `pin=False` the engine may order the joins again.
    """
    engine = engine_of(connection)
    attempt = _Attempt(client, engine, settings or {})
    refusal, failure = None, ""
    try:
        if (answer := attempt.answer(sql, parameters, pin, profile, timeout)) is not None:
            return answer
    except SextantError as error:
        refusal = error
        warnings.warn(f"running the query as written: {error}", FallbackWarning, stacklevel=2)
    except Exception as error:  # each driver has classes of its own
        if not engine.may_retry(error, has_side_effects=attempt.has_started_side_effects):
            raise
        failure = f"ran the query as written: Sextant's form failed: {error}"
    answer = engine.execute_original(
        sql, parameters, has_side_effects=attempt.plan.sql.has_side_effects
    )
    # Neither is for a query that the engine itself has failed on.
    if refusal is not None:
        attempt.refresh_after(refusal)
    if failure:
        warnings.warn(printable(failure), FallbackWarning, stacklevel=2)
    return answer


class _Attempt:
    """One try at running Sextant's form."""

    def __init__(self, client: Client, engine: Engine, settings: Settings) -> None:
        self._client, self._engine, self._settings = client, engine, settings
        self._query: Query | None = None
        self.plan = PlanResponse()
        self.has_started_side_effects = False

    def answer(
        self,
        sql: str,
        parameters: Parameters,
        pin: bool | None,
        profile: str | None,
        timeout: float | None,
    ) -> pa.Table | None:
        """None if the original is to run."""
        engine = self._engine
        if not engine.takes_plans(always=self._setting("use_plan").lower() == "always"):
            return None
        query = self._query = engine.query_of(sql, parameters)
        plan = self.plan = plan_for(
            self._client, engine, query, pin, profile, self._settings, timeout
        )
        if plan.sql.keep_original:
            return None
        engine.check_session(plan)
        description = self._description(query)
        self.has_started_side_effects = plan.sql.has_side_effects
        answer = engine.execute_guarded(plan.sql, query, description)
        if plan.sql.writes or not any(each.name == UNNAMED for each in plan.result):
            return answer
        return answer.rename_columns(description.names)

    def _setting(self, name: str) -> str:
        return str(self._settings.get(name, self._client.settings.get(name, "")))

    def _description(self, query: Query) -> Description:
        """The last net: the engine must give both forms the same names and types."""
        engine, bundle = self._engine, self.plan.sql
        is_named = [each.name != UNNAMED or not engine.tells_names for each in self.plan.result]
        parts = (engine.place(), shape_of(query.text), shape_of(bundle.query), bundle.guard)
        key = xxhash.xxh3_128_digest(repr((parts, engine.parameter_kinds(query))))
        # A column without an alias may be named after a literal.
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

    def refresh_after(self, error: SextantError) -> None:
        is_unknown = error.code == "NOT_FOUND" or "is not known" in error.message
        if self._query is None or not (
            error.is_stale if isinstance(error, GuardError) else is_unknown
        ):
            return
        names = self._query.words() | {t.table.name.name.lower() for t in self.plan.facts.tables}
        cause = self.plan.sql.guard or error.message.partition(": ")[2]
        # The caller has its answer, whatever goes wrong here; its role may not allow an import.
        with suppress(Exception):
            refresh(self._client, self._engine, names, cause, self._setting("database"))


def plan_for(
    client: Client,
    engine: Engine,
    query: Query,
    pin: bool | None,
    profile: str | None,
    settings: Settings | None,
    timeout: float | None = None,
) -> PlanResponse:
    place = engine.place()
    own: dict[str, object] = {"dialect": engine.dialect, "search_path": place.search_path}
    if "database" not in client.settings:
        own["database"] = place.database
    if engine.tells_names:
        own["exact_names"] = False
    if pin:
        own["pin_database"] = True
    if query.values:
        own |= {"keep_parameters": True, "parameter_names": query.names}
    return client.plan(
        query.text,
        query.values_for_estimates(),
        engine=profile or engine.profile,
        render=["sql_rewrite_only" if pin is False else "sql"],
        settings={**own, **(settings or {})},
        timeout=timeout,
    )
