"""Running and verifying queries on an engine's own connection."""

import warnings

import duckdb
import psycopg
import pytest
from sextant.v1.profile_pb2 import Profile
from sextant_client import Client, FallbackWarning, SextantError, import_tables, run, verify
from sextant_client.answers import Answer, difference
from sextant_client.engines.measured_source import rows_of
from sextant_client.queries import Description

from tests.support.postgres import load_suite, postgres
from tests.support.server import Server

# A setting that pins a plan, at a value that is not its default.
SETTINGS = {"duckdb": ("disabled_optimizers", "top_n"), "postgres": ("join_collapse_limit", "5")}
JOINS = "SELECT count(*) FROM orders, customer, nation WHERE o_custkey = c_custkey"
JOINS += " AND c_nationkey = n_nationkey"


@pytest.fixture(scope="module", params=SETTINGS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def connection(name, tpch):
    setting = "SET {} = '{}'".format(*SETTINGS[name])
    if name == "duckdb":
        yield tpch.in_duckdb().execute(setting)
        return
    with postgres() as started:
        load_suite(started, tpch)
        started.execute(setting)
        yield started


@pytest.fixture(scope="module")
def api(connection, tmp_path_factory):
    with (
        Server(tmp_path_factory.mktemp("data")) as server,
        Client(server.address, settings={"use_plan": "expected"}) as client,
    ):
        import_tables(client, connection)
        yield client


@pytest.fixture(autouse=True)
def settings_are_restored(name, connection):
    yield
    setting, value = SETTINGS[name]
    assert connection.execute(f"SELECT current_setting('{setting}')").fetchall() == [(value,)]


@pytest.fixture
def edit_bundle(api, monkeypatch):
    """Overwrites fields of the bundles that the server gives."""

    def edit(**fields):
        def edited(*arguments, **options):
            plan = Client.plan(api, *arguments, **options)
            for field, value in fields.items():
                setattr(plan.sql, field, value)
            return plan

        monkeypatch.setattr(api, "plan", edited)

    return edit


def counting(setting, value):
    """Has the name and the type of the query that it stands for."""
    return f"SELECT count(*) FROM (SELECT 1) t WHERE current_setting('{setting}') = '{value}'"


@pytest.mark.parametrize("number", [3, 5, 13, 18])
def test_run_gives_the_answer_without_a_warning(api, connection, tpch, edit_bundle, number):
    edit_bundle(keep_original=False)
    with warnings.catch_warnings(action="error"):
        table = run(api, connection, tpch.queries[number])
    assert rows_of(table) == connection.execute(tpch.queries[number]).fetchall()


@pytest.mark.parametrize("pin", [True, False])
def test_the_plan_runs_under_its_settings(api, name, connection, edit_bundle, pin):
    setting, value = SETTINGS[name]
    edit_bundle(keep_original=False, query=counting(setting, value))
    assert rows_of(run(api, connection, JOINS, pin=pin)) == [(0 if pin else 1,)]


def test_the_original_runs_if_no_gain_is_expected(api, connection, edit_bundle):
    edit_bundle(keep_original=True, query="SELECT 0")
    assert rows_of(run(api, connection, JOINS)) == [(15_000,)]


def test_a_setting_of_another_form_is_undone_by_the_bundle(api, name, connection, edit_bundle):
    setting, value = SETTINGS[name]
    other = {"duckdb": "join_order", "postgres": "1"}[name]
    pinning = {"apply": f"SET {setting} TO '{other}'", "restore": f"SET {setting} TO '{value}'"}
    sql = {"dialect": name, "pin_joins": [pinning]}
    api.declare(Profile(name="mine", capabilities=["CAPABILITY_HASH_AGGREGATE"], sql=sql))
    edit_bundle(keep_original=False, query=counting(setting, other))
    assert rows_of(run(api, connection, JOINS, pin=True, profile="mine")) == [(1,)]


def test_falls_back_if_the_server_is_down(connection, tmp_path):
    with Server(tmp_path) as server:
        client = Client(server.address, retries=0)
    with client, pytest.warns(FallbackWarning, match="UNAVAILABLE"):
        assert rows_of(run(client, connection, JOINS)) == [(15_000,)]


def test_falls_back_if_sextant_refuses(api, connection):
    query = """SELECT (WITH RECURSIVE r (i) AS (
                       SELECT n_regionkey UNION ALL SELECT i + 1 FROM r WHERE i < 2)
                     SELECT max(i) FROM r)
               FROM nation WHERE n_nationkey = 0"""
    with pytest.warns(FallbackWarning, match="UNIMPLEMENTED"):
        assert rows_of(run(api, connection, query)) == [(2,)]
    with pytest.raises(SextantError, match="UNIMPLEMENTED"):
        verify(api, connection, query)


def test_falls_back_if_the_engine_refuses(api, connection, edit_bundle):
    edit_bundle(keep_original=False, query="SELECT dropped_since FROM nation")
    with pytest.warns(FallbackWarning, match="dropped_since"):
        assert rows_of(run(api, connection, JOINS)) == [(15_000,)]


def test_only_a_translation_falls_back_in_another_time_zone(api, connection, edit_bundle):
    edit_bundle(keep_original=False)
    query = "SELECT CAST(TIMESTAMPTZ '2024-03-10 03:00:00+00' AS date) = DATE '2024-03-09' AS west"
    connection.execute("SET TimeZone = 'America/New_York'")
    try:
        assert rows_of(run(api, connection, query)) == [(True,)]
        with pytest.warns(FallbackWarning, match="America/New_York"):
            assert rows_of(run(api, connection, query, settings={"dialect": "spark"})) == [(True,)]
    finally:
        connection.execute("SET TimeZone = 'UTC'")
    assert rows_of(run(api, connection, query)) == [(False,)]


def test_a_temporary_table_hides_an_imported_one(api, connection, edit_bundle):
    edit_bundle(keep_original=False)
    connection.execute("CREATE TEMP TABLE region AS SELECT 1 AS r_regionkey")
    try:
        with warnings.catch_warnings(action="ignore", category=FallbackWarning):
            assert rows_of(run(api, connection, "SELECT count(*) FROM region")) == [(1,)]
    finally:
        connection.execute("DROP TABLE region")


def test_columns_keep_the_engines_names(api, connection, edit_bundle):
    edit_bundle(keep_original=False)
    query = "SELECT max(r_regionkey) AS Highest, min(r_regionkey) + 1 FROM region"
    names = [column[0] for column in connection.execute(query).description]
    assert run(api, connection, query).column_names == names


def test_a_failure_of_the_query_is_raised(api, connection, edit_bundle):
    edit_bundle(keep_original=False)
    with pytest.raises((duckdb.ConversionException, psycopg.DataError)):
        run(api, connection, JOINS.replace("count(*)", "max(CAST(n_name AS int))"))


@pytest.mark.parametrize("name", ["postgres"], indirect=True)
def test_a_transaction_outlives_a_fallback(api, connection, edit_bundle):
    edit_bundle(keep_original=False, query="SELECT dropped_since FROM nation")
    with connection.transaction(force_rollback=True), pytest.warns(FallbackWarning):
        connection.execute("DELETE FROM orders WHERE o_orderkey = 1")
        assert rows_of(run(api, connection, JOINS)) == [(14_999,)]


@pytest.mark.parametrize("number", [1, 5, 8, 10, 14])
def test_verify_finds_the_answer_and_the_joins(api, connection, tpch, number):
    verdict = verify(api, connection, tpch.queries[number], runs=1)
    assert verdict.difference is None
    assert verdict.plan_followed, (verdict.intended_joins, verdict.actual_joins)
    assert bool(verdict.actual_joins) == (number != 1)
    assert verdict.rows == len(connection.execute(tpch.queries[number]).fetchall())


def test_verify_notices_other_rows_and_other_joins(api, connection, edit_bundle):
    edit_bundle(query="SELECT count(*) FROM nation JOIN region ON r_regionkey = n_regionkey")
    verdict = verify(api, connection, JOINS, runs=1)
    assert verdict.difference == "(25) in place of (15000)"
    assert not verdict.plan_followed


def test_verify_notices_another_order(api, connection, edit_bundle):
    edit_bundle(query="SELECT n_name FROM nation ORDER BY 1 DESC")
    verdict = verify(api, connection, "SELECT n_name FROM nation ORDER BY 1", runs=1)
    assert verdict.difference.startswith("another order")


@pytest.mark.parametrize("name", ["duckdb"], indirect=True)
@pytest.mark.parametrize(
    ("kind", "got", "wanted", "sums", "same"),
    [
        ("DOUBLE", str(0.1 + 0.2), "0.3", True, True),
        ("DOUBLE", str(0.1 + 0.2), "0.3", False, False),
        ("DOUBLE", "nan", "nan", True, True),
        ("DOUBLE", None, "0", True, False),
        ("numeric", "0.333333", "0.3333333333", True, False),
        ("BIGINT", str(10**15), str(10**15 + 1), True, False),
    ],
)
def test_only_the_rounding_of_a_sum_of_floats_is_forgiven(kind, got, wanted, sums, same):
    answers = (Answer(Description(["v"], [kind]), [(value,)]) for value in (got, wanted))
    assert (difference(*answers, [], sums) is None) == same
