"""`kill -9` at random moments, amid every kind of write."""

import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.client import catalog_pb, query_pb
from tests.support.data_files import arrow_stream
from tests.support.server import Server

BATCH = 100


class Writer:
    """Takes numbered steps. What the server shows must be the outcome of a whole number of them."""

    def __init__(self):
        self.acknowledged = 0

    def run(self, client):
        with pytest.raises(grpc.RpcError) as failure:
            while True:
                self.take(client, self.acknowledged + 1)
                self.acknowledged += 1
        assert failure.value.code() == grpc.StatusCode.UNAVAILABLE, failure.value.details()

    def check(self, client):
        found = self.steps_taken(client)
        assert found in (self.acknowledged, self.acknowledged + 1), type(self).__name__
        self.acknowledged = found


class Declarations(Writer):
    """Makes two tables in turn, then drops both in one statement."""

    def take(self, client, step):
        make = f"CREATE TABLE d{step} AS SELECT {step} AS n"
        client.execute(make if step % 3 else f"DROP TABLE d{step - 1}, d{step - 2}")

    def steps_taken(self, client):
        names = client.catalog.ListTables(catalog_pb.ListTablesRequest()).names
        made = sorted(int(name.name[1:]) for name in names if name.name.startswith("d"))
        assert [step % 3 for step in made] in ([], [1], [1, 2])
        for step in made:
            assert client.rows(f"TABLE d{step}") == [(step,)]
        return made[-1] if made else (self.acknowledged + 1) // 3 * 3


class Pushes(Writer):
    """Their bulk makes RocksDB flush and compact."""

    def take(self, client, step):
        frequent = [{"value": {"text": f"{step:0500}{n}"}, "rows": 1} for n in range(BATCH)]
        columns = {"a": {"nulls": step, "frequent_values": frequent}}
        client.push("pushed", {"rows": BATCH + step, "columns": columns})

    def steps_taken(self, client):
        statistics = client.statistics("pushed").statistics
        assert statistics.rows in (0, BATCH + statistics.columns["a"].nulls)
        return int(statistics.columns["a"].nulls)


class Loads(Writer):
    """Small loads, which the server merges into larger files as they come."""

    def take(self, client, step):
        half = arrow_stream(step=[step] * (BATCH // 2))
        first = query_pb.LoadRequest(table={"name": "loaded"}, arrow=half)
        client.query.Load(iter([first, query_pb.LoadRequest(arrow=half, last=True)]))

    def steps_taken(self, client):
        [(rows, total)] = client.rows("SELECT count(*), coalesce(sum(step), 0) FROM loaded")
        steps = rows // BATCH
        assert (rows, total) == (steps * BATCH, BATCH * steps * (steps + 1) // 2)
        assert client.plan("TABLE loaded").rows == max(rows, 1)
        return steps


class Refreshes(Writer):
    """Rewrites the one file of a location, with a row more each time."""

    def __init__(self, lake):
        super().__init__()
        self.lake = lake

    def take(self, client, step):
        pq.write_table(pa.table({"n": range(1, step + 1)}), self.lake / "_next")
        (self.lake / "_next").replace(self.lake / "rows.parquet")
        client.execute("ANALYZE refreshed")

    def steps_taken(self, client):
        statistics = client.statistics("refreshed").statistics
        assert statistics.rows == statistics.columns["n"].max.integer
        return int(statistics.rows)


@pytest.mark.parametrize("kills", [8, pytest.param(200, marks=pytest.mark.slow)])
def test_every_acknowledged_write_survives_whole(tmp_path, kills):
    rng, data, lake = random.Random(kills), tmp_path / "data", tmp_path / "lake"
    lake.mkdir()
    writers = [Declarations(), Pushes(), Loads(), Refreshes(lake)]
    with Server(data, "--allow-root", lake) as server:
        server.script(f"""
            CREATE FOREIGN TABLE pushed (a text);
            CREATE TABLE loaded (step bigint);
            CREATE FOREIGN TABLE refreshed (n bigint) LOCATION '{lake}'""")
    for _ in range(kills):
        server = Server(data, "--allow-root", lake, "--refresh-seconds", 0)
        with server, ThreadPoolExecutor(len(writers)) as pool:
            for writer in writers:
                writer.check(server.client)
            running = [pool.submit(writer.run, server.client) for writer in writers]
            time.sleep(rng.uniform(0, 0.3))
            server.process.kill()
            for future in running:
                future.result()
            server.stop(signal.SIGKILL)
    with Server(data, "--refresh-seconds", 0) as server:
        for writer in writers:
            writer.check(server.client)
            assert writer.acknowledged > kills // 2
        loaded, declared = writers[2].acknowledged * BATCH, writers[0].acknowledged % 3
        stored = sum(pq.read_metadata(path).num_rows for path in (data / "tables").iterdir())
        assert stored == loaded + declared
