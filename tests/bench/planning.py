"""The time of a Plan call, beside PostgreSQL's `Planning Time` for the same query."""

import argparse
import itertools
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

import grpc
import psycopg
from sextant.v1.planner_pb2 import PlanResponse
from sextant_client import Client, SextantError, import_tables

from tests.bench._workloads import VARIANTS, Literals
from tests.same_engine.sessions import started
from tests.same_engine.workloads import WORKLOADS, Database
from tests.support import tpc
from tests.support.paths import CORPUS
from tests.support.published_statistics import push_imdb
from tests.support.server import Server

SCALE = 0.1
SEGMENTS = 8
CALL_SECONDS = 'sextant_request_seconds_sum{method="Planner.Plan"}'
APPLICATIONS = ("pagila", "pgexercises", "metricflow", "mimic")
SUITES = ("tpch", "tpcds", "sqlstorm-tpch", "sqlstorm-tpcds", *APPLICATIONS, "job")


@dataclass(frozen=True)
class Planners:
    postgres: Any
    distributed: Server  # has TPC-H's keys and distributions, or else the import
    imported: Server  # from PostgreSQL, so that its plans have a guard
    client: Client  # of that one
    varied: Callable[[str, int], str]
    runs: int

    def postgres_ms(self, sql: str) -> float:
        """Its `Planning Time`, which leaves out parsing and binding."""
        explain = f"EXPLAIN (SUMMARY, FORMAT JSON) {sql}"
        plans = (self.postgres.execute(explain, prepare=False).fetchall() for _ in range(self.runs))
        return median(float(rows[0][0][0]["Planning Time"]) for rows in plans)

    def fragments_ms(self, sql: str) -> float:
        """From text to fragments, without the plan cache."""
        settings: dict[str, Any] = {"segments": SEGMENTS, "plan_cache": "false"}
        if self.distributed is self.imported:  # an application calls PostgreSQL's own functions
            settings |= {"engine": "postgres", "exact_names": "false"}
        plans = (self.distributed.client.plan(sql, **settings) for _ in range(self.runs))
        return median(float(plan.planning_micros) for plan in plans) / 1000

    def with_sql(self, sql: str, text_width: int = 100) -> PlanResponse:
        settings = {"dialect": "postgres", "exact_names": False, "text_width": text_width}
        return self.client.plan(sql, engine="postgres", render=["sql"], settings=settings)

    def call_ms(self, call: Callable[[int], object]) -> float:
        """From a request's arrival in the server to its answer: the median of three means."""
        numbers, calls = itertools.count(1), max(1, self.runs // 3)
        totals = [self.imported.metrics()[CALL_SECONDS]]
        for _ in range(3):
            for number in itertools.islice(numbers, calls):
                call(number)
            totals.append(self.imported.metrics()[CALL_SECONDS])
        return median(b - a for a, b in itertools.pairwise(totals)) * 1000 / calls

    def all_ms(self, sql: str) -> list[float]:
        self.with_sql(sql)
        # The comment makes each text new, even that of a query without literals.
        others = [
            f"{self.varied(sql, 1 + n % (VARIANTS - 1))} -- {n}" for n in range(self.runs + 3)
        ]
        repeat = self.call_ms(lambda _: self.with_sql(sql))
        new_literals = self.call_ms(lambda n: self.with_sql(others[n]))
        # Under a setting of its own, a call finds nothing in the cache but still fills it.
        first_sight = self.call_ms(lambda n: self.with_sql(sql, text_width=100 + n))
        return [self.postgres_ms(sql), self.fragments_ms(sql), first_sight, repeat, new_literals]


def database_of(name: str) -> tuple[Database, tpc.Suite | None]:
    if name == "job":
        paths = sorted((CORPUS / "job" / "queries").glob("*.sql"))
        queries = {path.stem: re.sub(r"\bat\b", '"at"', path.read_text()) for path in paths}
        return Database(queries, schema=(CORPUS / "job" / "schema.sql").read_text()), None
    (database,) = WORKLOADS[f"postgres/{name}"].databases()
    if name in APPLICATIONS:
        return database, None
    suite = getattr(tpc, name.removeprefix("sqlstorm-"))(SCALE)
    return Database(database.queries, files=suite.files, schema=suite.plain_schema()), suite


@contextmanager
def planners_for(name: str, runs: int) -> Iterator[tuple[Planners, Database]]:
    database, suite = database_of(name)
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder, "distributed")) as distributed,
        Server(Path(folder, "imported")) as imported,
        Client(imported.address) as client,
        started("postgres") as session,
    ):
        session.open(database)
        if name == "job":  # IMDb's rows are not at hand, so PostgreSQL plans over empty tables
            push_imdb(imported, CORPUS / "job")
        else:
            import_tables(client, session.connection)
        if suite:
            distributed.push(suite)
        varied = Literals(suite).varied if suite else lambda sql, _: sql
        yield (
            Planners(
                session.connection,
                distributed if suite else imported,
                imported,
                client,
                varied,
                runs,
            ),
            database,
        )


def print_line(label: str, times: Sequence[float]) -> None:
    ratios = "".join(f"{each:>9.3f} {each / times[0]:>5.2f}" for each in times[1:])
    print(f"{label[:22]:<22}{times[0]:>11.3f}{ratios}", flush=True)


def run_suite(name: str, runs: int, every: int) -> None:
    columns = ("fragments", "first sight", "repeat", "new literals")
    print(f"\n{name + ', ms':<22} PostgreSQL{''.join(f'{each:>15}' for each in columns)}")
    times = []
    with planners_for(name, runs) as (planners, database):
        for label, sql in list(database.queries.items())[::every]:
            try:
                times.append(planners.all_ms(sql))
            except grpc.RpcError as error:
                print(f"{label} is left out: {error.details()[:70]}")
            except (SextantError, psycopg.Error) as error:
                print(f"{label} is left out: {str(error).splitlines()[0][:70]}")
            else:
                print_line(label, times[-1])
    print_line(
        f"geometric mean of {len(times)}", list(map(geometric_mean, zip(*times, strict=True)))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", choices=SUITES, help="default: all")
    parser.add_argument("--runs", type=int, default=9, help="of each query in each way")
    parser.add_argument("--every", type=int, default=1, help="takes only each nth query")
    arguments = parser.parse_args()
    for name in arguments.suites or SUITES:
        if name in ("tpch", "tpcds") or CORPUS.is_dir():
            run_suite(name, arguments.runs, arguments.every)
        else:
            print(f"\n{name} is skipped: ../shared/corpus is absent")


if __name__ == "__main__":
    main()
