"""Hints change the plan and never the answer, and one that is not obeyed says why."""

import json

import pytest

from tests.engines.engines import bundle_for
from tests.support.client import nodes, plan_pb

JOINS = """SELECT /*+ {} */ count(*) FROM customer c, orders o, lineitem l, nation n
WHERE c_custkey = o_custkey AND o_orderkey = l_orderkey AND c_nationkey = n_nationkey"""
OUTER = (
    "SELECT /*+ {} */ count(o_comment) FROM customer c LEFT JOIN orders o ON c_custkey = o_custkey"
)


@pytest.fixture(scope="module")
def loaded(module_server, tpch):
    module_server.load(tpch)
    module_server.client.execute("CREATE INDEX by_date ON orders (o_orderdate)")
    return module_server.client


def obeyed(client, template, hints, **settings):
    query = template.format(hints)
    assert client.rows(query, **settings) == client.rows(template.format(""), **settings)
    plan = client.plan(query, verify_plans="true", **settings)
    assert not plan.warnings
    return {node.id: node for node in nodes(plan)}


def tables_below(plan, node):
    own = [getattr(node, kind).source.alias for kind in ("table_scan", "index_scan", "lookup_join")]
    return {*filter(None, own)}.union(*(tables_below(plan, plan[i]) for i in node.inputs))


def consumer_of(plan, tables):
    """The join that has just these tables as an input, and that input's position."""
    for node in plan.values():
        for side, source in enumerate(node.inputs):
            if node.HasField("join") and tables_below(plan, plan[source]) == set(tables):
                return node, side
    raise AssertionError(f"no join has {tables} as an input")


def unordered(tree):
    return tree if isinstance(tree, str) else frozenset(map(unordered, tree))


@pytest.mark.parametrize(
    ("order", "tree"),
    [
        ("l o c n", [[["lineitem", "orders"], "customer"], "nation"]),
        ("(c, n), (o, l)", [["customer", "nation"], ["orders", "lineitem"]]),
        ("n o c", [[["nation", "orders"], "customer"], "lineitem"]),
    ],
)
@pytest.mark.parametrize("budget", [100_000, 0])
def test_join_order(loaded, order, tree, budget):
    hint = f"LEADING({order})"
    obeyed(loaded, JOINS, hint, join_budget=budget)
    (actual,) = bundle_for(loaded, "duckdb", JOINS.format(hint), join_budget=budget).join_trees
    assert unordered(json.loads(actual)) == unordered(tree)


@pytest.mark.parametrize("method", ["hash", "merge", "nested_loop"])
def test_join_method(loaded, method):
    plan = obeyed(loaded, JOINS, f"{method}{'' if '_' in method else '_join'}(n)")
    assert consumer_of(plan, "n")[0].join.method == plan_pb.Join.Method.Value(
        f"METHOD_{method.upper()}"
    )


@pytest.mark.parametrize("tables", ["l", "n", "ol"])
def test_build_side(loaded, tables):
    join, side = consumer_of(obeyed(loaded, JOINS, f"BUILD(({' '.join(tables)}))"), tables)
    assert join.join.builds_left == (side == 0)


@pytest.mark.parametrize("motion", ["broadcast", "redistribute"])
def test_motion(loaded, motion):
    plan = obeyed(loaded, OUTER, f"{motion}(o)", segments=3)
    join, side = consumer_of(plan, "o")
    assert plan[join.inputs[side]].motion.kind == plan_pb.Motion.Kind.Value(
        f"KIND_{motion.upper()}"
    )


@pytest.mark.parametrize(
    ("template", "option"),
    [
        (
            "SELECT count(c_name) FROM orders, customer {} WHERE c_custkey = o_custkey",
            "TABLE OPTION (loop)",
        ),
        (
            "SELECT {} count(c_name) FROM orders, customer WHERE c_custkey = o_custkey",
            "/*+ lookup_join(customer) */",
        ),
    ],
)
def test_lookup(loaded, template, option):
    plan = obeyed(loaded, template, option)
    assert [n.lookup_join.source.alias for n in plan.values() if n.HasField("lookup_join")] == [
        "customer"
    ]


def test_index(loaded):
    def uses_index(condition, hint):
        template = f"SELECT /*+ {{}} */ count(o_comment) FROM orders WHERE {condition}"
        return any(n.HasField("index_scan") for n in obeyed(loaded, template, hint).values())

    most, few = "o_orderdate > DATE '1992-02-01'", "o_orderdate = DATE '1992-02-01'"
    assert not uses_index(most, "") and uses_index(most, "INDEX(orders by_date)")
    assert uses_index(few, "") and not uses_index(few, "NO_INDEX(orders)")


def test_row_counts(loaded):
    template = (
        "SELECT /*+ {} */ o_comment, c_name FROM orders o, customer c WHERE c_custkey = o_custkey"
    )
    assert loaded.plan(template.format("ROWS(o c 77)")).rows == pytest.approx(77)
    assert loaded.plan("SELECT /*+ ROWS(orders, 5e6) */ * FROM orders").rows == 5e6


@pytest.mark.parametrize(
    ("template", "hint", "reason"),
    [
        (JOINS, "BROADCST(n)", 'did you mean "broadcast"'),
        (JOINS, "BUILD(nation)", 'reads no table as "nation"'),
        (JOINS, "INDEX(o by_dat)", 'did you mean "by_date"'),
        (JOINS, "LEADING(c", "not closed"),
        (JOINS, "ROWS(c many)", "a number of rows"),
        (JOINS, "ROWS(c 5) ROWS(c 6)", "ROWS(c 5) comes before it"),
        (JOINS, "HASH_JOIN(n) MERGE_JOIN(n)", "contradicts another hint"),
        (OUTER, "BROADCAST(c)", "keeps this input's unmatched rows"),
        (OUTER, "LOOKUP_JOIN(o)", "no index starts with the join's keys"),
        (OUTER, "INDEX(o by_date)", "gives its first column a value"),
        ("SELECT /*+ {} */ 1 FROM nation", "BUILD(nation)", "no part in one tree of joins"),
        (
            "SELECT /*+ {} */ 1 FROM nation WHERE 1 IN (SELECT n_nationkey FROM nation)",
            "BUILD(nation)",
            "several tables",
        ),
    ],
)
def test_a_warning_says_why(loaded, template, hint, reason):
    (warning,) = loaded.plan(template.format(hint), segments=3).warnings
    assert reason in warning and hint.split("(")[-1] in warning


def test_a_hint_in_a_string_is_text(loaded):
    assert not loaded.plan("SELECT '/*+ BUILD(x) */' -- /*+ BUILD(y) */").warnings


@pytest.mark.parametrize(
    "query",
    [
        "SELECT /*+ NO_INDEX(orders) */ /*+ ROWS(orders 77) */ * FROM orders",
        "SELECT /* why */ -- and how\n /*+ ROWS(orders 77) */ * FROM orders",
        "SELECT * FROM orders /*+ ROWS(orders 77) */",
    ],
)
def test_a_hint_may_stand_anywhere(loaded, query):
    assert loaded.plan(query).rows == 77


def test_only_a_broadcast_hint_lifts_the_memory_limit(server):
    server.script("CREATE FOREIGN TABLE a (k int, v text); CREATE FOREIGN TABLE b (k int, v text);")
    server.client.push("a", {"rows": 1e14})
    server.client.push("b", {"rows": 1e10})

    def motions(hint):
        query = f"SELECT /*+ {hint} */ * FROM a JOIN b USING (k)"
        plan = server.client.plan(query, segments=8)
        return {node.motion.kind for node in nodes(plan) if node.HasField("motion")}

    assert plan_pb.Motion.KIND_BROADCAST in motions("BROADCAST(b)")
    assert plan_pb.Motion.KIND_BROADCAST not in motions("HASH_JOIN(b)")
