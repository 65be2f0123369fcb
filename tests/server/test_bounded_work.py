"""No short request takes the server's memory, or goes on when nobody wants its answer."""

import time

import duckdb
import pytest

from tests.support.client import planner_pb
from tests.support.failure import fails
from tests.support.paths import SANITIZED
from tests.support.server import Server, await_true

# Each of its matches is one letter, found by reading to the end of the text.
QUADRATIC = "regexp_count(repeat('a', 3000000), 'a*b|a')"
LONG_TEXTS = "SELECT repeat('x', 200) || i::text AS s FROM generate_series(1, 5000) g(i)"
WHOLE_TEXT = "(SELECT string_agg(s, ',') AS x FROM t) y"
WHOLE_LENGTH = sum(200 + len(str(i)) for i in range(1, 5001)) + 4999


def await_idle(server):
    def is_idle():
        before = server.cpu_seconds()
        time.sleep(0.2)
        return server.cpu_seconds() - before < 0.03

    await_true(lambda: server.metrics()["sextant_open_requests"] == 0)
    await_true(is_idle)


def stays_below(server, megabytes):
    return SANITIZED or server.resident_bytes(peak=True) < megabytes * 1e6


@pytest.mark.parametrize(
    "costly",
    [
        QUADRATIC,
        "length(repeat('a', 250000000))",
        "length(translate(repeat('ab', 100000000), 'a', 'b'))",
        "length(repeat(repeat(name, 1000), 10000))",
        "length(lpad(name, 200000000))",
    ],
)
def test_planning_leaves_a_costly_expression_to_the_engine(tmp_path, costly):
    with Server(tmp_path, "--max-planning-memory", "64MB") as server:
        server.script(
            "CREATE TABLE t AS SELECT 'n' || i AS name FROM generate_series(1, 5000) g(i)"
        )
        terms = " AND ".join(f"{costly} + length(name) > {n}" for n in range(50))
        text = server.client.plan(f"SELECT * FROM t WHERE {terms}", text=True).text
        assert costly.split("(")[0] in text
        assert stays_below(server, 200)


def test_short_constants_are_still_folded(client):
    assert "'abab'" in client.plan("SELECT repeat('ab', 2) || random()", text=True).text


@pytest.mark.parametrize(
    "costly",
    [
        QUADRATIC,
        "regexp_count(repeat('a', 3000000 + i), 'a*b|a')",
        "max(md5(repeat('a', 100000000 + i)))",
        "count(*) FILTER (WHERE repeat('a', 20000000) < repeat('a', 20000000 + i))",
    ],
)
def test_an_expression_stops_at_the_deadline(server, costly):
    with fails("DEADLINE_EXCEEDED"):
        server.client.execute(f"SELECT {costly} FROM generate_series(1, 99999) g(i)", timeout=0.3)
    await_idle(server)


def test_long_expressions_keep_nobody_out(tmp_path):
    with Server(tmp_path, "--executor-threads", 1) as server:
        hogs = [server.client.stream(f"SELECT {QUADRATIC}") for _ in range(2)]
        await_true(lambda: server.metrics()["sextant_running_queries"] == 2)
        assert server.client.rows("SELECT 7") == [(7,)]
        for hog in hogs:
            hog.cancel()
        await_idle(server)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (f"SELECT max(length(upper(x || s))) FROM few, {WHOLE_TEXT}", WHOLE_LENGTH + 203),
        (f"SELECT count(DISTINCT x || length(s)) FROM few, {WHOLE_TEXT}", 3),
        (f"SELECT max(length(v)) FROM (SELECT x AS v FROM few, {WHOLE_TEXT}) z", WHOLE_LENGTH),
    ],
)
def test_wide_rows_are_computed_a_few_at_a_time(tmp_path, query, expected):
    with Server(tmp_path, "--memory-limit", "64MB") as server:
        server.script(f"""CREATE TABLE t AS {LONG_TEXTS};
            CREATE TABLE few AS {LONG_TEXTS} WHERE i <= 400""")
        assert server.client.rows(query) == [(expected,)]
        assert stays_below(server, 250)


def test_a_wide_result_arrives_whole(tmp_path):
    with Server(tmp_path, "--memory-limit", "64MB") as server:
        server.script(f"CREATE TABLE t AS {LONG_TEXTS}")
        query = f"SELECT x FROM generate_series(1, 400) g(i), {WHOLE_TEXT}"
        received = sum(len(response.arrow) for response in server.client.stream(query))
        assert received // WHOLE_LENGTH == 400
        assert stays_below(server, 250)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT length(repeat('a', 200000000 + i)) FROM generate_series(1, 9) g(i)",
        f"SELECT length(string_agg(x, '')) FROM t, {WHOLE_TEXT}",
        "SELECT max(length(v)) FROM (SELECT string_agg(s, '') OVER (ORDER BY s) AS v FROM t) y",
    ],
)
def test_a_value_past_the_limit_is_refused(tmp_path, query):
    with Server(tmp_path, "--memory-limit", "64MB") as server:
        server.script(f"CREATE TABLE t AS {LONG_TEXTS}")
        with fails("RESOURCE_EXHAUSTED", "memory limit"):
            server.client.execute(query)
        assert stays_below(server, 250)
        assert server.metrics()['sextant_executor_memory_bytes{use="queries"}'] == 0


def test_a_regular_expression_that_could_not_be_stopped_is_refused(client):
    text = "SELECT string_agg(translate(md5(i::text), '0123456789cdef', 'ababababababab'), '')"
    with fails("RESOURCE_EXHAUSTED", "too complex"):
        client.execute(f"SELECT ({text} FROM generate_series(1, 99999) g(i)) ~ 'a[ab]{{900}}c'")


def chain(tables):
    links = " AND ".join(f"t{n - 1}.a = t{n}.id" for n in range(1, tables))
    return f"SELECT count(*) FROM {', '.join(f't t{n}' for n in range(tables))} WHERE {links}"


def test_reasons_grow_with_the_tables(server):
    server.script("CREATE FOREIGN TABLE t (id int, a int)")
    few, many = (server.client.render(chain(tables), "reasons") for tables in (100, 1000))
    assert "t999" in many
    assert len(many) < 13 * len(few)


@pytest.mark.parametrize("rendering", ["text", "dot", "html", "reasons", "sql", "substrait"])
def test_a_rendering_stops_at_the_deadline(server, rendering):
    # Inlining doubles the expression with each level, and every copy is written out.
    query = "SELECT a FROM t"
    for _ in range(18):
        query = f"SELECT a + a AS a FROM ({query}) s"
    server.script("CREATE FOREIGN TABLE t (a float8)")
    request = planner_pb.PlanRequest(
        sql=" UNION ALL ".join([query] * 3000),
        engine="duckdb",
        renderings=[f"RENDERING_{rendering.upper()}"],
    )
    with fails("DEADLINE_EXCEEDED"):
        server.client.planner.Plan(request, timeout=0.05)
    await_idle(server)


def substring(text, start, count=999):
    """As in PostgreSQL, where the places before the first letter count too."""
    return text[max(start - 1, 0) : max(start - 1 + count, 0)]


@pytest.mark.parametrize(
    ("template", "innermost", "step"),
    [
        ("substring(s, strpos({}, 'a'))", "s", lambda x, s, b: substring(s, x.find("a") + 1)),
        ("substring(s, length({}) - 2, b)", "s", lambda x, s, b: substring(s, len(x) - 2, b)),
        ("(b + 9999) / ({})", "b", lambda x, s, b: (b + 9999) // x),
        ("({}) / b", "b", lambda x, s, b: x // b),
    ],
)
def test_sql_for_duckdb_grows_with_the_nesting(server, template, innermost, step):
    table = "CREATE TABLE t (s text, b int)"
    rows = [("banana", 3), ("xay", 1), ("", 2)]
    server.script(table)

    def rendered(depth):
        expression = innermost
        for _ in range(depth):
            expression = template.format(expression)
        request = planner_pb.PlanRequest(
            sql=f"SELECT {expression} FROM t",
            engine="duckdb",
            renderings=["RENDERING_SQL_REWRITE_ONLY"],
        )
        return server.client.planner.Plan(request).sql.query

    def expected(s, b):
        value = s if innermost == "s" else b
        for _ in range(20):
            value = step(value, s, b)
        return (value,)

    assert len(rendered(100)) < 6 * len(rendered(25))
    engine = duckdb.connect().execute(table)
    engine.executemany("INSERT INTO t VALUES (?, ?)", [*rows, (None, None)])
    assert engine.execute(rendered(20)).fetchall() == [*(expected(*row) for row in rows), (None,)]
