"""TPC-H and TPC-DS, planned by Sextant and run by each engine."""

import json
from dataclasses import dataclass

import duckdb
import pytest

from tests.engines.conftest import ENGINES
from tests.engines.engines import bundle_for, started
from tests.engines.explain import explained_trees, without_sides
from tests.sql.answers import difference
from tests.support import tpc
from tests.support.client import Client
from tests.support.server import Server


@dataclass
class Workload:
    suite: tpc.Suite
    client: Client
    oracle: duckdb.DuckDBPyConnection  # runs the original text, with PostgreSQL's meaning


def workload(suite, folder):
    oracle = suite.in_duckdb()
    oracle.execute("SET integer_division = true")
    oracle.execute("SET default_null_order = 'nulls_last_on_asc_first_on_desc'")
    with Server(folder) as server:
        server.push(suite)
        yield Workload(suite, server.client, oracle)


@pytest.fixture(scope="session")
def tpch_work(tpch, tmp_path_factory):
    yield from workload(tpch, tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def tpcds_work(tmp_path_factory):
    yield from workload(tpc.tpcds(0.1), tmp_path_factory.mktemp("data"))


def check_answer(engine, work, number, **options):
    query = work.suite.queries[number]
    rows = engine.run(bundle_for(work.client, engine.name, query, **options))
    assert difference(rows, work.oracle.execute(query).fetchall(), ordered=True) is None


def check_join_trees(engine, work, number):
    bundle = bundle_for(work.client, engine.name, work.suite.queries[number], pin_database=True)
    if any(note.startswith("join order") for note in bundle.unpinned):
        assert engine.name == "duckdb"
        assert any(join in bundle.query for join in ("SEMI JOIN", "ANTI JOIN"))
        assert not bundle.settings
        return
    trees = explained_trees(engine, bundle), map(json.loads, bundle.join_trees)
    is_free = any(note.startswith("join methods") for note in bundle.unpinned)
    actual, intended = (
        sorted(json.dumps(without_sides(tree) if is_free else tree) for tree in side)
        for side in trees
    )
    assert actual == intended


class TestTpch:
    @pytest.fixture(scope="class", params=ENGINES)
    @classmethod
    def engine(cls, request):
        with started(request.param, executors=2) as running:
            yield running

    @pytest.fixture(scope="class")
    @classmethod
    def work(cls, engine, tpch_work):
        engine.load(tpch_work.suite)
        return tpch_work

    @pytest.mark.parametrize("number", range(1, 23))
    def test_answer(self, engine, work, number):
        check_answer(engine, work, number)

    @pytest.mark.parametrize("number", range(1, 23))
    def test_explain_shows_the_intended_joins(self, engine, work, number):
        check_join_trees(engine, work, number)

    @pytest.mark.parametrize("number", [3, 5, 7, 8, 9, 10])
    def test_the_form_alone_pins_the_order_of_joins(self, engine, work, number):
        if engine.name != "duckdb":
            pytest.skip("only DuckDB's settings reach other connections")
        bundle = bundle_for(work.client, engine.name, work.suite.queries[number])
        assert not bundle.settings
        intended = [without_sides(json.loads(tree)) for tree in bundle.join_trees]
        assert [without_sides(tree) for tree in explained_trees(engine, bundle)] == intended

    def test_spark_follows_a_broadcast_and_a_redistribution(self, engine, work):
        if engine.name != "spark":
            pytest.skip("only Spark has motions")
        small = "SELECT count(*) FROM lineitem JOIN nation ON l_linenumber = n_nationkey"
        large = "SELECT count(*) FROM lineitem a JOIN lineitem b ON a.l_comment = b.l_comment"
        for query, tree in [
            (small, ["lineitem", {"broadcast": "nation"}]),
            (large, ["lineitem", "lineitem"]),
        ]:
            bundle = bundle_for(work.client, "spark", query)
            assert explained_trees(engine, bundle) == [tree]
            assert engine.run(bundle) == work.oracle.execute(query).fetchall()
        assert engine.worker.call("executors") == 2

    @pytest.mark.parametrize("number", [2, 5, 13, 16, 21])
    def test_rewrite_only(self, engine, work, number):
        bundle = bundle_for(work.client, engine.name, work.suite.queries[number], rewrite_only=True)
        assert not bundle.settings and not bundle.restore and "/*+" not in bundle.query
        check_answer(engine, work, number, rewrite_only=True)

    @pytest.mark.parametrize("number", [3, 10, 18])
    def test_motions_and_phases_leave_the_answer_alone(self, engine, work, number):
        check_answer(engine, work, number, segments=3, cost_seed=number)


@pytest.mark.slow
class TestTpcds:
    @pytest.fixture(scope="class")
    @classmethod
    def work(cls, engine, tpcds_work):
        engine.load(tpcds_work.suite)
        return tpcds_work

    @pytest.mark.parametrize("number", range(1, 100))
    def test_answer(self, engine, work, number):
        check_answer(engine, work, number)

    @pytest.mark.parametrize("number", range(1, 100))
    def test_explain_shows_the_intended_joins(self, engine, work, number):
        check_join_trees(engine, work, number)
