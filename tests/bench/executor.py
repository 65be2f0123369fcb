"""The queries of TPC-H or TPC-DS on Sextant's executor, beside DuckDB on its native tables."""

import argparse
import time
from statistics import geometric_mean, median

import duckdb

from tests.bench._race import PEER, Race, loaded, options
from tests.support import tpc
from tests.support.server import Server


def print_line(label: str, ours: float, theirs: float) -> None:
    print(f"{label:<16}{ours:>12.1f}{theirs:>18.1f}{ours / theirs:>8.2f}", flush=True)


def warm(race: Race, sql: str) -> tuple[float, float]:
    times = race.milliseconds(sql, {"Sextant": {}})
    return times["Sextant"], times[PEER]


def cold(race: Race, suite: tpc.Suite, sql: str, threads: int) -> tuple[float, float]:
    """Each run is the first query of a new engine. The files are in the system's cache."""
    ours, theirs = [], []
    for _ in range(race.runs):
        with Server(race.server.data_dir, "--executor-threads", threads) as server:
            server.client.execute("SELECT 1")
            start = time.perf_counter()
            server.client.execute(sql)
            ours.append(time.perf_counter() - start)
        with duckdb.connect(config={"threads": threads}) as peer:
            for table, path in suite.files.items():
                peer.read_parquet(str(path)).create_view(table)
            start = time.perf_counter()
            peer.execute(sql).to_arrow_table()
            theirs.append(time.perf_counter() - start)
    return median(ours) * 1000, median(theirs) * 1000


def arguments() -> argparse.Namespace:
    parser = options(__doc__)
    parser.add_argument("suite", nargs="?", choices=["tpch", "tpcds"], default="tpch")
    parser.add_argument("--queries", type=int, nargs="+", help="default: all")
    parser.add_argument("--cold", action="store_true", help="beside DuckDB on the Parquet files")
    return parser.parse_args()


def main() -> None:
    given = arguments()
    suite = getattr(tpc, given.suite)(given.scale)
    with loaded(suite, given) as race:
        print(f"{given.suite} at scale factor {given.scale:g}, {given.threads} threads")
        print(f"{'query':<16}{'Sextant, ms':>12}{PEER + ', ms':>18}{'ratio':>8}")
        if given.cold:
            race.server.stop()
        times = {}
        for number in given.queries or suite.queries:
            sql = suite.queries[number]
            times[number] = cold(race, suite, sql, given.threads) if given.cold else warm(race, sql)
            print_line(f"Q{number}", *times[number])
        print_line("geometric mean", *map(geometric_mean, zip(*times.values(), strict=True)))
        worst = max(times, key=lambda number: times[number][0] / times[number][1])
        print_line(f"worst, Q{worst}", *times[worst])
        if not given.cold:
            peak = race.server.resident_bytes(peak=True) / 2**30
            print(f"The server's peak resident size: {peak:.2f} GiB")


if __name__ == "__main__":
    main()
