from pathlib import Path

import pytest

from tests.sql.answers import difference
from tests.sql.conditions import hostile_settings

SETUP, QUERIES = (Path(__file__).parent / "language.sql").read_text().split(";\n\n")


@pytest.fixture(scope="module")
def sample(module_server, oracle):
    oracle.execute(SETUP)
    module_server.script(SETUP)
    return module_server.client


@pytest.mark.parametrize("line", QUERIES.splitlines())
def test_rows_equal_postgres(sample, oracle, line):
    ours, _, theirs = line.partition(" <=> ")
    expected = oracle.execute(theirs or ours).fetchall()
    for settings in hostile_settings(seeds=3):
        rows = sample.rows(ours, **settings)
        assert difference(rows, expected, ordered=line.endswith("-- ordered")) is None, settings
