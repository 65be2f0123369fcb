"""Opens the engine that a command names. Each driver is imported only then."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from sextant_client.engines.engine import text_literal
from sextant_client.files.listing import list_files
from sextant_client.files.opening import open_rows
from sextant_client.names import quoted
from sextant_client.sources.parquet import ParquetFolder


def _parquet_tables(folder: str) -> dict[str, Path]:
    places = ParquetFolder(folder).places()
    for place in places.values():
        list_files(place)  # raises an error for a Delta Lake, Hudi or Iceberg table
    return {name: Path(place.path) for name, place in places.items()}


@contextmanager
def _duckdb(target: str) -> Iterator[Any]:
    """A database file, or a folder of Parquet."""
    import duckdb

    is_parquet = Path(target).is_dir() or target.endswith(".parquet")
    with duckdb.connect() if is_parquet else duckdb.connect(target, read_only=True) as connection:
        for table, path in _parquet_tables(target).items() if is_parquet else ():
            files = text_literal(str(path / "**" / "*.parquet" if path.is_dir() else path))
            # List the columns, or DuckDB would add one for each key=value folder above the path.
            columns = ", ".join(map(quoted, open_rows(path).schema.names))
            query = f"SELECT {columns} FROM read_parquet({files}, union_by_name = true)"
            connection.execute(f"CREATE VIEW {quoted(table)} AS {query}")
        yield connection


@contextmanager
def _postgres(target: str) -> Iterator[Any]:
    """A connection string or URL."""
    import psycopg

    with psycopg.connect(target, autocommit=True) as connection:
        connection.read_only = True
        yield connection


@contextmanager
def _datafusion(target: str) -> Iterator[Any]:
    """A folder of Parquet."""
    from datafusion import SessionConfig, SessionContext

    context = SessionContext(SessionConfig().with_information_schema(True))
    for table, path in _parquet_tables(target).items():
        location = text_literal(f"{path}/" if path.is_dir() else str(path))
        context.sql(f"CREATE EXTERNAL TABLE {quoted(table)} STORED AS PARQUET LOCATION {location}")
    yield context


@contextmanager
def _spark(target: str) -> Iterator[Any]:
    """A master, a Spark Connect URL, or a folder of Parquet for a local session."""
    from pyspark.sql import SparkSession

    builder, is_folder = SparkSession.builder, Path(target).is_dir()
    tables = _parquet_tables(target) if is_folder else {}
    if target.startswith("sc://"):
        builder = builder.remote(target)
    else:
        builder = builder.master("local[*]" if is_folder else target)
    session = builder.getOrCreate()
    try:
        for table, path in tables.items():
            session.read.parquet(str(path)).createTempView(quoted(table, "`"))
        yield session
    finally:
        session.stop()  # a Spark Connect session is no context manager


OPENERS: dict[str, Callable[[str], AbstractContextManager[Any]]] = {
    "duckdb": _duckdb,
    "postgres": _postgres,
    "datafusion": _datafusion,
    "spark": _spark,
}
