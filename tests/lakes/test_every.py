"""`import --every` on engines and folders."""

import duckdb
from sextant_client import import_tables

from tests.support.importer import importing
from tests.support.postgres import postgres
from tests.support.server import await_true
from tests.support.statistics import write_parquet


def test_postgres_reads_a_table_again_only_after_a_large_change(api, client):
    with postgres() as connection:

        def change(sql):
            connection.execute(sql)
            connection.execute("SELECT pg_stat_force_next_flush()")
            return import_tables(api, connection, changed_only=True)

        change("""
            CREATE TABLE t (a int) PARTITION BY RANGE (a); CREATE TABLE still AS SELECT 1 AS a;
            CREATE TABLE t1 PARTITION OF t DEFAULT WITH (autovacuum_enabled = false);
            INSERT INTO t SELECT generate_series(1, 1000)""")
        version = client.statistics("t").catalog_version
        assert {"public.t", "public.still"} <= set(change("SELECT 1").unchanged)
        assert client.statistics("t").catalog_version == version

        assert (
            "public.t" not in change("INSERT INTO t SELECT generate_series(1001, 1050)").unchanged
        )
        assert "public.t" in change("SELECT 1").unchanged
        stored = client.statistics("t")
        assert (stored.statistics.rows, stored.reported_rows) == (1000, 1050)

        change("UPDATE t SET a = -a WHERE a <= 100")
        assert api.statistics("t").columns["a"].min.integer == -100
        change("TRUNCATE t")
        assert api.statistics("t").rows == 0


def test_duckdb_sees_updates_and_deletes(api, tmp_path):
    def change(sql):
        with duckdb.connect(tmp_path / "shop.db") as connection:
            connection.execute(sql)
        with duckdb.connect(tmp_path / "shop.db", read_only=True) as connection:
            return import_tables(api, connection, changed_only=True).unchanged

    change("CREATE TABLE t AS SELECT range AS a FROM range(100); CREATE TABLE u AS FROM t")
    assert change("UPDATE t SET a = 500 WHERE a = 5") == ["main.u"]
    assert change("DELETE FROM u WHERE a = 5") == ["main.t"]
    assert (api.statistics("main.t").columns["a"].max.integer, api.statistics("main.u").rows) == (
        500,
        99,
    )


def test_it_backs_off_and_recovers(server, tmp_path):
    with importing(server, "duckdb", tmp_path / "lake") as log:
        await_true(lambda: log.read_text().count("error: ") >= 3)
        write_parquet("SELECT 1 AS a", tmp_path / "new" / "t" / "0.parquet")
        (tmp_path / "new").rename(tmp_path / "lake")
        await_true(lambda: "main.t: 1 rows" in log.read_text())
        write_parquet("SELECT 1 AS a, 2 AS b", tmp_path / "1.parquet").rename(
            tmp_path / "lake/t/1.parquet"
        )
        await_true(lambda: "main.t: 2 rows" in log.read_text())
        assert log.read_text().count("main.t: ") == 2
    assert server.metrics()['sextant_statistics_refreshes_total{outcome="failed"}'] >= 3


def test_a_half_written_file_waits(server, api, tmp_path):
    write_parquet("SELECT 1 AS a", tmp_path / "lake/t/0.parquet")
    whole = write_parquet("SELECT 2 AS a", tmp_path / "whole.parquet").read_bytes()
    (tmp_path / "lake/t/1.parquet").write_bytes(whole[:-10])
    with importing(server, "parquet", tmp_path / "lake") as log:
        await_true(lambda: "1 rows" in log.read_text())
        (tmp_path / "whole.parquet").rename(tmp_path / "lake/t/1.parquet")
        await_true(lambda: "2 rows" in log.read_text())
