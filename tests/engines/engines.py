"""The four engines behind one interface."""

import re
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import psycopg
import pyarrow.parquet

from tests.sql.answers import Row
from tests.support import peer_engine
from tests.support.client import Client, planner_pb
from tests.support.peer_engine import EngineError, PeerEngine
from tests.support.postgres import Connection, copy_rows, postgres
from tests.support.tpc import Suite

NAMES = ("duckdb", "postgres", "datafusion", "spark")


class Engine(ABC):
    name: str

    @abstractmethod
    def rows(self, sql: str) -> list[Row]:
        """Runs any one statement. A failure is an EngineError."""

    @abstractmethod
    def load(self, suite: Suite) -> None:
        """Makes the suite's tables, in place of those that were there."""

    @abstractmethod
    def create(self, script: str) -> None:
        """The same for the tables that a script of CREATE and INSERT statements makes."""

    @contextmanager
    def under(self, bundle: Any) -> Iterator[None]:
        for statement in bundle.settings:
            self.rows(statement)
        try:
            yield
        finally:
            for statement in bundle.restore:
                self.rows(statement)

    def run(self, bundle: Any) -> list[Row]:
        assert not bundle.guard or not self.rows(bundle.guard)
        with self.under(bundle):
            return self.rows(bundle.query)


class DuckDb(Engine):
    name = "duckdb"

    def __init__(self) -> None:
        self.db = duckdb.connect()

    def rows(self, sql: str) -> list[Row]:
        try:
            result = self.db.execute(sql)
            if all("TIME ZONE" not in str(column[1]) for column in result.description):
                return result.fetchall()
            # Without Arrow such values need one more package.
            return list(zip(*(c.to_pylist() for c in result.to_arrow_table().columns), strict=True))
        except duckdb.Error as error:
            raise EngineError(str(error)) from error

    def load(self, suite: Suite) -> None:
        """Behind views, since the guard would ask a table to enforce the suite's constraints."""
        self.db = duckdb.connect().execute("CREATE SCHEMA stored")
        for table, path in suite.files.items():
            self.db.read_parquet(str(path)).create(f"stored.{table}")
            self.db.execute(f"CREATE VIEW {table} AS FROM stored.{table}")

    def create(self, script: str) -> None:
        self.db = duckdb.connect()
        # DuckDB wants a foreign key to have the very type of its key.
        self.db.execute(re.sub(r" REFERENCES \w+", "", script))


class Postgres(Engine):
    name = "postgres"
    PATIENCE = 20  # seconds

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        connection.execute(f"SET statement_timeout = '{self.PATIENCE}s'")

    def rows(self, sql: str) -> list[Row]:
        try:
            # Only the binary form of a real says exactly which number it is.
            cursor = self._connection.execute(sql, binary=True)
        except psycopg.Error as error:
            raise EngineError(str(error)) from error
        return cursor.fetchall() if cursor.description else []

    def load(self, suite: Suite) -> None:
        """With the suite's keys, since a plan may count on their indexes."""
        self.create(
            re.sub(
                r"DISTRIBUTED [^;]*|(,\s+FOREIGN KEY \(.*\))? REFERENCES \w+", "", suite.schema()
            )
        )
        for table, path in suite.files.items():
            copy_rows(self._connection, table, pyarrow.parquet.read_table(path))

    def create(self, script: str) -> None:
        self._connection.execute(f"DROP SCHEMA public CASCADE; CREATE SCHEMA public; {script}")


class Peer(Engine):
    """DataFusion or Spark, over Parquet files."""

    # Of the types that DuckDB writes, these are not read back.
    MISSING_TYPES = ("TIME", "INTERVAL")

    def __init__(self, name: str, worker: PeerEngine, folder: Path) -> None:
        self.name = name
        self.worker = worker
        self._folder = folder

    def rows(self, sql: str) -> list[Row]:
        return self.worker.rows(sql)

    def load(self, suite: Suite) -> None:
        self.worker.attach(suite)

    def create(self, script: str) -> None:
        source = DuckDb()
        source.create(script)
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        for (name,) in source.rows("SHOW TABLES"):
            table = source.db.table(name)
            typed = zip(table.columns, table.types, strict=True)
            kept = [column for column, its_type in typed if str(its_type) not in self.MISSING_TYPES]
            quoted = ", ".join('"' + column.replace('"', '""') + '"' for column in kept)
            table.project(quoted).write_parquet(str(folder / f"{name}.parquet"))
        self.load(Suite(folder, folder / "schema.sql"))


@contextmanager
def started(name: str, *, executors: int = 0, for_speed: bool = False) -> Iterator[Engine]:
    """The options are those of peer_engine.spark."""
    if name == "duckdb":
        yield DuckDb()
    elif name == "postgres":
        with postgres() as connection:
            yield Postgres(connection)
    else:
        is_spark = name == "spark"
        peer = peer_engine.spark(executors, for_speed) if is_spark else peer_engine.datafusion()
        with tempfile.TemporaryDirectory() as folder, peer as worker:
            yield Peer(name, worker, Path(folder))


def bundle_for(
    client: Client, engine: str, sql: str, *, rewrite_only: bool = False, **settings: object
) -> Any:
    rendering = "RENDERING_SQL_REWRITE_ONLY" if rewrite_only else "RENDERING_SQL"
    texts = {name: str(value) for name, value in {"verify_plans": "true", **settings}.items()}
    request = planner_pb.PlanRequest(sql=sql, engine=engine, settings=texts, renderings=[rendering])
    return client.planner.Plan(request).sql
