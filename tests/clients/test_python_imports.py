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
    assert reference.not_enforced
    assert sorted([*index.columns, *index.expressions] for index in orders.indexes) == [
        ["id"],
        ["lower(note)"],
        ["placed", "customer"],
    ]
    assert [column.name for column in api.plan("TABLE shop.large").result] == ["id", "total"]


@pytest.mark.parametrize("source", ["live_postgres", "dump"])
def test_a_constraint_with_exceptions_proves_nothing(request, api, source):
    report = import_tables(api, request.getfixturevalue(source), trust_foreign_keys=True)
    assert "public.no" not in report.imported
    parent, loose = api.table("parent"), api.table("loose")
    assert [key.not_enforced for key in (*parent.keys, *loose.keys, *loose.foreign_keys)] == [
        True
    ] * 3
    assert not api.table("shop.orders").foreign_keys[0].not_enforced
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


@pytest.fixture
def scratch(live_postgres):
    with live_postgres.transaction(force_rollback=True):
        live_postgres.execute("CREATE SCHEMA scratch; SET LOCAL search_path = scratch")
        yield live_postgres


def rows_expected(api, query):
    return api.plan(query, settings={"search_path": "scratch"}).rows


@pytest.mark.parametrize("scan", [True, False])
def test_a_date_style_and_an_unreadable_table_stop_nothing(api, scratch, scan):
    scratch.execute(
        """CREATE VIEW broken AS SELECT 1 / (random() * 0)::int AS n;
           CREATE TABLE log AS SELECT DATE '2024-01-01' + i % 30 AS day,
                  now() + i * interval '1h' AS at
           FROM generate_series(1, 3000) i;
           ANALYZE log; SET LOCAL DateStyle = 'SQL, DMY'"""
    )
    report = import_tables(api, scratch, only=["scratch.*"], scan=scan)
    assert list(report.problems) == ["scratch.broken"] * scan
    assert q_error(rows_expected(api, "SELECT * FROM log WHERE day < '2024-01-04'"), 300) < 1.1
    assert scratch.execute("SHOW DateStyle").fetchall() == [("SQL, DMY",)]


@pytest.mark.parametrize("kind", ["partitions", "heirs"])
def test_a_parent_has_the_statistics_of_its_family(api, scratch, kind):
    is_cut = kind == "partitions"
    scratch.execute(f"CREATE TABLE whole (k int, v int) {'PARTITION BY RANGE (k)' * is_cut}")
    for n in range(4):
        low, high = n * 1000, (n + 1) * 1000
        place = (
            f"PARTITION OF whole FOR VALUES FROM ({low}) TO ({high})"
            if is_cut
            else "() INHERITS (whole)"
        )
        scratch.execute(
            f"""CREATE TABLE part{n} {place};
                INSERT INTO part{n} SELECT i, i % 10 FROM generate_series({low}, {high - 1}) i;
                ANALYZE part{n}"""
        )
    assert import_tables(api, scratch, only=["whole"], scan=False).imported == {
        "scratch.whole": 4000
    }
    for query, rows in [
        ("* FROM whole WHERE k < 1500", 1500),
        ("* FROM whole WHERE v = 3", 400),
        ("DISTINCT k FROM whole", 4000),
    ]:
        assert q_error(rows_expected(api, f"SELECT {query}"), rows) < 1.1, query


def test_an_odd_value_costs_only_its_own_column(api, scratch):
    scratch.execute(
        """CREATE TABLE odd AS SELECT least(i, 10) AS k, 1e60 * (i % 3) AS huge
           FROM generate_series(1, 1000) i; ANALYZE odd"""
    )
    report = import_tables(api, scratch, only=["odd"], scan=False)
    assert (report.imported, list(report.problems)) == ({"scratch.odd": 1000}, ["scratch.odd.huge"])
    assert q_error(rows_expected(api, "SELECT * FROM odd WHERE k = 10"), 991) < 1.01


def test_deleted_rows_do_not_count(api):
    source = duckdb.connect().execute(
        "CREATE TABLE t AS FROM range(1000); DELETE FROM t WHERE range > 9"
    )
    assert import_tables(api, source, scan=False).imported == {"main.t": 10}


def test_a_view_keeps_its_own_collations(api):
    source = duckdb.connect().execute(
        "CREATE VIEW v AS SELECT 'a' AS plain, 'a' COLLATE nocase AS loose"
    )
    import_tables(api, source)
    assert [bool(column.collation) for column in api.table("main.v").columns] == [False, True]


def test_only_what_postgres_enforces_proves_anything(api, scratch):
    scratch.execute(
        """CREATE FOREIGN DATA WRAPPER none;
           CREATE SERVER nowhere FOREIGN DATA WRAPPER none;
           CREATE TABLE whole (k int NOT NULL) PARTITION BY LIST (k);
           CREATE FOREIGN TABLE far PARTITION OF whole DEFAULT SERVER nowhere;
           CREATE TABLE cut (k int NOT NULL) PARTITION BY LIST (k);
           CREATE TABLE near PARTITION OF cut DEFAULT;
           CREATE UNIQUE INDEX invalid ON ONLY cut (k)"""
    )
    import_tables(api, scratch, only=["scratch.*"], scan=False)
    tables = [api.table(f"scratch.{name}") for name in ("whole", "far", "cut")]
    assert [(table.columns[0].not_null, len(table.keys)) for table in tables] == [
        (False, 0),
        (False, 0),
        (True, 0),
    ]


@pytest.mark.parametrize(
    ("condition", "index"),
    [
        ("lower(email) = 'u7'", "by_email"),
        ("upper(email) = 'U7'", None),
        ("data ->> 'k' = 'v7'", "by_field"),
        ("owner = 3 AND state = 'open'", "open_by_owner"),
        ("state = 'open'", "open_by_owner"),
        ("owner = 3", None),
        ("total > 19990", "large"),
        ("total = 7", None),
    ],
)
def test_partial_and_expression_indexes_are_costed(api, scratch, condition, index):
    scratch.execute(
        """CREATE TABLE t AS
           SELECT ('U' || i)::varchar(20) AS email, jsonb_build_object('k', 'v' || i) AS data,
                  i % 999 AS owner, CASE WHEN i % 500 = 0 THEN 'open' ELSE 'done' END AS state,
                  i AS total
           FROM generate_series(1, 20000) i;
           CREATE INDEX by_email ON t (lower(email)); CREATE INDEX by_field ON t ((data ->> 'k'));
           CREATE INDEX open_by_owner ON t (owner) WHERE state = 'open';
           CREATE INDEX large ON t (total) WHERE total > 19000"""
    )
    import_tables(api, scratch, only=["scratch.t"])
    query = f"SELECT * FROM scratch.t WHERE {condition}"
    plan = api.plan(query, engine="postgres", render=["sql", "text"])
    used = [
        node.index_scan.index for node in plan.fragments[0].nodes if node.HasField("index_scan")
    ]
    assert used == ([index] if index else [])
    assert (
        scratch.execute(f"SELECT count(*) FROM ({plan.sql.query})").fetchall()
        == scratch.execute(f"SELECT count(*) FROM ({query})").fetchall()
    )


def test_a_view_from_a_dump_keeps_its_owners_rights(api, dump):
    import_tables(api, dump)
    query = "SELECT count(*) FROM shop.large a JOIN shop.large b USING (id)"
    assert api.plan(query, engine="postgres", render=["sql"]).sql.query == query


def test_a_schema_as_people_write_it(api):
    script = """\ufeff-- a comment; with a semicolon\r
        create domain price as numeric(8,2) check (value >= 0);
        create table if not exists "Shop" (id serial primary key, name varchar(9) not null unique);
        CREATE TABLE item(
          id INT8, shop int references "Shop" on delete set null deferrable,
          cost price default 0 not null, tags text[] /* ), */ check (tags is not null),
          constraint item_id primary key (id));
        create table broken (a int, (b));
        create index on item (shop desc) where cost > 0"""
    report = import_tables(api, PgDump(script))
    assert (sorted(report.imported), list(report.problems)) == (
        ["public.Shop", "public.item"],
        ["public.broken"],
    )
    item = api.table("item")
    assert [(TypeId.Name(c.type.id)[8:], c.not_null) for c in item.columns] == [
        ("INT64", True),
        ("INT32", False),
        ("DECIMAL", True),
        ("OPAQUE", False),
    ]
    assert [list(key.referenced_columns) for key in item.foreign_keys] == [["id"]]
    assert [index.predicate for index in item.indexes] == ["", "cost > 0"]
