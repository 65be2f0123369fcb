"""The calls of the Python client: to a real server, and to one that misbehaves on cue."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from datetime import time as time_of_day
from decimal import Decimal

import grpc
import pytest
from sextant.v1.planner_pb2 import PlanResponse
from sextant.v1.statistics_pb2 import PushStatisticsRequest
from sextant_client import Client, SextantError

AWAY = (grpc.StatusCode.UNAVAILABLE, "away")
BUSY = (grpc.StatusCode.RESOURCE_EXHAUSTED, "the queue holds 1 requests; try again later")


@contextmanager
def scripted(*failures, delay=0.0, **options):
    """A client whose server fails in these ways, then answers. Also gives the requests."""
    requests, pending = [], list(failures)

    def answer(request, context):
        requests.append(request)
        time.sleep(delay)
        if pending:
            context.abort(*pending.pop(0))
        return b""

    class EveryMethod(grpc.GenericRpcHandler):
        def service(self, details):
            return grpc.unary_stream_rpc_method_handler(lambda *call: iter([answer(*call)]))

    server = grpc.server(ThreadPoolExecutor(2), handlers=[EveryMethod()])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        with Client(f"127.0.0.1:{port}", **options) as client:
            yield client, requests
    finally:
        server.stop(0)


def code_of(call, *arguments, **options):
    with pytest.raises(SextantError) as raised:
        call(*arguments, **options)
    return raised.value.code


def test_execute_gives_arrow_and_streams_it(api):
    assert api.execute("CREATE TABLE t (n bigint)").num_columns == 0
    api.execute("INSERT INTO t SELECT * FROM generate_series(1, 200000)")
    assert api.execute("SELECT sum(n) AS s FROM t").to_pydict() == {"s": [200000 * 200001 // 2]}
    assert api.execute("SELECT n FROM t WHERE n < 0").column_names == ["n"]
    sizes = [batch.num_rows for batch in api.stream("SELECT n FROM t")]
    assert len(sizes) > 1 and sum(sizes) == 200000


@pytest.mark.parametrize(
    "value",
    [
        True,
        -(2**63),
        2**70,
        0.1,
        Decimal("-0.050"),
        "it's",
        b"\x00\xff",
        date(1, 1, 1),
        time_of_day(23, 59, 59, 1),
        datetime(2024, 2, 29, 1, 2, 3, 4),
        datetime(2024, 2, 29, tzinfo=UTC),
        None,
    ],
    ids=repr,
)
def test_a_parameter_comes_back_as_it_went(api, value):
    assert api.execute("SELECT $1 AS v", [value])["v"].to_pylist() == [value]


def test_a_negative_timedelta_keeps_its_length(api):
    moment, span = datetime(2024, 3, 1), timedelta(hours=-1)
    assert api.execute("SELECT $1 + $2 AS v", [moment, span])["v"][0].as_py() == moment + span


def test_plan_takes_and_gives_substrait(api):
    api.execute("CREATE TABLE t (a int)")
    api.execute("INSERT INTO t VALUES (1), (2), (3)")
    plan = api.plan("SELECT a FROM t WHERE a > $1", render=["text", "substrait"])
    assert "Scan" in plan.text
    assert api.execute(plan.substrait, [2]).to_pydict() == {"a": [3]}


def test_settings_of_a_call_override_those_of_the_client(server):
    with Client(server.address, settings={"segments": 4}) as client:
        assert client.plan("SELECT 1").segments == 4
        assert client.plan("SELECT 1", settings={"segments": 2}).segments == 2


def test_reported_rows_correct_the_next_plan(api):
    api.execute("CREATE FOREIGN TABLE t (a int)")
    api.push("t", {"rows": 1e6})
    query = "SELECT a FROM t WHERE a % 7 = 1"
    plan = api.plan(query)
    (scan,) = (
        node for part in plan.fragments for node in part.nodes if node.HasField("table_scan")
    )
    assert plan.rows != 77
    assert api.report_rows(plan, {scan.id: 77}) == 1
    assert api.plan(query).rows == pytest.approx(77)


def test_an_error_has_its_code_and_place(api):
    with pytest.raises(SextantError, match=r"line 1.*NOT_FOUND"):
        api.plan("SELECT * FROM nowhere")


def test_a_passing_failure_is_retried():
    with scripted(AWAY, BUSY) as (client, requests):
        assert client.plan("SELECT 1") == PlanResponse()
        assert len(requests) == 3


def test_retries_run_out():
    with scripted(AWAY, AWAY, AWAY, retries=1) as (client, requests):
        assert code_of(client.plan, "SELECT 1") == "UNAVAILABLE"
        assert len(requests) == 2


def test_a_lasting_failure_is_not_retried():
    with scripted((grpc.StatusCode.RESOURCE_EXHAUSTED, "too deep")) as (client, requests):
        assert code_of(client.plan, "SELECT 1") == "RESOURCE_EXHAUSTED"
        assert len(requests) == 1


@pytest.mark.parametrize(
    ("sql", "attempts"),
    [
        ("SELECT 1", 4),
        ("INSERT INTO t VALUES (1)", 1),
        ("WITH s AS (SELECT 1) DELETE FROM t", 1),
    ],
)
def test_only_a_statement_that_reads_is_sent_again(sql, attempts):
    with scripted(*[AWAY] * 4) as (client, requests):
        assert code_of(client.execute, sql) == "UNAVAILABLE"
        assert len(requests) == attempts


def test_a_push_is_retried_under_its_key_and_the_next_has_another():
    with scripted(AWAY) as (client, requests):
        client.push("t", {"rows": 1}, append=True)
        client.push("t", {"rows": 1}, append=True)
    first, retry, second = (PushStatisticsRequest.FromString(r).idempotency_key for r in requests)
    assert first == retry != second


def test_the_deadline_covers_every_attempt():
    with scripted(*[AWAY] * 50, delay=0.2, retries=50) as (client, requests):
        assert code_of(client.plan, "SELECT 1", timeout=0.1) == "DEADLINE_EXCEEDED"
        assert code_of(client.plan, "SELECT 1", timeout=1) in ("DEADLINE_EXCEEDED", "UNAVAILABLE")
        assert len(requests) <= 5
