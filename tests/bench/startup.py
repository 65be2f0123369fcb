"""The time and memory that a server needs to start, by the number of tables with statistics."""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tests.support.client import Client
from tests.support.server import Server
from tests.support.statistics import column

COLUMNS = [f"c{number}" for number in range(10)]
STATISTICS = {"rows": 1e6, "columns": {name: column(1, 5000, 5000) for name in COLUMNS}}


def add_table(client: Client, number: int) -> None:
    client.execute(f"CREATE FOREIGN TABLE t{number} ({' int, '.join(COLUMNS)} int)")
    client.push(f"t{number}", STATISTICS)


def start(folder: Path) -> tuple[float, int]:
    began = time.perf_counter()
    with Server(folder) as server:
        server.client.plan("SELECT 1")
        return time.perf_counter() - began, server.resident_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, nargs="+", default=[0, 10_000, 100_000])
    options = parser.parse_args()
    print(f"{'tables':>10}{'seconds':>10}{'MB':>10}")
    with tempfile.TemporaryDirectory() as name:
        made = 0
        for tables in sorted(options.tables):
            with Server(Path(name)) as server, ThreadPoolExecutor(4) as pool:
                list(pool.map(partial(add_table, server.client), range(made, tables)))
            made = tables
            seconds, resident = min(start(Path(name)) for _ in range(3))
            print(f"{tables:>10,}{seconds:>10.2f}{resident / 1e6:>10.0f}", flush=True)


if __name__ == "__main__":
    main()
