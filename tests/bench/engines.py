"""An engine's time for each TPC query as written, and through Sextant, planning included."""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import grpc

from tests.engines.engines import NAMES, DuckDb, Engine, Postgres, bundle_for, started
from tests.sql.answers import difference
from tests.support import tpc
from tests.support.client import Client
from tests.support.paths import CORPUS
from tests.support.peer_engine import EngineError
from tests.support.server import Server

TIME_OUT = 10  # seconds, on PostgreSQL
LONG = 2  # seconds; such a form runs once, except on Spark, whose first run compiles it
SLACK = 1e-4  # DataFusion's own quotients have six places


@dataclass
class Form:
    """One step of getting a query's answer, and its fastest run."""

    run: Callable[[], Any]
    seconds: float = float("inf")
    result: Any = None
    failure: str = ""

    def time(self) -> None:
        start = time.perf_counter()
        try:
            self.result = self.run()
        except (EngineError, grpc.RpcError) as error:
            self.failure = " ".join(str(error).split())[:100]
        self.seconds = min(self.seconds, time.perf_counter() - start)

    @property
    def timed_out(self) -> bool:
        return "statement timeout" in self.failure

    @property
    def failed(self) -> bool:
        return bool(self.failure) and not self.timed_out


@dataclass
class Outcome:
    original: Form
    planning: Form  # the whole call, with the rendering
    rendered: Form | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def advised(self) -> float:
        """After a failure a client runs the original as well."""
        if self.rendered is None or self.planning.result.keep_original:
            return self.planning.seconds + self.original.seconds
        again = self.original.seconds if self.rendered.failed else 0
        return self.planning.seconds + self.rendered.seconds + again


def measure(client: Client, engine: Engine, sql: str, options: argparse.Namespace) -> Outcome:
    dialect = "postgres" if engine.name == "datafusion" else engine.name
    settings = dict(setting.split("=") for setting in options.set)
    plan = partial(
        bundle_for, client, engine.name, sql, dialect=dialect, verify_plans="false", **settings
    )
    outcome = Outcome(Form(partial(engine.rows, sql)), Form(plan))
    outcome.planning.time()
    bundle = outcome.planning.result
    if bundle is not None and (options.always or not bundle.keep_original):
        outcome.rendered = Form(partial(engine.run, bundle))
    for turn in range(options.runs):
        for form in filter(None, (outcome.planning, outcome.original, outcome.rendered)):
            if turn == 0 or (not form.failure and (form.seconds < LONG or engine.name == "spark")):
                form.time()
    outcome.notes = list(notes_on(outcome))
    return outcome


def notes_on(outcome: Outcome) -> Iterator[str]:
    original, planning, rendered = outcome.original, outcome.planning, outcome.rendered
    if planning.failure:
        yield f"refused: {planning.failure}"
    elif planning.result.keep_original:
        yield "keep the original"
    if original.timed_out:
        yield "the original timed out"
    if rendered is None:
        return
    if rendered.failure:
        yield "the rendering timed out" if rendered.timed_out else f"failed: {rendered.failure}"
    elif not original.failure and (
        how := difference(rendered.result, original.result, ordered=False, slack=SLACK)
    ):
        yield f"the answers differ: {how[:300]}"


@contextmanager
def loaded(name: str, suite: tpc.Suite, options: argparse.Namespace) -> Iterator[Engine]:
    with started(name, for_speed=True) as engine:
        if isinstance(engine, Postgres):
            engine.rows("RESET statement_timeout")
        if isinstance(engine, DuckDb) and options.parquet:
            for table, path in suite.files.items():
                engine.db.read_parquet(str(path)).create_view(table)
        else:
            engine.load(suite)
        if isinstance(engine, Postgres):
            engine.rows("VACUUM ANALYZE")
            engine.rows(f"SET statement_timeout = '{TIME_OUT}s'")
        yield engine


def sqlstorm(suite_name: str) -> dict[int, str]:
    folder = CORPUS / "sqlstorm" / suite_name
    queries = tpc.numbered_queries(folder)
    if not queries:
        raise SystemExit(f"SQLStorm's queries are not in {folder}")
    return queries


def race(
    client: Client, engine: Engine, queries: dict[int, str], options: argparse.Namespace
) -> None:
    print("query   original, ms  planning  rendered   speed-up as advised")
    ratios = {}
    remarks: Counter[str] = Counter()
    for number in options.queries or queries:
        outcome = measure(client, engine, queries[number], options)
        if outcome.original.failed:
            print(f"Q{number:<5} is left out, since the original fails: {outcome.original.failure}")
            continue
        ratios[number] = outcome.original.seconds / outcome.advised
        remarks.update(note.partition(":")[0] for note in outcome.notes)
        original, planning, rendered = (
            "" if form is None else f"{form.seconds * 1000:.1f}"
            for form in (outcome.original, outcome.planning, outcome.rendered)
        )
        figures = f"Q{number:<5}{original:>14}{planning:>10}{rendered:>10}{ratios[number]:>11.2f}"
        print(figures, "; ".join(outcome.notes), flush=True)
    worst = min(ratios, key=lambda number: ratios[number])
    print(f"Geometric mean of {len(ratios)}: {geometric_mean(ratios.values()):.2f}")
    print(f"Worst: Q{worst}, {ratios[worst]:.2f}")
    for remark, count in remarks.most_common():
        print(f"{count:5} {remark}")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engines", nargs="*", choices=NAMES, help="default: all")
    parser.add_argument("--suite", choices=["tpch", "tpcds"], help="default: both")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--runs", type=int, default=3, help="the fastest counts")
    parser.add_argument("--queries", type=int, nargs="+", help="default: all")
    parser.add_argument("--sqlstorm", action="store_true", help="its queries over these tables")
    parser.add_argument("--keys", action="store_true", help="declare TPC-H's primary keys")
    parser.add_argument("--parquet", action="store_true", help="let DuckDB read the files")
    parser.add_argument("--always", action="store_true", help="run what is advised against too")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    return parser.parse_args()


def main() -> None:
    options = arguments()
    for suite_name in [options.suite] if options.suite else ["tpch", "tpcds"]:
        suite = getattr(tpc, suite_name)(options.scale)
        if not options.keys:
            suite = tpc.Suite(suite.folder, suite.folder / "schema.sql")
        queries = sqlstorm(suite_name) if options.sqlstorm else suite.queries
        with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
            server.push(suite)
            for name in options.engines or NAMES:
                ways = [way for way in ("keys", "parquet", "sqlstorm") if getattr(options, way)]
                print("\n" + ", ".join([name, suite_name, *ways]))
                with loaded(name, suite, options) as engine:
                    race(server.client, engine, queries, options)


if __name__ == "__main__":
    main()
