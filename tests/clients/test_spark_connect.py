"""sextant-client on a Spark Connect server, with only what the extra `spark` installs."""

import os
import subprocess

import pytest

from tests.support.paths import peer
from tests.support.proxy import free_port, is_listening
from tests.support.server import await_true

pytestmark = pytest.mark.slow

FILL = """
import sys
from pyspark.sql import SparkSession
session = SparkSession.builder.remote(sys.argv[1]).getOrCreate()
session.sql("CREATE TABLE sales USING parquet AS SELECT id, id % 7 AS store FROM range(700)")
session.sql("ANALYZE TABLE sales COMPUTE STATISTICS FOR ALL COLUMNS")
"""


@pytest.fixture
def address(tmp_path):
    prefix, port = peer("spark-connect"), free_port()
    home = prefix / "lib/python3.12/site-packages/pyspark"
    settings = {
        "connect.grpc.binding.address": "127.0.0.1",
        "connect.grpc.binding.port": port,
        "ui.enabled": "false",
        "sql.shuffle.partitions": 2,
    }
    command = [home / "bin/spark-submit", "--master", "local[1]"]
    command += [f"--conf=spark.{name}={value}" for name, value in settings.items()]
    command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    variables = {"JAVA_HOME": prefix / "lib/jvm", "SPARK_HOME": home, "SPARK_LOCAL_IP": "127.0.0.1"}
    with subprocess.Popen(command, env=os.environ | variables, cwd=tmp_path) as spark:
        try:
            await_true(lambda: is_listening(port))
            yield f"sc://127.0.0.1:{port}"
        finally:
            spark.kill()


def python(*words):
    return subprocess.check_output([peer("spark-connect") / "bin/python", *words], text=True)


def test_import_then_verify(server, address):
    python("-c", FILL, address)
    where = ("spark", address, "--server", server.address)
    assert "sales: 700 rows" in python("-m", "sextant_client", "import", *where)
    query = "SELECT store, sum(id) AS total FROM sales GROUP BY store"
    verdict = python("-m", "sextant_client", "verify", *where, "--runs", "1", "-c", query)
    assert "the same 7 rows" in verdict


def test_sparks_own_statistics_are_taken_only_for_the_listed_columns(server, api, address):
    python("-c", FILL, address)
    api.execute(
        """CREATE FOREIGN TABLE "default".sales (id bigint, store bigint)
           COLLECT STATISTICS ON (store)"""
    )
    where = ("spark", address, "--server", server.address)
    python("-m", "sextant_client", "import", *where, "--no-scan")
    columns = api.statistics("default.sales").columns
    assert {name: column.distinct for name, column in columns.items()} == {"store": 7}
