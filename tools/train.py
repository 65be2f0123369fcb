"""Runs a typical workload on an instrumented build, for profile-guided optimization.

The workload is this project's own `market`, so that no standard benchmark is favoured.
"""

import tempfile
from pathlib import Path

import duckdb
from sextant_client import Client

from tests.bench._workloads import Workload, workload
from tests.support.server import Server

SCALE = 0.1
ROUNDS = 5  # the queries are planned this many times, and run once
ENGINES = ("postgres", "duckdb")


def plan_queries(server: Server, market: Workload) -> None:
    with Client(server.address) as client:
        for width in range(100, 100 + ROUNDS):  # a new setting keeps the plan cache from answering
            for sql in (sql for texts in market.queries.values() for sql in texts):
                client.plan(sql, settings={"segments": 8, "text_width": width})
                for engine in ENGINES:
                    settings = {"dialect": engine, "text_width": width}
                    client.plan(sql, engine=engine, render=["sql"], settings=settings)


def run_queries(server: Server, market: Workload, folder: Path) -> None:
    server.load(market.suite)
    for texts in market.queries.values():
        server.client.execute(texts[0])
    for table, path in market.suite.files.items():
        duckdb.read_parquet(str(path)).write_csv(str(folder / "rows.csv"))
        server.cli("load", f"{table}_from_csv", folder / "rows.csv")


def main() -> None:
    market = workload("market", SCALE)
    with tempfile.TemporaryDirectory() as folder:
        with Server(Path(folder, "foreign")) as server:
            server.push(market.suite)
            plan_queries(server, market)
        with Server(Path(folder, "owned")) as server:
            run_queries(server, market, Path(folder))


if __name__ == "__main__":
    main()
