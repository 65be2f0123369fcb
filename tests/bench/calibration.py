"""Fits an engine's weights on TPC-H and synthetic queries, as for the built-in profiles."""

import argparse
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.engines.engines import NAMES
from tests.support import tpc
from tests.support.drivers import environment
from tests.support.postgres import load_suite, postgres
from tests.support.server import Server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=NAMES)
    parser.add_argument("--scale", type=float, default=1)
    options = parser.parse_args()
    suite = tpc.tpch(options.scale)
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        server = stack.enter_context(Server(Path(folder)))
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
