"""Runs in the environment that has Spark. Its arguments are the master and the purpose."""

import os
import sys
from pathlib import Path
from typing import Any

import pyspark
from pyspark.sql import SparkSession

from tests.support.workers.serve import serve

QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
CONFIGURATION = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.locality.wait": "0",
}
BY_PURPOSE = {
    "tests": {
        "spark.driver.extraJavaOptions": QUICK_START,
        "spark.executor.extraJavaOptions": QUICK_START,
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.shuffle.partitions": "2",
    },
    "speed": {
        "spark.driver.memory": "8g",
        "spark.executor.memory": "3g",
        "spark.sql.shuffle.partitions": "8",
    },
}


class Spark:
    def __init__(self) -> None:
        # The executors of a local cluster keep their files under Spark's home.
        home = Path("home").resolve()
        home.mkdir()
        for part in ("bin", "jars", "python"):
            (home / part).symlink_to(Path(pyspark.__file__).parent / part)
        (home / "RELEASE").touch()
        os.environ.update(
            SPARK_HOME=str(home),
            SPARK_SCALA_VERSION="2.13",
            SPARK_LOCAL_IP="127.0.0.1",
            SPARK_LOCAL_HOSTNAME="127.0.0.1",
        )
        master, purpose = sys.argv[1:]
        builder = SparkSession.builder.master(master).config(
            map=CONFIGURATION | BY_PURPOSE[purpose]
        )
        self._session = builder.getOrCreate()

    def attach(self, table: str, path: str) -> None:
        self.rows(f"DROP TABLE IF EXISTS {table}")
        self.rows(f"CREATE TABLE {table} USING parquet LOCATION '{path}'")

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return [tuple(row) for row in self._session.sql(sql).collect()]

    def executors(self) -> int:
        """The processes besides the driver."""
        return int(self._session.sparkContext._jsc.sc().getExecutorMemoryStatus().size()) - 1


if __name__ == "__main__":
    serve(Spark)
