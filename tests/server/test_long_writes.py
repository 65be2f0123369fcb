"""A write that never ends holds up the writes to its own table, and nothing else."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.support.client import catalog_pb, query_pb
from tests.support.data_files import arrow_stream
from tests.support.failure import fails
from tests.support.server import PATIENCE, Server, await_true

ENDLESS = "SELECT max(n % 7) AS n FROM generate_series(1, 1e15::int8) g(n)"


@contextmanager
def running(server: Server, statement: str) -> Iterator[None]:
    call = server.client.stream(statement)
    await_true(lambda: server.metrics()["sextant_running_queries"] == 1)
    try:
        yield
        assert not call.done()
    finally:
        call.cancel()


def await_waiting(server: Server, writes: int) -> None:
    await_true(lambda: server.metrics()['sextant_queue_depth{pool="writer"}'] == writes)


@pytest.mark.parametrize(
    "statement", [f"CREATE TABLE new AS {ENDLESS}", f"INSERT INTO t {ENDLESS}"]
)
def test_all_else_goes_on(tmp_path, statement):
    with Server(tmp_path / "data", "--backup-root", tmp_path) as server:
        client = server.client
        client.execute("CREATE TABLE t AS SELECT 1::int8 AS n")
        with running(server, statement):
            for other in (
                "CREATE FOREIGN TABLE f (a int)",
                "CREATE VIEW v AS SELECT n FROM t",
                "CREATE FUNCTION score(int) RETURNS int IMMUTABLE",
                "CREATE TABLE u AS TABLE t",
                "INSERT INTO u VALUES (2)",
                "UPDATE u SET n = n * 10",
                "CREATE UNIQUE INDEX by_n ON u (n)",
                "ANALYZE u",
            ):
                client.execute(other, timeout=PATIENCE)
            load = query_pb.LoadRequest(table={"name": "u"}, arrow=arrow_stream(n=[3]), last=True)
            client.query.Load(iter([load]), timeout=PATIENCE)
            client.push("f", {"rows": 5})
            server.cli("backup", "copy")
            assert client.rows("SELECT sum(n) FROM u") == [(33,)]
            assert client.rows("TABLE v") == [(1,)]
            drop = catalog_pb.DropTableRequest(name={"name": "u"})
            client.catalog.DropTable(drop, timeout=PATIENCE)


def test_writes_to_its_table_wait_in_order_and_can_leave(server, client):
    server.script("CREATE TABLE t AS SELECT 1::int8 AS n; CREATE TABLE u (n int)")
    with ThreadPoolExecutor(2) as pool, running(server, f"INSERT INTO t {ENDLESS}"):
        waiting = []
        for change in ("n + 2", "n * 10"):
            waiting.append(pool.submit(client.execute, f"UPDATE t SET n = {change}"))
            await_waiting(server, len(waiting))
        both = client.stream("TRUNCATE t, u")
        await_waiting(server, 3)
        client.execute("INSERT INTO u VALUES (5)", timeout=PATIENCE)
        both.cancel()
        with fails("DEADLINE_EXCEEDED"):
            client.catalog.DropTable(catalog_pb.DropTableRequest(name={"name": "T"}), timeout=0.2)
        await_waiting(server, 2)
    for future in waiting:
        future.result()
    assert client.rows("SELECT * FROM t, u") == [(30, 5)]


def test_a_burst_of_waiting_writes_holds_up_no_other_table(tmp_path):
    with Server(tmp_path, "--planner-threads", 16) as server:
        server.script("CREATE TABLE t (n bigint); CREATE TABLE u (n int)")
        with running(server, f"INSERT INTO t {ENDLESS}"):
            waiting = []
            for _ in range(4):
                waiting += [server.client.stream("INSERT INTO t VALUES (1)") for _ in range(60)]
                await_waiting(server, len(waiting))
                server.client.execute("INSERT INTO u VALUES (1)", timeout=PATIENCE)
            for call in waiting:
                call.cancel()


def test_a_full_queue_refuses_only_those_who_would_wait(tmp_path):
    with Server(tmp_path, "--max-queued", 1) as server:
        server.script("CREATE TABLE t (n bigint)")
        with running(server, f"INSERT INTO t {ENDLESS}"):
            waiting = server.client.stream("TRUNCATE t")
            await_waiting(server, 1)
            with fails("RESOURCE_EXHAUSTED", "try again later"):
                server.client.execute("TRUNCATE t")
            server.client.execute("CREATE TABLE u (n int)", timeout=PATIENCE)
            waiting.cancel()


def test_writers_of_many_tables_lose_nothing(server, client):
    for table in "abc":
        client.execute(f"CREATE TABLE {table} AS SELECT 0 AS n")
    steps = [f"UPDATE {table} SET n = n + 1" for table in "abc"]
    steps += ["CREATE TABLE IF NOT EXISTS d AS SELECT 7 AS n", "ANALYZE"]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(client.execute, steps * 12))
    assert client.rows("SELECT * FROM a, b, c, d") == [(12, 12, 12, 7)]
