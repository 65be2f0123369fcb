"""Plans for tables as they might be, and the advice that is built on them."""

import json

import pytest

from tests.support import tpc
from tests.support.actual_rows import actual_rows
from tests.support.client import planner_pb
from tests.support.failure import fails
from tests.support.statistics import column, declare, push_rows


def supposing(server, query, table, segments=1, **change):
    request = planner_pb.PlanRequest(
        sql=query,
        settings={"segments": str(segments)},
        renderings=["RENDERING_TEXT"],
        what_if=[{"table": {"name": table}, **change}],
    )
    return server.client.planner.Plan(request)


@pytest.fixture
def table(module_server):
    columns = {"k": column(1, 100_000, 100_000), "v": column(1, 50, 50)}
    return declare(module_server, "k int, v int", {"rows": 1e6, "columns": columns})


def test_statistics_hold_for_one_request(module_server, table):
    query = f"SELECT k FROM {table} WHERE v = 7"
    before = module_server.client.plan(query)
    larger = supposing(module_server, query, table, statistics={"rows": 5e6})
    assert larger.rows == pytest.approx(5e6 / 50, rel=0.05)
    finer = supposing(
        module_server, query, table, statistics={"columns": {"v": {"distinct": 1000}}}
    )
    assert finer.rows == pytest.approx(1e6 / 1000, rel=0.05)
    after = module_server.client.plan(query)
    assert (after.rows, after.catalog_version) == (before.rows, before.catalog_version)


def test_a_supposed_index_gives_the_plan_of_a_real_one(module_server, table):
    query = f"SELECT v FROM {table} WHERE k = 7"
    without = module_server.client.plan(query, text=True).text
    index = {"name": "by_k", "columns": ["k"]}
    supposed = supposing(module_server, query, table, add_indexes=[index]).text
    module_server.script(f"CREATE INDEX by_k ON {table} (k)")
    assert "Index Scan" in supposed
    assert supposed == module_server.client.plan(query, text=True).text
    assert supposing(module_server, query, table, drop_indexes=["by_k"]).text == without


def test_a_supposed_distribution_gives_the_plan_of_a_real_one(module_server, table):
    words = ("plan", "--segments", 8, "-c", f"SELECT k, sum(v) FROM {table} GROUP BY k")
    module_server.script(f"ALTER TABLE {table} SET DISTRIBUTED RANDOMLY")
    change = {"table": table, "distribution": {"kind": "KIND_HASH", "columns": ["k"]}}
    supposed = module_server.cli(*words, "--what-if", json.dumps(change)).stdout
    assert "Redistribute" in module_server.cli(*words).stdout and "Redistribute" not in supposed
    module_server.script(f"ALTER TABLE {table} SET DISTRIBUTED BY (k)")
    assert supposed == module_server.cli(*words).stdout


def test_what_cannot_be_is_refused(module_server, table):
    query = f"TABLE {table}"
    with fails("NOT_FOUND", "nowhere"):
        supposing(module_server, query, "nowhere")
    with fails("NOT_FOUND", "by_nothing"):
        supposing(module_server, query, table, drop_indexes=["by_nothing"])
    with fails("INVALID_ARGUMENT"):
        supposing(module_server, query, table, statistics={"rows": -1})


def test_advice_halves_the_rows_that_tpch_moves(server):
    suite = tpc.tpch(0.1)
    server.load(suite)
    server.script("".join(f"ALTER TABLE {name} SET DISTRIBUTED RANDOMLY;" for name in suite.files))

    def moved():
        queries = suite.queries.values()
        return sum(actual_rows(server.client, query, segments="8").moved for query in queries)

    at_random = moved()
    workload = list(suite.folder.glob("q*.sql"))
    advice = server.cli("advise", *workload).stdout
    assert advice.startswith("-- Estimated saving over 22 queries")
    assert '"lineitem" SET DISTRIBUTED BY ("l_orderkey")' in advice
    server.script(advice)
    print(f"rows through motions: {at_random:,} at random, {moved():,} as advised\n{advice}")
    assert moved() <= at_random / 2


def test_a_larger_table_keeps_its_shape(module_server, tmp_path):
    rows = """SELECT timestamp '2025-01-01' + to_minutes(range) AS seen, range % 50 = 0 AS rare,
        range AS id FROM range(43200)"""
    table = push_rows(module_server, rows, tmp_path, "--set", "now=2025-01-31")

    def estimate(condition, **statistics):
        change = json.dumps({"table": table, "statistics": {"rows": 4.32e8, **statistics}})
        words = ("-c", f"SELECT * FROM {table} WHERE {condition}", "--set", "now=2025-01-31 01:00")
        result = module_server.cli("plan", *words, "--format", "json", "--what-if", change)
        assert result.stderr == ""
        return json.loads(result.stdout)["rows"]

    assert estimate("seen < '2025-01-16'") == pytest.approx(2.16e8, rel=0.05)
    assert estimate("rare", columns={"id": {"distinct": 5}}) == pytest.approx(8.64e6, rel=0.05)
