"""What the proxy asks of Sextant, and what it makes of the answers."""

import datetime
import json
import time
from decimal import Decimal
from uuid import UUID

import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from sextant.v1.planner_pb2 import RunAdvice
from sextant_client import Client, import_tables

from tests.proxy.shop import ANSWER, ENDLESS, HOPELESS, JOIN
from tests.support.server import await_true

ORIGINAL, PLANNED = RunAdvice.FORM_ORIGINAL, RunAdvice.FORM_PLANNED


def shapes(server):
    return json.loads(server.cli("history", "--format", "json").stdout)["shapes"]


def runs_form(proxy, connection, sql, wanted):
    before = proxy.forms
    assert connection.execute(sql).fetchall() == wanted
    return proxy.forms > before


@pytest.mark.parametrize("autocommit", [True, False])
def test_a_hopeless_query_is_rescued_and_remembered(start_proxy, server, connect, autocommit):
    proxy = start_proxy("--server", server.address)
    connection = connect(proxy.dsn, autocommit=autocommit)
    connection.execute("INSERT INTO log VALUES (1)")
    connection.execute("SET statement_timeout = '7s'")
    for _ in range(2):
        assert connection.execute(HOPELESS, prepare=True).fetchall() == [(10000,)]
    assert (proxy.forms, proxy.fallbacks("cap") > 0) == (2, True)
    state = "SELECT count(*), current_setting('statement_timeout') FROM log"
    assert connection.execute(state).fetchall() == [(1, "7s")]
    await_true(lambda: any(shape["runs"] == "2" for shape in shapes(server)))


def test_a_look_up_or_a_refusal_costs_one_call(start_proxy, connect):
    proxy = start_proxy()
    connection = connect(proxy.dsn)
    for number in range(1, 301):
        rows = connection.execute(f"SELECT customer FROM orders WHERE id = {number}").fetchall()
        assert rows == [(number % 100 + 1,)]
        connection.execute(f"SELECT relname FROM pg_class WHERE oid = {number}")
        connection.execute("UPDATE log SET n = %s", [number])
    assert proxy.calls == 2


def test_a_setting_or_a_comment_turns_sextant_off(proxy, connect):
    connection = connect(proxy.dsn)
    assert not runs_form(proxy, connection, f"/* sextant: off */ {JOIN}", ANSWER)
    assert not runs_form(proxy, connection, f"{JOIN} -- Sextant: OFF", ANSWER)
    connection.execute("SET sextant.enabled = off")
    assert not runs_form(proxy, connection, JOIN, ANSWER)
    connection.execute("RESET sextant.enabled")
    assert runs_form(proxy, connection, JOIN, ANSWER)
    assert not runs_form(proxy, connect(proxy.dsn, options="-c sextant.enabled=0"), JOIN, ANSWER)
    assert not runs_form(proxy, connect(make_conninfo(proxy.dsn, dbname="pattern")), JOIN, ANSWER)
    connection.execute("BEGIN; SET LOCAL transaction_timeout = '1h'")
    assert not runs_form(proxy, connection, JOIN, ANSWER)
    connection.execute("ROLLBACK")
    connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    assert not runs_form(proxy, connection, JOIN, ANSWER)
    assert proxy.calls == 1


@pytest.mark.parametrize(
    "words", ["EXPLAIN", "explain verbose", "EXPLAIN (FORMAT json, COSTS off)"]
)
def test_explain_shows_the_form(direct, proxy, connect, words):
    def repeats_subquery(dsn):
        return "SubPlan" in str(connect(dsn).execute(f"{words} {HOPELESS}").fetchall())

    assert (repeats_subquery(direct), repeats_subquery(proxy.dsn)) == (True, False)


def test_it_follows_the_search_path_and_the_role(direct, cluster, start_proxy, connect):
    cluster.execute("DROP ROLE IF EXISTS clerk; CREATE ROLE clerk")
    connect(direct).execute(
        """CREATE SCHEMA other; CREATE TABLE other.customer AS SELECT id, 'x' AS name, 3 AS region
           FROM customer;
           GRANT SELECT ON orders TO clerk"""
    )
    proxy = start_proxy("--set", "use_plan=always")
    connection = connect(proxy.dsn)
    assert runs_form(proxy, connection, JOIN, ANSWER)
    connection.execute("SELECT set_config('search_path', 'other, public', false)")
    assert runs_form(proxy, connection, JOIN, [("x", 20000)])
    connection.execute("RESET search_path; SET ROLE clerk")
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="table customer"):
        connection.execute(
            "SELECT count(*) FROM orders o LEFT JOIN customer c ON c.id = o.customer"
        )


@pytest.mark.parametrize("autocommit", [True, False])
def test_a_failed_guard_runs_the_original_and_imports_again(direct, proxy, connect, autocommit):
    sql = "SELECT count(*) FROM orders o LEFT JOIN customer c ON c.id = o.customer"
    connect(direct).execute(
        "ALTER TABLE customer DROP CONSTRAINT customer_pkey; INSERT INTO customer VALUES (1, '', 0)"
    )
    connection = connect(proxy.dsn, autocommit=autocommit)
    assert not runs_form(proxy, connection, sql, [(20200,)])
    assert proxy.fallbacks("guard") == 1
    await_true(lambda: runs_form(proxy, connection, sql, [(20200,)]))


def test_new_changed_and_dropped_tables_are_noticed(direct, start_proxy, server, connect):
    start_proxy("--server", server.address, "--refresh-seconds", 0.05)
    with Client(server.address) as api:
        assert api.statistics("orders").rows == 20000
        connect(direct).execute(
            """CREATE TABLE fresh AS SELECT i % 7 AS i FROM generate_series(1, 700) i;
               DROP TABLE log;
               DELETE FROM orders WHERE id > 5000; ANALYZE orders"""
        )
        await_true(lambda: api.statistics("orders").rows == 5000 and api.table("log") is None)
        await_true(lambda: api.table("fresh") and api.statistics("fresh"))
        assert api.statistics("fresh").columns["i"].distinct == 7


@pytest.mark.parametrize("importer", ["proxy", "scan", "no scan"])
def test_columns_left_out_stay_out_when_the_source_drops_the_listed_ones(
    direct, start_proxy, server, connect, importer
):
    source = connect(direct)
    source.execute("CREATE TABLE patients (age int, illness text)")
    with Client(server.address) as api:
        import_tables(api, source, only=["patients"])
        api.execute("ALTER TABLE patients COLLECT STATISTICS ON (age)")
        source.execute(
            """ALTER TABLE patients DROP COLUMN age;
               INSERT INTO patients SELECT 'flu' FROM generate_series(1, 100);
               ANALYZE patients"""
        )
        if importer == "proxy":
            start_proxy("--server", server.address)
        else:
            import_tables(api, source, only=["patients"], scan=importer == "scan")
        await_true(lambda: api.plan("TABLE patients").rows == 100)
        assert [column.name for column in api.table("patients").columns] == ["illness"]
    assert "flu" not in str(server.client.statistics("patients", with_sample=True))


def test_both_clients_import_the_same(direct, start_proxy, server, connect):
    connection = connect(direct)
    connection.execute(
        """CREATE TYPE mood AS ENUM ('sad', 'glad');
           CREATE TABLE odd (m mood, u uuid UNIQUE, c char(3), f float8, n numeric, t timestamptz,
             d date,
                             j jsonb, b bool, "Quoted ""name\"\"" int REFERENCES customer);
           INSERT INTO odd VALUES ('sad', NULL, 'a', 'NaN', 'NaN', 'infinity', '0044-03-15 BC',
             '1', true, 1),
                                  ('glad', NULL, 'é', 'Infinity', 1e40, now(), '2024-01-01', '2',
                                    false, 2);
           CREATE INDEX ON odd (lower(c)) WHERE b; CREATE VIEW seen AS TABLE odd; ANALYZE"""
    )
    proxy = start_proxy("--server", server.address)
    with Client(server.address) as api:
        imported = [api.table(name) for name in api.tables()]
        assert api.statistics("odd").rows == 2
        import_tables(api, connection)
        assert [api.table(name) for name in api.tables()] == imported
    assert proxy.count("import_failures_total") == 0


@pytest.mark.parametrize("style", ["%t", "%b"])
def test_parameters_inform_the_estimates(tamperer, tampered, connect, style):
    estimates = []
    tamperer.edit = lambda plan: estimates.append(plan.rows)
    connection = connect(tampered.dsn)
    for column, value, rows in [
        ("o.id", 1001, 1000),
        ("total", Decimal("500.25"), 2000),
        ("total", 750.25, 3000),
        ("day", datetime.date(2024, 3, 14), 4014),
        ("day", datetime.datetime(2024, 3, 14), 4014),
        ("name", "name 2", 2400),
    ]:
        sql = (
            f"SELECT o.id FROM orders o JOIN customer c ON c.id = customer WHERE {column} < {style}"
        )
        assert len(connection.execute(sql, [value]).fetchall()) == rows
        assert estimates.pop() == pytest.approx(rows, rel=0.25), column
    for odd in (Decimal("NaN"), float("inf"), UUID(int=5), [1, 2], b"\xff", None):
        before = tampered.forms
        sql = f"SELECT count(*) FROM orders JOIN customer USING (id) WHERE {style}::text IS NULL"
        assert connection.execute(sql, [odd]).fetchall() == [(0 if odd is not None else 100,)]
        assert tampered.forms == before + 1


def test_a_result_too_large_to_hold_is_run_again_without_a_cap(tamperer, tampered, connect):
    sql = "SELECT repeat(name, 100) FROM orders o JOIN customer c ON c.id = o.customer"
    tamperer.advise(None, (PLANNED, 60), (ORIGINAL,))
    assert len(connect(tampered.dsn).execute(sql).fetchall()) == 20000
    assert tampered.forms == 1


def test_a_function_that_writes_unannounced_does_so_once(direct, start_proxy, connect):
    connect(direct).execute(
        """CREATE FUNCTION note() RETURNS int LANGUAGE sql
           AS 'INSERT INTO log VALUES (1) RETURNING 1';
           CREATE FUNCTION sly() RETURNS int STABLE LANGUAGE plpgsql
             AS 'BEGIN RETURN note(); END'"""
    )
    connection = connect(start_proxy("--set", "use_plan=always").dsn)
    for count, call in enumerate(["note()", "sly()"], 1):
        connection.execute(f"SELECT {call} FROM orders JOIN customer USING (id) WHERE id = 1")
        assert connection.execute("TABLE log").rowcount == count


@pytest.mark.parametrize("handler", ["RETURN 0", "RAISE 'oops'"])
def test_a_function_that_catches_the_cap_changes_no_answer(
    direct, tamperer, start_proxy, connect, handler
):
    connect(direct).execute(
        f"""CREATE FUNCTION patient(n int) RETURNS int STABLE LANGUAGE plpgsql AS $$BEGIN
            PERFORM pg_sleep(0.1); RETURN n; EXCEPTION WHEN query_canceled THEN {handler}; END$$"""
    )
    proxy = start_proxy("--server", tamperer.address)
    tamperer.advise(None, (ORIGINAL, 0.03), (ORIGINAL,))
    sql = "SELECT patient(id) FROM orders WHERE id = 7"
    assert (connect(proxy.dsn).execute(sql).fetchall(), proxy.fallbacks("cap")) == ([(7,)], 1)


def test_a_policy_that_writes_is_not_run_read_only(direct, cluster, start_proxy, connect):
    cluster.execute("DROP ROLE IF EXISTS watched; CREATE ROLE watched")
    connect(direct).execute(
        """CREATE FUNCTION audit() RETURNS bool LANGUAGE plpgsql AS $$BEGIN
             INSERT INTO log VALUES (1); RETURN true; EXCEPTION WHEN others THEN RETURN true; END$$;
           ALTER TABLE customer ENABLE ROW LEVEL SECURITY;
           CREATE POLICY audited ON customer USING (audit());
           CREATE VIEW seen WITH (security_invoker) AS TABLE customer;
           GRANT ALL ON ALL TABLES IN SCHEMA public TO watched"""
    )
    connection = connect(start_proxy().dsn, options="-c role=watched")
    for table in ("customer", "seen"):
        connection.execute(f"SELECT count(*) FROM orders JOIN {table} USING (id)")
        assert connection.execute("DELETE FROM log").rowcount > 0


def test_a_write_in_a_block_is_the_blocks_own(proxy, connect):
    connection = connect(proxy.dsn, autocommit=False)
    connection.execute("INSERT INTO log SELECT count(*) FROM orders JOIN customer USING (id)")
    sql = "SELECT n, xmin = pg_current_xact_id()::xid FROM log /* sextant: off */"
    assert (connection.execute(sql).fetchall(), proxy.forms) == ([(100, True)], 1)


@pytest.mark.parametrize("autocommit", [True, False])
def test_the_wait_for_a_plan_is_not_idle_time(tamperer, tampered, connect, autocommit):
    connection = connect(tampered.dsn, autocommit=autocommit)
    tamperer.edit = lambda plan: time.sleep(0.7)
    connection.execute(
        "SET idle_session_timeout = 500; SET idle_in_transaction_session_timeout = 500"
    )
    assert connection.execute(JOIN).fetchall() == ANSWER


def test_the_sessions_own_time_out_still_holds(start_proxy, connect):
    connection = connect(start_proxy().dsn, options="-c statement_timeout=200")
    with pytest.raises(psycopg.errors.QueryCanceled, match="statement timeout"):
        connection.execute(ENDLESS)
    assert connection.execute("SHOW statement_timeout").fetchall() == [("200ms",)]


def test_observing_changes_nothing_and_estimates_the_gain(start_proxy, server, connect):
    proxy = start_proxy("--server", server.address, "--observe")
    connection = connect(proxy.dsn)
    sql = HOPELESS.replace("WHERE total", "WHERE id < 20 AND total")
    for _ in range(3):
        connection.execute(sql)
    assert "SubPlan" in str(connection.execute(f"EXPLAIN {sql}").fetchall())
    await_true(lambda: [shape["runs"] for shape in shapes(server)] == ["3"])
    (shape,) = shapes(server)
    assert shape["savedSeconds"] == 0 < shape["estimatedSavingSeconds"] < shape["usedSeconds"]
    assert "an estimate" in server.cli("history").stdout
    assert (proxy.forms, proxy.calls) == (0, 0)


def test_a_slow_server_is_not_waited_for_twice(tamperer, start_proxy, connect):
    flags = ("--server", tamperer.address, "--set", "use_plan=always", "--plan-seconds", 0.3)
    proxy = start_proxy(*flags)
    connection = connect(proxy.dsn)
    tamperer.edit = lambda plan: time.sleep(1)
    for _ in range(20):
        assert not runs_form(proxy, connection, JOIN, ANSWER)
    assert proxy.calls == 1
    tamperer.edit = lambda plan: None
    await_true(lambda: runs_form(proxy, connection, JOIN, ANSWER))
