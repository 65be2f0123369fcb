"""The proxy's cost beside PgBouncer's, its memory, and its gain beside that of `run`."""

import argparse
import re
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from statistics import geometric_mean, median

import psycopg
from psycopg.conninfo import make_conninfo
from sextant_client import run

from tests.bench._users import user
from tests.bench._workloads import VARIANTS
from tests.bench.engines import RUNS, timed
from tests.proxy.wire import Wire, query
from tests.support.postgres import postgres
from tests.support.proxy import Proxy, client_program, free_port, pgbouncer

CLIENTS = 8
IDLE_CLIENTS = 1000
_COMPARED_VALUE = re.compile(r"(?<=[=<>] )('[^']*'|\d+)(?![\w.])")


@contextmanager
def database() -> Iterator[str]:
    port = str(free_port())
    settings = {"listen_addresses": "127.0.0.1", "port": port, "max_connections": "1100"}
    with postgres(settings):
        dsn = make_conninfo(host="127.0.0.1", port=port, user="test", dbname="postgres")
        client_program("pgbench", "--initialize", "--scale", 5, dsn)
        yield dsn


@contextmanager
def proxied(dsn: str) -> Iterator[Proxy]:
    with tempfile.TemporaryDirectory() as folder, Proxy(dsn, "--data-dir", folder) as proxy:
        proxy.await_log("(imported)")
        yield proxy


def throughput() -> None:
    """The routes take turns, so that a change in the machine's load falls on all."""
    print(f"pgbench -S with {CLIENTS} clients, transactions a second; the median of nine runs")
    print("protocol    directly  PgBouncer     proxy  to PgBouncer")
    # In session mode it too keeps one connection for each client, and has the least to do.
    with database() as dsn, pgbouncer(dsn, pool_mode="session") as pooled, proxied(dsn) as proxy:
        for mode in ("simple", "extended", "prepared"):
            rates: dict[str, list[float]] = {dsn: [], pooled: [], proxy.dsn: []}
            for _ in range(9):
                for route, measured in rates.items():
                    report = client_program(
                        "pgbench", "-nS", "-M", mode, "-c", CLIENTS, "-T", 1, route
                    )
                    measured.append(float(re.findall(r"tps = ([\d.]+)", report)[0]))
            direct, theirs, ours = map(median, rates.values())
            print(
                f"{mode:<10}{direct:10,.0f}{theirs:11,.0f}{ours:10,.0f}{ours / theirs:14.2f}",
                flush=True,
            )
        print(f"Calls to Sextant: {proxy.calls:.0f}")


def memory() -> None:
    """With a server inside the proxy's process."""
    with database() as dsn:
        with proxied(dsn) as proxy, Wire(proxy.dsn) as wire:
            print(f"Peak after the start: {proxy.peak_megabytes():.0f} MB")
            start = time.perf_counter()
            sql = (
                "SELECT repeat('x', 10000) FROM pgbench_accounts JOIN pgbench_branches USING (bid)"
            )
            wire.socket.sendall(query(sql))
            size = 0
            while (response := wire.receive()) and response[0] != "Z":
                size += len(response[1])
            seconds = time.perf_counter() - start
            print(
                f"{size / 1e9:.1f} GB of rows, in {seconds:.0f} s: {proxy.peak_megabytes():.0f} MB"
            )
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        with proxied(dsn) as proxy, ExitStack() as clients:
            for _ in range(IDLE_CLIENTS):
                clients.enter_context(Wire(proxy.dsn)).exchange(query("SELECT 1"))
            print(f"{IDLE_CLIENTS:,} idle connections: {proxy.peak_megabytes():.0f} MB")


def prepared(connection: psycopg.Connection, sql: str) -> object:
    """Each value that the query compares with becomes a parameter."""
    values = [each.strip("'") for each in _COMPARED_VALUE.findall(sql)]
    text = _COMPARED_VALUE.sub("%s", sql.replace("%", "%%"))
    return connection.execute(text, values, prepare=True).fetchall()


def gain(arguments: argparse.Namespace) -> None:
    """Each is beside the same way of sending the query as written."""
    with ExitStack() as stack:
        me = stack.enter_context(user(arguments))
        dsn = me.connection.info.dsn
        proxy = stack.enter_context(proxied(dsn))
        options = f"-c statement_timeout={round(arguments.time_out * 1000)}"
        direct, through = (
            stack.enter_context(psycopg.connect(each, autocommit=True, options=options))
            for each in (dsn, proxy.dsn)
        )
        ways: list[Callable[[str], object]] = [
            lambda sql: me.connection.execute(sql).fetchall(),
            partial(run, me.client, me.connection),
            partial(prepared, direct),
            partial(prepared, through),
        ]
        print("query  written, ms  gain: run  prepared, through the proxy")
        gains = []
        for number, variants in me.queries.items():
            seconds = [0.0] * len(ways)
            for turn in range(RUNS):
                for place, way in enumerate(ways):
                    _, elapsed = timed(partial(way, variants[turn % VARIANTS]))
                    seconds[place] += elapsed * (turn >= RUNS - VARIANTS)
            gains.append((seconds[0] / seconds[1], seconds[2] / seconds[3]))
            print(
                f"Q{number:<6}{seconds[0] / VARIANTS * 1000:11.1f}",
                *(f"{each:10.2f}" for each in gains[-1]),
                flush=True,
            )
        by_run, by_proxy = map(geometric_mean, zip(*gains, strict=True))
        print(f"Settled gain, geometric mean: {by_run:.2f} by run, {by_proxy:.2f} by the proxy")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", choices=("throughput", "memory", "gain"), help="default: all"
    )
    parser.add_argument("--workload", default="market", help="for the gain, as in `engines`")
    parser.add_argument("--scale", type=float, default=0.5)
    parser.set_defaults(engine="postgres", queries=None, every=1, time_out=3)
    arguments = parser.parse_args()
    parts: dict[str, Callable[[], None]] = {
        "throughput": throughput,
        "memory": memory,
        "gain": partial(gain, arguments),
    }
    for name in arguments.parts or parts:
        parts[name]()
        print()


if __name__ == "__main__":
    main()
