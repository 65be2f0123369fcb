"""A disk that is full, does not sync, or hangs."""

import grpc
import pytest
import sextant_client

from tests.support.data_files import await_files
from tests.support.disk_faults import DiskFaults
from tests.support.server import Server, await_true


def succeeds(write):
    try:
        write()
    except grpc.RpcError as error:
        assert error.code().name in ("UNAVAILABLE", "RESOURCE_EXHAUSTED"), error.details()
        return False
    return True


@pytest.mark.parametrize("fault", ["full", "unsynced"])
@pytest.mark.parametrize("folder", ["catalog", "tables"])
def test_writes_are_refused_while_plans_and_queries_go_on(tmp_path, fault, folder):
    disk, data = DiskFaults(tmp_path / "faults"), tmp_path / "data"
    with Server(data, environment=disk.environment) as server:
        client = server.client
        server.script("CREATE FOREIGN TABLE f (a int); CREATE TABLE t AS SELECT 1 AS n")
        client.push("f", {"rows": 10})
        with disk.failing(fault, data / folder):
            assert not succeeds(lambda: client.execute("INSERT INTO t VALUES (2), (2)"))
            if folder == "catalog":
                assert not succeeds(lambda: client.push("f", {"rows": 20}))
                assert not succeeds(lambda: client.execute("CREATE VIEW v AS SELECT 1"))
                assert server.metrics()["sextant_store_writable"] == 0
            assert client.plan("TABLE f").rows == 10
            assert client.rows("TABLE t") == [(1,)]
        # After a failed sync nobody knows what the catalog's log holds, until it is read again.
        recovers = (fault, folder) != ("unsynced", "catalog")
        if recovers:
            await_true(lambda: succeeds(lambda: client.execute("INSERT INTO t VALUES (3)")))
            assert server.metrics()["sextant_store_writable"] == 1
        else:
            assert not succeeds(lambda: client.push("f", {"rows": 30}))
    with Server(data) as server:
        found = server.client.rows("SELECT n FROM t ORDER BY n")
        assert found in ([[(1,), (3,)]] if recovers else [[(1,)], [(1,), (2,), (2,)]])
        assert server.client.plan("TABLE f").rows == 10
        server.client.execute("DROP TABLE t")
        await_files(server, 0)


def test_a_write_is_not_acknowledged_until_the_witness_has_it(tmp_path):
    disk, data = DiskFaults(tmp_path / "faults"), tmp_path / "data"
    with Server(data, environment=disk.environment) as server:
        server.script("CREATE TABLE t AS SELECT 1 AS n")
        with disk.failing("unsynced", data / "witness"):
            assert not succeeds(lambda: server.client.execute("INSERT INTO t VALUES (2)"))
            assert server.metrics()["sextant_store_writable"] == 0
        server.client.execute("INSERT INTO t VALUES (4)")
        assert server.metrics()["sextant_store_writable"] == 1
    with Server(data) as server:
        assert server.client.rows("SELECT sum(n) FROM t") in ([(5,)], [(7,)])


def test_clients_tell_a_failing_disk_from_a_missing_server(tmp_path):
    disk, data = DiskFaults(tmp_path / "faults"), tmp_path / "data"
    write = "CREATE TABLE t AS SELECT 1 AS n"

    def complaints():
        with (
            sextant_client.Client(server.address, retries=0) as client,
            pytest.raises(sextant_client.SextantError) as failure,
        ):
            client.execute(write)
        assert failure.value.code == "UNAVAILABLE"
        return failure.value.message, server.cli("sql", "-c", write, check=False).stderr

    with Server(data, environment=disk.environment) as server:
        series = 'sextant_requests_total{code="UNAVAILABLE",method="Query.Execute"}'
        assert server.metrics()[series] == 0
        with disk.failing("full", data / "tables"):
            for complaint in complaints():
                assert "No space left" in complaint and "no server" not in complaint
        assert server.metrics()[series] == 2
    for complaint in complaints():
        assert "no server answers" in complaint


@pytest.mark.parametrize("folder", ["catalog", "tables"])
def test_sigterm_ends_a_server_whose_work_cannot_be_cancelled(tmp_path, folder):
    disk, data = DiskFaults(tmp_path / "faults"), tmp_path / "data"
    with Server(data, "--drain-seconds", 0.1, environment=disk.environment) as server:
        server.script("CREATE TABLE t AS SELECT 1 AS n")
        with disk.hanging(data / folder):
            stuck = server.client.stream("INSERT INTO t VALUES (2)")
        assert server.stop() == 0
        assert "work that would not end" in server.log()
        assert stuck.code() != grpc.StatusCode.OK
    with Server(data) as server:
        assert server.client.rows("SELECT sum(n) FROM t") in ([(1,)], [(3,)])
