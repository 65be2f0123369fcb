"""What a bundle promises besides the rows of ordinary queries."""

import pytest

from tests.engines.engines import DuckDb, bundle_for
from tests.sql.answers import difference
from tests.support.client import planner_pb
from tests.support.failure import fails
from tests.support.peer_engine import EngineError

TEXTS = [
    "it's",
    "''",
    "\\",
    "\\'; DROP TABLE t; --",
    'a"b`c',
    "/* x */ -- y",
    "${java.version} {0} %s $1 ?",
    "two\nlines\t\u00e9\U0001f600",
]
NAMES = ["select", "Two Words", 'a"b', "a`b", "a'; --", "a.b", "\u00e9\\"]
SETTINGS = {
    "duckdb": "SELECT name, value FROM duckdb_settings()",
    "postgres": "SELECT name, setting FROM pg_settings",
    "datafusion": "SHOW ALL",
    "spark": "SET",
}


def literal(text):
    return "'" + text.replace("'", "''") + "'"


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


@pytest.fixture
def prepared(server, engine):
    def prepare(script):
        server.script(script)
        engine.create(script)
        return lambda query, **options: bundle_for(server.client, engine.name, query, **options)

    return prepare


@pytest.fixture(scope="module")
def warehouse(module_server, tpch):
    module_server.push(tpch)
    return module_server


def test_any_text_is_quoted(engine, prepared):
    rows = ", ".join(f"({number}, {literal(text)})" for number, text in enumerate(TEXTS))
    render = prepared(f"CREATE TABLE t (k int, s text); INSERT INTO t VALUES {rows}")
    for number, text in enumerate(TEXTS):
        bundle = render(f"SELECT k, {literal(text)} AS x FROM t WHERE s = {literal(text)}")
        assert engine.run(bundle) == [(number, text)]


def test_any_name_is_quoted(engine, prepared):
    columns = ", ".join(f"{quoted(name)} int" for name in NAMES)
    values = ", ".join(map(str, range(len(NAMES))))
    render = prepared(f"CREATE TABLE t ({columns}); INSERT INTO t VALUES ({values})")
    for number, name in enumerate(map(quoted, NAMES)):
        query = f"SELECT {name}.{name} FROM t AS {name} JOIN t USING ({name}) ORDER BY 1"
        assert engine.run(render(query)) == [(number,)]


def test_a_made_up_name_hides_no_table(engine, prepared):
    tables = [f"{stem}_{number}" for stem in "ct" for number in range(1, 5)]
    render = prepared(
        ";".join(f"CREATE TABLE {name} (k int); INSERT INTO {name} VALUES (1)" for name in tables)
    )
    query = f"""WITH c AS MATERIALIZED (SELECT k + 1 AS k FROM t_1)
        SELECT a.k + b.k + {" + ".join(f"{name}.k" for name in tables)}
        FROM c a, c b, {", ".join(tables)}"""
    assert engine.run(render(query)) == [(4 + len(tables),)]


def test_the_settings_are_restored(engine, prepared):
    render = prepared("CREATE TABLE t (k int); INSERT INTO t VALUES (1)")
    bundle = render("SELECT count(*) FROM t a JOIN t b USING (k)")
    before = sorted(engine.rows(SETTINGS[engine.name]))
    with engine.under(bundle):
        assert (sorted(engine.rows(SETTINGS[engine.name])) != before) == bool(bundle.settings)
    assert sorted(engine.rows(SETTINGS[engine.name])) == before


def test_a_subquery_of_two_rows_stays_an_error(engine, prepared):
    render = prepared("CREATE TABLE t (k int, v int); INSERT INTO t VALUES (1, 5), (2, 6), (2, 7)")
    for match in ("=", ">="):
        query = f"SELECT (SELECT v FROM t b WHERE a.k {match} b.k) AS v FROM t a WHERE a.k = "
        assert engine.run(render(query + "1")) == [(5,)]
        with pytest.raises(EngineError):
            engine.run(render(query + "2"))


def test_a_declared_function_is_called_by_its_name(server, oracle):
    server.script("CREATE FUNCTION factorial(integer) RETURNS numeric(38, 0) IMMUTABLE")
    for engine in (oracle, DuckDb()):
        bundle = bundle_for(server.client, engine.name, "SELECT factorial(5)")
        assert engine.run(bundle) == [(120,)]


def test_padded_text_loses_its_blanks_in_a_cast(server, oracle):
    server.script("CREATE FOREIGN TABLE codes (c char(4))")
    oracle.create("CREATE TABLE codes (c char(4)); INSERT INTO codes VALUES ('a')")
    query = "SELECT c::text FROM codes WHERE c::text LIKE 'a'"
    assert oracle.run(bundle_for(server.client, "postgres", query)) == [("a",)]


def test_what_cannot_be_written_is_refused_by_name(client):
    with fails("UNIMPLEMENTED", "spark", "GROUPS"):
        bundle_for(
            client,
            "spark",
            "SELECT sum(k) OVER (ORDER BY k GROUPS 1 PRECEDING) FROM (VALUES (1), (2)) t (k)",
        )
    with fails("FAILED_PRECONDITION", "no SQL dialect"):
        bundle_for(client, "mpp", "SELECT 1")
    both = ["RENDERING_SQL", "RENDERING_SQL_REWRITE_ONLY"]
    with fails("INVALID_ARGUMENT", "one form of SQL"):
        client.planner.Plan(planner_pb.PlanRequest(sql="SELECT 1", engine="spark", renderings=both))


def test_the_original_is_kept_unless_a_gain_is_expected(warehouse):
    def keeps(engine, query):
        return bundle_for(warehouse.client, engine, query, use_plan="expected").keep_original

    assert keeps("spark", "SELECT count(*) FROM lineitem")
    # Spark joins in the written order, while DuckDB finds the good one by itself.
    badly_ordered = """SELECT count(*) FROM lineitem JOIN orders ON l_orderkey = o_orderkey
        JOIN customer ON o_custkey = c_custkey WHERE c_name = 'Customer#000000001'"""
    assert not keeps("spark", badly_ordered)
    assert keeps("duckdb", badly_ordered)
    # PostgreSQL would scan the orders once for each customer.
    per_row = (
        "SELECT (SELECT max(o_totalprice) FROM orders WHERE o_custkey = c_custkey) FROM customer"
    )
    assert not keeps("postgres", per_row)
    warehouse.script("CREATE FOREIGN TABLE unmeasured (c_custkey bigint)")
    assert keeps("postgres", per_row.replace("FROM customer", "FROM unmeasured"))


def test_the_command_prints_a_script(warehouse, tpch):
    command = ("plan", "--engine", "duckdb", "--format", "sql", "-c", tpch.queries[5])
    assert "disabled_optimizers" not in warehouse.cli(*command).stdout
    result = warehouse.cli(*command, "--set", "pin_database=true")
    assert "\nSET disabled_optimizers" in result.stdout
    assert "afterwards: RESET disabled_optimizers;" in result.stderr
    plain = warehouse.cli(*command, "--rewrite-only")
    assert plain.stdout.startswith("SELECT")
    assert "not pinned: join order" in plain.stderr
    db = tpch.in_duckdb()
    expected = db.execute(tpch.queries[5]).fetchall()
    for script in (plain.stdout, result.stdout):
        assert difference(db.execute(script).fetchall(), expected, ordered=True) is None


def test_duckdb_sends_no_join_filter_below_a_grouping(engine, prepared):
    if not isinstance(engine, DuckDb):
        pytest.skip("the fault is DuckDB's")
    rows = ", ".join(f"({k * 1_000_003}, {k})" for k in range(1000))
    render = prepared(
        f"CREATE TABLE t (k bigint, v int); INSERT INTO t VALUES {rows};"
        "CREATE TABLE u (k bigint, v int); INSERT INTO u VALUES (0, 0), (5000015, 1), (7, 1)"
    )
    grouped = "SELECT k, max(v) FROM t GROUP BY k"
    bundle = render(f"SELECT p.* FROM ({grouped}) p JOIN u ON u.k = p.k WHERE u.v = 1")
    # On one thread the filter would be ready before the scan, and so always show.
    engine.rows("SET threads = 1")
    try:
        assert engine.rows(bundle.query) == [(5000015, 5)]
        [(_, profile)] = engine.rows(f"EXPLAIN (ANALYZE, FORMAT json) {bundle.query}")
        assert '"operator_cardinality": 1000,' in profile
    finally:
        engine.rows("RESET threads")
