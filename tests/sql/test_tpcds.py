import pytest

from tests.sql.answers import difference
from tests.sql.conditions import SPILLING
from tests.support import tpc

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def suite():
    return tpc.tpcds(0.1)


@pytest.fixture(scope="module")
def duck(suite):
    db = suite.in_duckdb()
    db.execute("SET integer_division = true")
    db.execute("SET default_null_order = 'nulls_last_on_asc_first_on_desc'")
    return db


@pytest.fixture(scope="module")
def loaded(module_server, suite):
    module_server.load(suite)
    return module_server.client


@pytest.mark.parametrize("number", range(1, 100))
def test_answers_equal_duckdb(loaded, suite, duck, number):
    query = suite.queries[number]
    expected = duck.execute(query).fetchall()
    for settings in ({}, {"segments": 3}, SPILLING):
        rows = loaded.rows(query, verify_plans="true", timeout=120, **settings)
        assert difference(rows, expected, ordered=True) is None, settings
