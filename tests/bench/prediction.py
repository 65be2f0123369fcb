"""Replays real tables: statistics stop at a random instant, and a query asks for recent rows later.

The query comes 6 hours to 7 days after the statistics, and asks for the rows of that whole wait, of
its second half, or of its last quarter. Every instant gets a new table, pushed once.
"""

import argparse
import random
import sys
import tempfile
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import pyarrow as pa
from pyarrow import csv, parquet

from tests.support.paths import CORPUS
from tests.support.q_error import HEADINGS, q_error, summary
from tests.support.server import Server

COLUMNS = {"posts": "CreationDate", "badges": "Date", "users": "CreationDate"}
WAITS = [timedelta(hours=6), timedelta(days=1), timedelta(days=3), timedelta(days=7)]
WINDOWS = {"the whole wait": 1.0, "its second half": 0.5, "its last quarter": 0.25}
LEAST_HISTORY = timedelta(days=90)
COUNTED = "adaptive, with a count"


def replay(
    server: Server, times: list[datetime], stop: datetime, file: Path
) -> Iterator[tuple[str, str, float]]:
    """The method, the window and the q-error of each estimate."""
    known = pa.array(times[: bisect_right(times, stop)], pa.timestamp("us"))
    parquet.write_table(pa.table({"created": known}), file)
    server.cli("stats", "push", "events", file, "--set", f"now={stop}")

    def errors(label: str, method: str, now: datetime) -> Iterator[tuple[str, str, float]]:
        for window, share in WINDOWS.items():
            since = now - (now - stop) * share
            truth = bisect_right(times, now) - bisect_right(times, since)
            query = f"SELECT * FROM events WHERE created > TIMESTAMP '{since}'"
            plan = server.client.plan(query, now=now, time_prediction=method, feedback="off")
            yield label, window, q_error(plan.rows, truth)

    for wait in WAITS:
        for method in ("off", "mirror", "adaptive"):
            yield from errors(method, method, stop + wait)
    for wait in WAITS:
        server.client.push("events", {"rows": bisect_right(times, stop + wait)}, now=stop + wait)
        yield from errors(COUNTED, "adaptive", stop + wait)
    server.client.execute("DROP TABLE events")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--instants", type=int, default=100, help="for each table")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not (CORPUS / "stats").is_dir():
        sys.exit("This benchmark needs ../shared/corpus/stats")

    chance = random.Random(options.seed)
    errors: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder) / "data") as server:
        for table, column in COLUMNS.items():
            times = sorted(csv.read_csv(CORPUS / "stats" / f"{table}.csv")[column].to_pylist())
            seconds = int((times[-1] - WAITS[-1] - times[0] - LEAST_HISTORY).total_seconds())
            for _ in range(options.instants):
                stop = times[0] + LEAST_HISTORY + timedelta(seconds=chance.randrange(seconds))
                file = Path(folder) / "events.parquet"
                for method, window, error in replay(server, times, stop, file):
                    for group in ("all queries", f"rows of {window}", table):
                        errors[group][method].append(error)

    for group in ("all queries", *(f"rows of {window}" for window in WINDOWS), *COLUMNS):
        print(f"\n{group:<28}{HEADINGS}")
        for method, values in errors[group].items():
            print(f"  {method:<26}{summary(values)}")


if __name__ == "__main__":
    main()
