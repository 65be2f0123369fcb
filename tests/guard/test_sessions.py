"""What `run` sends, how often it starts a statement, and what it leaves behind."""

import itertools
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import duckdb
import psycopg
import pytest
from sextant_client import Client, FallbackWarning, PgDump, import_tables, run, verify
from sextant_client.engines.measured_source import rows_of

from tests.guard import world
from tests.same_engine.workloads import Database
from tests.support.paths import peer

pytestmark = pytest.mark.filterwarnings("error::sextant_client.FallbackWarning")

JOINS = "SELECT count(*) AS n FROM t1 JOIN t2 ON t2.ref = t1.c1 JOIN t3 ON t3.c3 = t2.c2"
SETTINGS = "SELECT name, setting FROM pg_settings"
KEY = uuid.UUID(int=7)


@pytest.fixture
def postgres(imported):
    return imported(
        "postgres", world.setup("postgres") + "; CREATE SEQUENCE q; CREATE TABLE out (n bigint)"
    )


@pytest.fixture
def duck(imported):
    return imported(
        "duckdb", world.setup("duckdb") + "; CREATE SEQUENCE q; CREATE TABLE out (n bigint)"
    )


@pytest.fixture
def with_form(api, monkeypatch):
    """Puts another text in place of Sextant's form."""

    def replace(form):
        def edited(*arguments, **options):
            plan = Client.plan(api, *arguments, **options)
            plan.sql.query = form
            return plan

        monkeypatch.setattr(api, "plan", edited)

    return replace


def value(connection, sql):
    return connection.execute(sql).fetchone()[0]


@pytest.mark.parametrize("in_transaction", [False, True])
def test_postgres_takes_one_round_trip(api, postgres, tmp_path, in_transaction):
    postgres.execute("BEGIN" if in_transaction else "")
    run(api, postgres, JOINS + " WHERE t1.id <> 101")
    with (tmp_path / "trace").open("w") as trace:
        postgres.pgconn.trace(trace.fileno())
        postgres.pgconn.set_trace_flags(psycopg.pq.Trace.SUPPRESS_TIMESTAMPS)
        run(api, postgres, JOINS + " WHERE t1.id <> 102")
        postgres.pgconn.untrace()
    lines = (tmp_path / "trace").read_text().splitlines()
    senders = (line[0] for line in lines if line.startswith(("F\t", "B\t")))
    assert [sender for sender, _ in itertools.groupby(senders)] == ["F", "B"]
    assert any("join_collapse_limit" in line for line in lines)


@pytest.mark.parametrize("sql", [JOINS, f"INSERT INTO out {JOINS}"])
def test_a_postgres_session_is_left_as_it_was(api, postgres, sql):
    postgres.execute("SET from_collapse_limit = 6; PREPARE mine AS SELECT 1")
    outside = postgres.execute(SETTINGS).fetchall()
    run(api, postgres, sql)
    assert postgres.execute(SETTINGS).fetchall() == outside
    with postgres.transaction():
        postgres.execute("SET LOCAL join_collapse_limit = 5")
        inside = postgres.execute(SETTINGS).fetchall()
        run(api, postgres, sql)
        assert postgres.execute(SETTINGS).fetchall() == inside
    assert postgres.execute(SETTINGS).fetchall() == outside
    assert value(postgres, "EXECUTE mine") == 1
    assert value(postgres, "SELECT count(*) FROM out") == (0 if sql == JOINS else 2)


def test_no_setting_reaches_another_duckdb_connection_unless_it_is_pinned(api, duck, with_form):
    with_form("SELECT length(current_setting('disabled_optimizers')) AS n FROM t1 LIMIT 1")
    assert rows_of(run(api, duck, JOINS)) == [(0,)]
    assert rows_of(run(api, duck, JOINS, pin=True)) != [(0,)]
    assert value(duck, "SELECT current_setting('disabled_optimizers')") == ""


def test_in_a_duckdb_transaction_the_original_runs(api, duck, with_form):
    with_form("SELECT CAST(s AS bigint) AS n FROM t1")
    duck.begin()
    assert (
        rows_of(
            run(api, duck, f"/*+ LEADING(t1, t2) */ {JOINS}", settings={"use_plan": "expected"})
        )
        == duck.execute(JOINS).fetchall()
    )
    with pytest.raises(duckdb.ConversionException):
        run(api, duck, JOINS, pin=True)
    duck.rollback()
    assert value(duck, "SELECT current_setting('disabled_optimizers')") == ""


@pytest.mark.parametrize("name", ["postgres", "duck"])
def test_a_failed_guard_costs_no_transaction(request, api, name):
    connection = request.getfixturevalue(name)
    connection.execute("BEGIN; ALTER TABLE out ADD COLUMN m int; INSERT INTO out VALUES (1, 2)")
    with pytest.warns(FallbackWarning):
        assert rows_of(run(api, connection, "SELECT * FROM out")) == [(1, 2)]
    connection.execute("COMMIT")
    assert rows_of(run(api, connection, "SELECT * FROM out")) == [(1, 2)]


@pytest.mark.parametrize("name", ["postgres", "duck"])
def test_a_read_whose_form_fails_runs_as_written(request, api, with_form, name):
    connection = request.getfixturevalue(name)
    with_form("SELECT CAST(s AS bigint) AS n FROM t1")
    with pytest.warns(FallbackWarning, match="failed"):
        assert rows_of(run(api, connection, JOINS)) == connection.execute(JOINS).fetchall()


@pytest.mark.parametrize("name", ["postgres", "duck"])
def test_a_side_effect_starts_once(request, api, name):
    connection = request.getfixturevalue(name)
    with pytest.raises((psycopg.DataError, duckdb.ConversionException)):
        run(api, connection, "SELECT CAST(s || nextval('q') AS int) AS n FROM t1 WHERE id = 1")
    assert value(connection, "SELECT nextval('q')") == 2


@pytest.mark.parametrize("name", ["postgres", "duck"])
def test_a_side_effect_within_a_view_starts_once(request, api, name):
    connection = request.getfixturevalue(name)
    connection.execute(
        """CREATE VIEW drawn AS SELECT s, nextval('q') AS n FROM t1 WHERE id = 1;
           CREATE VIEW over_it AS SELECT * FROM drawn"""
    )
    import_tables(api, connection)
    with pytest.raises((psycopg.DataError, duckdb.ConversionException)):
        run(api, connection, "SELECT CAST(s || n AS int) AS n FROM over_it")
    assert value(connection, "SELECT nextval('q')") == 2


def test_a_write_that_a_view_has_gained_is_kept_and_made_once(api, postgres):
    postgres.execute("CREATE VIEW noisy AS SELECT 1::bigint AS n")
    import_tables(api, postgres, only=["noisy"], scan=False)
    postgres.execute(
        """CREATE FUNCTION logged() RETURNS bigint LANGUAGE sql
             BEGIN ATOMIC INSERT INTO out VALUES (nextval('q')) RETURNING n; END;
           CREATE OR REPLACE VIEW noisy AS SELECT logged() AS n"""
    )
    with postgres.transaction(), pytest.warns(FallbackWarning):
        assert rows_of(run(api, postgres, "SELECT n FROM noisy")) == [(1,)]
    assert postgres.execute("TABLE out").fetchall() == [(1,)]


def test_without_autocommit_a_write_waits_for_the_callers_commit(api, postgres):
    postgres.autocommit = False
    for sql in (JOINS, "SELECT count(*) FROM t1 TABLESAMPLE SYSTEM (100)"):
        run(api, postgres, sql)
        assert postgres.info.transaction_status == psycopg.pq.TransactionStatus.IDLE
    run(api, postgres, f"INSERT INTO out {JOINS}")
    with pytest.warns(FallbackWarning):
        run(api, postgres, "DELETE FROM t3")
    counts = "SELECT (SELECT count(*) FROM out), (SELECT count(*) FROM t3)"
    assert postgres.execute(counts).fetchall() == [(1, 0)]
    postgres.rollback()
    assert postgres.execute(counts).fetchall() == [(0, 6)]


def test_a_transaction_keeps_the_locks_of_a_read_and_fails_with_its_error(api, postgres):
    postgres.execute("BEGIN")
    run(api, postgres, JOINS)
    assert value(postgres, "SELECT count(*) FROM pg_locks WHERE relation = 't3'::regclass") == 1
    assert value(postgres, "SELECT count(*) FROM pg_cursors") == 0
    with pytest.raises(psycopg.errors.DivisionByZero):
        run(api, postgres, "SELECT 1 / (id - 1) AS v FROM t1")
    assert postgres.info.transaction_status == psycopg.pq.TransactionStatus.INERROR
    run(api, postgres, "ROLLBACK")
    assert postgres.info.transaction_status == psycopg.pq.TransactionStatus.IDLE


def test_threads_may_share_a_connection(api, postgres):
    def work(_):
        for _ in range(20):
            assert rows_of(run(api, postgres, "SELECT count(DISTINCT id) FROM t1")) == [(6,)]
            postgres.execute("INSERT INTO out VALUES (1)")

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, range(3)))
    assert postgres.info.transaction_status == psycopg.pq.TransactionStatus.IDLE
    assert value(postgres, "SELECT count(*) FROM out") == 60


def test_a_value_that_arrow_cannot_hold_comes_as_the_engines_text(api, postgres):
    texts = {"timetz": "10:00:00+02", "jsonb": "12345678901234567890.123", "numeric[]": "{1.5,NaN}"}
    values = ", ".join(f"'{text}'::{kind}" for kind, text in texts.items())
    assert rows_of(run(api, postgres, f"SELECT {values}")) == [tuple(texts.values())]


def test_a_dump_needs_no_import_of_an_extensions_operators(api, sessions):
    table = "CREATE TABLE t (k int PRIMARY KEY, s varchar(5))"
    sessions["postgres"].open(Database({}, f"CREATE EXTENSION citext; {table}"))
    import_tables(api, PgDump(table))
    assert not run(
        api,
        sessions["postgres"].connection,
        "SELECT max(s) FROM t JOIN t u USING (k, s) GROUP BY k",
    )


def test_a_time_out_is_not_retried(api, postgres, with_form):
    with_form("SELECT 1::bigint AS n FROM pg_sleep(60)")
    postgres.execute("SET statement_timeout = '300ms'")
    with pytest.raises(psycopg.errors.QueryCanceled):
        run(api, postgres, JOINS)
    assert postgres.info.transaction_status == psycopg.pq.TransactionStatus.IDLE


def test_an_old_snapshot_runs_the_original(api, postgres):
    postgres.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    with pytest.warns(FallbackWarning, match="settings"):
        assert rows_of(run(api, postgres, JOINS)) == postgres.execute(JOINS).fetchall()


def test_the_guard_needs_no_more_rights_than_the_query(api, postgres):
    postgres.execute(
        """REVOKE SELECT ON t1, t2 FROM reader; GRANT SELECT (u) ON t1, t2 TO reader;
           SET ROLE reader; SET default_transaction_read_only = on"""
    )
    assert rows_of(run(api, postgres, "SELECT count(*) FROM t2 LEFT JOIN t1 ON t1.u = t2.u")) == [
        (6,)
    ]


TYPED = f"""CREATE TABLE item (id uuid PRIMARY KEY, day date, price numeric(6, 2), label text);
            INSERT INTO item VALUES ('{KEY}', '2024-02-29', 1.50, '5%'),
                                    ('{uuid.UUID(int=8)}', NULL, 2, '?')"""
PARAMETERS = [
    ("postgres", "SELECT label FROM item WHERE id = %s AND label LIKE '5%%'", [KEY]),
    (
        "postgres",
        "SELECT label FROM item WHERE id = %s AND day = %s LIMIT %s",
        (str(KEY), "2024-02-29", 1),
    ),
    (
        "postgres",
        "SELECT price * %(k)s AS v FROM item WHERE price < %(k)s OR day = %(d)s",
        {"k": Decimal("2.0"), "d": None},
    ),
    (
        "postgres",
        "SELECT a.label FROM item a JOIN item b USING (id) WHERE b.label = ANY (%s)",
        [["?", "x"]],
    ),
    (
        "postgres",
        "SELECT label FROM (SELECT label, %s AS unused FROM item) q WHERE label = %s",
        ["a", "'; --"],
    ),
    (
        "duckdb",
        "SELECT label, price + ? FROM item WHERE day=? AND label <> '?'",
        [1, date(2024, 2, 29)],
    ),
    ("duckdb", "SELECT label FROM (SELECT label, $2 AS unused FROM item WHERE id = $1)", [KEY, 0]),
    (
        "duckdb",
        "SELECT label FROM item WHERE price < $Most AND id = $key",
        {"key": str(KEY), "most": 2.0},
    ),
]


@pytest.mark.parametrize(("engine", "sql", "parameters"), PARAMETERS)
def test_parameters_are_bound_by_the_driver(api, imported, engine, sql, parameters):
    connection = imported(engine, TYPED)
    table, cursor = run(api, connection, sql, parameters), connection.execute(sql, parameters)
    assert table.column_names == [column[0] for column in cursor.description]
    assert sorted(rows_of(table)) == sorted(cursor.fetchall())


def test_a_value_informs_the_estimate_and_stays_out_of_the_text(api, imported):
    imported(
        "postgres",
        "CREATE TABLE t AS SELECT 'v' || least(i, 10) AS s FROM generate_series(1, 1000) i",
    )
    for text, rows in (("v10", 991), ("v3", 1)):
        plan = api.plan(
            "SELECT * FROM t WHERE s = $1",
            [text],
            engine="postgres",
            render=["sql"],
            settings={"keep_parameters": True},
        )
        assert (round(plan.rows), text in plan.sql.query, "$1" in plan.sql.query) == (
            rows,
            False,
            True,
        )


def test_two_databases_keep_their_own_keys_and_statistics(api, tmp_path):
    first, second = (duckdb.connect(tmp_path / name) for name in ("a.db", "b.db"))
    first.execute("CREATE TABLE t (k int PRIMARY KEY); INSERT INTO t FROM range(1000)")
    second.execute("CREATE TABLE t (k int); INSERT INTO t VALUES (1), (1)")
    reports = [import_tables(api, each) for each in (first, second, first)]
    assert [report.shares_names for report in reports] == [False, True, False]
    assert len(run(api, first, "SELECT DISTINCT k FROM a.main.t")) == 1000
    assert len(run(api, second, "SELECT DISTINCT k FROM t")) == 1
    chosen = [{}, *({"database": report.database} for report in reports[:2])]
    assert [
        api.plan("TABLE t", settings={"search_path": "main", **each}).rows for each in chosen
    ] == [1000, 1000, 2]


def test_statistics_outlive_a_new_column(api, duck):
    duck.execute("ALTER TABLE t1 ADD COLUMN extra int")
    with pytest.warns(FallbackWarning):
        run(api, duck, "SELECT extra FROM t1")
    assert api.statistics("main.t1").columns["s"].distinct == 3
    assert len(run(api, duck, "SELECT extra FROM t1")) == 6


def test_a_script_stops_at_a_stale_guard(server, postgres):
    sql = """INSERT INTO out
             SELECT count(*) FROM t2 LEFT JOIN t1 ON t1.u = t2.u JOIN t3 ON t3.c3 = t2.c2"""
    script = server.cli("plan", "--engine", "postgres", "--format", "sql", "-c", sql).stdout
    psql = [peer("postgres") / "bin" / "psql", "--no-psqlrc", postgres.info.dsn]
    assert not subprocess.run(psql, input=script, text=True, capture_output=True, check=True).stderr
    postgres.execute("DROP INDEX t1_u")
    assert (
        "this plan is stale"
        in subprocess.run(psql, input=script, text=True, capture_output=True, check=True).stderr
    )
    assert postgres.execute("TABLE out").fetchall() == [(12,)]


@pytest.mark.parametrize(
    ("form", "words"),
    [
        ("SELECT 1.00 AS v", "(1.00) in place of (1.0)"),
        ("SELECT 1.0 AS w", "the names (w) in place of (v)"),
        ("SELECT 1 AS v", "the types (int4) in place of (numeric)"),
    ],
)
def test_verify_is_exact(api, postgres, with_form, form, words):
    with_form(form)
    assert verify(api, postgres, "SELECT 1.0 AS v", runs=1).difference == words
