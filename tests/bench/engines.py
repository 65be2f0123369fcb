"""An engine's time for each TPC query as written, and through Sextant, planning included."""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import grpc

from tests.engines.engines import NAMES, DuckDb, Engine, Postgres, bundle_for, started
from tests.support import tpc
from tests.support.client import Client
from tests.support.peer_engine import EngineError
from tests.support.server import Server

TIME_OUT = 10  # seconds, on PostgreSQL
LONG = 1  # seconds; such a form runs once


@dataclass(frozen=True)
class Times:
    original: float
    planning: float  # the whole call, with the rendering
    rendered: float | None  # None if it was not run
    keep_original: bool

    @property
    def advised(self) -> float:
        kept = self.keep_original or self.rendered is None
        return self.planning + (self.original if kept else self.rendered or 0)


def seconds(run: Callable[[], object]) -> float:
    """A query that runs out of time counts as having taken just that."""
    start = time.perf_counter()
    try:
        run()
    except EngineError as error:
        if "statement timeout" not in str(error):
            raise
    return time.perf_counter() - start


def fastest_in_turns(runners: list[Callable[[], object]], runs: int) -> list[float]:
    times = [seconds(run) for run in runners]
    for _ in range(runs - 1):
        times = [
            min(t, seconds(run)) if t < LONG else t for t, run in zip(times, runners, strict=True)
        ]
    return times


def measure(client: Client, engine: Engine, sql: str, options: argparse.Namespace) -> Times:
    dialect = "postgres" if engine.name == "datafusion" else engine.name
    settings = dict(setting.split("=") for setting in options.set)
    plan = partial(
        bundle_for, client, engine.name, sql, dialect=dialect, verify_plans="false", **settings
    )
    bundle = plan()
    runners: list[Callable[[], object]] = [plan, partial(engine.rows, sql)]
    if options.always or not bundle.keep_original:
        runners.append(partial(engine.run, bundle))
    planning, original, *rendered = fastest_in_turns(runners, options.runs)
    return Times(original, planning, rendered[0] if rendered else None, bundle.keep_original)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=NAMES)
    parser.add_argument("--suite", choices=["tpch", "tpcds"], default="tpch")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--runs", type=int, default=3, help="the fastest counts")
    parser.add_argument("--queries", type=int, nargs="+", help="default: all")
    parser.add_argument("--keys", action="store_true", help="declare TPC-H's primary keys")
    parser.add_argument("--parquet", action="store_true", help="let DuckDB read the files")
    parser.add_argument("--always", action="store_true", help="run what is advised against too")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    return parser.parse_args()


def main() -> None:
    options = arguments()
    suite = (tpc.tpch if options.suite == "tpch" else tpc.tpcds)(options.scale)
    if not options.keys:
        suite = tpc.Suite(suite.folder, suite.folder / "schema.sql")
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        started(options.engine, executors=2) as engine,
    ):
        server.push(suite)
        if isinstance(engine, DuckDb) and options.parquet:
            for table, path in suite.files.items():
                engine.db.read_parquet(str(path)).create_view(table)
        else:
            engine.load(suite)
        if isinstance(engine, Postgres):
            engine.rows("VACUUM")
            engine.rows(f"SET statement_timeout = '{TIME_OUT}s'")
        print("query  original, ms  planning  rendered   speed-up as advised")
        ratios = {}
        for number in options.queries or suite.queries:
            try:
                times = measure(server.client, engine, suite.queries[number], options)
            except (EngineError, grpc.RpcError) as error:
                print(f"Q{number:<4} is left out: {' '.join(str(error).split())[:100]}")
                continue
            ratios[number] = times.original / times.advised
            rendered = "" if times.rendered is None else f"{times.rendered * 1000:.1f}"
            print(
                f"Q{number:<4}{times.original * 1000:>14.1f}{times.planning * 1000:>10.1f}"
                f"{rendered:>10}{ratios[number]:>11.2f}",
                "keep the original" * times.keep_original,
                flush=True,
            )
        worst = min(ratios, key=lambda number: ratios[number])
        print(f"Geometric mean of {len(ratios)}: {geometric_mean(ratios.values()):.2f}")
        print(f"Worst: Q{worst}, {ratios[worst]:.2f}")


if __name__ == "__main__":
    main()
