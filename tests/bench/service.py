"""Plans of TPC-H a second: in the library, and over gRPC: quiet, secured, busy, many tables."""

import argparse
import os
import secrets
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from tests.support import tpc
from tests.support.certificates import Authority
from tests.support.paths import BUILD
from tests.support.server import Server

CLIENTS = 64
CORES = len(os.sched_getaffinity(0))
HEAVY = "SELECT count(DISTINCT i % 1000003) FROM generate_series(1, 50000000) g(i)"


@contextmanager
def repeating(*tasks: Callable[[], object]) -> Iterator[None]:
    done = threading.Event()

    def repeat(task: Callable[[], object]) -> None:
        while not done.wait(0.01):
            task()

    with ThreadPoolExecutor(len(tasks)) as pool:
        running = [pool.submit(repeat, task) for task in tasks]
        try:
            yield
        finally:
            done.set()
        for future in running:
            future.result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=5, help="for each case")
    parser.add_argument("--tables", type=int, default=100_000)
    options = parser.parse_args()
    subprocess.run(["ninja", "-C", BUILD, "--quiet", "plan_load"], check=True)
    suite = tpc.tpch(0.1)

    def measure(label: str, *words: object, server: Server | None = None, **variables: str) -> None:
        """The clients share the cores, so only the CPU time shows what the server could do."""
        before = server.cpu_seconds() if server else 0
        command = [
            BUILD / "bin" / "plan_load",
            *words,
            options.seconds,
            *suite.folder.glob("q*.sql"),
        ]
        environment = os.environ | variables
        rate, late = subprocess.check_output(list(map(str, command)), env=environment).split()
        busy = (server.cpu_seconds() - before) / options.seconds if server else CORES
        alone = int(rate) * CORES / busy
        print(f"{label:<34}{int(rate):>10,}{float(late):>10.1f}{alone:>18,.0f}", flush=True)

    print(f"{'':<34}{'plans/s':>10}{'p99, ms':>10}{'by its CPU time':>18}")
    with tempfile.TemporaryDirectory() as name:
        data, access = Path(name, "data"), Path(name, "access")
        with Server(data) as server:
            server.push(suite)
        measure(f"library, {CORES} threads", "library", data, CORES)
        authority, token = Authority(Path(name, "authority")), secrets.token_hex(16)
        access.write_text(f"engine plan token:{token}\n")
        with Server(data, *authority.flags("server"), "--access-file", access) as server:
            trust = {"TRUSTED_CA": str(authority.certificate), "SEXTANT_TOKEN": token}
            measure(
                "gRPC with TLS and a token", "grpc", server.address, CLIENTS, server=server, **trust
            )
        with Server(data) as server:
            client, load = server.client, ("grpc", server.address, CLIENTS)
            measure(f"gRPC, {CLIENTS} clients", *load, server=server)
            server.script("CREATE FOREIGN TABLE pushed (k int)")
            heavy = [lambda: client.execute(HEAVY)] * CORES
            with repeating(*heavy, lambda: client.push("pushed", {"rows": 1000})):
                measure("  with queries and pushes", *load, server=server)
            server.script(
                "".join(f"CREATE FOREIGN TABLE t{i} (k int);" for i in range(options.tables))
            )
            measure(f"  with {options.tables:,} more tables", *load, server=server)


if __name__ == "__main__":
    main()
