"""TPC-H and TPC-DS as Substrait: from DataFusion, to DataFusion, and from Sextant to itself."""

import json
from dataclasses import dataclass

import duckdb
import pytest

from tests.engines.engines import bundle_for
from tests.engines.explain import datafusion_trees, without_sides
from tests.engines.substrait_consumers import PARAMETERS, consumer
from tests.sql.answers import difference
from tests.support import tpc
from tests.support.client import Client
from tests.support.peer_engine import EngineError, datafusion
from tests.support.server import Server
from tests.support.substrait import exported

QUERIES = [pytest.param("tpch", number, id=f"h{number}") for number in range(1, 23)] + [
    pytest.param("tpcds", number, id=f"ds{number}", marks=pytest.mark.slow)
    for number in range(1, 100)
]

# Of TPC-DS. DataFusion 44 fails to plan or to write these.
NOT_PRODUCED = (8, 38, 70, 72, 86, 87)


@dataclass
class Workload:
    suite: tpc.Suite
    client: Client
    oracle: duckdb.DuckDBPyConnection

    def check(self, rows, number):
        expected = self.oracle.execute(self.suite.queries[number]).fetchall()
        assert difference(rows, expected, ordered=True) is None


def workload(suite, folder):
    with Server(folder) as server, suite.in_duckdb() as oracle:
        server.load(suite)
        oracle.execute("SET integer_division = true")
        oracle.execute("SET default_null_order = 'nulls_last_on_asc_first_on_desc'")
        yield Workload(suite, server.client, oracle)


@pytest.fixture(scope="module")
def tpch_work(tpch, tmp_path_factory):
    yield from workload(tpch, tmp_path_factory.mktemp("tpch"))


@pytest.fixture(scope="module")
def tpcds_work(tmp_path_factory):
    yield from workload(tpc.tpcds(0.1), tmp_path_factory.mktemp("tpcds"))


@pytest.fixture(scope="module", params=PARAMETERS)
def runner(request):
    with consumer(request.param) as running:
        yield running


@pytest.fixture(scope="module")
def fusion():
    with datafusion() as worker:
        worker.rows("SET datafusion.sql_parser.parse_float_as_decimal = true")
        worker.rows("SET datafusion.execution.collect_statistics = false")
        yield worker


@pytest.mark.slow
@pytest.mark.parametrize(("name", "number"), QUERIES)
def test_plan_by_datafusion_gives_the_answer(request, fusion, name, number):
    work = request.getfixturevalue(f"{name}_work")
    fusion.attach(work.suite)
    if name == "tpcds" and number in NOT_PRODUCED:
        with pytest.raises(EngineError):
            fusion.call("produce_substrait", work.suite.queries[number])
        return
    plan = fusion.call("produce_substrait", work.suite.queries[number])
    work.check(work.client.rows(plan, verify_plans="true", timeout=60), number)


@pytest.mark.parametrize(("name", "number"), QUERIES)
def test_plan_by_sextant_gives_the_answer(request, runner, name, number):
    work = request.getfixturevalue(f"{name}_work")
    query = work.suite.queries[number]
    if runner.peer:
        runner.peer.load(work.suite)
    work.check(runner.rows(work.client, query), number)


@pytest.mark.slow
@pytest.mark.parametrize("number", range(1, 23))
def test_datafusion_keeps_the_joins(tpch_work, fusion, number):
    query = tpch_work.suite.queries[number]
    fusion.attach(tpch_work.suite)
    explained = fusion.call("explain_substrait", exported(tpch_work.client, query, "datafusion"))
    bundle = bundle_for(tpch_work.client, "datafusion", query)
    # Semi and anti joins build their left input there, whichever Sextant chose.
    keeps_sides = "LeftSemi" not in explained and "LeftAnti" not in explained
    actual, intended = (
        sorted(json.dumps(tree if keeps_sides else without_sides(tree)) for tree in trees)
        for trees in (datafusion_trees(explained), map(json.loads, bundle.join_trees))
    )
    assert actual == intended
