"""Queries whose working set is several times the memory limit."""

import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pyarrow.compute as pc
import pytest

from tests.support.disk_faults import DiskFaults
from tests.support.failure import fails
from tests.support.paths import SANITIZED
from tests.support.server import Server

ROWS = """SELECT i, i::bigint * 7919 % 300007 AS k,
    'a text that is not short ' || (i % 250000) AS s,
    CASE WHEN i % 11 > 0 THEN i % 1000 END AS v FROM generate_series(1, 600000) g(i)"""
QUERIES = {
    "grouping": """SELECT count(*), sum(n * n), max(s), sum(total)
        FROM (SELECT s, count(*) AS n, sum(v) AS total FROM t GROUP BY s) g""",
    "rollup": """SELECT count(*), count(k), sum(n), max(top)
        FROM (SELECT k, count(*) AS n, max(s) AS top FROM t GROUP BY ROLLUP (v, k)) g""",
    "ordered-aggregate": """SELECT count(*), max(list), sum(length(list)) FROM
        (SELECT k, string_agg(s, ',' ORDER BY i) AS list FROM t GROUP BY k) g""",
    "growing-states": """SELECT count(*), sum(length(list)), sum(middle) FROM
        (SELECT i % 999, string_agg(s || s || s, ',') AS list, median(k) AS middle
         FROM t GROUP BY 1) g""",
    "join": """SELECT count(*), sum(a.i - b.v), max(a.s || b.s)
        FROM t a JOIN t b ON a.k = b.k AND a.s <= b.s""",
    "full-join": """SELECT count(*), count(a.s), count(b.s), max(a.s), max(b.s)
        FROM t a FULL JOIN t b ON a.i = b.i + 1000""",
    "not-in": "SELECT count(*) FROM t WHERE s || '0' NOT IN (SELECT s FROM t)",
    "not-in-with-null": """SELECT count(*) FROM t
        WHERE s || '0' NOT IN (SELECT CASE WHEN i <> 5 THEN s END FROM t)""",
    "sort": "SELECT v, s, i FROM t ORDER BY v DESC NULLS FIRST, s, i OFFSET 599000",
    "window": """SELECT sum(r * i), max(before) FROM (SELECT i, rank() OVER w AS r,
        lag(s) OVER w AS before FROM t WINDOW w AS (PARTITION BY v ORDER BY s, i)) ranked""",
}


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    return DiskFaults(tmp_path_factory.mktemp("disk") / "faults")


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    with Server(folder) as roomy:
        for first in range(0, 600_000, 50_000):
            rows = f"{ROWS} WHERE i > {first} AND i <= {first + 50_000}"
            roomy.client.execute(f"INSERT INTO t {rows}" if first else f"CREATE TABLE t AS {rows}")
    return folder


def limited(filled, tmp_path_factory, megabytes, **options):
    folder = shutil.copytree(filled, tmp_path_factory.mktemp("copy") / "data")
    return Server(folder, "--memory-limit", f"{megabytes}MB", "--executor-threads", 2, **options)


@pytest.fixture(scope="module")
def small(filled, tmp_path_factory, faults):
    with limited(filled, tmp_path_factory, 48, environment=faults.environment) as server:
        yield server


@pytest.fixture(scope="module")
def duck():
    return duckdb.connect().execute(f"CREATE TABLE t AS {ROWS}")


def open_spill_files(server):
    links = [link.resolve() for link in Path(f"/proc/{server.process.pid}/fd").iterdir()]
    return [link for link in links if link.is_relative_to(server.data_dir / "spill")]


def megabytes_spilled(server, query):
    [totals] = server.client.rows(f"EXPLAIN ANALYZE {query}")[-1]
    return float(re.search(r"spilled: ([\d.]+) MB", totals)[1])


@pytest.mark.parametrize("segments", [1, 3, 8])
@pytest.mark.parametrize("name", QUERIES)
def test_a_query_past_the_limit_spills_and_cleans_up(small, duck, name, segments):
    expected = duck.execute(QUERIES[name]).fetchall()
    assert small.client.rows(QUERIES[name], segments=segments) == expected
    assert not open_spill_files(small)
    assert not list((small.data_dir / "spill").iterdir())


@pytest.mark.parametrize("name", ["grouping", "join", "sort", "window"])
def test_two_queries_share_the_limit(small, duck, name):
    query = QUERIES[name]
    assert megabytes_spilled(small, query) > 1
    expected = duck.execute(query).fetchall()
    with ThreadPoolExecutor() as pool:
        # With a head start, the first has sized its tables as if it were alone.
        for head_start in (0, 0.05):
            first = pool.submit(small.client.rows, query)
            time.sleep(head_start)
            assert small.client.rows(query) == expected
            assert first.result() == expected


@pytest.mark.parametrize("name", ["grouping", "join", "sort", "window"])
def test_explain_analyze_says_how_much_spilled(small, name):
    assert megabytes_spilled(small, QUERIES[name]) > 1


def test_a_spilled_join_keeps_the_order_that_its_plan_promises(small, duck):
    query = """SELECT g.i, t.s FROM (SELECT i FROM t ORDER BY i DESC LIMIT 590000) g
        LEFT JOIN t ON t.i = g.i + 1 ORDER BY g.i DESC OFFSET 589000"""
    for seed in range(4):
        rows = small.client.rows(query, operator_memory=1 << 20, cost_seed=seed)
        assert rows == duck.execute(query).fetchall()


def test_a_full_disk_fails_that_query_alone(small, duck, faults):
    with faults.failing("full", small.data_dir / "spill"):
        with fails("RESOURCE_EXHAUSTED", "cannot spill", "No space left"):
            small.client.execute(QUERIES["sort"])
        assert small.client.rows("SELECT max(i) FROM t") == [(600_000,)]
    assert small.metrics()['sextant_executor_memory_bytes{use="queries"}'] == 0
    assert not open_spill_files(small)
    assert small.client.rows(QUERIES["sort"]) == duck.execute(QUERIES["sort"]).fetchall()


def test_all_the_queries_at_once_finish(small, duck):
    with ThreadPoolExecutor(len(QUERIES)) as pool:
        answers = list(pool.map(small.client.rows, QUERIES.values()))
    assert answers == [duck.execute(query).fetchall() for query in QUERIES.values()]
    assert small.metrics()['sextant_executor_memory_bytes{use="queries"}'] == 0


def test_more_threads_need_no_more_memory(filled, tmp_path, duck):
    folder = shutil.copytree(filled, tmp_path / "data")
    with Server(folder, "--memory-limit", "48MB", "--executor-threads", 32) as server:
        for name in ("grouping", "join", "window"):
            assert server.client.rows(QUERIES[name]) == duck.execute(QUERIES[name]).fetchall()


@pytest.mark.parametrize(
    ("streams", "half", "limit", "threads"),
    [
        pytest.param(False, 350_000, 64e6, 2, id="summed"),
        pytest.param(True, 350_000, 64e6, 2, id="streamed"),
        # Here what the allocator keeps for each thread would outgrow the allowance.
        pytest.param(False, 1_400_000, 256e6, 8, id="large", marks=pytest.mark.slow),
    ],
)
def test_queries_whose_largest_partition_fills_the_memory_take_turns(
    tmp_path, streams, half, limit, threads
):
    copies = 6
    query = "SELECT row_number() OVER (PARTITION BY k ORDER BY s) AS r FROM f"
    if not streams:
        query = f"SELECT sum(r)::bigint AS r FROM ({query}) y"
    with Server(tmp_path) as roomy:
        # The even rows share one key, and each odd row has its own.
        roomy.client.execute(f"""CREATE TABLE f AS SELECT i % 2 * i AS k,
            'user-' || i * 104729::bigint % 2999999 || '@example.com' AS s
            FROM generate_series(1, {2 * half}) g(i)""")
    with Server(tmp_path, "--memory-limit", int(limit), "--executor-threads", threads) as server:

        def total(_):
            return pc.sum(server.client.execute(query)["r"]).as_py()

        idle = server.resident_bytes()
        with ThreadPoolExecutor(copies) as pool:
            totals = list(pool.map(total, range(copies)))
        assert totals == [half * (half + 1) // 2 + half] * copies
        assert SANITIZED or server.resident_bytes(peak=True) - idle < limit + 128e6
