"""Importing tables from DuckDB, PostgreSQL, pg_dump's output and Parquet."""

import subprocess

import duckdb
import pytest
from sextant.v1.types_pb2 import TypeId
from sextant_client import ParquetFolder, PgDump, import_tables

from tests.support.paths import peer
from tests.support.postgres import postgres
from tests.support.q_error import q_error

SHOP = """
CREATE SCHEMA shop;
CREATE TABLE shop.customers (id int PRIMARY KEY, "Full ""Name" text NOT NULL UNIQUE, tag uuid);
CREATE TABLE shop.orders (
  id bigint PRIMARY KEY, customer int REFERENCES shop.customers (id), total numeric(9, 2),
  placed date, note text DEFAULT 'not; NOT NULL');
CREATE INDEX by_day ON shop.orders (placed, customer);
CREATE INDEX by_expression ON shop.orders (lower(note));
CREATE VIEW shop.large AS SELECT id, total FROM shop.orders WHERE total > 90;
INSERT INTO shop.customers SELECT n, 'c' || n, NULL FROM generate_series(1, 500) AS t(n);
INSERT INTO shop.orders
SELECT n, 1 + n % 500, n % 10000 / 100.0, DATE '2024-01-01' + (n % 300)::int, 'n' || n % 20000
FROM generate_series(1, 40000) AS t(n);
"""
# Each of these would prove something false if it were taken at its word.
TRAPS = """
CREATE TABLE parent (id int PRIMARY KEY);
CREATE TABLE heir (extra int) INHERITS (parent);
CREATE TABLE loose (id int UNIQUE DEFERRABLE, ref int, part int);
ALTER TABLE loose ADD FOREIGN KEY (ref) REFERENCES shop.customers NOT VALID;
CREATE UNIQUE INDEX only_some ON loose (part) WHERE part > 0;
CREATE FUNCTION f() RETURNS void LANGUAGE plpgsql
  AS $$ BEGIN CREATE TABLE public.no (a int); END $$;
"""
ESTIMATED = [
    "SELECT * FROM shop.orders WHERE total < 10",
    "SELECT * FROM shop.orders WHERE placed = DATE '2024-03-01'",
    "SELECT DISTINCT note FROM shop.orders",
    "SELECT * FROM shop.orders AS o JOIN shop.customers AS c ON c.id = customer WHERE c.id <= 50",
]


@pytest.fixture(scope="module")
def live_postgres():
    with postgres() as connection:
        connection.execute(SHOP + TRAPS + "ANALYZE")
        yield connection


@pytest.fixture(scope="module")
def live_duckdb():
    return duckdb.connect().execute(SHOP)


@pytest.fixture(scope="module")
def dump(live_postgres):
    command = [peer("postgres") / "bin" / "pg_dump", "--schema-only", live_postgres.info.dsn]
    return PgDump(subprocess.check_output(command, text=True))


@pytest.mark.parametrize("source", ["live_postgres", "live_duckdb", "dump"])
def test_columns_keys_and_indexes(request, api, source):
    report = import_tables(api, request.getfixturevalue(source), only=["shop.*"])
    assert sorted(report.imported) == ["shop.customers", "shop.large", "shop.orders"]
    assert not report.problems
    customers, orders = api.table("shop.customers"), api.table("shop.orders")
    assert [(c.name, TypeId.Name(c.type.id), c.not_null) for c in customers.columns] == [
        ("id", "TYPE_ID_INT32", True),
        ('Full "Name', "TYPE_ID_STRING", True),
        ("tag", "TYPE_ID_OPAQUE", False),
    ]
    assert (orders.columns[2].type.precision, orders.columns[2].type.scale) == (9, 2)
    assert not orders.columns[4].not_null
    keys = sorted((list(key.columns), key.primary, key.not_enforced) for key in customers.keys)
    assert keys == [(['Full "Name'], False, False), (["id"], True, False)]
    (reference,) = orders.foreign_keys
    assert (reference.columns, reference.referenced_table.name) == (["customer"], "customers")
    assert sorted(list(index.columns) for index in orders.indexes) == [
        ["id"],
        ["placed", "customer"],
    ]
    assert [column.name for column in api.plan("TABLE shop.large").result] == ["id", "total"]


@pytest.mark.parametrize("source", ["live_postgres", "dump"])
def test_a_constraint_with_exceptions_proves_nothing(request, api, source):
    report = import_tables(api, request.getfixturevalue(source))
    assert "public.no" not in report.imported
    parent, loose = api.table("parent"), api.table("loose")
    assert [key.not_enforced for key in (*parent.keys, *loose.keys, *loose.foreign_keys)] == [
        True
    ] * 3
    assert [column.name for column in api.table("heir").columns] == ["id", "extra"]


@pytest.mark.parametrize(
    ("source", "scan"), [("live_postgres", True), ("live_postgres", False), ("live_duckdb", True)]
)
def test_estimates_are_close(request, api, source, scan):
    connection = request.getfixturevalue(source)
    assert import_tables(api, connection, scan=scan).imported["shop.orders"] == 40_000
    for query in ESTIMATED:
        assert q_error(api.plan(query).rows, len(connection.execute(query).fetchall())) < 1.5, query


def test_importing_again_follows_the_source_and_keeps_local_choices(api):
    source = duckdb.connect().execute("CREATE TABLE a AS SELECT 1 AS x; CREATE TABLE b (y int)")
    api.execute("CREATE TABLE mine (z int)", settings={"search_path": "main"})
    import_tables(api, source)
    table = api.table("main.a")
    table.distribution.kind = table.distribution.KIND_REPLICATED
    api.declare(table)
    source.execute("ALTER TABLE a ADD COLUMN w text; INSERT INTO a VALUES (2, 'w'); DROP TABLE b")

    assert not import_tables(api, source).dropped
    report = import_tables(api, source, prune=True)
    assert (report.imported, report.dropped) == ({"main.a": 2}, ["main.b"])
    assert [name.name for name in api.tables()] == ["a", "mine"]
    assert len(api.table("main.a").columns) == 2
    assert api.table("main.a").distribution == table.distribution


def test_an_owned_table_is_not_replaced(api, tpch):
    api.execute("CREATE TABLE nation (mine int)")
    report = import_tables(api, ParquetFolder(tpch.folder), only=["nation", "region"])
    assert (list(report.problems), report.imported) == (["public.nation"], {"public.region": 5})
    assert api.table("nation").owned


@pytest.mark.parametrize("scan", [True, False])
def test_a_damaged_file_does_not_stop_the_others(api, tpch, tmp_path, scan):
    (tmp_path / "broken.parquet").write_text("no Parquet")
    (tmp_path / "nation").mkdir()
    for part in ("a", "b"):
        (tmp_path / "nation" / f"{part}.parquet").write_bytes(tpch.files["nation"].read_bytes())
    report = import_tables(api, ParquetFolder(tmp_path), scan=scan)
    assert (list(report.problems), report.imported) == (["public.broken"], {"public.nation": 50})
