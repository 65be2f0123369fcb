"""TPC-H and TPC-DS as Substrait: from DataFusion, to DataFusion, and from Sextant to itself."""

from dataclasses import dataclass

import duckdb
import pytest

from tests.sql.answers import difference
from tests.support import tpc
from tests.support.client import Client, planner_pb
from tests.support.peer_engine import EngineError, PeerEngine, datafusion
from tests.support.server import Server

TPCH = [pytest.param("tpch", number, id=f"h{number}") for number in range(1, 23)]
TPCDS = [
    pytest.param("tpcds", number, id=f"ds{number}", marks=pytest.mark.slow)
    for number in range(1, 100)
]


@dataclass
class Setting:
    suite: tpc.Suite
    client: Client
    duck: duckdb.DuckDBPyConnection
    fusion: PeerEngine

    def expected(self, number):
        return self.duck.execute(self.suite.queries[number]).fetchall()

    def substrait(self, number, engine=""):
        request = planner_pb.PlanRequest(
            sql=self.suite.queries[number], engine=engine, renderings=["RENDERING_SUBSTRAIT"]
        )
        return self.client.planner.Plan(request).substrait


def make_setting(suite, folder):
    with Server(folder) as server, datafusion() as fusion, suite.in_duckdb() as duck:
        server.load(suite)
        fusion.rows("SET datafusion.sql_parser.parse_float_as_decimal = true")
        fusion.attach(suite)
        duck.execute("SET integer_division = true")
        duck.execute("SET default_null_order = 'nulls_last_on_asc_first_on_desc'")
        yield Setting(suite, server.client, duck, fusion)


@pytest.fixture(scope="module")
def tpch_setting(tpch, tmp_path_factory):
    yield from make_setting(tpch, tmp_path_factory.mktemp("tpch"))


@pytest.fixture(scope="module")
def tpcds_setting(tmp_path_factory):
    yield from make_setting(tpc.tpcds(0.01), tmp_path_factory.mktemp("tpcds"))


@pytest.mark.parametrize(("name", "number"), TPCH + TPCDS)
def test_plan_by_datafusion_gives_the_answer(request, name, number):
    setting = request.getfixturevalue(f"{name}_setting")
    plan = setting.fusion.call("produce_substrait", setting.suite.queries[number])
    open(f"/tmp/interop-base/{name}{number}.pb", "wb").write(plan)
    rows = setting.client.rows(plan, verify_plans="true", timeout=20)
    assert difference(rows, setting.expected(number), ordered=True) is None


@pytest.mark.parametrize(("name", "number"), TPCH + TPCDS)
def test_round_trip_gives_the_answer(request, name, number):
    setting = request.getfixturevalue(f"{name}_setting")
    rows = setting.client.rows(setting.substrait(number), verify_plans="true", timeout=20)
    assert difference(rows, setting.expected(number), ordered=True) is None


@pytest.mark.parametrize(("name", "number"), TPCH + TPCDS)
def test_datafusion_runs_the_plan(request, name, number):
    setting = request.getfixturevalue(f"{name}_setting")
    rows = setting.fusion.call("substrait_rows", setting.substrait(number, "datafusion"))
    assert difference(rows, setting.expected(number), ordered=True) is None
