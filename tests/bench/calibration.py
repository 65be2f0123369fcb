"""Fits an engine's weights on TPC-H and synthetic queries, as for the built-in profiles."""

import argparse
import subprocess
import sys
import tempfile
import timeit
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from sextant_client import Client
from sextant_client.calibrating import cost_parts, fit

from tests.engines.engines import NAMES
from tests.support import tpc
from tests.support.drivers import environment
from tests.support.postgres import load_suite, postgres
from tests.support.server import Server


def fit_own_executor(server: Server, suite: tpc.Suite) -> None:
    """Other weights are relative to the executor's, so its factors should all be near 1."""
    server.load(suite)
    client = Client(server.address)
    weights = client.profile("sextant").weights
    parts, times = [], []
    for sql in suite.queries.values():
        for rules in ("", "lookup_join", "lookup_join,runtime_filters,stream_aggregate"):
            settings = {"disabled_rules": rules}
            run = partial(client.execute, sql, settings=settings)
            times.append(min(timeit.repeat(run, number=1, repeat=3)) * 1e9)
            parts.append(cost_parts(client.plan(sql, settings=settings), weights))
    overall = fit([{"all": sum(part.values())} for part in parts], times)["all"]
    print(f"A unit of cost takes {overall:.2f} ns. Each part, against that:")
    factors = fit(parts, times, prior=overall)
    for name in sorted({name for part in parts for name in part}):
        print(f"  {name:<10}{factors[name] / overall:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=[*NAMES, "sextant"])
    parser.add_argument("--scale", type=float, default=1)
    options = parser.parse_args()
    suite = tpc.tpch(options.scale)
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        server = stack.enter_context(Server(Path(folder)))
        if options.engine == "sextant":
            fit_own_executor(server, suite)
            return
        target = str(suite.folder)
        if options.engine == "postgres":
            connection = stack.enter_context(postgres())
            load_suite(connection, suite)
            connection.execute("VACUUM")
            target = connection.info.dsn
        files = sorted(suite.folder.glob("q*.sql"))
        for words in (["import"], ["calibrate", "--name", "fitted", "-f", *map(str, files)]):
            where = [options.engine, target, "--server", server.address]
            command = [sys.executable, "-m", "sextant_client", words[0], *where, *words[1:]]
            variables = environment(options.engine, for_speed=True)
            subprocess.run(command, env=variables, cwd=folder, check=True)


if __name__ == "__main__":
    main()
