"""A cluster gives the names, types and values that one DuckDB does."""

import subprocess
import sys

import pytest

from tests.support import drivers
from tests.support.paths import ROOT


def compare(*arguments, engine="duckdb"):
    command = [sys.executable, "-m", "tests.cluster.compare", "--profile", engine, *arguments]
    environment = drivers.environment(engine)
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr[-2000:]


CLUSTERS = pytest.mark.parametrize(
    "cluster", [("--workers", "2"), ("--workers", "3", "--share-all")]
)


def test_tpch():
    compare("tpch", "--workers", "3", "--share-all")


@pytest.mark.slow
@CLUSTERS
@pytest.mark.parametrize("workload", ["tpch", "tpcds"])
def test_tpc(workload, cluster):
    compare(workload, *cluster)


@pytest.mark.slow
@pytest.mark.usefixtures("corpus")
@CLUSTERS
@pytest.mark.parametrize("workload", ["sqlstorm-tpch", "sqlstorm-tpcds"])
def test_sqlstorm(workload, cluster):
    compare(workload, *cluster)


@pytest.mark.slow
@CLUSTERS
def test_tpch_on_datafusion(cluster):
    compare("tpch", *cluster, engine="datafusion")


@pytest.mark.slow
def test_random_queries():
    compare("random", "--workers", "3", "--share-all", "--seeds", "0", "3")
