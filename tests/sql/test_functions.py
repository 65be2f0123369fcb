from pathlib import Path

import grpc
import psycopg
import pytest

from tests.sql.answers import difference

SETUP, EXPRESSIONS = (Path(__file__).parent / "functions.sql").read_text().split(";\n\n")
LINES = EXPRESSIONS.splitlines()


@pytest.fixture(scope="module")
def sample(module_server, oracle):
    oracle.execute(SETUP)
    module_server.script(SETUP)
    return module_server.client


@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("fails ")])
def test_values_equal_postgres(sample, oracle, line):
    query = f"SELECT {line} FROM sample"
    # Only the binary form of a real says exactly which number it is.
    expected = oracle.execute(query, binary=True).fetchall()
    for settings in ({}, {"segments": 3, "batch_rows": 1}, {"batch_rows": 1, "operator_memory": 1}):
        assert difference(sample.rows(query, **settings), expected, ordered=False) is None


@pytest.mark.parametrize("line", [line for line in LINES if line.startswith("fails ")])
def test_fails_as_in_postgres(sample, oracle, line):
    query = f"SELECT {line.removeprefix('fails ')} FROM sample"
    with pytest.raises((psycopg.DataError, psycopg.NotSupportedError)):
        oracle.execute(query)
    sample.plan(query)
    with pytest.raises(grpc.RpcError) as raised:
        sample.rows(query)
    assert raised.value.code() in (grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.OUT_OF_RANGE)
