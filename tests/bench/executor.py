"""TPC-H, TPC-DS or SQLStorm on Sextant's executor, beside DuckDB on its native tables."""

import argparse
import threading
import time
from statistics import geometric_mean, median

import duckdb
import grpc

from tests.bench._race import PEER, Race, in_turns, loaded, options
from tests.support import tpc
from tests.support.paths import CORPUS
from tests.support.server import Server

SUITES = ("tpch", "tpcds", "sqlstorm-tpch", "sqlstorm-tpcds")
PATIENCE = 2  # seconds, for a query of SQLStorm


def print_line(label: str, ours: float, theirs: float) -> None:
    print(f"{label:<16}{ours:>12.1f}{theirs:>18.1f}{ours / theirs:>8.2f}", flush=True)


def warm(race: Race, sql: str) -> tuple[float, float]:
    times = race.milliseconds(sql, {"Sextant": {}})
    return times["Sextant"], times[PEER]


def warm_if_both_finish(race: Race, sql: str) -> tuple[float, float] | str:
    """Or why the query is left out. Many of SQLStorm's queries cut through ties, so only the number
    of rows is compared here; tests/sql/test_sqlstorm.py compares the answers."""
    runners = (
        lambda: race.peer.execute(sql).to_arrow_table(),
        lambda: race.server.client.execute(sql, timeout=PATIENCE * 10),
    )
    alarm = threading.Timer(PATIENCE, race.peer.interrupt)
    alarm.start()
    try:
        expected = runners[0]().num_rows
    except duckdb.Error as error:
        return f"{PEER}: {error}"
    finally:
        alarm.cancel()
    try:
        if (rows := runners[1]().num_rows) != expected:
            return f"{rows} rows, and {expected} from {PEER}"
    except grpc.RpcError as error:
        return f"Sextant: {error.details()}"
    theirs, ours = in_turns(runners, race.runs)
    return ours, theirs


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
    parser.add_argument("suite", nargs="?", choices=SUITES, default="tpch")
    parser.add_argument("--queries", type=int, nargs="+", help="default: all")
    parser.add_argument("--cold", action="store_true", help="beside DuckDB on the Parquet files")
    return parser.parse_args()


def main() -> None:
    given = arguments()
    tables = given.suite.removeprefix("sqlstorm-")
    suite = getattr(tpc, tables)(given.scale)
    is_tpc = given.suite == tables
    queries = suite.queries if is_tpc else tpc.numbered_queries(CORPUS / "sqlstorm" / tables)
    if not queries or (given.cold and not is_tpc):
        raise SystemExit(f"SQLStorm's queries must be in {CORPUS}, and are timed only when warm")
    with loaded(suite, given) as race:
        print(f"{given.suite} at scale factor {given.scale:g}, {given.threads} threads")
        print(f"{'query':<16}{'Sextant, ms':>12}{PEER + ', ms':>18}{'ratio':>8}")
        if given.cold:
            race.server.stop()
        times = {}
        for number in given.queries or queries:
            sql = queries[number]
            if given.cold:
                times[number] = cold(race, suite, sql, given.threads)
            elif is_tpc:
                times[number] = warm(race, sql)
            elif isinstance(outcome := warm_if_both_finish(race, sql), str):
                print(f"Q{number} is left out: {outcome.splitlines()[0][:80]}")
                continue
            else:
                times[number] = outcome
            print_line(f"Q{number}", *times[number])
        print_line(
            f"geomean of {len(times)}", *map(geometric_mean, zip(*times.values(), strict=True))
        )
        worst = max(times, key=lambda number: times[number][0] / times[number][1])
        print_line(f"worst, Q{worst}", *times[worst])
        if not given.cold:
            peak = race.server.resident_bytes(peak=True) / 2**30
            print(f"The server's peak resident size: {peak:.2f} GiB")


if __name__ == "__main__":
    main()
