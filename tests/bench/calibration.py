"""Fits an engine's weights on TPC-H and synthetic queries, as those of the built-in profiles are."""

import argparse
import os
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.engines.engines import NAMES
from tests.support import tpc
from tests.support.postgres import load_suite, postgres
from tests.support.server import Server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=NAMES)
    parser.add_argument("--scale", type=float, default=1)
    options = parser.parse_args()
    suite = tpc.tpch(options.scale)
    with ExitStack() as stack:
        server = stack.enter_context(Server(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
        target = str(suite.folder)
        if options.engine == "postgres":
            connection = stack.enter_context(postgres())
            load_suite(connection, suite)
            connection.execute("VACUUM")
            target = connection.info.dsn
        python, environment = client_environment(options.engine)
        files = sorted(suite.folder.glob("q*.sql"))
        for words in (["import"], ["calibrate", "--name", "fitted", "-f", *map(str, files)]):
            where = [options.engine, target, "--server", server.address]
            command = [python, "-m", "sextant_client", words[0], *where, *words[1:]]
            subprocess.run(command, env=os.environ | environment, check=True)


if __name__ == "__main__":
    main()
