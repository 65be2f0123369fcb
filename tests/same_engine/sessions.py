"""Each engine in this process, with a database's tables. A driver is imported when it is used."""

import os
import subprocess
import sys
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from typing import Any, ClassVar

import pyarrow as pa
import pyarrow.parquet
from sextant_client.engines.datafusion import panics_as_errors

from tests.same_engine.answers import Answer
from tests.same_engine.workloads import Database
from tests.support.drivers import environment
from tests.support.paths import peer
from tests.support.postgres import copy_rows, postgres

ENGINES = ("postgres", "duckdb", "datafusion", "spark")
PATIENCE = 20  # seconds for one query


class Session(ABC):
    """`connection` is what a user would give the Python client."""

    connection: Any
    # Both forms of a query run once after each of these statements.
    conditions: ClassVar[list[str]] = []
    shrinking_steps: ClassVar[int] = 100

    @abstractmethod
    def open(self, database: Database) -> None:
        """Connects to a new database, and fills it."""

    @abstractmethod
    def answer(self, sql: str) -> Answer: ...

    def run_script(self, script: str) -> None:
        self.connection.execute(script)


def _statements(script: str) -> list[str]:
    return [statement for statement in script.split(";\n") if statement.strip()]


class Postgres(Session):
    conditions: ClassVar = ["SET TimeZone = 'UTC'", "SET TimeZone = 'America/St_Johns'"]

    def __init__(self, administrator: Any) -> None:
        self._administrator = administrator
        self.connection = None

    def close(self) -> None:
        if self.connection is not None:
            self.connection.close()

    def open(self, database: Database) -> None:
        self.close()
        name = "workload"
        self._administrator.execute(f"DROP DATABASE IF EXISTS {name} (FORCE)")
        self._administrator.execute(
            f"CREATE DATABASE {name} TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'"
        )
        address = f"{self._administrator.info.dsn} dbname={name}"
        for dump in database.dumps:
            psql = [str(peer("postgres") / "bin" / "psql"), "--no-psqlrc", address, "-f", str(dump)]
            subprocess.run(psql, check=True, capture_output=True)
        self.connection = self._administrator.connect(address, autocommit=True)
        self.connection.execute(database.schema + database.script)
        for table, path in database.files.items():
            copy_rows(self.connection, table, pyarrow.parquet.read_table(path))
        self.connection.execute(f"ANALYZE; SET statement_timeout = '{PATIENCE}s'")

    def answer(self, sql: str) -> Answer:
        with self.connection.transaction():  # a failure leaves an enclosing one usable
            result = self.connection.execute(sql, prepare=False).pgresult
            # A result may take a type's length from whichever input the plan reads first.
            self.connection.pgconn.prepare(b"", sql.encode())
            described = self.connection.pgconn.describe_prepared(b"")
        columns = range(result.nfields)
        types = self.connection.execute(
            "SELECT format_type(id, modifier) FROM unnest(%s::oid[], %s::int[]) t(id, modifier)",
            ([result.ftype(i) for i in columns], [described.fmod(i) for i in columns]),
        )
        rows = ((result.get_value(row, i) for i in columns) for row in range(result.ntuples))
        return Answer(
            [result.fname(i).decode() for i in columns],
            [name for (name,) in types],
            [tuple(None if value is None else value.decode() for value in row) for row in rows],
        )


class DuckDb(Session):
    def open(self, database: Database) -> None:
        import duckdb

        self.connection = duckdb.connect()
        self.connection.execute(f"SET TimeZone = 'UTC'; {database.script}")
        for table, path in database.files.items():
            self.connection.read_parquet(str(path)).create(table)

    def answer(self, sql: str) -> Answer:
        result = self.connection.sql(sql)
        texts = ", ".join(f"#{n}::varchar" for n in range(1, len(result.columns) + 1))
        alarm = threading.Timer(PATIENCE, self.connection.interrupt)
        alarm.start()
        try:
            rows = result.project(texts).fetchall()
        finally:
            alarm.cancel()
        return Answer(result.columns, [str(kind) for kind in result.types], rows)


class DataFusion(Session):
    def open(self, database: Database) -> None:
        from datafusion import SessionConfig, SessionContext

        self.connection = SessionContext(SessionConfig().with_information_schema(True))
        self.run_script(database.script)
        for table, path in database.files.items():
            self.connection.sql(
                f"CREATE EXTERNAL TABLE {table} STORED AS PARQUET LOCATION '{path}'"
            )

    def answer(self, sql: str) -> Answer:
        with panics_as_errors():
            frame = self.connection.sql(sql)
            batches = frame.collect()
        rows = [
            row for batch in batches for row in zip(*map(self._texts, batch.columns), strict=True)
        ]
        return Answer(frame.schema().names, [str(kind) for kind in frame.schema().types], rows)

    def run_script(self, script: str) -> None:
        for statement in _statements(script):
            self.connection.sql(statement).collect()

    @staticmethod
    def _texts(column: pa.Array) -> list[str | None]:
        return [str(value) if value.is_valid else None for value in column]


class Spark(Session):
    shrinking_steps = 4  # each tries many queries, and each of those takes a fifth of a second

    def __init__(self, first: Any) -> None:
        self._first = first
        self._numbers = count()

    def open(self, database: Database) -> None:
        self.connection = self._first.newSession()
        name = f"db{next(self._numbers)}"
        tables = (
            f"CREATE TABLE {t} USING parquet LOCATION '{p}'" for t, p in database.files.items()
        )
        script = _statements(database.script)
        for statement in (f"CREATE DATABASE {name}", f"USE {name}", *script, *tables):
            self.connection.sql(statement)

    def run_script(self, script: str) -> None:
        for statement in _statements(script):
            self.connection.sql(statement)

    def answer(self, sql: str) -> Answer:
        frame = self.connection.sql(sql)
        places = [f"c{n}" for n in range(len(frame.columns))]
        texts = frame.toDF(*places).selectExpr(*(f"CAST({place} AS string)" for place in places))
        types = [kind for _, kind in frame.dtypes]
        return Answer(frame.columns, types, [tuple(row) for row in texts.collect()])


def find_driver(engine: str, *, for_speed: bool = False) -> None:
    """Starts this program again if it needs an environment, which Python is told at its start."""
    if engine in ("datafusion", "spark") and "SEXTANT_DRIVER" not in os.environ:
        os.execve(
            sys.executable,
            sys.orig_argv,
            {**environment(engine, for_speed=for_speed), "SEXTANT_DRIVER": engine},
        )


@contextmanager
def started(engine: str) -> Iterator[Session]:
    if engine == "postgres":
        with postgres() as administrator, closing(Postgres(administrator)) as session:
            yield session
    elif engine == "spark":
        from pyspark.sql import SparkSession

        from tests.support.workers.spark import BY_PURPOSE, CONFIGURATION

        with tempfile.TemporaryDirectory() as warehouse:
            settings = CONFIGURATION | BY_PURPOSE["tests"] | {"spark.sql.warehouse.dir": warehouse}
            with (
                SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as first
            ):
                yield Spark(first)
    else:
        yield DuckDb() if engine == "duckdb" else DataFusion()
