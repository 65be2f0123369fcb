"""Each query of each script gives what PostgreSQL gives, under any settings.

A script makes tables, and then has an empty line and a query a line. A query after "fails " must
fail on both.
"""

from collections.abc import Iterator
from pathlib import Path

import grpc
import psycopg
import pytest

from tests.sql.answers import difference
from tests.sql.conditions import hostile_settings
from tests.support.client import Client
from tests.support.postgres import Connection
from tests.support.server import Server

SCRIPTS = {
    path.stem: path.read_text().split(";\n\n")
    for path in sorted((Path(__file__).parent / "scripts").glob("*.sql"))
}
QUERIES = [
    pytest.param(name, line, id=f"{name}-{number}")
    for name, (_, queries) in SCRIPTS.items()
    for number, line in enumerate(queries.splitlines(), 1)
    if line and not line.startswith("--")
]


@pytest.fixture(scope="module")
def tables(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory, oracle: Connection
) -> Iterator[Client]:
    setup = SCRIPTS[request.param][0]
    oracle.execute(f"DROP SCHEMA public CASCADE; CREATE SCHEMA public; {setup}")
    with Server(tmp_path_factory.mktemp("data")) as server:
        server.script(setup)
        yield server.client


@pytest.mark.parametrize(("tables", "line"), QUERIES, indirect=["tables"])
def test_answer_equals_postgres(tables: Client, oracle: Connection, line: str) -> None:
    query = line.removeprefix("fails ")
    if query == line:
        expected = oracle.execute(query).fetchall()
        for settings in hostile_settings(seeds=3):
            rows = tables.rows(query, **settings)
            assert difference(rows, expected, ordered=False) is None, (query, settings)
        return
    with pytest.raises(psycopg.Error):
        oracle.execute(query)
    for settings in hostile_settings(seeds=1):
        with pytest.raises(grpc.RpcError) as failure:
            tables.rows(query, **settings)
        assert failure.value.code().name in ("INVALID_ARGUMENT", "OUT_OF_RANGE"), settings
