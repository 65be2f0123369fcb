"""An engine as a user has it: loaded, tuned, and imported into a server of its own."""

import argparse
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet
from sextant_client import Client, import_tables
from sextant_client.connections import OPENERS

from tests.bench._workloads import NAMES, Workload, workload
from tests.same_engine.sessions import ENGINES, find_driver
from tests.support.postgres import copy_rows, postgres
from tests.support.server import Server

# For a database that fits in memory. The default work_mem would spill most hash joins.
TUNED = {
    "shared_buffers": "2GB",
    "effective_cache_size": "8GB",
    "work_mem": "128MB",
    "random_page_cost": "1.1",
    "max_wal_size": "8GB",
}


@dataclass(frozen=True)
class User:
    client: Client
    connection: Any
    queries: dict[int, list[str]]


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("engine", choices=ENGINES)
    parser.add_argument("workload", choices=NAMES)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--queries", type=int, nargs="+", help="default: all")
    parser.add_argument("--every", type=int, default=1, help="take only one query in so many")
    parser.add_argument("--pin", action="store_true", default=None, help="as in run(pin=True)")
    parser.add_argument("--time-out", type=float, default=10, help="seconds")
    return parser


@contextmanager
def _loaded(engine: str, work: Workload) -> Iterator[Any]:
    if engine == "duckdb":
        yield work.suite.in_duckdb()
    elif engine == "postgres":
        with postgres(TUNED) as connection:
            statements = [each for each in work.schema.split(";") if each.strip()]
            tables = [each for each in statements if re.search("CREATE TABLE", each)]
            connection.execute(";".join(tables))
            for table, path in work.suite.files.items():
                copy_rows(connection, table, pyarrow.parquet.read_table(path))
            connection.execute(";".join(each for each in statements if each not in tables))
            connection.execute("VACUUM ANALYZE")
            yield connection
    else:
        with OPENERS[engine](str(work.suite.folder)) as connection:
            yield connection


@contextmanager
def user(arguments: argparse.Namespace) -> Iterator[User]:
    find_driver(arguments.engine, for_speed=True)
    work = workload(arguments.workload, arguments.scale)
    numbers = arguments.queries or list(work.queries)[:: arguments.every]
    with (
        _loaded(arguments.engine, work) as connection,
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        Client(server.address) as client,
    ):
        import_tables(client, connection)
        if arguments.engine == "postgres":
            connection.execute(f"SET statement_timeout = {round(arguments.time_out * 1000)}")
        yield User(client, connection, {number: work.queries[number] for number in numbers})
