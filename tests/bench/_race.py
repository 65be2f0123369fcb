"""Times queries on Sextant and on DuckDB in turns, and checks that their answers agree."""

import argparse
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import duckdb
import pyarrow as pa

from tests.sql.answers import difference
from tests.support.server import Server
from tests.support.tpc import Suite

PEER = f"DuckDB {duckdb.__version__}"
AS_POSTGRES = """SET integer_division = true;
    SET default_null_order = 'nulls_last_on_asc_first_on_desc'"""

Runner = Callable[[], pa.Table]
Variants = Mapping[str, Mapping[str, str]]


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--threads", type=int, default=2, help="for each engine")
    parser.add_argument("--runs", type=int, default=7, help="timed ones, after one to warm up")
    parser.add_argument("--memory-limit", default="4GB", help="Sextant's")
    parser.add_argument(
        "--no-peer-keys",
        action="store_true",
        help="no primary keys in DuckDB, which takes over 17 GB with them at scale factor 10",
    )
    return parser


def _rows(table: pa.Table) -> list[tuple[object, ...]]:
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def in_turns(runners: Sequence[Runner], runs: int) -> list[float]:
    """The median milliseconds of each. Taking turns spreads the machine's noise over all."""
    times: list[list[float]] = [[] for _ in runners]
    for _ in range(runs):
        for run, samples in zip(runners, times, strict=True):
            start = time.perf_counter()
            run()
            samples.append((time.perf_counter() - start) * 1000)
    return [median(samples) for samples in times]


@dataclass(frozen=True)
class Race:
    server: Server
    peer: duckdb.DuckDBPyConnection
    runs: int

    def checked(self, sql: str, variants: Variants) -> dict[str, Runner]:
        """Ways to run the query that agree: one for each set of settings, and then PEER's."""
        runners: dict[str, Runner] = {
            name: partial(self.server.client.execute, sql, **settings)
            for name, settings in variants.items()
        }
        runners[PEER] = lambda: self.peer.execute(sql).to_arrow_table()
        answers = {name: _rows(run()) for name, run in runners.items()}
        for name in variants:
            if fault := difference(answers[name], answers[PEER], ordered=True):
                raise SystemExit(f"{name} gives a wrong answer: {fault}\n{sql}")
        return runners

    def milliseconds(self, sql: str, variants: Variants) -> dict[str, float]:
        """From text to an Arrow table."""
        runners = self.checked(sql, variants)
        return dict(zip(runners, in_turns(list(runners.values()), self.runs), strict=True))


def with_the_same_keys(suite: Suite) -> duckdb.DuckDBPyConnection:
    """Sextant's tables have the suite's primary keys, and so their indexes."""
    db = suite.in_duckdb()
    for table, declaration in re.findall(r"CREATE TABLE (\w+)([^;]*)", suite.schema()):
        if key := re.search(r"PRIMARY KEY \((.*?)\)|(\w+) [^,]* PRIMARY KEY", declaration):
            db.execute(f"ALTER TABLE {table} ADD PRIMARY KEY ({key[1] or key[2]})")
    return db


@contextmanager
def loaded(suite: Suite, arguments: argparse.Namespace) -> Iterator[Race]:
    """Both engines, each with the suite's rows in tables of its own."""
    flags = ("--executor-threads", arguments.threads, "--memory-limit", arguments.memory_limit)
    peer = suite.in_duckdb() if arguments.no_peer_keys else with_the_same_keys(suite)
    with tempfile.TemporaryDirectory() as folder, peer:
        with Server(Path(folder)) as loader:
            loader.load(suite)
        peer.execute(f"SET threads = {arguments.threads}; {AS_POSTGRES}")
        with Server(Path(folder), *flags) as server:
            yield Race(server, peer, arguments.runs)
