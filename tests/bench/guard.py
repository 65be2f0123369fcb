"""The time that the guard adds to a query over five tables on PostgreSQL."""

import statistics
import tempfile
import time
from pathlib import Path

from sextant_client import Client, import_tables
from sextant_client.engines import engine_of
from sextant_client.engines.postgres_pipeline import Pipeline
from sextant_client.forms import Wishes, plan_for
from sextant_client.queries import Query

from tests.support.postgres import Connection, postgres
from tests.support.server import Server

RUNS = 1000
OTHER_TABLES = 10_000
TABLE = """CREATE TABLE {0} (id int PRIMARY KEY, next int NOT NULL, name text NOT NULL, note text,
                             total numeric(9, 2), day date, a int, b int)"""
ROWS = "INSERT INTO {0} SELECT i, i, 'n' || i, NULL, i FROM generate_series(1, 1000) i; ANALYZE {0}"
JOINS = """FROM t1 JOIN t2 ON t2.id = t1.next JOIN t3 ON t3.id = t2.next
           JOIN t4 ON t4.id = t3.next JOIN t5 ON t5.id = t4.next WHERE t1.id < 9"""
# By the facts that their plans rely on.
QUERIES = {
    "columns": f"SELECT t1.name, t3.name, t5.total {JOINS}",
    "and functions": f"SELECT t1.name, lower(t3.name), sum(t5.total) {JOINS} GROUP BY 1, 2",
    "and keys": f"SELECT t1.id, lower(t3.name), sum(t5.total) {JOINS} GROUP BY 1, 2",
}


def measure(client: Client, connection: Connection, sql: str, label: str) -> None:
    bundle = plan_for(client, engine_of(connection), Query(sql), Wishes()).sql
    pipeline = Pipeline(connection)
    settings = [each.replace("SET", "SET LOCAL", 1) for each in bundle.settings]
    times: tuple[list[float], list[float]] = [], []
    # In turns, so that a change in the machine's load falls on both.
    for _ in range(RUNS):
        for guard, seconds in zip(([], [bundle.guard]), times, strict=True):
            start = time.perf_counter()
            pipeline.send_or_raise(["BEGIN READ ONLY", *guard, *settings, bundle.query], ["COMMIT"])
            seconds.append(time.perf_counter() - start)
    without, guarded = (statistics.median(each) * 1000 for each in times)
    print(f"{label:<30} {without:8.3f} {guarded:8.3f} {guarded - without:8.3f}")


def main() -> None:
    with (
        postgres() as connection,
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        Client(server.address) as client,
    ):
        for number in range(1, 6):
            connection.execute(f"{TABLE}; {ROWS}".format(f"t{number}"))
        import_tables(client, connection)
        print(f"{'median ms':<30} {'without':>8} {'guarded':>8} {'added':>8}")
        for facts, sql in QUERIES.items():
            measure(client, connection, sql, f"5 tables: {facts}")
        for number in range(OTHER_TABLES):
            connection.execute(TABLE.format(f"other{number}"))
        connection.execute("ANALYZE")
        for facts, sql in QUERIES.items():
            measure(client, connection, sql, f"{OTHER_TABLES + 5:,} tables: {facts}")


if __name__ == "__main__":
    main()
