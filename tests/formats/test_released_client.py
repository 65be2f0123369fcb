"""The first release's Python client, with its own messages, works against today's server."""

import os
import subprocess
import sys

import pytest

from tests.support.paths import ROOT

pytestmark = pytest.mark.slow

RELEASE = "46d5d19"

# The calls that the release's docs/python.md describes. They run in a process of their own, since
# one process cannot load two versions of the messages.
CALLS = """
import os, sys, warnings

import duckdb
import pyarrow as pa
import sextant_client
from sextant.v1 import planner_pb2
from sextant_client import (
    Client, FallbackWarning, SextantError, calibrate, import_tables, run, table_of, verify
)

for module in (sextant_client, planner_pb2):
    assert module.__file__.startswith(os.getcwd()), module.__file__
warnings.simplefilter("error", FallbackWarning)
client = Client(sys.argv[1], timeout=60)

rows = pa.table({"id": range(100), "total": [i % 10 for i in range(100)]})
client.push("sales", rows)
client.push("sales", rows, append=True)
query = "SELECT * FROM sales WHERE total > $1"
plan = client.plan(query, [5], engine="mpp", render=["text", "html", "dot", "reasons", "dump"])
assert "sales" in plan.text and plan.html and plan.dot and plan.dump
assert client.plan(query, [5], engine="duckdb", render=["sql"]).sql.query
assert client.plan(client.plan(query, [5], render=["substrait"]).substrait).fragments
plan = client.plan(query, [5])
assert client.report_rows(plan, {node.id: 80 for node in plan.fragments[0].nodes}) > 0

client.declare(table_of("declared", rows.schema))
assert [column.name for column in client.table("declared").columns] == ["id", "total"]
assert {name.name for name in client.tables()} == {"declared", "sales"}
client.drop_table("declared")
assert client.table("declared") is None
profile = client.profile("duckdb")
profile.name = "copied"
client.declare(profile)
assert client.profile("copied").name == "copied"

client.execute("CREATE TABLE owned (n int)")
client.execute("INSERT INTO owned VALUES (1), (2)")
assert client.execute("SELECT n FROM owned WHERE n > $1", [1]).to_pylist() == [{"n": 2}]
assert client.stream("TABLE owned").read_all().num_rows == 2
try:
    client.plan("SELECT FROM WHERE")
except SextantError as error:
    assert error.code == "INVALID_ARGUMENT", error.code
else:
    raise AssertionError("a syntax error was planned")

shop = duckdb.connect()
shop.execute("CREATE TABLE customer (id int PRIMARY KEY)")
shop.execute("CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customer)")
shop.execute("INSERT INTO customer FROM range(10)")
shop.execute("INSERT INTO orders SELECT i, i % 10 FROM range(1000) r(i)")
assert not import_tables(client, shop, only=["main.*"]).problems
query = "SELECT count(*) AS n FROM orders JOIN customer c ON c.id = customer"
assert run(client, shop, query).to_pylist() == [{"n": 1000}]
assert verify(client, shop, query).same_answer
assert calibrate(client, shop, "calibrated")
"""


@pytest.fixture
def released_client(tmp_path):
    """A folder that holds the release's packages `sextant_client` and `sextant.v1`."""
    known = subprocess.run(["git", "cat-file", "-e", RELEASE], cwd=ROOT, capture_output=True)
    if known.returncode != 0:
        pytest.skip(f"this checkout lacks the commit {RELEASE}")
    archive = subprocess.check_output(
        ["git", "archive", RELEASE, "clients/python", "proto"], cwd=ROOT
    )
    subprocess.run(["tar", "-x", "-C", tmp_path], input=archive, check=True)
    packages, proto = tmp_path / "clients" / "python", tmp_path / "proto"
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{proto}", f"--python_out={packages}"]
    subprocess.run([*protoc, *proto.glob("sextant/v1/*.proto")], check=True)
    return packages


def test_documented_calls(server, released_client):
    result = subprocess.run(
        [sys.executable, "-c", CALLS, server.address],
        cwd=released_client,
        env=os.environ | {"PYTHONPATH": str(released_client)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
