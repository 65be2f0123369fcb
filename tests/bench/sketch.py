"""`sextant stats push` beside DuckDB's SUMMARIZE on the same Parquet, and the summary's size."""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb

from tests.support import tpc
from tests.support.server import Server

RUNS = 3


def best_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def summarize(file: Path) -> object:
    return duckdb.execute(f"SUMMARIZE SELECT * FROM read_parquet('{file}')").fetchall()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="of TPC-H")
    files = tpc.tpch(parser.parse_args().scale).files

    print(
        f"{'table':<10}{'columns':>8}{'rows':>11}{'Sextant':>10}{'DuckDB':>10}{'ratio':>7}{'size':>10}"
    )
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        for table in ("lineitem", "orders", "partsupp", "customer"):
            ours = best_seconds(partial(server.cli, "stats", "push", table, files[table]))
            theirs = best_seconds(partial(summarize, files[table]))
            summary = server.client.statistics(table, with_sample=True).statistics
            print(
                f"{table:<10}{len(summary.columns):>8}{summary.rows:>11,.0f}{ours:>8.2f} s"
                f"{theirs:>8.2f} s{ours / theirs:>7.2f}{summary.ByteSize() / 1000:>7.0f} kB"
            )


if __name__ == "__main__":
    main()
