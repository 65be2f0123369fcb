import pytest

from tests.sql.answers import difference
from tests.support import tpc
from tests.support.server import Server

QUERIES = range(1, 23)


@pytest.fixture(scope="module", params=[0.01, pytest.param(0.1, marks=pytest.mark.slow)])
def suite(request):
    return tpc.tpch(request.param)


@pytest.fixture(scope="module")
def answers(suite):
    db = suite.in_duckdb()
    return {number: db.execute(query).fetchall() for number, query in suite.queries.items()}


@pytest.fixture(scope="module", params=[4, 1], ids="{}-threads".format)
def loaded(request, suite, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data"), "--executor-threads", request.param) as server:
        server.load(suite)
        yield server.client


@pytest.mark.parametrize("batch", [{}, {"batch_rows": 2}], ids=["usual-batches", "tiny-batches"])
@pytest.mark.parametrize("segments", [1, 3, 8])
@pytest.mark.parametrize("number", QUERIES)
def test_answers_equal_duckdb(loaded, suite, answers, number, segments, batch):
    rows = loaded.rows(suite.queries[number], segments=segments, verify_plans="true", **batch)
    assert difference(rows, answers[number], ordered=True) is None
