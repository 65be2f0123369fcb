"""The four engines behind one interface."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import duckdb

from tests.sql.answers import Row
from tests.support import peer_engine
from tests.support.client import Client, planner_pb
from tests.support.postgres import Connection, load_suite, postgres
from tests.support.tpc import Suite


@dataclass(frozen=True)
class Engine:
    name: str
    rows: Callable[[str], list[Row]]  # of any one statement
    load: Callable[[Suite], None]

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
        with self.under(bundle):
            return self.rows(bundle.query)


def bundle_for(
    client: Client, engine: str, sql: str, *, rewrite_only: bool = False, **settings: object
) -> Any:
    rendering = "RENDERING_SQL_REWRITE_ONLY" if rewrite_only else "RENDERING_SQL"
    texts = {name: str(value) for name, value in {"verify_plans": "true", **settings}.items()}
    request = planner_pb.PlanRequest(sql=sql, engine=engine, settings=texts, renderings=[rendering])
    return client.planner.Plan(request).sql


def duckdb_engine() -> Engine:
    db = duckdb.connect()

    def load(suite: Suite) -> None:
        for table, path in suite.files.items():
            db.execute(f"CREATE OR REPLACE TABLE {table} AS FROM read_parquet(?)", [str(path)])

    return Engine("duckdb", lambda sql: db.execute(sql).fetchall(), load)


def postgres_engine(connection: Connection) -> Engine:
    def rows(sql: str) -> list[Row]:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else []

    def load(suite: Suite) -> None:
        connection.execute(f"DROP TABLE IF EXISTS {', '.join(suite.files)}")
        load_suite(connection, suite)

    return Engine("postgres", rows, load)


@contextmanager
def started(name: str) -> Iterator[Engine]:
    if name == "duckdb":
        yield duckdb_engine()
    elif name == "postgres":
        with postgres() as connection:
            yield postgres_engine(connection)
    else:
        with peer_engine.spark() if name == "spark" else peer_engine.datafusion() as peer:
            yield Engine(name, peer.rows, peer.attach)
            if name == "spark" and peer.call("executors") != 2:
                raise RuntimeError("Spark did not run on two executors")
