"""What a plan tells an engine that runs its fragments as queries."""

import duckdb
import pytest
from sextant.v1 import types_pb2 as types
from sextant.v1.plan_pb2 import FragmentQuery
from sextant_client import Client


@pytest.fixture(scope="module")
def api(module_server):
    module_server.script(
        """CREATE FOREIGN TABLE orders (id bigint, shop int, total int) DISTRIBUTED BY (id);
           CREATE FOREIGN TABLE lines (order_id bigint, item text) DISTRIBUTED BY (order_id)"""
    )
    with Client(module_server.address, settings={"segments": 4, "dialect": "duckdb"}) as connected:
        for table in ("orders", "lines"):
            connected.push(table, {"rows": 1e9})
        connected.push("orders", {"rows": 1e9, "columns": {"shop": {"distinct": 1e7}}})
        yield connected


def queries(api, sql):
    return [
        each.query for each in api.plan(sql, engine="duckdb", render=["fragment_sql"]).fragments
    ]


def test_a_grouping_is_split_at_its_motions(api):
    partial, final, result = queries(
        api, "SELECT shop, count(*) AS n FROM orders GROUP BY 1 ORDER BY 1"
    )
    assert [each.routing for each in (partial, final, result)] == [
        FragmentQuery.ROUTING_HASH,
        FragmentQuery.ROUTING_MERGE,
        FragmentQuery.ROUTING_RESULT,
    ]
    assert [partial.output[key].type.id for key in partial.hash_keys] == [types.TYPE_ID_INT32]
    assert final.inputs[0].columns == partial.output
    assert [(scan.table.name, scan.is_shared_out) for scan in partial.scans] == [("orders", True)]

    db = duckdb.connect()
    db.execute(f"CREATE TABLE {partial.scans[0].name} AS SELECT i % 2 AS shop FROM range(5) t(i)")
    twice = f"({partial.sql}) UNION ALL ({partial.sql})"
    db.execute(f"CREATE TABLE {final.inputs[0].name} AS {twice}")
    assert db.execute(final.sql).fetchall() == [(0, 6), (1, 4)]


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("SELECT id FROM orders WHERE random() < 0.5", "a volatile call"),
        ("SELECT id FROM orders LIMIT 5", "a limit without an order"),
        ("SELECT id FROM orders ORDER BY id LIMIT 5", ""),
    ],
)
def test_what_may_not_run_twice(api, sql, reason):
    assert queries(api, sql)[0].unrepeatable == reason


@pytest.mark.parametrize(
    ("sql", "values"),
    [
        ("SELECT * FROM orders WHERE id = 7", [7]),
        ("SELECT * FROM orders JOIN lines ON id = order_id WHERE id = 7", [7]),
        ("SELECT * FROM orders WHERE shop = 7", []),
        ("SELECT * FROM orders WHERE id = 7 OR id = 8", []),
        ("SELECT id FROM orders WHERE id = 7 UNION ALL SELECT id FROM orders WHERE id = 8", []),
    ],
)
def test_a_look_up_goes_to_one_segment(api, sql, values):
    plan = api.plan(sql)
    assert [
        plan.expressions[key].literal.integer for key in plan.fragments[0].dispatch_keys
    ] == values


def test_parameters_are_listed_with_their_types(api):
    plan = api.plan("SELECT * FROM orders WHERE shop = $2 AND id > $1 AND shop < $2")
    listed = [(each.number, each.type.id) for each in plan.parameters]
    assert listed == [(1, types.TYPE_ID_INT64), (2, types.TYPE_ID_INT32)]
