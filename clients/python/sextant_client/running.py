"""Runs a query on an engine, in the form that Sextant gives it."""

import warnings
from typing import Any

import pyarrow as pa
from sextant.v1.planner_pb2 import PlanResponse, SqlBundle

from sextant_client.client import Client, Settings
from sextant_client.engines import engine_of
from sextant_client.engines.engine import Engine
from sextant_client.errors import FallbackWarning, SextantError, printable


def run(
    client: Client,
    connection: Any,
    sql: str,
    *,
    pin: bool = True,
    profile: str | None = None,
    settings: Settings | None = None,
    timeout: float | None = None,
) -> pa.Table:
    """The connection's settings are afterwards as they were, whether the query succeeds or not.

    The query runs as written if Sextant expects no gain. It also does, with a FallbackWarning, if
    the server is down, slower than `timeout` or refuses it, if the session's settings give it
    another meaning, or if the engine refuses Sextant's form. Without `pin` no setting is touched,
    and the engine may order the joins again.
    """
    engine = engine_of(connection)
    try:
        # Where Sextant cannot tell a column's name, the engine is asked.
        settings = {"exact_names": "false", **(settings or {})} if engine.tells_names else settings
        bundle = plan_for(client, engine, sql, pin, profile, settings, timeout).sql
        if not bundle.keep_original:
            check_meaning(engine, sql, bundle)
            names = None if bundle.writes else engine.column_names(sql)
            with engine.configured(bundle):
                answer = engine.execute(bundle.query)
            return answer if names is None else answer.rename_columns(names)
    except SextantError as error:
        warnings.warn(f"running the query as written: {error}", FallbackWarning, stacklevel=2)
    except engine.refusals as error:
        message = f"running the query as written: {engine.profile} refused Sextant's form: {error}"
        warnings.warn(printable(message), FallbackWarning, stacklevel=2)
    return engine.execute(sql)


def check_meaning(engine: Engine, sql: str, bundle: SqlBundle) -> None:
    if reason := engine.difference_in_meaning(sql, bundle):
        raise SextantError("FAILED_PRECONDITION", f"Sextant's form may differ: {reason}")


def plan_for(
    client: Client,
    engine: Engine,
    sql: str,
    pin: bool,
    profile: str | None,
    settings: Settings | None,
    timeout: float | None = None,
) -> PlanResponse:
    return client.plan(
        sql,
        engine=profile or engine.profile,
        render=["sql" if pin else "sql_rewrite_only"],
        settings={
            "dialect": engine.dialect,
            "search_path": engine.search_path(),
            **(settings or {}),
        },
        timeout=timeout,
    )
