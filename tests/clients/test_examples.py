"""The worked examples of docs/guides/integrating.md."""

import subprocess
import sys

import duckdb
import pytest
from sextant.v1.plan_pb2 import Motion

from clients.python.examples import tiny_engine
from tests.sql.answers import difference
from tests.support.client import nodes
from tests.support.paths import ROOT

QUERIES = [
    tiny_engine.SALES_BY_REGION,
    "SELECT customer, count(DISTINCT total) FROM orders GROUP BY 1 ORDER BY 2, 1 LIMIT 5 OFFSET 2",
    "SELECT c.id, max(total) FROM customers AS c LEFT JOIN orders ON customer = c.id GROUP BY 1",
    "SELECT id FROM customers AS c WHERE NOT EXISTS (SELECT 1 FROM orders WHERE customer = c.id)",
    "SELECT count(*) FROM orders WHERE customer NOT IN (SELECT id FROM customers WHERE region = 1)",
    "SELECT count(*), min(o.id) FROM orders AS o, customers AS c WHERE c.id < 2 AND total < c.id",
    "SELECT name FROM regions WHERE id IN (SELECT region FROM customers WHERE id > 597)",
]


@pytest.fixture(scope="module")
def oracle():
    peer = duckdb.connect()
    for name, stored in tiny_engine.shop().items():
        peer.register(name, stored.rows)
    return peer


def test_the_tiny_engine_answers_as_duckdb(api, oracle):
    engine, motions = tiny_engine.Engine(api, tiny_engine.shop()), set()
    for query in QUERIES:
        expected = oracle.execute(query).fetchall()
        for settings in ({"segments": 1}, {}, {"segments": 5, "cost_seed": 7}):
            plan = api.plan(query, engine="tiny", settings=settings)
            motions |= {node.motion.kind for node in nodes(plan)}
            rows = engine.query(query, **settings)
            assert difference(rows, expected, ordered="ORDER BY" in query) is None, query
    assert motions >= {Motion.KIND_GATHER, Motion.KIND_REDISTRIBUTE, Motion.KIND_BROADCAST}


def test_the_tiny_engine_teaches_sextant_its_rows(api):
    engine = tiny_engine.Engine(api, tiny_engine.shop())
    query = "SELECT 1 FROM orders AS o, customers AS c WHERE c.id < 20 AND total * c.id = 36"
    before = api.plan(query, engine="tiny").rows
    rows = len(engine.query(query))
    assert api.plan(query, engine="tiny").rows == pytest.approx(rows) != before


def test_the_tiny_engine_prints_what_the_page_shows(server, oracle):
    output = subprocess.check_output(
        [sys.executable, tiny_engine.__file__, server.address], text=True
    )
    assert output.splitlines() == list(map(str, oracle.execute(QUERIES[0]).fetchall()))
    assert output in (ROOT / "docs/guides/integrating.md").read_text()


@pytest.mark.slow
def test_the_cpp_client_installs_and_serves_its_example(server, tmp_path):
    prefix = tmp_path / "installed"
    for source, build in (("clients/cpp", "client"), ("clients/cpp/example", "example")):
        options = [f"-DCMAKE_INSTALL_PREFIX={prefix}", f"-DCMAKE_PREFIX_PATH={prefix}", "-GNinja"]
        subprocess.run(
            ["cmake", "-S", ROOT / source, "-B", build, *options], cwd=tmp_path, check=True
        )
        subprocess.run(["cmake", "--build", build, "-j2"], cwd=tmp_path, check=True)
        subprocess.run(["cmake", "--install", build], cwd=tmp_path, check=True)
        # Only what was installed may serve the example.
        (tmp_path / build).rename(tmp_path / f"{build}.done")
    program = [tmp_path / "example.done" / "plan_orders", server.address]
    output = subprocess.check_output(program, text=True)
    assert "fragment 0 has 4 instances" in output
    assert float(output.split()[-1]) <= 1000

    server.stop()
    failed = subprocess.run(program, capture_output=True, text=True)
    assert failed.returncode == 1 and "UNAVAILABLE" in failed.stderr
