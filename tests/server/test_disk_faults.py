"""A disk that is full, or does not sync."""

import grpc
import pytest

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
