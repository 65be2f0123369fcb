"""Each limit admits what is below it, and refuses what is above."""

import pytest

from tests.support.client import Client
from tests.support.failure import fails
from tests.support.paths import SANITIZED
from tests.support.server import Server, await_true

ENDLESS = "SELECT max(n % 7) FROM generate_series(1, 1e15::int8) g(n)"


def nested(depth):
    return f"SELECT {'(' * depth}1{')' * depth}"


def joined(tables):
    return "SELECT count(*) FROM " + ", ".join(f"t t{n}" for n in range(tables))


def listed(values):
    return f"SELECT * FROM t WHERE a IN ({', '.join(f'b + {n}' for n in range(values))})"


def views(mentions):
    return " UNION ALL ".join(["SELECT * FROM v"] * mentions)


@pytest.mark.parametrize(
    ("flag", "below", "above"),
    [
        ("--max-nesting=10", nested(5), nested(20)),
        ("--max-nesting=1000", nested(900), nested(1100)),
        ("--max-query-tables=5", joined(5), joined(6)),
        ("--max-query-columns=20", joined(2), joined(30)),
        ("--max-expansion=1KB", views(5), views(500)),
        ("--max-planning-memory=1MB", listed(10), listed(50_000)),
        ("--max-request-size=10KB", listed(10), listed(5000)),
    ],
    ids=lambda value: value[:25],
)
def test_a_limit_is_configurable(tmp_path, flag, below, above):
    with Server(tmp_path, flag) as server:
        server.script("CREATE FOREIGN TABLE t (a int, b int); CREATE VIEW v AS SELECT a FROM t")
        for send in (server.client.plan, lambda query: server.client.execute(f"EXPLAIN {query}")):
            with fails("RESOURCE_EXHAUSTED"):
                send(above)
            send(below)


def test_chains_and_lists_are_not_nesting(tmp_path):
    with Server(tmp_path, "--max-nesting=4") as server:
        terms = " OR ".join(f"n = {n} AND n > 0" for n in range(1000))
        rows = " UNION ALL ".join(f"SELECT {n} AS n" for n in range(300))
        assert server.client.rows(f"SELECT count(*) FROM ({rows}) t WHERE {terms}") == [(299,)]


def test_overload_is_refused_and_leaving_makes_room(tmp_path):
    with Server(tmp_path, "--max-requests=2") as server:
        calls = [server.client.stream(ENDLESS) for _ in range(2)]
        await_true(lambda: server.metrics()["sextant_running_queries"] == 2)
        with fails("RESOURCE_EXHAUSTED", "try again later"):
            server.client.plan("SELECT 1")
        for call in calls:
            call.cancel()
        await_true(lambda: server.metrics()["sextant_open_requests"] == 0)
        assert server.client.plan("SELECT 1").rows == 1


@pytest.mark.parametrize(
    "search", ["{} LIKE '%' || {} || '_b%'", "strpos({}, {} || 'b')", "ltrim({}, 'b' || {})"]
)
def test_a_search_that_could_not_be_cancelled_is_refused(client, search):
    with fails("RESOURCE_EXHAUSTED", "too long together"):
        client.execute("SELECT " + search.format("repeat('a', 4000000)", "repeat('a', 2000000)"))


@pytest.mark.parametrize("rendering", ["text", "sql", "substrait", "html"])
def test_renderings_count_as_planning_memory(tmp_path, rendering):
    query = "SELECT " + ", ".join(["$1 || random()::text"] * 2000)
    if rendering == "sql":
        query = f"WITH c AS (SELECT $1 AS a) SELECT {'a, ' * 2000}a FROM c"
    with Server(tmp_path, "--max-planning-memory", "64MB") as server:
        with fails("RESOURCE_EXHAUSTED", "planning needs"):
            parameters = [{"text": "x" * 100_000}]
            server.client.render(query, rendering, engine="duckdb", parameters=parameters)
        assert SANITIZED or server.resident_bytes(peak=True) < 250e6


def test_clients_that_stop_reading_keep_nobody_out(tmp_path):
    with Server(tmp_path, "--max-running-queries", 1) as server:
        endless = "SELECT * FROM generate_series(1, 1e12::bigint)"
        stalled = [Client(server.address).stream(endless) for _ in range(3)]
        await_true(lambda: server.metrics()["sextant_running_queries"] == 3)
        assert server.client.rows("SELECT 7") == [(7,)]
        for call in stalled:
            call.cancel()


def test_a_push_from_the_future_is_refused(client):
    client.execute("CREATE FOREIGN TABLE t (a int)")
    with fails("INVALID_ARGUMENT", "future"):
        client.push("t", {"rows": 1, "observed_at": {"seconds": 4 * 10**9}})
