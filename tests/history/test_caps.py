"""`run` and `tune` on real engines. A form is made slow by replacing its text."""

import subprocess
import sys
import threading

import psycopg
import pytest
from sextant.v1.planner_pb2 import RunAdvice
from sextant_client import Client, FallbackWarning, import_tables, run, tune
from sextant_client.engines.measured_source import rows_of

from tests.same_engine.sessions import started
from tests.same_engine.workloads import Database
from tests.support.drivers import environment

ENGINES = ("postgres", "duckdb")
SCRIPT = """CREATE TABLE a AS SELECT i AS id, i % 100 AS b FROM generate_series(1, 5000) t(i);
            CREATE TABLE b AS SELECT i AS id, i % 10 AS c FROM generate_series(0, 99) t(i);
            CREATE SEQUENCE counter"""
JOIN = "SELECT count(*) AS n FROM a JOIN b ON b.id = a.b WHERE b.c = 3"
HOPELESS = "SELECT count(*) AS n FROM a, a x, a y, a z WHERE a.id + x.id + y.id + z.id > 0"
ORIGINAL, PLANNED = RunAdvice.FORM_ORIGINAL, RunAdvice.FORM_PLANNED


@pytest.fixture(scope="module")
def sessions():
    with started("postgres") as postgres, started("duckdb") as duckdb:
        yield {"postgres": postgres, "duckdb": duckdb}


@pytest.fixture
def connection(sessions, api, engine):
    sessions[engine].open(Database({}, SCRIPT))
    import_tables(api, sessions[engine].connection)
    return sessions[engine].connection


@pytest.fixture
def advise(api, monkeypatch):
    """Overwrites the steps, and the text of Sextant's form."""

    def edit(form, *steps):
        def edited(*arguments, **options):
            plan = Client.plan(api, *arguments, **options)
            plan.sql.query = form
            del plan.advice.steps[:]
            for which, *caps in steps:
                plan.advice.steps.add(
                    form=which,
                    **dict(zip(("cap_seconds", "least_cap_seconds"), caps, strict=False)),
                )
            return plan

        monkeypatch.setattr(api, "plan", edited)

    return edit


def verdicts(api):
    return [each.verdict for each in api.shapes()[0].classes[0].candidates]


def time_out_of(connection):
    return connection.execute("SHOW statement_timeout").fetchone()[0]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.filterwarnings("error")
def test_every_run_is_counted_and_gives_the_answer(api, connection):
    for number in range(30):
        assert rows_of(run(api, connection, JOIN.replace("3", str(number % 10)))) == [(500,)]
    assert [shape.runs for shape in api.shapes()] == [30]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.filterwarnings("error")
def test_a_form_is_stopped_at_its_cap_and_the_next_answers(api, connection, advise):
    advise(HOPELESS, (PLANNED, 0.02), (ORIGINAL,))
    assert rows_of(run(api, connection, JOIN)) == [(500,)]
    assert verdicts(api)[1].startswith("stopped after")
    advise("SELECT count(*) AS n FROM b", (ORIGINAL, 0.02), (PLANNED, 60), (ORIGINAL,))
    assert rows_of(run(api, connection, HOPELESS)) == [(100,)]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_form_that_fails_is_ruled_out_but_not_for_the_querys_own_error(api, connection, advise):
    advise("SELECT sum(CAST('x' || id AS int))::bigint AS n FROM a", (PLANNED, 60), (ORIGINAL,))
    with pytest.raises(Exception, match="y"):
        run(api, connection, JOIN.replace("count(*)", "count(CAST('y' || a.id AS int))"))
    assert api.shapes() == []
    with pytest.warns(FallbackWarning):
        assert rows_of(run(api, connection, JOIN)) == [(500,)]
    assert verdicts(api)[1].startswith("failed")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_side_effect_happens_once_even_if_the_catalog_does_not_know_of_it(api, connection):
    connection.execute("CREATE VIEW v AS SELECT id, 0::bigint AS drawn FROM b")
    import_tables(api, connection)
    connection.execute("CREATE OR REPLACE VIEW v AS SELECT id, nextval('counter') AS drawn FROM b")
    assert rows_of(run(api, connection, "SELECT max(drawn) AS n FROM v JOIN b ON b.id = v.id")) == [
        (100,)
    ]


@pytest.mark.parametrize("engine", ["postgres"])
def test_a_cap_leaves_a_transaction_as_it_was(api, connection, advise):
    with connection.transaction(force_rollback=True):
        connection.execute("DELETE FROM a WHERE id = 3; SET LOCAL statement_timeout = '77s'")
        for form in (HOPELESS, JOIN):
            advise(form, (PLANNED, 0.05), (ORIGINAL,))
            assert rows_of(run(api, connection, JOIN, settings={"text_width": len(form) + 60})) == [
                (499,)
            ]
            assert time_out_of(connection) == "77s"
    assert time_out_of(connection) == "20s"


@pytest.mark.parametrize("engine", ["postgres"])
def test_the_originals_own_error_aborts_a_transaction(api, connection):
    with connection.transaction(force_rollback=True):
        with pytest.raises(psycopg.errors.DivisionByZero):
            run(api, connection, JOIN.replace("count(*)", "max(1 / (a.id - 3))"))
        assert connection.info.transaction_status == psycopg.pq.TransactionStatus.INERROR


@pytest.mark.parametrize("engine", ["postgres"])
def test_the_sessions_own_time_out_still_holds(api, connection, advise):
    connection.execute("SET statement_timeout = 400")
    advise("SELECT count(*) AS n FROM b", (ORIGINAL, 60), (PLANNED, 60), (ORIGINAL,))
    assert rows_of(run(api, connection, HOPELESS)) == [(100,)]
    advise("SELECT count(*) AS n FROM b", (ORIGINAL, 60, 1), (PLANNED, 60), (ORIGINAL,))
    with pytest.raises(psycopg.errors.QueryCanceled):
        run(api, connection, HOPELESS)
    advise(f"{HOPELESS} AND true", *[(ORIGINAL, 60), (PLANNED, 60)] * 500, (ORIGINAL,))
    with pytest.raises(psycopg.errors.QueryCanceled):
        run(api, connection, HOPELESS)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_callers_cancel_is_not_taken_for_the_cap(api, connection, advise, engine):
    advise("SELECT count(*) AS n FROM b", (ORIGINAL, 9), (PLANNED, 9), (ORIGINAL,))
    threading.Timer(1, connection.cancel if engine == "postgres" else connection.interrupt).start()
    with pytest.raises(Exception, match=r"(?i)user request|interrupt"):
        run(api, connection, HOPELESS)


@pytest.mark.parametrize("engine", ["postgres"])
def test_parameters_reach_every_form(api, connection, advise):
    sql = "SELECT count(*) AS n FROM a JOIN b ON b.id = a.b WHERE b.c = %s AND a.id::text LIKE %s"
    for number in range(5):
        assert rows_of(run(api, connection, sql, [number, "%"])) == [(500,)]


@pytest.mark.parametrize("engine", ["postgres"])
def test_tune_stores_the_winner_for_run(api, connection):
    # As written, PostgreSQL scans the table for each of its rows.
    slow = "SELECT count(*) AS n FROM a WHERE id > (SELECT avg(id) FROM a x WHERE x.b = a.b)"
    queries = {
        "quick": "SELECT id FROM b",
        "slow": slow,
        "write": "SELECT nextval('counter')",
        "wrong": "SELECT FROM nothing",
    }
    results = list(tune(api, connection, queries, runs=2))
    by_name = {each.name: each for each in results}
    assert results[0].name == "slow"
    assert results[0].winner not in ("", "as written")
    assert "write" in by_name["write"].error
    assert "NOT_FOUND" in by_name["wrong"].error
    assert rows_of(run(api, connection, slow)) == [(2500,)]
    assert api.shapes()[0].saved_seconds > 0
    assert next(tune(api, connection, {"slow": slow}, budget=1e-9)).notes == [
        "the budget was spent"
    ]


@pytest.mark.parametrize("engine", ["postgres"])
def test_tune_rules_out_a_form_with_another_answer(api, connection, monkeypatch):
    def edited(*arguments, **options):
        plan = Client.plan(api, *arguments, **options)
        plan.sql.query = "SELECT count(*) AS n FROM b"
        return plan

    monkeypatch.setattr(api, "plan", edited)
    (tuned,) = tune(api, connection, {"": JOIN})
    assert tuned.winner == "as written"
    assert "(100) in place of (500)" in tuned.notes[0]


@pytest.mark.parametrize("engine", ENGINES)
def test_tune_compares_no_answer_that_varies_and_counts_each_run_once(api, connection):
    (tuned,) = tune(api, connection, {"": JOIN.replace("count(*)", "now() AS at, count(*)")})
    assert tuned.notes == ["its answer changes from run to run, so none was compared"]
    assert api.shapes()[0].classes[0].candidates[0].runs <= 4


@pytest.mark.parametrize("engine", ["postgres"])
def test_a_query_that_reads_the_settings_gets_no_cap(api, connection):
    sql = JOIN.replace("count(*)", "max(current_setting('statement_timeout'))")
    assert {rows_of(run(api, connection, sql))[0] for _ in range(5)} == {("20s",)}


@pytest.mark.parametrize("engine", ["postgres"])
def test_near_a_time_out_the_other_forms_get_no_longer_than_the_original(api, connection, advise):
    connection.execute("SET statement_timeout = 1000")
    turns = [step for cap in (0.25, 2, 16) for step in ((ORIGINAL, cap, 0.001), (PLANNED, cap))]
    # A query that is expected to take hours has no other form to report on.
    slow = "SELECT count(*) AS n FROM a, a x, b WHERE a.id + x.id + b.id > 0"
    advise(f"{slow} AND true", *turns, (ORIGINAL,))
    with pytest.raises(psycopg.errors.QueryCanceled):
        run(api, connection, slow)
    original, planned = api.shapes()[0].classes[0].candidates[:2]
    assert (original.runs, planned.runs <= 2) == (2, True)


@pytest.mark.parametrize("engine", ["postgres"])
def test_a_function_that_catches_the_cap_changes_no_answer(api, connection, advise):
    connection.execute(
        """CREATE FUNCTION patient(n int) RETURNS int STABLE LANGUAGE plpgsql AS $$BEGIN
           PERFORM pg_sleep(0.1); RETURN n; EXCEPTION WHEN query_canceled THEN RETURN 0; END$$"""
    )
    import_tables(api, connection)
    advise("SELECT 0", (ORIGINAL, 0.03), (ORIGINAL,))
    assert rows_of(run(api, connection, "SELECT patient(id) FROM a WHERE id = 7")) == [(7,)]


STOPPING = f"""
import sys, time
from sextant.v1.planner_pb2 import SqlBundle
from sextant_client.connections import OPENERS
from sextant_client.engines import engine_of
from sextant_client.engines.caps import Cap, CapError
from sextant_client.queries import Description, Query

with OPENERS[sys.argv[1]](sys.argv[2]) as connection:
    def start(sql, seconds):
        bundle, described = SqlBundle(query=sql), Description([], [])
        return engine_of(connection).execute_guarded(bundle, Query(sql), described, Cap(seconds))
    try:
        start("{HOPELESS}", 0.5)
    except CapError:
        print(start("SELECT count(*) AS n FROM a", 100)["n"][0])
"""


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["datafusion", "spark"])
def test_the_other_engines_stop_at_a_cap(engine, tmp_path):
    import duckdb

    duckdb.sql("SELECT range AS id FROM range(5000)").write_parquet(str(tmp_path / "a.parquet"))
    command = [sys.executable, "-c", STOPPING, engine, str(tmp_path)]
    done = subprocess.run(
        command, env=environment(engine), capture_output=True, text=True, timeout=120
    )
    assert done.stdout == "5000\n", done.stderr
