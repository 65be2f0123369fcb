"""A dump plans again with no server."""

import json
import random

import pytest

from tests.support.client import planner_pb
from tests.support.server import refusal, sextant
from tests.support.statistics import push_rows


def dump(server, folder, query, *flags):
    result = server.cli("plan", "-c", query, "--format", "dump", *flags)
    (folder / "dump.json").write_text(result.stdout)
    return folder / "dump.json", result.stderr


def test_a_dump_with_values_gives_the_same_plan(shop, tpch, tmp_path):
    for number, query in tpch.queries.items():
        flags = ("--segments", 8, "--engine", "spark" if number % 2 else "sextant")
        file, _ = dump(shop, tmp_path, query, "--with-values", *flags)
        replayed = sextant("replay", file)
        assert replayed.stdout == shop.cli("plan", "-c", query, *flags).stdout
        assert replayed.stderr == ""


def test_a_request_for_fragment_queries_is_replayed_as_one(shop, tpch, tmp_path):
    for query in tpch.queries.values():
        request = planner_pb.PlanRequest(
            sql=query,
            engine="duckdb",
            settings={"segments": "8"},
            renderings=["RENDERING_FRAGMENT_SQL", "RENDERING_DUMP_WITH_VALUES"],
        )
        (tmp_path / "dump.json").write_text(shop.client.planner.Plan(request).dump)
        assert sextant("replay", tmp_path / "dump.json").stderr == ""


def test_a_dump_holds_what_the_query_touched_and_no_more(shop, tmp_path):
    shop.script(
        "CREATE FUNCTION score(int) RETURNS int IMMUTABLE COST 500;"
        "CREATE VIEW scored AS SELECT score(r_regionkey) AS s FROM region"
    )
    file, _ = dump(shop, tmp_path, "TABLE scored")
    assert sextant("replay", file).stdout == shop.cli("plan", "-c", "TABLE scored").stdout
    assert "lineitem" not in file.read_text()


def test_a_dump_keeps_the_time(module_server, tmp_path):
    rows = "SELECT timestamp '2025-01-01' + to_minutes(range) AS seen FROM range(43200)"
    table = push_rows(module_server, rows, tmp_path, "--set", "now=2025-01-31")
    query = f"SELECT * FROM {table} WHERE seen > '2025-01-31'"
    file, _ = dump(module_server, tmp_path, query, "--with-values", "--set", "now=2025-02-02")
    replayed = json.loads(sextant("replay", file, "--format", "json").stdout)
    assert replayed["rows"] == pytest.approx(2 * 1440, rel=0.1)


def test_values_are_left_out_and_the_dump_says_when_that_matters(module_server, tmp_path):
    rows = "SELECT if(range < 900, 'hush-a', 'hush-' || range) AS s FROM range(1000)"
    table = push_rows(module_server, rows, tmp_path)
    file, warnings = dump(module_server, tmp_path, f"SELECT count(*) FROM {table}")
    assert "hush" not in file.read_text() and warnings == ""

    query = f"SELECT * FROM {table} WHERE s LIKE '%-a'"
    file, warnings = dump(module_server, tmp_path, query)
    assert "hush" not in file.read_text() and "values" in warnings
    assert "values" in sextant("replay", file).stderr
    assert "hush-a" in dump(module_server, tmp_path, query, "--with-values")[0].read_text()


def test_a_damaged_dump_is_refused(shop, tpch, tmp_path):
    file, _ = dump(shop, tmp_path, tpch.queries[3])
    whole = file.read_text()
    for damaged in ("", "{}", "SELECT 1", whole[:-500], whole.replace('"tables"', '"tabels"')):
        file.write_text(damaged)
        assert "the dump is damaged" in refusal("replay", file)
    file.write_text(json.dumps(json.loads(whole) | {"format": 2, "novelty": 1}))
    assert "use a newer one" in refusal("replay", file)


def test_no_change_to_a_dump_crashes_the_program(shop, tpch, tmp_path):
    file, _ = dump(shop, tmp_path, tpch.queries[3], "--segments", 8)
    whole, chance = file.read_text(), random.Random(1)

    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            if isinstance(value[key], dict | list):
                yield from places(value[key])

    for _ in range(60):
        contents = json.loads(whole)
        for parent, key in chance.sample(list(places(contents)), 2):
            parent[key] = chance.choice([None, 0, -1, 4e9, "NaN", type(parent[key])()])
        file.write_text(json.dumps(contents))
        assert sextant("replay", file, check=False).returncode in (0, 1), contents
