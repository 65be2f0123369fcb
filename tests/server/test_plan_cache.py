"""The plan cache gives what planning from nothing would."""

from random import Random

import duckdb
import pytest
from sextant.v1.history_pb2 import ReportRunRequest
from sextant.v1.planner_pb2 import Measuring, PlanResponse
from sextant_client import Client, SextantError

from tests.support.server import Server

ANSWER, OUTLINE, NOTHING = (
    PlanResponse.REUSE_ANSWER,
    PlanResponse.REUSE_OUTLINE,
    PlanResponse.REUSE_UNSPECIFIED,
)
NOW = "2026-03-01 00:00:00"
JOIN = """SELECT b.v, count(*) AS n FROM a JOIN b ON a.k = b.k JOIN c ON c.k = a.v
          WHERE c.v = {} GROUP BY 1"""
QUERIES = [
    JOIN.format(1),
    "SELECT a.v FROM a LEFT JOIN b ON a.k = b.k",
    "SELECT * FROM w WHERE v < $1",
]
FOR_POSTGRES = {"engine": "postgres", "render": ["sql"]}


def rows(count):
    return duckdb.sql(f"SELECT i AS k, i % 10 AS v FROM range({count}) t(i)").to_arrow_table()


@pytest.fixture
def api(server):
    with Client(server.address, settings={"now": NOW, "dialect": "postgres"}) as connected:
        for table, count in (("a", 5000), ("b", 500), ("c", 50)):
            connected.push(table, rows(count))
        connected.execute("CREATE VIEW w AS SELECT * FROM a")
        yield connected


def report(api, plan, seconds):
    """Tells the history that the advised form took so long."""
    attempt = {"form": plan.advice.steps[0].form, "outcome": "OUTCOME_FINISHED", "seconds": seconds}
    api.reports.report(
        None, ReportRunRequest(ticket=plan.advice.ticket, attempts=[attempt]), takes_leave=False
    )
    api.reports.flush()


def change_something(api, random):
    table = random.choice("abc")
    match random.randrange(7):
        case 0:
            api.push(table, rows(random.choice([10, 3000])))
        case 1:
            api.push(table, {"rows": 10 ** random.randrange(1, 9)})
        case 2:
            declared = api.table(table)
            had_key = bool(declared.keys)
            declared.ClearField("keys")
            declared.ClearField("indexes")
            if not had_key:
                declared.keys.add(columns=["k"])
            api.declare(declared)
        case 3:
            api.execute(f"CREATE OR REPLACE VIEW w AS SELECT * FROM {table}")
        case 4:
            plan = api.plan(QUERIES[0])
            api.report_rows(
                plan, {node.id: random.randrange(9999) for node in plan.fragments[0].nodes}
            )
        case _:
            for _ in range(4):
                plan = api.plan(QUERIES[0], measuring=Measuring(caps=True), **FOR_POSTGRES)
                report(api, plan, random.choice([0.01, 0.5]))


def comparable(plan):
    for name in ("planning_micros", "reuse", "join_search"):
        plan.ClearField(name)
    plan.advice.ClearField("ticket")
    return plan


@pytest.mark.parametrize("seed", range(3))
def test_cached_plans_are_fresh_ones_under_random_changes(api, seed):
    random = Random(seed)
    forms = [
        {},
        {"render": ["text"]},
        FOR_POSTGRES,
        FOR_POSTGRES | {"measuring": Measuring(caps=True)},
    ]
    repeats = 0
    for _ in range(400):
        if random.random() < 0.03:
            change_something(api, random)
        sql, form = random.choice(QUERIES), random.choice(forms)
        parameters = [random.choice([1, 8])] * ("$1" in sql)
        settings = random.choice([{}, {}, {"segments": 4, "now": "2030-01-01 00:00:00"}])
        cached = api.plan(sql, parameters, settings=settings, **form)
        fresh = api.plan(sql, parameters, settings=settings | {"plan_cache": False}, **form)
        assert fresh.reuse == NOTHING
        repeats += cached.reuse == ANSWER
        assert comparable(cached) == comparable(fresh)
    assert repeats > 50


def test_new_literals_follow_the_outline_while_they_are_as_selective(api):
    assert api.plan(JOIN.format(1), **FOR_POSTGRES).reuse == NOTHING
    similar = api.plan(JOIN.format(2), **FOR_POSTGRES)
    assert similar.reuse == OUTLINE
    assert (
        similar.sql == api.plan(JOIN.format(2), settings={"plan_cache": False}, **FOR_POSTGRES).sql
    )
    assert api.plan(JOIN.format(999), **FOR_POSTGRES).reuse == NOTHING


def test_each_repeat_has_a_ticket_of_its_own(api):
    first, second = (
        api.plan(JOIN.format(1), measuring=Measuring(), **FOR_POSTGRES) for _ in range(2)
    )
    assert second.reuse == ANSWER
    assert first.advice.ticket != second.advice.ticket


def test_a_dropped_table_is_gone_at_once(api):
    api.plan("SELECT * FROM c")
    api.drop_table("c")
    with pytest.raises(SextantError, match="NOT_FOUND"):
        api.plan("SELECT * FROM c")


def test_a_role_gets_no_plan_that_was_made_for_another(tmp_path):
    (tmp_path / "access").write_text(f"root admin token:{'a' * 32}\nengine plan token:{'b' * 32}\n")
    with (
        Server(tmp_path / "data", "--access-file", tmp_path / "access") as server,
        Client(server.address, token="a" * 32) as admin,
        Client(server.address, token="b" * 32) as engine,
    ):
        admin.push("a", rows(100))
        assert [each.plan("SELECT * FROM a").reuse for each in (admin, engine, engine)] == [
            NOTHING,
            NOTHING,
            ANSWER,
        ]


def test_the_cache_keeps_to_its_size(tmp_path):
    with Server(tmp_path, "--plan-cache-size", "64KB") as server, Client(server.address) as api:
        for number in (*range(500), 499):
            api.plan(f"SELECT {number}")
        metrics = server.metrics()
    assert 32_000 < metrics["sextant_plan_cache_bytes"] <= 64 * 1024
    assert metrics['sextant_plans_total{reuse="answer"}'] == 1
    assert metrics['sextant_plans_total{reuse="none"}'] == 500
