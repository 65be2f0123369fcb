"""Statistics that the server collects by itself."""

import os
import socket
import time

import grpc
import pytest
from pytest import approx

from tests.support.client import planner_pb, statistics_pb
from tests.support.s3 import S3
from tests.support.server import PATIENCE, Server
from tests.support.statistics import column, declare, push_rows, write_parquet

FAILED = 'sextant_statistics_refreshes_total{outcome="failed"}'


def write_ids(path, first, end):
    query = f"SELECT i AS a, i % 10 AS b, i % 20 AS c FROM range({first}, {end}) t(i)"
    return write_parquet(query, path)


def locate(server, path, clause=""):
    columns = "a bigint, b bigint, c bigint"
    server.client.execute(f"CREATE FOREIGN TABLE t ({columns}) LOCATION '{path}' {clause}")


def refresh(server):
    request = statistics_pb.RefreshStatisticsRequest(table={"name": "t"})
    return server.client.stats.RefreshStatistics(request).files_read


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def lake(tmp_path):
    write_ids(tmp_path / "lake" / "t" / "1.parquet", 0, 1000)
    write_ids(tmp_path / "lake" / "t" / "2.parquet", 1000, 3000)
    return tmp_path / "lake"


def serve(lake, seconds=0):
    return Server(lake.parent / "data", "--allow-root", lake, "--refresh-seconds", seconds)


def test_only_new_and_changed_files_are_read(lake):
    with serve(lake) as server:
        locate(server, lake / "t")
        assert refresh(server) == 2
    with serve(lake) as server:
        assert refresh(server) == 0
        write_ids(lake / "t" / "3.parquet", 3000, 3500)
        write_ids(lake / "t" / "2.parquet", 1000, 1100)
        (lake / "t" / "1.parquet").unlink()
        assert refresh(server) == 2
        statistics = server.client.statistics("t").statistics
        assert (statistics.rows, statistics.columns["a"].min.integer) == (600, 1000)


@pytest.mark.parametrize("way", ["{outside}", "{lake}/../outside", "{lake}/folder", "{lake}/t"])
def test_nothing_outside_the_roots_is_read(lake, way):
    outside = write_ids(lake.parent / "outside" / "x.parquet", 0, 5).parent
    (lake / "folder").symlink_to(outside)
    (lake / "t" / "link.parquet").symlink_to(outside / "x.parquet")
    with serve(lake) as server:
        locate(server, way.format(lake=lake, outside=outside))
        with pytest.raises(grpc.RpcError) as refusal:
            refresh(server)
        assert refusal.value.code() == grpc.StatusCode.FAILED_PRECONDITION
        assert server.client.plan("SELECT * FROM t").rows >= 100_000


def test_the_timer_counts_small_changes_and_collects_large_ones(lake):
    with serve(lake, 0.02) as server:
        locate(server, lake / "t")
        wait_until(lambda: server.client.statistics("t").statistics.rows == 3000)
        write_ids(lake / "small.parquet", 3000, 3010).rename(lake / "t" / "3.parquet")
        wait_until(lambda: server.client.statistics("t").reported_rows == 3010)
        assert server.client.statistics("t").statistics.rows == 3000
        write_ids(lake / "large.parquet", 3010, 5000).rename(lake / "t" / "4.parquet")
        wait_until(lambda: server.client.statistics("t").statistics.rows == 5000)


def test_the_timer_backs_off_and_recovers(lake):
    broken = lake / "t" / "3.parquet"
    broken.write_bytes(b"PAR1")
    os.utime(broken, (0, 0))  # a new one would be waited for
    with serve(lake, 0.02) as server:
        locate(server, lake / "t")
        started = time.monotonic()
        wait_until(lambda: server.metrics().get(FAILED, 0) >= 4)
        # It has waited 2, 4 and 8 rounds, each at least three quarters of the interval.
        assert time.monotonic() - started >= 14 * 0.015
        assert 'table="t" error="a file is damaged' in server.log()
        assert server.client.statistics("t").statistics.rows == 3000
        write_ids(broken, 3000, 4000)
        wait_until(lambda: server.client.statistics("t").statistics.rows == 4000)


def test_the_timer_refreshes_an_owned_table_by_age(lake):
    with serve(lake, 0.02) as server:
        server.script("""
            CREATE TABLE t (a int) COLLECT STATISTICS EVERY '0.2 seconds';
            INSERT INTO t SELECT i FROM generate_series(1, 1000) s(i);
            UPDATE t SET a = 5000 WHERE a = 1;""")
        wait_until(
            lambda: server.client.statistics("t").statistics.columns["a"].max.integer == 5000
        )


def test_declared_collection(lake):
    with serve(lake) as server:
        locate(server, lake / "t", "COLLECT STATISTICS ON (b) GROUP (b, c) WITHOUT SAMPLES")
        server.client.execute("ANALYZE t")
        answer = server.client.statistics("t", with_sample=True)
        assert sorted(answer.statistics.columns) == ["b", "c"]
        assert answer.sample_rows == 0
        assert server.client.plan("SELECT DISTINCT b, c FROM t").rows == 20
        assert server.client.plan("SELECT * FROM t WHERE b = 1 AND c = 11").rows == approx(150)

        server.client.execute("ALTER TABLE t COLLECT STATISTICS")
        assert refresh(server) == 2
        assert server.client.statistics("t").sample_rows > 0


def test_columns_left_out_stay_out_when_the_listed_ones_are_dropped(server):
    server.script("""
        CREATE TABLE patients (age int, illness text) COLLECT STATISTICS ON (age);
        INSERT INTO patients SELECT i, 'flu' FROM generate_series(1, 100) s(i);
        ALTER TABLE patients DROP COLUMN age;
        ANALYZE patients;""")
    answer = server.client.statistics("patients", with_sample=True)
    assert answer.statistics.rows == 100
    assert "flu" not in str(answer)


def test_samples_are_forgotten_when_turned_off(server, tmp_path):
    name = push_rows(server, "SELECT i AS a FROM range(100) t(i)", tmp_path)
    assert not server.client.statistics(name).statistics.columns["a"].HasField("sample")
    assert server.client.statistics(name).sample_rows == 100
    server.client.execute(f"ALTER TABLE {name} COLLECT STATISTICS WITHOUT SAMPLES")
    server.client.execute(f"ALTER TABLE {name} COLLECT STATISTICS")
    assert server.client.statistics(name).sample_rows == 0


def test_dynamic_sampling(lake):
    write_ids(lake / "t" / "3.parquet", 3000, 100_000)
    with serve(lake) as server:
        locate(server, lake / "t")
        plan = server.client.plan("SELECT * FROM t WHERE b = 3")
        assert plan.rows == approx(10_000, rel=0.02)
        assert not plan.warnings
        assert server.client.plan("SELECT * FROM t WHERE a > 50000").rows > 10_000
        assert not server.client.statistics("t").HasField("statistics")


def test_stale_tables_are_flagged(server):
    statistics = {"rows": 100, "columns": {"a": column(1, 100, 100)}}
    fresh = declare(server, "a int", statistics)
    old = declare(server, "a int", statistics, now="2020-01-01")
    changed = declare(server, "a int", statistics)
    server.client.push(changed, {"rows": 11}, mode="MODE_APPEND")
    warnings = server.client.plan(f"SELECT * FROM {fresh}, {old}, {changed}").warnings
    assert sorted(warning.split('"')[1] for warning in warnings if "stale" in warning) == sorted(
        [old, changed]
    )
    assert server.metrics()["sextant_tables_with_stale_statistics"] == 2


def test_a_half_written_file_waits_for_the_next_round(lake):
    whole = write_ids(lake / "whole.parquet", 3000, 3500).read_bytes()
    (lake / "t" / "0.parquet").write_bytes(whole[:-100])
    with serve(lake) as server:
        locate(server, lake / "t")
        assert refresh(server) == 2
        (lake / "t" / "0.parquet").write_bytes(whole)
        assert refresh(server) == 1
        assert server.client.statistics("t").statistics.rows == 3500


def test_an_emptied_location_counts_nothing_and_a_missing_one_changes_nothing(lake):
    with serve(lake) as server:
        locate(server, lake / "t")
        refresh(server)
        (lake / "t").rename(lake / "away")
        with pytest.raises(grpc.RpcError):
            refresh(server)
        assert server.client.statistics("t").statistics.rows == 3000
        (lake / "t").mkdir()
        refresh(server)
        assert server.client.statistics("t").statistics.rows == 0
        (lake / "away" / "1.parquet").rename(lake / "t" / "1.parquet")
        refresh(server)
        assert server.client.statistics("t").statistics.rows == 1000


def test_more_files_than_a_table_has_parts(tmp_path):
    content = write_ids(tmp_path / "two.parquet", 0, 2).read_bytes()
    (folder := tmp_path / "lake").mkdir()
    for number in range(12_000):
        (folder / f"{number}.parquet").write_bytes(content[: -1 if number == 5000 else None])
    with serve(folder) as server:
        locate(server, folder)
        assert refresh(server) == 11_999
        for number in (5000, 12_000, 12_001):
            (folder / f"{number}.parquet").write_bytes(content)
        assert refresh(server) == 3
        (folder / "77.parquet").unlink()
        assert refresh(server) < 24
        assert server.client.statistics("t").statistics.rows == 2 * 12_001


def test_sampling_holds_up_no_other_plan(tmp_path):
    """A store that takes the connection and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        environment = S3(f"http://127.0.0.1:{silent.getsockname()[1]}").environment
        flags = ("--allow-root", "s3://lake", "--planner-threads", 1, "--refresh-seconds", 0)
        with Server(tmp_path, *flags, environment=environment) as server:
            locate(server, "s3://lake/t")
            waiting = server.client.planner.Plan.future(planner_pb.PlanRequest(sql="TABLE t"))
            with silent.accept()[0]:
                assert server.client.plan("SELECT 1").rows == 1
                assert not waiting.done()
                silent.close()
            assert any("could not be sampled" in warning for warning in waiting.result().warnings)
