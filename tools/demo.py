"""Starts a server, pushes statistics of TPC-H, asks for plans, and speeds up PostgreSQL."""

import tempfile
from pathlib import Path
from statistics import median

from tests.support import tpc
from tests.support.server import Server
from tools import proxy_demo, stale_statistics

SCALE = 0.1
SEGMENTS = 8
SHOWN = 3


def heading(text: str) -> None:
    print(f"\n{text}\n{'=' * len(text)}\n", flush=True)


def plan_tpch(server: Server, suite: tpc.Suite) -> None:
    heading(f"Pushing statistics of TPC-H's Parquet files, at scale factor {SCALE}")
    server.push(suite)
    print(server.cli("stats", "show", "orders").stdout)

    heading(f"Planning its 22 queries for {SEGMENTS} segments")
    print("query  fragments  estimated rows  planning")
    for number, sql in suite.queries.items():
        plans = [server.client.plan(sql, segments=SEGMENTS) for _ in range(5)]
        plan, micros = plans[0], median(plan.planning_micros for plan in plans)
        print(f"{number:>5}{len(plan.fragments):>11}{plan.rows:>16,.0f}{micros:>7.0f} µs")

    heading(f"The plan of query {SHOWN}")
    print(suite.queries[SHOWN], end="\n\n")
    print(server.client.plan(suite.queries[SHOWN], segments=SEGMENTS, text=True).text)


def main() -> None:
    suite = tpc.tpch(SCALE)
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        print(f"A server is listening on {server.address}.")
        plan_tpch(server, suite)
        heading("Predicting the rows that statistics have not seen")
        stale_statistics.show(server)
    heading("An unchanged query on PostgreSQL, through `sextant proxy`")
    proxy_demo.show()
    print("\nTo run a server of your own: build/bin/sextant serve --data-dir DIR")


if __name__ == "__main__":
    main()
