"""Execute: streaming, admission, deadlines and memory."""

import time

import pyarrow as pa
import pytest

from tests.support.failure import fails
from tests.support.server import PATIENCE, Server

ENDLESS = "SELECT count(*) FROM generate_series(1, 1000000000000) AS s(i) WHERE i % 7 = 3"
FLOOD = "SELECT i, repeat('x', 100) FROM generate_series(1, 1000000000) AS s(i)"
RUNNING = "sextant_running_queries"
QUEUED = 'sextant_queue_depth{pool="executor"}'


def await_metric(server, series, value):
    deadline = time.monotonic() + PATIENCE
    while server.metrics()[series] != value:
        assert time.monotonic() < deadline, series
        time.sleep(0.01)


def test_an_empty_result_has_its_schema(client):
    table = client.execute("SELECT 1 AS a, 'x' AS b WHERE false")
    assert table.num_rows == 0
    assert table.schema.types == [pa.int32(), pa.string()]


def test_a_foreign_table_is_named(client):
    client.execute("CREATE FOREIGN TABLE elsewhere (a int)")
    with fails("FAILED_PRECONDITION", "elsewhere"):
        client.execute("SELECT * FROM elsewhere")
    with fails("FAILED_PRECONDITION", "elsewhere"):
        client.execute("SELECT * FROM elsewhere WHERE false")


def test_exists_stops_at_the_first_row(client):
    query = "SELECT EXISTS (SELECT 1 FROM generate_series(1, 1000000000000000))"
    assert client.rows(query) == [(True,)]


def test_a_slow_reader_holds_neither_the_thread_nor_the_rows(tmp_path):
    with Server(tmp_path, "--executor-threads", 1) as server:
        flood = server.client.stream(FLOOD)
        next(flood)
        for _ in range(20):
            assert server.client.rows("SELECT 1") == [(1,)]
        assert server.metrics()[RUNNING] == 1
        assert server.metrics()['sextant_executor_memory_bytes{use="queries"}'] < 100e6
        flood.cancel()
        await_metric(server, RUNNING, 0)


def test_a_deadline_stops_the_work(server):
    with fails("DEADLINE_EXCEEDED"):
        server.client.execute(ENDLESS, timeout=0.2)
    await_metric(server, RUNNING, 0)


def test_admission(tmp_path):
    with Server(tmp_path, "--max-running-queries", 1, "--max-queued", 1) as server:
        running = server.client.stream(ENDLESS)
        await_metric(server, RUNNING, 1)
        waiting = server.client.stream("SELECT 42")
        await_metric(server, QUEUED, 1)
        with fails("RESOURCE_EXHAUSTED"):
            server.client.execute("SELECT 1")
        assert server.client.plan("SELECT 1").rows == 1
        running.cancel()
        assert [response.summary.rows for response in waiting][-1] == 1


def test_a_blown_memory_limit_fails_that_statement_alone(tmp_path):
    with Server(tmp_path, "--memory-limit", "32MB") as server:
        server.script("CREATE TABLE t (s text); INSERT INTO t VALUES ('kept')")
        with fails("RESOURCE_EXHAUSTED", "memory"):
            server.client.execute(
                "INSERT INTO t SELECT string_agg(repeat('x', 1000), '') "
                "FROM generate_series(1, 1000000)"
            )
        assert server.client.rows("SELECT * FROM t") == [("kept",)]


def test_a_stop_does_not_wait_for_an_endless_query(tmp_path):
    server = Server(tmp_path)
    endless = server.client.stream(ENDLESS)
    await_metric(server, RUNNING, 1)
    assert server.stop() == 0
    assert endless.code().name in ("UNAVAILABLE", "CANCELLED")


@pytest.mark.parametrize(
    ("expression", "word"),
    [("2147483647 + i", "out of range"), ("1 / (i - 3)", "zero"), ("('x' || i)::int", "x1")],
)
def test_an_error_in_a_row_names_its_cause(module_server, expression, word):
    result = module_server.cli(
        "sql", "-c", f"SELECT {expression} FROM generate_series(1, 5) AS s(i)", check=False
    )
    assert (result.returncode, result.stdout) == (1, "")
    assert word in result.stderr


def test_explain_analyze_counts_rows_through_motions(server):
    server.script("""
        CREATE TABLE t (a int, b int) DISTRIBUTED BY (a);
        INSERT INTO t SELECT i, i % 10 FROM generate_series(1, 1000) AS s(i)""")
    lines = server.client.rows("EXPLAIN ANALYZE SELECT a FROM t WHERE b = 3", segments=4)
    (gather,) = (line for (line,) in lines if "Gather" in line)
    assert "actual rows=100 " in gather
    assert "execution" in lines[-1][0]


def test_a_limit_ends_an_endless_recursion(client):
    query = """WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r)
               SELECT n * 2 FROM r LIMIT 3 OFFSET 2"""
    assert client.rows(query) == [(6,), (8,), (10,)]
