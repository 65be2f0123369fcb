"""What Delta Lake and Iceberg have in common. test_iceberg.py runs this again for Iceberg."""

import duckdb
import pytest
from pytest import approx
from sextant_client import import_tables, run

from tests.support.cluster import local_cluster
from tests.support.importer import import_once, importing
from tests.support.q_error import q_error
from tests.support.s3 import SECRET, free_ports
from tests.support.server import await_true

FAILED = 'sextant_statistics_refreshes_total{outcome="failed"}'
QUERIES = [
    "SELECT * FROM {} WHERE dt = '2024-01-03'",
    "SELECT * FROM {} WHERE kind = 'k1' AND amount < 200",
    "SELECT * FROM {} WHERE ts >= '2024-01-04 06:00'",
    "SELECT * FROM {} WHERE id < 9000",
    "SELECT DISTINCT usr FROM {}",
]


def day(number, extra=""):
    return duckdb.sql(f"""
        SELECT i AS id, i * 7919 % 3001 AS usr, 'k' || i % 5 AS kind, (i * 31 % 1000)::double AS
            amount,
               TIMESTAMP '2024-01-01' + to_seconds(i * 86400 // 4000) AS ts, ts::date::text AS dt
                   {extra}
        FROM range({number * 4000}, {number * 4000 + 4000}) t(i)""").to_arrow_table()


def fill(lake, days):
    for number in range(days):
        lake.append(day(number), "dt")


def sync(api, lake, **options):
    report = import_tables(api, lake.source(), **options)
    assert not report.problems
    return report


def check_against_a_fresh_push(api, lake, *more_queries):
    rows = lake.rows()
    assert api.statistics("events").rows == rows.num_rows
    api.drop_table("fresh")
    api.push("fresh", rows)
    for query in (*QUERIES, *more_queries):
        ours, fresh = (api.plan(query.format(name)).rows for name in ("events", "fresh"))
        truth = len(duckdb.from_arrow(rows).query("t", query.format("t")))
        assert q_error(ours, truth) < 1.2 * q_error(fresh, truth), query


def test_statistics_follow_the_snapshot(api, lake):
    fill(lake, 5)
    assert sync(api, lake).files_read == 5
    check_against_a_fresh_push(api, lake)
    assert sync(api, lake).unchanged == ["public.events"]

    lake.append(day(5), "dt")
    assert sync(api, lake).files_read == 1
    check_against_a_fresh_push(api, lake)
    for change in (
        lambda: lake.delete("kind = 'k2' AND id < 10000"),
        lambda: lake.delete("dt = '2024-01-01'"),
        lake.compact,
    ):
        change()
        sync(api, lake)
        check_against_a_fresh_push(api, lake)

    lake.append(day(6, ", i % 3 AS shop"), "dt")
    sync(api, lake)
    check_against_a_fresh_push(api, lake, "SELECT * FROM {} WHERE shop IS NULL")
    lake.delete("id >= 0")
    assert sync(api, lake).imported == {"public.events": 0}


def test_a_delete_reads_only_the_files_near_it(api, local_lake):
    rows = duckdb.sql("SELECT i AS id, i // 10 AS part FROM range(2000) t(i)").to_arrow_table()
    local_lake.append(rows, "part")
    assert sync(api, local_lake).files_read == 200
    local_lake.delete("id = 1234")
    report = sync(api, local_lake)
    assert report.imported == {"public.events": 1999}
    assert report.files_read <= 64


def test_metadata_alone_gives_counts_bounds_and_partitions(api, local_lake, tmp_path):
    fill(local_lake, 5)
    local_lake.delete("id < 1000")
    for file in (tmp_path / "lake").rglob("dt=*/*.parquet"):
        file.unlink()
    assert sync(api, local_lake, scan=False).imported == {"public.events": 19_000}
    for condition, rows in (
        ("dt = '2024-01-03'", 4000),
        ("id < 9000", 8000),
        ("ts >= '2024-01-04 06:00'", 7000),
    ):
        assert api.plan(f"SELECT * FROM events WHERE {condition}").rows == approx(rows, rel=0.05)


def test_what_was_declared_in_sextant_outlives_a_refresh(api, local_lake):
    fill(local_lake, 1)
    sync(api, local_lake)
    api.execute(
        "ALTER TABLE events ADD UNIQUE (id), COLLECT STATISTICS ON (id, kind) WITHOUT SAMPLES"
    )
    sync(api, local_lake)
    assert [list(key.columns) for key in api.table("events").keys] == [["id"]]
    assert set(api.statistics("events").columns) == {"id", "kind"}


def test_every_follows_changes_and_resumes(server, api, local_lake, tmp_path):
    fill(local_lake, 2)
    words = (local_lake.kind, tmp_path / "lake")
    with importing(server, *words) as log:
        await_true(lambda: "8,000 rows" in log.read_text())
        local_lake.append(day(2), "dt")
        await_true(lambda: "12,000 rows" in log.read_text())
        assert len(log.read_text().splitlines()) == 2

    # What has been read once is not read again.
    for file in (tmp_path / "lake").rglob("dt=*/*.parquet"):
        file.write_bytes(b"")
    local_lake.append(day(3), "dt")
    with importing(server, *words) as log:
        await_true(lambda: "16,000 rows" in log.read_text())
    assert api.statistics("events").rows == 16_000


@pytest.mark.parametrize("fault", ["credential", "connection", "file list"])
def test_a_failure_is_one_line_and_keeps_the_statistics(
    server, api, remote_lake, monkeypatch, fault
):
    fill(remote_lake, 1)
    sync(api, remote_lake)
    remote_lake.append(day(1), "dt")
    if fault == "credential":
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", f"{SECRET}-wrong")
    elif fault == "connection":
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_ports(1)[0]}")
    else:
        remote_lake.damage_file_list()
    result = import_once(server, remote_lake.kind, remote_lake.location)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and line.startswith("error: ") and "events" in line
    assert api.statistics("events").rows == 4000
    assert server.metrics()[FAILED] == 1
    assert SECRET not in line + server.log()


def test_an_address_with_a_credential_is_refused_without_repeating_it(server, local_lake, s3):
    result = import_once(server, local_lake.kind, f"s3://key:{SECRET}x/y@lake/events")
    assert "must not hold credentials" in result.stderr and SECRET not in result.stderr


def test_a_cluster_reads_the_current_snapshot(api, lake):
    fill(lake, 3)
    sync(api, lake)
    lake.delete("usr < 1000")
    lake.append(day(3, ", 1 AS shop"), "dt")
    sql = (
        "SELECT *, count(*) OVER (PARTITION BY usr) FROM events WHERE dt > '2024-01-01' ORDER BY id"
    )
    with local_cluster(2) as cluster, duckdb.connect() as db:
        db.register("events", lake.rows())
        assert run(api, cluster, sql).to_pylist() == db.execute(sql).to_arrow_table().to_pylist()


def test_pruning_drops_only_what_the_source_brought(api, local_lake):
    fill(local_lake, 1)
    api.push("pushed", day(0))
    assert not sync(api, local_lake, prune=True).dropped


def test_an_import_restores_a_column_that_was_dropped_in_sextant(api, local_lake):
    fill(local_lake, 1)
    sync(api, local_lake)
    api.execute("ALTER TABLE events DROP kind")
    sync(api, local_lake)
    assert api.statistics("events").columns["kind"].distinct == 5


def test_metadata_alone_shows_an_added_column_and_an_emptied_table(api, local_lake):
    fill(local_lake, 1)
    local_lake.append(day(1, ", 1 AS shop")[:10], "dt")
    sync(api, local_lake, scan=False)
    assert api.statistics("events").columns["shop"].nulls == 4000
    local_lake.delete("id >= 0")
    sync(api, local_lake, scan=False)
    assert api.statistics("events").rows == 0
    assert not api.statistics("events").columns["id"].HasField("max")
