"""Planning time beside PostgreSQL and DuckDB. No engine keeps a plan from one run to the next."""

import argparse
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

import duckdb

from tests.support import tpc
from tests.support.paths import CORPUS
from tests.support.postgres import Connection, load_suite, postgres
from tests.support.published_statistics import push_imdb
from tests.support.server import Server

SCALE = 0.1
SEGMENTS = 8


@dataclass(frozen=True)
class Planners:
    server: Server
    postgres: Connection
    duck: duckdb.DuckDBPyConnection

    def sextant_ms(self, sql: str) -> float:
        """From text to fragments."""
        return float(self.server.client.plan(sql, segments=SEGMENTS).planning_micros) / 1000

    def postgres_ms(self, sql: str) -> float:
        """Its `Planning Time`, which leaves out parsing and binding."""
        rows = self.postgres.execute(f"EXPLAIN (SUMMARY, FORMAT JSON) {sql}").fetchall()
        return float(rows[0][0][0]["Planning Time"])

    def duckdb_ms(self, sql: str) -> float:
        start = time.perf_counter()
        self.duck.execute(f"PREPARE timed AS {sql}")
        return (time.perf_counter() - start) * 1000


@contextmanager
def empty_planners() -> Iterator[Planners]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        postgres() as connection,
        duckdb.connect() as duck,
    ):
        yield Planners(server, connection, duck)


def prepare_tpc(planners: Planners, suite: tpc.Suite) -> dict[str, str]:
    planners.server.push(suite)
    load_suite(planners.postgres, suite)
    for table, path in suite.files.items():
        planners.duck.read_parquet(str(path)).create(table)
    return {f"Q{number}": sql for number, sql in suite.queries.items()}


def prepare_job(planners: Planners) -> dict[str, str]:
    """IMDb's rows are not at hand, so the peers plan over empty tables."""
    job = CORPUS / "job"
    push_imdb(planners.server, job)
    planners.postgres.execute((job / "schema.sql").read_text())
    planners.duck.execute((job / "schema.sql").read_text())
    paths = sorted((job / "queries").glob("*.sql"))
    return {path.stem: re.sub(r"\bat\b", '"at"', path.read_text()) for path in paths}


SUITES: dict[str, Callable[[Planners], dict[str, str]]] = {
    "tpch": lambda planners: prepare_tpc(planners, tpc.tpch(SCALE)),
    "tpcds": lambda planners: prepare_tpc(planners, tpc.tpcds(SCALE)),
    "job": prepare_job,
}


def print_line(label: str, ours: float, pg: float, duck: float) -> None:
    print(f"{label:<16}{ours:>9.3f}{pg:>12.3f}{duck:>9.3f}{ours / pg:>15.2f}{ours / duck:>11.2f}")


def run_suite(name: str, runs: int) -> None:
    with empty_planners() as planners:
        idle = planners.server.resident_bytes()
        queries = SUITES[name](planners)
        print(f"\n{name}, ms     Sextant  PostgreSQL   DuckDB   / PostgreSQL   / DuckDB")
        timers = (planners.sextant_ms, planners.postgres_ms, planners.duckdb_ms)
        times = []
        for label, sql in queries.items():
            times.append([median(timer(sql) for _ in range(runs)) for timer in timers])
            print_line(label, *times[-1])
        print_line("geometric mean", *map(geometric_mean, zip(*times, strict=True)))
        after = planners.server.resident_bytes()
        print(
            f"The idle server holds {idle / 1e6:.0f} MB when new, {after / 1e6:.0f} MB afterwards"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", choices=SUITES, help="default: all")
    parser.add_argument("--runs", type=int, default=9, help="the median of these is taken")
    arguments = parser.parse_args()
    for name in arguments.suites or SUITES:
        if name == "job" and not CORPUS.is_dir():
            print("\njob is skipped: ../shared/corpus is absent")
        else:
            run_suite(name, arguments.runs)


if __name__ == "__main__":
    main()
