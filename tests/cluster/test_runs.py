"""What a cluster does with files, parameters, errors, lost workers and cancelled queries."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest
from sextant_client import Client, ParquetFolder, SextantError, import_tables, run
from sextant_client.cluster.running import run_on_cluster
from sextant_client.forms import Wishes
from sextant_client.queries import Query

from tests.cluster.compare import Comparer, sharing_all_tables
from tests.support.cluster import local_cluster
from tests.support.server import Server, await_true

TABLES = """
    CREATE TABLE sales AS
        SELECT i AS id, (i % 500)::int AS shop, (i % 97 / 4)::decimal(9, 2) AS amount,
            ['north', 'North', 'south'][1 + i % 3] AS region,
            DATE '2026-01-01' + (i % 4)::int AS day
        FROM range(20000) t(i);
    CREATE TABLE shops AS
        SELECT i::smallint AS small, i::decimal(12, 3) AS exact, i::text AS name,
            if(i = 7, 'NaN', i::double) AS float
        FROM range(400) t(i);
    CREATE TABLE numbers AS SELECT i FROM range(40000) t(i)"""
# Each worker needs a second or two for the scan's fragment.
SLOW = """SELECT i % 5, count(*), max(sha256(repeat(i::text, 2000))) {}
          FROM numbers GROUP BY 1 ORDER BY 1"""


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as client, sharing_all_tables():
        yield client


@pytest.fixture(scope="module")
def db():
    with duckdb.connect() as connection:
        yield connection.execute(TABLES)


@pytest.fixture
def folder(tmp_path, db):
    (lake := tmp_path / "lake").mkdir()
    db.execute(f"COPY sales TO '{lake}/sales' (FORMAT parquet, PARTITION_BY day)")
    for table in ("shops", "numbers"):
        db.execute(f"COPY {table} TO '{lake}/{table}.parquet' (ROW_GROUP_SIZE 2048)")
    return lake


@pytest.fixture
def api(server, folder):
    with Client(server.address) as connected:
        import_tables(connected, ParquetFolder(folder))
        yield connected


@pytest.mark.parametrize(
    "sql",
    [
        *(
            f"SELECT count(*), sum(amount) FROM sales FULL JOIN shops ON shop = {key}"
            for key in ("small", "exact", "float")
        ),
        "SELECT lower(min(region)), count(*) FROM sales GROUP BY region COLLATE NOCASE",
        """SELECT count(*) FROM sales a JOIN sales b
           ON a.id = b.id + 1 AND a.region COLLATE NOCASE = b.region""",
        "SELECT day, avg(amount), count(DISTINCT shop), sum(id) FROM sales GROUP BY ROLLUP (day)",
        """SELECT id, rank() OVER (PARTITION BY shop ORDER BY id) FROM sales
           ORDER BY id DESC LIMIT 7 OFFSET 3""",
        """WITH t AS MATERIALIZED (SELECT shop, sum(amount) s FROM sales GROUP BY 1)
           SELECT shop FROM t WHERE s = (SELECT max(s) FROM t)""",
        "SELECT count(*) FROM (SELECT float FROM shops ORDER BY 1 DESC LIMIT 9) WHERE float > 397",
        "SELECT count(*) FROM shops a JOIN shops b USING (float) WHERE a.small < 9",
        "SELECT list_sort(list(small))[3], jaccard(min(name), '10') FROM shops",
        "SELECT count(DISTINCT t) FROM (SELECT DISTINCT i, now() AS t FROM numbers)",
        "SELECT * FROM sales WHERE day = DATE '2030-01-01'",
        "SELECT 1 + 1",
        "SELECT max((small, name)) FROM shops",
        """SELECT min(size), max(size) FROM (SELECT DISTINCT shop,
           if(shop < 9, 'low', 'high')::ENUM('low', 'high') AS size FROM sales)""",
        """WITH RECURSIVE r AS (SELECT small FROM shops WHERE small = 1
           UNION ALL SELECT s.small FROM shops s JOIN r ON s.small = r.small * 2) FROM r""",
    ],
)
def test_the_answer_is_one_engines(api, cluster, db, sql):
    outcome = Comparer(api, cluster).compare(db, sql)
    assert outcome.kind == "same", outcome.reason


@pytest.mark.parametrize(
    "value",
    [
        "i",
        "(i % 9973)::smallint",
        "(i % 997 / 10)::decimal(4, 1)",
        "(i * 7919 % 104729 / -7)::decimal(12, 4)",
    ],
)
def test_a_mean_in_two_phases_has_every_digit(api, cluster, db, value):
    """Thousands of groups, in a few of which a division of doubles would be off by a bit."""
    sql = f"""SELECT i % 19 + 19 * n, avg({value}) FROM numbers, range(150) t(n)
              WHERE i % 151 <> n GROUP BY 1 ORDER BY 1"""
    done = run_on_cluster(api, cluster, Query(sql), Wishes())
    assert done.rows == db.execute(sql).to_arrow_table()
    assert max(count.rows for count in done.counts.values()) <= len(done.rows)


def test_parameters(api, cluster, db):
    for sql, values in (
        ("SELECT count(*), max(amount) * ? FROM sales WHERE shop < ?", [2, 10]),
        ("SELECT count(*) FROM sales JOIN shops ON shop = small WHERE region = $r", {"r": "south"}),
    ):
        assert run(api, cluster, sql, values) == db.execute(sql, values).to_arrow_table()


def test_row_groups_are_shared_out_evenly(api, cluster):
    counts = run_on_cluster(api, cluster, Query("SELECT i FROM numbers"), Wishes()).counts
    assert counts[0, 0].rows + counts[0, 1].rows == 40000
    assert abs(counts[0, 0].rows - counts[0, 1].rows) <= 2048


def test_a_pruned_partition_is_not_read(api, cluster, folder):
    (file,) = folder.glob("sales/day=2026-01-02/*")
    # The footer stays, since the table's columns are read from it.
    with file.open("r+b") as stream:
        stream.write(b"PAR1" + b"\xff" * (file.stat().st_size // 2))
    sql = "SELECT count(*), sum(id) FROM sales WHERE dayofmonth(day) % 2 = 1"
    assert run(api, cluster, sql)[0][0].as_py() == 10000
    with pytest.raises(SextantError, match="fragment 0"):
        run(api, cluster, "SELECT sum(id) FROM sales")


def test_a_query_reads_the_files_of_now(api, cluster, db, folder):
    db.execute(f"COPY (SELECT 5 AS i, 'new' AS note) TO '{folder}/numbers.parquet'")
    assert run(api, cluster, "SELECT note FROM numbers").to_pylist() == [{"note": "new"}]


def test_columns_that_arrow_reads_in_another_way(api, cluster, db, folder):
    db.execute("CREATE TABLE odd AS SELECT INTERVAL 1 MONTH AS span, [uuid()] AS ids")
    (folder / "odd").mkdir()
    db.execute(f"COPY odd TO '{folder}/odd/a[1].parquet'")
    import_tables(api, ParquetFolder(folder), only=["odd"])
    outcome = Comparer(api, cluster).compare(db, "SELECT * FROM odd")
    assert outcome.kind == "same", outcome.reason


def test_actual_rows_are_reported(api, cluster):
    query = Query("SELECT i FROM numbers WHERE i * i % 9973 = 1")
    first, second = (run_on_cluster(api, cluster, query, Wishes()) for _ in range(2))
    assert first.plan.rows != len(first.rows) == second.plan.rows


def test_refusals_name_their_cause(api, cluster):
    api.push("pushed", duckdb.sql("SELECT 1 AS k"))
    with pytest.raises(SextantError, match=r'"public\.pushed".*imported from Parquet'):
        run(api, cluster, "SELECT * FROM pushed")
    with pytest.raises(SextantError, match=r"cannot be cut into fragments.*ASOF"):
        run(api, cluster, "SELECT count(*) FROM sales ASOF JOIN shops ON shop >= small")


def test_an_error_names_its_fragment(api, cluster):
    with pytest.raises(SextantError, match=r"fragment 0: .*Could not convert"):
        run(api, cluster, "SELECT sum(region::int) FROM sales")


@pytest.fixture
def own_cluster():
    with local_cluster(2) as client:
        yield client


def spill_folders(dask_worker):
    """A fragment has one while it runs."""
    return [each.name for each in Path(dask_worker.local_directory).glob("tmp*")]


def await_a_running_fragment(cluster):
    """Gives its worker."""
    busy = []

    def look():
        busy.extend(worker for worker, folders in cluster.run(spill_folders).items() if folders)
        return busy

    await_true(look)
    return busy[0]


def run_and_kill_a_worker(api, cluster, sql):
    process_ids = cluster.run(os.getpid)
    with ThreadPoolExecutor(1) as thread:
        answer = thread.submit(run, api, cluster, sql)
        os.kill(process_ids[await_a_running_fragment(cluster)], signal.SIGKILL)
        return answer.result()


def test_a_lost_workers_fragments_run_again(api, own_cluster, db):
    sql = SLOW.format("")
    assert run_and_kill_a_worker(api, own_cluster, sql) == db.execute(sql).to_arrow_table()


def test_a_volatile_fragment_does_not_run_twice(api, own_cluster):
    with pytest.raises(SextantError, match=r"fragment 0 has a volatile call"):
        run_and_kill_a_worker(api, own_cluster, SLOW.format(", max(random())"))


def test_cancelling_leaves_nothing_behind(api, own_cluster):
    def interrupt():
        try:
            await_a_running_fragment(own_cluster)
        finally:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)

    def leftovers(dask_worker):
        return [*dask_worker.state.tasks, *dask_worker.data, *spill_folders(dask_worker)]

    # A background job ignores SIGINT, so another signal stands for Ctrl-C.
    signal.signal(signal.SIGUSR1, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        run(api, own_cluster, "SELECT max(a.i * b.i % c.i) FROM numbers a, numbers b, numbers c")
    await_true(lambda: not any(own_cluster.run(leftovers).values()))
    assert not own_cluster.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.tasks))


def test_the_role_plan_is_enough_to_run(cluster, folder, tmp_path):
    (tmp_path / "access").write_text(f"root admin token:{'a' * 32}\napp plan token:{'b' * 32}\n")
    with (
        Server(tmp_path / "data", "--access-file", tmp_path / "access") as server,
        Client(server.address, token="a" * 32) as admin,
        Client(server.address, token="b" * 32) as app,
    ):
        import_tables(admin, ParquetFolder(folder))
        assert run(app, cluster, "SELECT count(*) AS n FROM sales").to_pylist() == [{"n": 20000}]
