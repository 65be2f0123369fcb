"""Owned tables while other things happen: readers, other writers, crashes and damage."""

import queue
import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pyarrow as pa
import pytest

from tests.support.client import catalog_pb, query_pb
from tests.support.data_files import FILE_ROWS, arrow_stream, await_files
from tests.support.server import Server, sextant

Code = grpc.StatusCode


class OpenLoad:
    """A Load call that has sent some rows, and ends when it is told to."""

    def __init__(self, client, table, **columns):
        self.messages = queue.Queue()
        arrow = arrow_stream(**columns)
        first = query_pb.LoadRequest(table={"name": table}, create_if_missing=True, arrow=arrow)
        self.messages.put(first)
        self.call = client.query.Load.future(iter(self.messages.get, None))

    def end(self, *messages):
        for message in (*messages, None):
            self.messages.put(message)
        return self.call

    def commit(self):
        return self.end(query_pb.LoadRequest(last=True))


def test_a_query_reads_its_snapshot_while_the_files_are_replaced(server, client):
    rows = 4 * FILE_ROWS
    client.execute(f"CREATE TABLE t AS SELECT n FROM generate_series(1, {rows}) g(n)")
    responses = client.stream("SELECT n, repeat('x', 100) FROM t")
    first = next(responses)
    client.execute("TRUNCATE t")
    assert client.rows("SELECT count(*) FROM t") == [(0,)]
    await_files(server, 4)
    streams = (response.arrow for response in (first, *responses) if response.arrow)
    assert sum(pa.ipc.open_stream(arrow).read_all().num_rows for arrow in streams) == rows
    await_files(server, 0)


def test_concurrent_writers_lose_nothing(server, client):
    server.script("CREATE TABLE t (id serial PRIMARY KEY, n integer); INSERT INTO t (n) VALUES (0)")
    statements = ["UPDATE t SET n = n + 1 WHERE id = 1", "INSERT INTO t (n) VALUES (0)"] * 20
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(client.execute, statements))
    assert client.rows("SELECT count(*), max(id), sum(n) FROM t") == [(21, 21, 20)]


def test_an_open_load_is_unseen_and_holds_up_no_writer(server, client):
    client.execute("CREATE TABLE t (id serial PRIMARY KEY, n bigint UNIQUE)")
    load = OpenLoad(client, "t", n=range(FILE_ROWS + 1))
    await_files(server, 1)
    client.execute("INSERT INTO t (n) VALUES (-1)")
    assert client.rows("SELECT * FROM t") == [(1, -1)]
    assert load.commit().result().rows == FILE_ROWS + 1
    query = "SELECT count(DISTINCT id), max(id), max(id - n) FROM t"
    assert client.rows(query) == [(FILE_ROWS + 2, FILE_ROWS + 2, 2)]


@pytest.mark.parametrize(
    ("meanwhile", "code"),
    [
        ("INSERT INTO t VALUES (5, 5)", Code.ALREADY_EXISTS),
        ("ALTER TABLE t ALTER COLUMN m SET NOT NULL", Code.INVALID_ARGUMENT),
        ("DROP TABLE t; CREATE TABLE t (n bigint, m bigint)", Code.ABORTED),
    ],
)
def test_a_load_answers_to_the_table_as_it_is_at_the_end(server, client, meanwhile, code):
    client.execute("CREATE TABLE t (n bigint PRIMARY KEY, m bigint)")
    load = OpenLoad(client, "t", n=range(FILE_ROWS))
    await_files(server, 1)
    server.script(meanwhile)
    assert load.commit().code() == code
    assert client.rows("SELECT count(*) FROM t WHERE m IS NULL") == [(0,)]


@pytest.mark.parametrize(
    "ending",
    [
        lambda load: (load.call.cancel(), load.end()),
        lambda load: load.end(),
        lambda load: load.end(query_pb.LoadRequest(arrow=b"not Arrow", last=True)),
        lambda load: load.end(query_pb.LoadRequest(arrow=arrow_stream(n=["x"]), last=True)),
        lambda load: load.end(query_pb.LoadRequest(arrow=arrow_stream(n=[1, 2])[:-20], last=True)),
    ],
    ids=["cancelled", "no last message", "not Arrow", "other columns", "cut short"],
)
def test_a_broken_load_leaves_nothing(server, client, ending):
    load = OpenLoad(client, "t", n=range(FILE_ROWS))
    await_files(server, 1)
    ending(load)
    assert load.call.code() in (Code.CANCELLED, Code.INVALID_ARGUMENT)
    await_files(server, 0)
    assert not client.catalog.ListTables(catalog_pb.ListTablesRequest()).names


def test_a_crash_keeps_what_was_acknowledged_and_no_half_of_anything(tmp_path):
    """Each step either adds 100 rows or marks all that there are, so any half shows."""
    rng = random.Random(1)
    steps = 0
    for crash in range(9):
        with Server(tmp_path) as server:
            run = server.client.execute
            run("CREATE TABLE IF NOT EXISTS t (id serial PRIMARY KEY, step integer)")
            query = "SELECT count(*), coalesce(max(id), 0), coalesce(max(step), 0) FROM t"
            [(rows, last_id, last_step)] = server.client.rows(query)
            assert last_step in (steps, steps + 1)
            steps = last_step
            assert rows == last_id == 100 * (steps - steps // 3)
            assert not server.client.rows(f"SELECT 1 FROM t WHERE step < {steps - steps % 3}")
            if crash == 8:
                run("DROP TABLE t")
                await_files(server, 0)
                break
            killer = threading.Timer(rng.uniform(0.05, 0.3), server.process.kill)
            killer.start()
            with pytest.raises(grpc.RpcError) as failure:
                while True:
                    step = steps + 1
                    insert = f"INSERT INTO t (step) SELECT {step} FROM generate_series(1, 100)"
                    run(insert if step % 3 else f"UPDATE t SET step = {step}")
                    steps = step
            assert failure.value.code() == Code.UNAVAILABLE
            server.stop(signal.SIGKILL)
    assert steps > 8


def test_a_crash_in_a_load_leaves_no_stray_file(tmp_path):
    with Server(tmp_path) as server:
        load = OpenLoad(server.client, "t", n=range(FILE_ROWS))
        await_files(server, 1)
        server.stop(signal.SIGKILL)
        load.end()
    with Server(tmp_path) as server:
        await_files(server, 0)


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    "damage", [flip_a_bit, lambda path: path.write_bytes(b"PAR1"), lambda path: path.unlink()]
)
def test_a_damaged_file_is_named_and_other_tables_work(server, client, damage):
    client.execute("CREATE TABLE t AS SELECT n * n % 9973 AS n FROM generate_series(1, 5000) g(n)")
    [path] = await_files(server, 1)
    client.execute("CREATE TABLE u AS SELECT 1 AS n")
    damage(path)
    with pytest.raises(grpc.RpcError) as failure:
        client.execute("SELECT sum(n) FROM t")
    assert failure.value.code() == Code.DATA_LOSS
    assert str(path) in failure.value.details()
    assert client.rows("SELECT n FROM u") == [(1,)]
    client.execute("DROP TABLE t")


def test_data_files_without_their_catalog_are_kept(tmp_path):
    sextant("sql", "--data-dir", tmp_path, "-c", "CREATE TABLE t AS SELECT 7 AS n")
    (tmp_path / "catalog").rename(tmp_path / "elsewhere")
    refused = sextant("sql", "--data-dir", tmp_path, "-c", "SELECT 1", check=False)
    assert "restore the catalog" in refused.stderr
    (tmp_path / "elsewhere").rename(tmp_path / "catalog")
    assert "7" in sextant("sql", "--data-dir", tmp_path, "-c", "TABLE t").stdout
