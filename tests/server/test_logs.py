"""What the log says, and what it keeps to itself."""

import json

import pytest

from tests.support.client import planner_pb
from tests.support.failure import fails
from tests.support.server import Server


def entries(server):
    return [json.loads(line) for line in server.log().splitlines()]


def test_a_slow_request_is_logged_under_the_id_that_its_caller_gets(tmp_path):
    with Server(tmp_path, "--log-format", "json", "--slow-request-seconds", 0) as server:
        request = planner_pb.PlanRequest(sql="SELECT 1 AS n")
        _, call = server.client.planner.Plan.with_call(request)
        server.client.planner.Plan(request, metadata=[("x-request-id", "job-17")])
    slow = [entry for entry in entries(server) if entry["message"] == "slow request"]
    given = dict(call.trailing_metadata())["x-request-id"]
    assert [entry["request_id"] for entry in slow] == [given, "job-17"]
    assert (slow[0]["method"], slow[0]["code"]) == ("Planner.Plan", "OK")
    assert slow[0]["sql"] == "SELECT ? AS n"


def test_a_quick_request_is_not_logged(tmp_path):
    with Server(tmp_path, "--slow-request-seconds", 600) as server:
        server.client.plan("SELECT 1")
    assert "Planner.Plan" not in server.log()


@pytest.mark.parametrize("form", ["text", "json"])
def test_literals_stay_out_and_names_stay_text(tmp_path, form):
    with Server(tmp_path, "--log-format", form, "--log-level", "debug") as server:
        run = server.client.execute
        run("CREATE TABLE t (name text PRIMARY KEY DEFAULT 'hunter2', pin bigint)")
        run("INSERT INTO t VALUES ('hunter2', 867530955) -- hunter2")
        run("SELECT $$hunter2$$, E'\\'hunter2', 867530955e1 /* hunter2 */")
        run('SELECT "hunter2"', dialect="mysql")
        run('SELECT 1 AS "x\nforged\x1b[0m"" {}"')
        for code, statement in (
            ("ALREADY_EXISTS", "INSERT INTO t VALUES ('hunter2', 1)"),
            ("INVALID_ARGUMENT", "SELECT 'hunter2'::int"),
            ("INVALID_ARGUMENT", "SELECT 'hunter2"),
        ):
            with fails(code):
                run(statement)
    log = server.log()
    assert "INSERT INTO t VALUES (?, ?)" in log and "forged" in log
    assert not any(text in log for text in ("hunter2", "867530955", "\nforged", "\x1b"))
    if form == "json":
        assert all({"time", "level", "message"} <= set(entry) for entry in entries(server))
