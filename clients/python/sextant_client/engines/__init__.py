"""The engines that run Sextant's plans. Each one's driver is imported only when it is used."""

from importlib import import_module
from typing import Any, cast

from sextant_client.engines.engine import Engine

_ADAPTERS = {
    "_duckdb": ("duckdb", "DuckDb"),
    "psycopg": ("postgres", "Postgres"),
    "datafusion": ("datafusion", "DataFusion"),
    "pyspark": ("spark", "Spark"),
}


def engine_of(connection: Any) -> Engine:
    for base in type(connection).__mro__:
        if adapter := _ADAPTERS.get(base.__module__.partition(".")[0]):
            module = import_module(f"{__name__}.{adapter[0]}")
            return cast(Engine, getattr(module, adapter[1])(connection))
    raise TypeError(
        f"a {type(connection).__name__} is not a connection of DuckDB or psycopg, "
        "a SparkSession or a SessionContext of DataFusion"
    )
