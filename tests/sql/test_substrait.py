"""Small plans, each beside the SQL that DuckDB runs for it, or the refusal that it must get."""

import json

import duckdb
import grpc
import pytest

from tests.sql.answers import difference

SETUP = """
CREATE TABLE t (a int, b int);
CREATE TABLE u (c int, d int);
INSERT INTO t VALUES (1, 10), (2, 20), (2, 20), (NULL, 30), (4, NULL);
INSERT INTO u VALUES (2, 5), (3, 6), (NULL, 7);
"""
FUNCTIONS = ["equal:any_any", "gt", "add", "divide", "count", "sum0", "row_number", "frobnicate"]
FUNCTIONS += ["sum", "concat", "and", "is_not_null"]
ANCHORS = {name.split(":")[0]: anchor for anchor, name in enumerate(FUNCTIONS)}


def read(table, *columns, kind="i32", **more):
    schema = {"names": columns, "struct": {"types": [{kind: {}} for _ in columns]}}
    return {"read": {"namedTable": {"names": [table]}, "baseSchema": schema, **more}}


def field(index, **outer):
    root = {"outerReference": outer} if outer else {"rootReference": {}}
    return {"selection": {"directReference": {"structField": {"field": index}}, **root}}


def number(value):
    return {"literal": {"i32": value}}


def function(name, *args, **more):
    return {"functionReference": ANCHORS[name], "arguments": [{"value": a} for a in args], **more}


def call(name, *args, **more):
    return {"scalarFunction": function(name, *args, **more)}


def emit(*mapping):
    return {"emit": {"outputMapping": mapping}}


def project(rel, *expressions, **more):
    return {"project": {"input": rel, "expressions": expressions, **more}}


def where(rel, condition):
    return {"filter": {"input": rel, "condition": condition}}


def join(kind, how, **more):
    return {kind: {"left": T, "right": U, "type": how, **more}}


def fetch(**bounds):
    return {"fetch": {"input": {"sort": {"input": U, "sorts": DESCENDING}}, **bounds}}


def plan(rel, width, *, others=(), uri="/functions_arithmetic.yaml", **more):
    declared = [{"functionAnchor": i, "name": name} for i, name in enumerate(FUNCTIONS)]
    root = {"root": {"input": rel, "names": [f"c{i}" for i in range(width)]}}
    message = {
        "extensionUris": [{"uri": uri}],
        "extensions": [{"extensionFunction": entry} for entry in declared],
        "relations": [*({"rel": other} for other in others), root],
    }
    return json.dumps(message | more).encode()


T, U = read("T", "A", "B"), read("u", "c", "d")
MATCH = call("equal", field(0), field(2))
KEYS = [{"left": field(0)["selection"], "right": field(0)["selection"]}]
DESCENDING = [{"expr": field(1), "direction": "SORT_DIRECTION_DESC_NULLS_LAST"}]
SHARED = {"reference": {}}
ROLLUP = {
    "aggregate": {
        "input": T,
        "groupingExpressions": [field(1), field(0)],
        "groupings": [{"expressionReferences": [1]}, {"expressionReferences": [0, 1]}, {}],
        "measures": [{"measure": function("sum0", field(0))}],
    }
}
ROLLUP_SQL = "FROM t GROUP BY GROUPING SETS ((a), (a, b), ())"
RUNNING = function(
    "count",
    sorts=DESCENDING,
    boundsType="BOUNDS_TYPE_ROWS",
    lowerBound={"preceding": {"offset": "1"}},
    upperBound={"currentRow": {}},
)
ABOVE_ALL = {
    "reductionOp": "REDUCTION_OP_ALL",
    "comparisonOp": "COMPARISON_OP_GT",
    "left": field(1),
    "right": project(where(U, call("gt", field(0), field(0, stepsOut=1))), common=emit(1)),
}
LATERAL = {
    "common": {"relAnchor": 1},
    "left": T,
    "right": where(U, call("gt", field(0), field(0, relReference=1))),
    "type": "JOIN_TYPE_LEFT",
}
DATAFUSION = {"producer": "datafusion", "minorNumber": 63}
KEY_FOR_EACH_SET = {
    "aggregate": {
        "input": T,
        "groupingExpressions": [field(0), field(1), field(0)],
        "groupings": [{"expressionReferences": [0, 1]}, {"expressionReferences": [2]}, {}],
        "measures": [{"measure": function("count")}],
    }
}
BIGINT_SUM = function("sum", {"cast": {"type": {"i64": {}}, "input": field(0)}})
TOTAL = {"aggregate": {"input": T, "measures": [{"measure": BIGINT_SUM}]}}
BY_VALUE = {"ifs": [{"if": field(0)}, {"if": number(2), "then": field(1)}], "else": number(0)}
TEXT_AND_NULL = ({"literal": {"string": "x"}}, {"literal": {"null": {"string": {}}}})
SKIPPING_NULLS = [{"name": "null_handling", "preference": ["IGNORE_NULLS"]}]
SURE_MATCH = call("and", MATCH, call("is_not_null", field(0)), call("is_not_null", field(2)))
HALF_SURE_MATCH = call("and", MATCH, call("is_not_null", field(0)))
SECOND_COLUMN = {"select": {"structItems": [{"field": 1}]}}

ANSWERS = [
    (plan(read("t", "b", "a"), 2), "SELECT b, a FROM t"),
    (
        plan(
            read("t", "a", "b", filter=call("gt", field(0), number(1)), projection=SECOND_COLUMN), 1
        ),
        "SELECT b FROM t WHERE a > 1",
    ),
    (plan(project(T, call("add", field(0), field(1))), 3), "SELECT a, b, a + b FROM t"),
    (plan(project(T, number(7), common=emit(2, 0, 0)), 3), "SELECT 7, a, a FROM t"),
    (plan(project(T, field(1)), 1, version={"producer": "DuckDB"}), "SELECT b FROM t"),
    (plan(project(T, field(1)), 3, version={"producer": "DuckDB"}), "SELECT a, b, b FROM t"),
    (
        plan(
            project(
                U,
                call("divide", field(1), number(2)),
                call("divide", field(1), number(2), outputType={"fp64": {}}),
            ),
            4,
        ),
        "SELECT c, d, d // 2, d / 2 FROM u",
    ),
    (plan(fetch(offset="1", count="-1"), 2), "FROM u ORDER BY d DESC OFFSET 1"),
    (plan(fetch(countExpr=number(1)), 2), "FROM u ORDER BY d DESC LIMIT 1"),
    (plan(fetch(), 2), "FROM u LIMIT 0"),
    (plan(fetch(), 2, version={"minorNumber": 80}), "FROM u"),
    (plan(join("join", "JOIN_TYPE_SEMI", expression=MATCH), 2), "FROM t SEMI JOIN u ON a = c"),
    (plan(join("join", 6, expression=MATCH), 2), "FROM t ANTI JOIN u ON a = c"),
    (plan(join("hashJoin", 6, keys=KEYS), 2), "FROM u SEMI JOIN t ON a = c"),
    (
        plan(join("join", "JOIN_TYPE_LEFT_MARK", expression=MATCH), 3),
        "SELECT *, a IN (SELECT c FROM u) FROM t",
    ),
    (
        plan(
            join(
                "join",
                "JOIN_TYPE_RIGHT",
                expression=MATCH,
                postJoinFilter=call("gt", field(3), number(5)),
            ),
            4,
        ),
        "FROM t RIGHT JOIN u ON a = c WHERE d > 5",
    ),
    (plan({"lateralJoin": LATERAL}, 4), "FROM t LEFT JOIN u ON c > a"),
    (
        plan(project(T, {"subquery": {"setComparison": ABOVE_ALL}}), 3),
        "SELECT *, b > ALL (SELECT d FROM u WHERE c > a) FROM t",
    ),
    (
        plan(ROLLUP, 4),
        f"SELECT b, a, coalesce(sum(a), 0), [1, 0, 0, 2][grouping(a, b) + 1] {ROLLUP_SQL}",
    ),
    (plan(project(ROLLUP, field(1), common=emit(3)), 1), f"SELECT a {ROLLUP_SQL}"),
    (
        plan(project(U, {"windowFunction": RUNNING}), 3),
        "SELECT *, count(*) OVER (ORDER BY d DESC ROWS 1 PRECEDING) FROM u",
    ),
    (
        plan({"set": {"op": "SET_OP_INTERSECTION_PRIMARY", "inputs": [T, U, T]}}, 2),
        "SELECT DISTINCT * FROM t",
    ),
    (plan({"cross": {"left": SHARED, "right": SHARED}}, 4, others=[U]), "FROM u, u AS v"),
    (
        plan(KEY_FOR_EACH_SET, 4, version=DATAFUSION),
        "SELECT a, b, grouping(a, b), count(*) FROM t GROUP BY ROLLUP (a, b)",
    ),
    (
        plan(project(TOTAL, call("divide", field(0), number(2))), 2),
        "SELECT sum(a), sum(a) // 2 FROM t",
    ),
    (plan(project(T, {"ifThen": BY_VALUE}), 3), "SELECT *, CASE a WHEN 2 THEN b ELSE 0 END FROM t"),
    (plan(project(U, call("concat", *TEXT_AND_NULL)), 3), "SELECT *, 'x' || NULL FROM u"),
    (
        plan(project(U, call("concat", *TEXT_AND_NULL)), 3, uri=""),
        "SELECT *, concat('x', NULL) FROM u",
    ),
    (
        plan(project(U, call("concat", *TEXT_AND_NULL, options=SKIPPING_NULLS)), 3),
        "SELECT *, 'x' FROM u",
    ),
    (
        plan(join("join", "JOIN_TYPE_LEFT_MARK", expression=SURE_MATCH), 3),
        "SELECT *, EXISTS (FROM u WHERE c = a) FROM t",
    ),
    (
        plan(join("join", "JOIN_TYPE_LEFT_MARK", expression=HALF_SURE_MATCH), 3),
        "SELECT *, a IS NOT NULL AND a IN (SELECT c FROM u) FROM t",
    ),
]

WRAPPING = [{"name": "overflow", "preference": ["SILENT"]}]
LOOSE_CAST = {"type": {"i16": {}}, "input": field(0), "failureBehavior": 1}
PARTIAL = function("count", phase="AGGREGATION_PHASE_INITIAL_TO_INTERMEDIATE")

REFUSALS = [
    (
        plan(where(project(T, field(2)), MATCH), 3),
        "root.input.filter.input.project: field 2 is out of range",
    ),
    (plan(project(T, field(0)), 1), "root: there are 1 names for 3 fields"),
    (plan(read("t", "aa"), 1), 'read: table "t" has no column "aa"'),
    (plan(read("t", "a", kind="date"), 1), "is date in the plan, but integer in the catalog"),
    (plan(project(T, call("frobnicate")), 3), 'the function "frobnicate" is not supported'),
    (
        plan(where(T, call("gt", field(0), field(1))), 2, uri="/ours.yaml"),
        "of the extension /ours.yaml",
    ),
    (
        plan(project(T, call("add", field(0), field(1), options=WRAPPING)), 3),
        "add with overflow set to SILENT",
    ),
    (plan(project(T, {"cast": LOOSE_CAST}), 3), "a cast that gives NULL"),
    (
        plan({"aggregate": {"input": T, "measures": [{"measure": PARTIAL}]}}, 1),
        "measure.phase: the value",
    ),
    (plan(read("t", "a", advancedExtension={"enhancement": {}}), 1), 'the field "enhancement"'),
    (plan({"exchange": {"input": T}}, 2), 'root.input: the field "exchange"'),
    (plan(where(T, field(0, stepsOut=1)), 2), "1 steps out of 0 subqueries"),
    (plan(SHARED, 2, others=[where(SHARED, MATCH)]), "relation 0 refers to itself"),
    (plan(fetch(offset="1"), 2), "an offset without a count"),
    (plan(KEY_FOR_EACH_SET, 5), "a grouping expression that is listed twice"),
]


@pytest.fixture(scope="module")
def sample(module_server):
    module_server.script(SETUP)
    return module_server.client


@pytest.fixture(scope="module")
def peer():
    return duckdb.connect().execute(SETUP)


@pytest.mark.parametrize(("message", "sql"), ANSWERS, ids=[sql for _, sql in ANSWERS])
def test_rows_equal_duckdb(sample, peer, message, sql):
    rows = sample.rows(message, verify_plans="true")
    assert difference(rows, peer.execute(sql).fetchall(), ordered=False) is None


@pytest.mark.parametrize(("message", "cause"), REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_refusal_names_the_place_and_the_cause(sample, message, cause):
    with pytest.raises(grpc.RpcError) as raised:
        sample.plan(message)
    assert raised.value.details().startswith("at plan.relations[")
    assert cause in raised.value.details()
