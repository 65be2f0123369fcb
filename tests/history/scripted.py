"""A caller of the history that reports whatever times a test gives it."""

from sextant.v1.history_pb2 import ReportRunRequest
from sextant.v1.planner_pb2 import Measuring, PlanResponse, RunAdvice
from sextant_client import Client
from sextant_client.reports import Attempt

from tests.support.server import Server

ORIGINAL, PLANNED = RunAdvice.FORM_ORIGINAL, RunAdvice.FORM_PLANNED
FINISHED, STOPPED = ReportRunRequest.OUTCOME_FINISHED, ReportRunRequest.OUTCOME_STOPPED
TABLES = {"sale": 1_000_000, "shop": 1_000, "city": 100}


def declare(server: Server, api: Client) -> None:
    for table, rows in TABLES.items():
        server.script(f"CREATE FOREIGN TABLE {table} (id int PRIMARY KEY, ref int, name text)")
        api.push(table, {"rows": rows, "columns": {"name": {"distinct": rows / 10}}})


def query(name: str = "secret") -> str:
    return f"""SELECT count(*) AS n FROM sale JOIN shop ON shop.id = sale.ref
               JOIN city ON city.id = shop.ref WHERE city.name = '{name}'"""


def ask(
    api: Client, sql: str = "", measuring: Measuring | None = None, **settings: object
) -> PlanResponse:
    measuring = Measuring(caps=True) if measuring is None else measuring
    return api.plan(
        sql or query(), engine="postgres", render=["sql"], measuring=measuring, settings=settings
    )


def finished(form: RunAdvice.Form, seconds: float) -> Attempt:
    return Attempt(form=form, outcome=FINISHED, seconds=seconds)


def run(api: Client, original: float = 0.2, ours: float = 0.02, sql: str = "") -> PlanResponse:
    """Follows the advice, as if each of Sextant's forms took the same time. Gives the plan."""
    plan, attempts = ask(api, sql), []
    for step in plan.advice.steps:
        seconds = original if step.form == ORIGINAL else ours
        if not 0 < step.cap_seconds < seconds:
            attempts.append(finished(step.form, seconds))
            break
        attempts.append(Attempt(form=step.form, outcome=STOPPED, seconds=step.cap_seconds))
    assert api.reports.send(plan.advice.ticket, attempts, 0.001).learned
    return plan


def settle(api: Client) -> str:
    """Until one of Sextant's forms is the baseline. Gives the shape's id."""
    return [run(api) for _ in range(3)][-1].advice.shape
