"""Actual rows of one plan inform the next."""

import grpc
import pytest
from pytest import approx

from tests.support.client import nodes, statistics_pb
from tests.support.statistics import column, declare

STATISTICS = {"rows": 100_000, "columns": {"a": column(1, 100, 100), "b": column(1, 100, 100)}}


@pytest.fixture
def client(module_server):
    return module_server.client


@pytest.fixture
def table(module_server):
    return declare(module_server, "a int, b int", STATISTICS)


def report(client, plan, actual):
    """`actual` has the rows of each kind of node that is reported."""
    kinds = {node.id: node.WhichOneof("operator") for node in nodes(plan)}
    counts = {node: actual[kind] for node, kind in kinds.items() if kind in actual}
    assert counts
    return client.stats.ReportRows(statistics_pb.ReportRowsRequest(plan=plan, rows=counts)).learned


def test_a_filter_is_learned_for_any_spelling_and_engine(client, rows, table):
    plan = client.plan(f"SELECT * FROM {table} WHERE a = 1 AND b < 11")
    assert plan.rows == approx(100)
    assert report(client, plan, {"table_scan": 777}) == 1

    again = f"SELECT b FROM {table} x WHERE 11 > x.b AND a = 1"
    traced = client.plan(again, segments=8, cost_trace=True)
    assert traced.rows == 777
    assert [entry.total for entry in traced.trace if entry.method == "feedback"] == [approx(777)]
    assert rows(again, feedback="off") == approx(100)
    assert rows(f"SELECT * FROM {table} WHERE a = 2 AND b < 11") == approx(100)

    client.push(table, STATISTICS)
    assert rows(again) == approx(100)


def test_joins_and_groups_are_learned(module_server, client, rows, table):
    other = declare(module_server, "a int, b int", STATISTICS)
    report(
        client, client.plan(f"SELECT * FROM {table} x JOIN {other} y ON x.a = y.b"), {"join": 55}
    )
    assert rows(f"SELECT * FROM {other} y, {table} x WHERE y.b = x.a") == 55
    assert rows(f"SELECT * FROM {table} x JOIN {other} y ON x.b = y.a") == approx(1e8)

    report(client, client.plan(f"SELECT a, b FROM {table} GROUP BY a, b"), {"aggregate": 321})
    assert rows(f"SELECT count(*) FROM {table} GROUP BY b, a") == 321


def test_counts_cut_short_are_not_learned(module_server, client, rows, table):
    limited = client.plan(f"SELECT * FROM {table} WHERE a = 1 LIMIT 5")
    assert report(client, limited, {"table_scan": 5}) == 0

    small = declare(module_server, "a int", {"rows": 2, "columns": {"a": column(1, 100, 2)}})
    joined = client.plan(f"SELECT * FROM {table} x JOIN {small} y ON x.a = y.a WHERE b = 1")
    assert any(node.table_scan.runtime_filters for node in nodes(joined))
    report(client, joined, {"table_scan": 2})
    assert rows(f"SELECT * FROM {table} WHERE b = 1") == approx(1000)


@pytest.mark.parametrize("counts", [{1: -1}, {1: float("nan")}, {1: 5, 99: 5}])
def test_a_bad_report_teaches_nothing(client, rows, table, counts):
    query = f"SELECT * FROM {table} WHERE a = 1"
    with pytest.raises(grpc.RpcError) as refusal:
        client.stats.ReportRows(
            statistics_pb.ReportRowsRequest(plan=client.plan(query), rows=counts)
        )
    assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert rows(query) == approx(1000)


def test_the_oldest_counts_make_way(client, rows, table):
    query = f"SELECT * FROM {table} WHERE a = 1"
    report(client, client.plan(query), {"table_scan": 7})
    assert rows(query) == 7
    flood = statistics_pb.ReportRowsRequest(rows=dict.fromkeys(range(1, 10_001), 1))
    flood.plan.fragments.add(nodes=[{"id": n, "fingerprint": n} for n in range(1, 10_001)])
    client.stats.ReportRows(flood)
    assert rows(query) == approx(1000)


def test_the_executor_reports_when_asked(server):
    server.script("""
        CREATE TABLE t AS SELECT i AS a FROM generate_series(1, 3000) s(i);
        ALTER TABLE t COLLECT STATISTICS WITHOUT SAMPLES;""")
    query = "SELECT a FROM t WHERE a * a % 997 = 4"
    truth = sum(a * a % 997 == 4 for a in range(1, 3001))
    server.client.execute(query)
    assert server.client.plan(query).rows != truth
    server.client.execute(query, feedback="learn")
    assert server.client.plan(query).rows == truth
    assert server.metrics()["sextant_estimate_q_error_count"] == 1
