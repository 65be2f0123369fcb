"""An engine's time for each TPC query as written, and as Sextant renders it."""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import grpc

from tests.engines.engines import NAMES, bundle_for, started
from tests.support import tpc
from tests.support.peer_engine import EngineError
from tests.support.server import Server

LONG = 5  # seconds; such a query runs once


def seconds(run: Callable[[], object]) -> float:
    """A query that runs out of time counts as having taken just that."""
    start = time.perf_counter()
    try:
        run()
    except EngineError as error:
        if "statement timeout" not in str(error):
            raise
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=NAMES)
    parser.add_argument("--suite", choices=["tpch", "tpcds"], default="tpch")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--runs", type=int, default=3, help="the fastest counts")
    parser.add_argument("--queries", type=int, nargs="+", help="default: all")
    parser.add_argument("--keys", action="store_true", help="declare TPC-H's primary keys")
    options = parser.parse_args()
    suite = (tpc.tpch if options.suite == "tpch" else tpc.tpcds)(options.scale)
    if not options.keys:
        suite = tpc.Suite(suite.folder, suite.folder / "schema.sql")
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        started(options.engine, executors=2) as engine,
    ):
        server.push(suite)
        engine.load(suite)
        print(f"{'query':<8}{'original, ms':>14}{'rendered, ms':>14}{'speed-up':>10}")
        rendered, advised = [], []
        for number in options.queries or suite.queries:
            sql = suite.queries[number]
            dialect = "postgres" if engine.name == "datafusion" else engine.name
            try:
                bundle = bundle_for(server.client, engine.name, sql, dialect=dialect)
                runners = partial(engine.rows, sql), partial(engine.run, bundle)
                turns = [[seconds(run) for run in runners]]
                while len(turns) < options.runs and max(turns[0]) < LONG:
                    turns.append([seconds(run) for run in runners])
            except (EngineError, grpc.RpcError):
                print(f"Q{number:<7} is left out: the engine or Sextant refuses it")
                continue
            before, after = map(min, zip(*turns, strict=True))
            rendered.append(before / after)
            advised.append(1 if bundle.keep_original else before / after)
            print(
                f"Q{number:<7}{before * 1000:>14.1f}{after * 1000:>14.1f}{before / after:>10.2f}",
                "keep the original" * bundle.keep_original,
                flush=True,
            )
        print(f"Geometric mean, always rendered: {geometric_mean(rendered):.2f}")
        print(f"Geometric mean, following the advice: {geometric_mean(advised):.2f}")


if __name__ == "__main__":
    main()
