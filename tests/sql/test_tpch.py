import pytest

from tests.sql.answers import difference
from tests.sql.conditions import SPILLING
from tests.support import tpc
from tests.support.server import Server

QUERIES = range(1, 23)
# In the dialect of Virtuoso, whose authors' account of this query the top-k rules follow.
TOP_ORDERS = """
SELECT TOP 100 c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, SUM ( l_quantity )
FROM customer, orders, lineitem
WHERE o_orderkey IN
  ( SELECT l_orderkey FROM lineitem GROUP BY l_orderkey HAVING SUM ( l_quantity ) > {} )
AND c_custkey = o_custkey AND o_orderkey = l_orderkey
GROUP BY c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice
ORDER BY o_totalprice DESC, o_orderdate
"""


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


@pytest.mark.parametrize(
    "batch", [{}, {"batch_rows": 2}, SPILLING], ids=["usual-batches", "tiny-batches", "spilling"]
)
@pytest.mark.parametrize("segments", [1, 3, 8])
@pytest.mark.parametrize("number", QUERIES)
def test_answers_equal_duckdb(loaded, suite, answers, number, segments, batch):
    rows = loaded.rows(suite.queries[number], segments=segments, verify_plans="true", **batch)
    assert difference(rows, answers[number], ordered=True) is None


@pytest.mark.parametrize("threshold", [150, 270, 312])
def test_top_orders_with_and_without_a_bound(loaded, suite, threshold):
    query = TOP_ORDERS.format(threshold)
    expected = suite.in_duckdb().execute(f"{query.replace('TOP 100', '')} LIMIT 100").fetchall()
    for settings in ({}, {"disabled_rules": "top_k_pushdown"}, {"segments": 3, "batch_rows": 16}):
        assert difference(loaded.rows(query, **settings), expected, ordered=True) is None
