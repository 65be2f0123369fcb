"""Lets the Python client find the driver of an engine that has an environment of its own."""

import os
import site
from collections.abc import Mapping

from tests.support.paths import peer


def environment(engine: str, *, for_speed: bool = False) -> Mapping[str, str]:
    if engine not in ("datafusion", "spark"):
        return os.environ
    prefix = peer(engine)
    (drivers,) = prefix.glob("lib/python3.12/site-packages")
    path = [os.environ["PYTHONPATH"], *site.getsitepackages(), str(drivers)]
    spark = (
        "--conf spark.ui.enabled=false --conf spark.ui.showConsoleProgress=false"
        f" --driver-memory {8 if for_speed else 1}g"
        f" --conf spark.sql.shuffle.partitions={8 if for_speed else 2} pyspark-shell"
    )
    return os.environ | {
        "PYTHONPATH": os.pathsep.join(path),
        "JAVA_HOME": str(prefix / "lib" / "jvm"),
        "SPARK_HOME": str(drivers / "pyspark"),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_SUBMIT_ARGS": spark,
    }
