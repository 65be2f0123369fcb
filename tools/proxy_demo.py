"""The demo's last part: one query on a real PostgreSQL, directly and through the proxy."""

import tempfile
import time

import psycopg

from tests.support import tpc
from tests.support.postgres import load_suite, postgres
from tests.support.proxy import Proxy

SCALE = 0.01
QUERY = """SELECT count(*) FROM orders o
WHERE o_orderpriority = '1-URGENT'
  AND o_totalprice > (SELECT avg(o_totalprice) FROM orders WHERE o_custkey = o.o_custkey)"""
RUNS = 3


def print_runs(label: str, dsn: str) -> None:
    times = []
    with psycopg.connect(dsn, autocommit=True) as connection:
        for _ in range(RUNS):
            start = time.perf_counter()
            ((count,),) = connection.execute(QUERY)
            times.append(f"{(time.perf_counter() - start) * 1000:7,.0f} ms")
    print(f"{label:<19}{count:>6}", *times, flush=True)


def show() -> None:
    with postgres() as connection, tempfile.TemporaryDirectory() as folder:
        load_suite(connection, tpc.tpch(SCALE))
        with Proxy(connection.info.dsn, "--data-dir", folder) as proxy:
            print(QUERY, end="\n\n")
            print(f"{'':<19}{'answer':>6}", *(f"{f'run {n + 1}':>10}" for n in range(RUNS)))
            print_runs("directly", connection.info.dsn)
            print_runs("through the proxy", proxy.dsn)
    print("\nThe proxy first tries a query as written, under a time cap, and remembers what won.")
