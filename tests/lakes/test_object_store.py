"""LOCATION, `stats push` and `load` on S3."""

import grpc
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest
from pytest import approx
from sextant_client import ParquetFolder, import_tables

from tests.support.s3 import SECRET
from tests.support.server import Server, await_true

FAILED = 'sextant_statistics_refreshes_total{outcome="failed"}'


def put(s3, address, first, end):
    write = pyarrow.csv.write_csv if address.endswith(".csv") else pyarrow.parquet.write_table
    with s3.filesystem().open_output_stream(address.removeprefix("s3://")) as stream:
        write(pa.table({"a": range(first, end)}), stream)


@pytest.fixture
def folder(s3, prefix):
    put(s3, f"{prefix}/t/dt=2024-01-01/0.parquet", 0, 1000)
    put(s3, f"{prefix}/t/dt=2024-01-02/0.parquet", 1000, 2_000_000)
    put(s3, f"{prefix}/t/_temporary/0.parquet", 0, 5)
    return f"{prefix}/t"


def locate(server, address):
    server.client.execute(f"CREATE FOREIGN TABLE t (a bigint, dt date) LOCATION '{address}'")


def test_push_load_and_import(s3, server, api, prefix, folder):
    put(s3, f"{prefix}/u.csv", 0, 10)
    server.cli("stats", "push", "pushed", folder)
    api.push("from_python", folder)
    import_tables(api, ParquetFolder(prefix))
    for name in ("pushed", "from_python", "t"):
        assert api.plan(f"SELECT * FROM {name} WHERE dt = DATE '2024-01-01'").rows == approx(1000)
    server.cli("load", "loaded", f"{folder}/dt=2024-01-01")
    server.cli("load", "u", f"{prefix}/u.csv")
    assert server.client.rows("SELECT sum(a), max(dt)::text FROM loaded") == [
        (499_500, "2024-01-01")
    ]
    assert server.client.rows("SELECT sum(a) FROM u") == [(45,)]


def test_a_location_is_followed_until_it_is_empty(s3, prefix, folder, tmp_path):
    with Server(tmp_path / "data", "--allow-root", prefix, "--refresh-seconds", 0.05) as server:
        locate(server, folder)
        await_true(lambda: server.client.statistics("t").statistics.rows == 2_000_000)
        put(s3, f"{folder}/dt=2024-01-03/0.parquet", 0, 7)
        await_true(lambda: server.client.statistics("t").reported_rows == 2_000_007)
        s3.filesystem().delete_dir(folder.removeprefix("s3://"))
        await_true(lambda: server.client.statistics("t").statistics.rows == 0)


@pytest.mark.parametrize("way", ["{prefix}/t", "{prefix}/allowed_not/t", "{prefix}/allowed/../t"])
def test_nothing_outside_the_prefixes_is_read(prefix, folder, tmp_path, way):
    with Server(
        tmp_path / "data", "--allow-root", f"{prefix}/allowed", "--allow-root", "/"
    ) as server:
        locate(server, way.format(prefix=prefix))
        with pytest.raises(grpc.RpcError, match="--allow-root"):
            server.client.execute("ANALYZE t")


def test_a_wrong_credential_keeps_the_statistics(prefix, folder, tmp_path):
    flags = ("--allow-root", prefix, "--refresh-seconds", 0.05)
    with Server(tmp_path / "data", *flags) as server:
        locate(server, folder)
        server.client.execute("ANALYZE t")
    with Server(
        tmp_path / "data", *flags, environment={"AWS_SECRET_ACCESS_KEY": f"{SECRET}-wrong"}
    ) as server:
        await_true(lambda: server.metrics()[FAILED] > 0)
        assert folder in server.await_log(r"(cannot refresh statistics.*)\n")
        assert server.client.statistics("t").statistics.rows == 2_000_000
        assert SECRET not in server.log()


@pytest.mark.parametrize("address", [f"s3://key:{SECRET}@lake/t", f"s3://lake/t?secret={SECRET}"])
def test_no_credential_enters_the_catalog(server, address):
    with pytest.raises(grpc.RpcError, match="must not hold credentials") as refusal:
        locate(server, address)
    assert SECRET not in refusal.value.details() + server.log()


def test_a_delta_table_is_no_plain_folder(server, remote_lake):
    remote_lake.append(pa.table({"a": [1], "b": [2]}), "b")
    for address in (remote_lake.location, f"{remote_lake.location}/b=2"):
        assert "a Delta Lake table" in server.cli("load", "t", address, check=False).stderr
