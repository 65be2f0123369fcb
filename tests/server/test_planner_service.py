import re
from itertools import pairwise

import pytest

from tests.support.client import catalog_pb, nodes, planner_pb, types_pb
from tests.support.failure import fails
from tests.support.paths import ROOT


@pytest.fixture(scope="module")
def planner(module_server):
    module_server.script("""
        CREATE FOREIGN TABLE people (id int PRIMARY KEY, name text) DISTRIBUTED BY (id);
        CREATE FOREIGN TABLE visits (person int, page text);
        CREATE FOREIGN TABLE unknown (a int);""")
    client = module_server.client
    client.push("people", {"rows": 1e6, "columns": {"name": {"distinct": 1000}}})
    client.push("visits", {"rows": 1e8, "columns": {"person": {"distinct": 1e6}}})
    return client


@pytest.mark.parametrize(
    ("sql", "code", "words"),
    [
        ("SELECT id\nFORM people", "INVALID_ARGUMENT", ["line 2", '"from"']),
        ("SELECT nmae FROM people", "NOT_FOUND", ["line 1, column 8", '"name"']),
        ("SELECT * FROM peple", "NOT_FOUND", ["line 1, column 15", '"people"']),
        ("SELECT conut(*) FROM people", "NOT_FOUND", ["column 8", '"count"']),
        ("SELECT avg(name) FROM people", "INVALID_ARGUMENT", ["column 8", "avg", "text"]),
        ("SELECT name, count(*) FROM people", "INVALID_ARGUMENT", ["column 8", "GROUP BY"]),
        ("SELECT 1; SELECT 2", "INVALID_ARGUMENT", ["column 11"]),
        ("", "INVALID_ARGUMENT", []),
        ("SELECT " + "(" * 100_000, "RESOURCE_EXHAUSTED", ["256"]),
        (b"\xff\xff\xff", "INVALID_ARGUMENT", ["Substrait"]),
    ],
    ids=lambda part: str(part)[:30],
)
def test_a_bad_query_says_what_and_where(planner, sql, code, words):
    with fails(code, *words):
        planner.plan(sql)


@pytest.mark.parametrize(
    ("fields", "code", "word"),
    [
        ({"segmnts": 8}, "INVALID_ARGUMENT", '"segments"'),
        ({"segments": 0}, "INVALID_ARGUMENT", "4096"),
        ({"disabled_rules": "top_k"}, "INVALID_ARGUMENT", "top_k_pushdown"),
        ({"engine": "oracle"}, "NOT_FOUND", "mpp"),
    ],
)
def test_a_bad_setting_says_what_is_allowed(planner, fields, code, word):
    with fails(code, word):
        planner.plan("SELECT 1", **fields)


def test_a_table_without_statistics_plans_with_a_warning(planner):
    plan = planner.plan("SELECT * FROM unknown")
    (warning,) = plan.warnings
    assert "unknown" in warning
    assert plan.rows >= 1000


def test_the_message_refers_only_to_what_comes_before(planner):
    sql = "SELECT name, count(*) FROM people JOIN visits ON person = id GROUP BY 1 ORDER BY 2"
    plan = planner.plan(sql, segments=8)
    seen, sent = set(), set()
    for position, fragment in enumerate(plan.fragments):
        assert fragment.id == position
        for node in fragment.nodes:
            assert set(node.inputs) <= seen
            assert all(column < len(plan.columns) for column in node.columns)
            if node.HasField("motion"):
                sent.remove(node.motion.exchange)
            seen.add(node.id)
        if fragment.HasField("exchange"):
            sent.add(fragment.exchange)
    assert len(plan.fragments) > 2
    assert not sent
    assert [column.name for column in plan.result] == ["name", "count"]
    for position, expression in enumerate(plan.expressions):
        assert all(argument < position for argument in expression.arguments)


def test_the_same_request_gives_the_same_plan(planner):
    sql = "SELECT * FROM people a, people b, visits WHERE a.id = person AND a.name = b.name"
    first, second = (planner.plan(sql, segments=8) for _ in range(2))
    assert first.fragments == second.fragments


def test_parameters_stay_in_the_plan_unless_they_are_given(planner):
    sql = "SELECT name FROM people WHERE id = $1"
    generic = planner.plan(sql)
    assert generic.rows == 1
    assert [e.parameter for e in generic.expressions if e.HasField("parameter")] == [1]
    given = planner.planner.Plan(planner_pb.PlanRequest(sql=sql, parameters=[{"integer": 7}]))
    assert [e.literal.integer for e in given.expressions if e.HasField("literal")] == [7]


def test_explain_needs_no_rows(planner):
    lines = planner.rows("EXPLAIN SELECT * FROM people", segments=3)
    assert "3 instances" in "\n".join(line for (line,) in lines)


def test_catalog_calls(client):
    table = {
        "name": {"schema": "shop", "name": "Items"},
        "columns": [
            {"name": "id", "type": {"id": types_pb.TYPE_ID_INT64}},
            {"name": "shape", "type": {"id": types_pb.TYPE_ID_OPAQUE}, "opaque_type": "geometry"},
        ],
        "keys": [{"columns": ["id"], "primary": True}],
        "distribution": {"kind": "KIND_HASH", "columns": ["id"]},
    }
    version = client.catalog.PutTable(catalog_pb.PutTableRequest(table=table)).catalog_version
    plan = client.plan("SELECT shape FROM items", search_path="shop", segments=2)
    assert plan.catalog_version == version
    assert next(nodes(plan)).table_scan.source.table.name == "Items"

    with fails("ABORTED"):
        client.catalog.PutTable(
            catalog_pb.PutTableRequest(table=table, expected_version=version - 1)
        )
    with fails("ALREADY_EXISTS"):
        client.catalog.PutTable(catalog_pb.PutTableRequest(table=table, must_be_new=True))
    with fails("NOT_FOUND", "serial"):
        bad = table | {"keys": [{"columns": ["serial"]}]}
        client.catalog.PutTable(catalog_pb.PutTableRequest(table=bad))
    with fails("NOT_FOUND", "nothing"):
        view = {"name": {"name": "v"}, "sql": "SELECT * FROM nothing"}
        client.catalog.PutView(catalog_pb.PutViewRequest(view=view))

    name = {"schema": "shop", "name": "items"}
    stored = client.catalog.GetTable(catalog_pb.GetTableRequest(name=name))
    assert stored.catalog_version == version
    assert stored.table.columns[0].not_null
    listed = client.catalog.ListTables(catalog_pb.ListTablesRequest())
    assert [name.name for name in listed.names] == ["Items"]
    client.catalog.DropTable(catalog_pb.DropTableRequest(name=name))
    assert not client.catalog.ListTables(catalog_pb.ListTablesRequest()).names


def test_every_field_of_the_api_has_a_comment():
    for path in (ROOT / "proto" / "sextant" / "v1").glob("*.proto"):
        lines = path.read_text().splitlines()
        for before, line in pairwise(lines):
            if re.match(r" +[\w.<>, ]+ [a-z_0-9]+ = \d+", line):
                assert before.lstrip().startswith("//"), f"{path.name}: {line}"
