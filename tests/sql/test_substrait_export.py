"""What a written plan holds. Whether it gives the answer is tested in tests/engines."""

import subprocess

import pytest

from tests.support.client import nodes
from tests.support.failure import fails
from tests.support.paths import PROGRAM
from tests.support.substrait import exported, messages, plan_pb

SETUP = """
CREATE FOREIGN TABLE big (id int, small int, price numeric(9,2), name text, day date, tag uuid);
CREATE FOREIGN TABLE small (id int PRIMARY KEY, name text);
CREATE FOREIGN TABLE other.small (id int);
CREATE FUNCTION score(int) RETURNS int;
CREATE TABLE t (a int);
INSERT INTO t VALUES (1), (2), (NULL);
"""
STANDARD = "extension:io.substrait:functions_"
OURS = "extension:dev.sextant:functions"


@pytest.fixture(scope="module")
def client(module_server):
    module_server.script(SETUP)
    module_server.client.push("big", {"rows": 1e6})
    module_server.client.push("small", {"rows": 100})
    return module_server.client


def written(client, sql, engine="", **settings):
    return plan_pb.Plan.FromString(exported(client, sql, engine, **settings))


def all_of(plan, kind):
    return [part for part in messages(plan) if kind == part.DESCRIPTOR.name]


def tables_in(part):
    return [".".join(table.names) for table in all_of(part, "NamedTable")]


def test_every_relation_has_the_estimate_of_the_search(client):
    sql = "SELECT s.name, count(*) FROM big, small s WHERE s.id = small AND price > 5 GROUP BY 1"
    plan = written(client, sql)
    searched = {node.WhichOneof("operator"): node.rows for node in nodes(client.plan(sql))}
    assert all(common.hint.stats.row_count > 0 for common in all_of(plan, "RelCommon"))
    assert all_of(plan, "JoinRel")[0].common.hint.stats.row_count == searched["join"]
    assert all_of(plan, "AggregateRel")[0].common.hint.stats.row_count == searched["aggregate"]
    assert {read.common.hint.stats.row_count for read in all_of(plan, "ReadRel")} == {1e6, 100}


@pytest.mark.parametrize(("engine", "side"), [("", "right"), ("datafusion", "left")])
@pytest.mark.parametrize("tables", ["big JOIN small AS s", "small AS s LEFT JOIN big"])
def test_the_built_input_is_on_the_consumers_side(client, tables, engine, side):
    sql = f"SELECT price FROM {tables} ON s.name = big.name"
    (join,) = all_of(written(client, sql, engine), "JoinRel")
    assert tables_in(getattr(join, side)) == ["small"]


@pytest.mark.parametrize(
    ("expression", "extension", "name"),
    [
        ("id + small", STANDARD + "arithmetic", "add:i32_i32"),
        ("price * price", STANDARD + "arithmetic_decimal", "multiply:dec_dec"),
        ("substring(name, 1, 2)", STANDARD + "string", "substring:str_i32_i32"),
        ("name LIKE '%a_b%'", STANDARD + "string", "like:str_str"),
        ("extract(month FROM day)", STANDARD + "datetime", "extract:req_req_date"),
        ("day + interval '1 month'", STANDARD + "datetime", "add:pts_iyear"),
        ("stddev(id)", STANDARD + "arithmetic", "std_dev:req_fp64"),
        ("price::int", STANDARD + "rounding_decimal", "round:dec_i32"),
        # The standard ones keep fewer places, name no escape, or do not exist.
        ("price / price", OURS, "divide:dec_dec"),
        ("split_part(name, '-', 1)", OURS, "split_part:str_str_i64"),
        ("name LIKE 'a\\%_'", OURS, "like:str_str"),
        ("score(id)", OURS, "score:i32"),
    ],
)
def test_a_function_is_standard_only_with_the_same_meaning(client, expression, extension, name):
    plan = written(client, f"SELECT {expression} FROM big")
    (function,) = (entry.extension_function for entry in plan.extensions)
    urns = {urn.extension_urn_anchor: urn.urn for urn in plan.extension_urns}
    assert (urns[function.extension_urn_reference], function.name) == (extension, name)
    assert client.plan(plan.SerializeToString()).rows > 0


def test_a_table_is_named_so_that_it_is_found_again(client):
    sql = "SELECT 1 FROM small, public.small AS s"
    plan = written(client, sql, search_path="other,public")
    assert sorted(tables_in(plan)) == ["other.small", "public.small"]


def test_a_shared_subplan_is_written_once(client):
    sql = "WITH r AS (SELECT a, random() AS x FROM t) SELECT count(*) FROM r JOIN r AS s USING (x)"
    plan = written(client, sql)
    assert (tables_in(plan), len(all_of(plan, "ReferenceRel"))) == (["t"], 2)
    assert client.rows(plan.SerializeToString()) == [(3,)]


def test_not_in_keeps_its_hash_join(client):
    sql = "SELECT id FROM big WHERE small NOT IN (SELECT id FROM other.small)"
    plan = client.plan(exported(client, sql))
    (join,) = (node.join for node in nodes(plan) if node.HasField("join"))
    assert join.method == join.METHOD_HASH


def test_a_plan_for_datafusion_is_not_taken_for_a_standard_one(client):
    plan = exported(client, "SELECT a FROM t GROUP BY ROLLUP (a)", "datafusion")
    with fails("UNIMPLEMENTED", "extension:org.apache.datafusion"):
        client.plan(plan)


@pytest.mark.parametrize(
    ("sql", "engine", "construct"),
    [
        ("SELECT tag FROM big", "", "opaque"),
        ("SELECT * FROM generate_series(1, 9)", "", "generate_series"),
        ("WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT n FROM r) TABLE r", "", "RECURSIVE"),
        ("SELECT sum(a) OVER (ORDER BY a GROUPS 1 PRECEDING) FROM t", "", "GROUPS"),
        ("SELECT a + $1 FROM t", "datafusion", "parameter"),
        ("SELECT initcap(name) FROM big", "datafusion", "initcap"),
        ("SELECT " + "abs(1 - " * 40 + "a" + ")" * 40 + " FROM t", "datafusion", "deep"),
    ],
)
def test_what_cannot_be_written_is_refused_by_name(client, sql, engine, construct):
    with fails("UNIMPLEMENTED", construct, "cannot be written as Substrait"):
        exported(client, sql, engine)


def test_the_program_writes_what_it_reads(client, module_server, tmp_path):
    query = "SELECT a * 10 AS tens FROM t ORDER BY a DESC NULLS LAST LIMIT 2"
    command = [PROGRAM, "plan", "--format", "substrait", "-c", query]
    path = tmp_path / "plan"
    path.write_bytes(subprocess.check_output([*command, "--server", module_server.address]))
    result = module_server.cli("sql", "--substrait", path, "--format", "csv")
    assert result.stdout.split() == ["tens", "20", "10"]
