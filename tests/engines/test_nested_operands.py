"""Forms that repeat an operand, such as NULLIF, cost no more than their text when nested."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pytest

from tests.engines.engines import NAMES, Engine, bundle_for
from tests.sql.answers import Row, difference
from tests.sql.conditions import hostile_settings
from tests.support.client import Client, planner_pb
from tests.support.server import Server

VALUES = [0, 1, 2, 3, 5]
TABLE = f"""
    CREATE TABLE t (a int, s text);
    INSERT INTO t VALUES {", ".join(f"({a}, 'banana')" for a in VALUES)}"""


@dataclass(frozen=True)
class Form:
    """An integer expression around another, and the same in Python."""

    template: str
    step: Callable[[int], int]
    dialect: str = "postgres"

    def sql(self, depth: int, innermost: str = "a") -> str:
        for _ in range(depth):
            innermost = self.template.format(innermost)
        return innermost

    def value(self, depth: int, innermost: int) -> int:
        for _ in range(depth):
            innermost = self.step(innermost)
        return innermost


def simple_case(width: int) -> Form:
    branches = " ".join(f"WHEN {i} THEN {(7 * i + 1) % width}" for i in range(width))
    return Form(f"CASE {{}} {branches} END", lambda x: (7 * x + 1) % width)


FORMS = {
    "case": simple_case(6),
    "nullif": Form("coalesce(nullif({} + 1, 7), 0)", lambda x: 0 if x == 6 else x + 1),
    "between": Form(
        "CASE WHEN {} BETWEEN 1 AND 2 THEN 3 ELSE 1 END", lambda x: 3 if 1 <= x <= 2 else 1
    ),
    "rows": Form("CASE WHEN ({}, 1) < (2, 0) THEN 2 ELSE 0 END", lambda x: 2 if x < 2 else 0),
    "guard": Form(
        "CASE WHEN {} > 1 AND 6 / length(s) > 0 THEN 0 ELSE 2 END", lambda x: 0 if x > 1 else 2
    ),
    "duckdb": Form("length(substring(s, {} + 1))", lambda x: len("banana"[x:]), "duckdb"),
}
SUBSTRING = Form("strpos(substring(s, {}), 'a')", lambda x: "banana"[max(x - 1, 0) :].find("a") + 1)
DEPTH = 24


def places(form: Form, depth: int) -> Iterator[tuple[str, list[Row]]]:
    """The expression in each clause, with the answer."""
    nested = form.sql(depth)
    pairs = [(a, form.value(depth, a)) for a in VALUES]
    results = [value for _, value in pairs]
    equal = [pair for pair in pairs if pair[1] in VALUES]
    other = "(SELECT a AS b FROM t) u"
    yield f"SELECT a, {nested} FROM t", [*pairs]
    yield f"SELECT a FROM t WHERE {nested} > 1", [(a,) for a, value in pairs if value > 1]
    yield f"SELECT sum({nested}) FROM t", [(sum(results),)]
    yield f"SELECT max({nested}) OVER () FROM t", [(max(results),)] * len(VALUES)
    yield f"SELECT {nested} FROM t GROUP BY {nested}", [(value,) for value in set(results)]
    yield f"SELECT a, {nested} FROM t GROUP BY a, s", [*pairs]
    yield f"SELECT a, b FROM t, {other} WHERE b = {nested}", [*equal]
    yield f"SELECT a, b FROM {other} LEFT JOIN t ON b = {nested} WHERE a >= 0", [*equal]
    yield f"SELECT a FROM t WHERE {nested} IN (SELECT b FROM {other})", [(a,) for a, _ in equal]
    yield (
        f"SELECT b FROM {other} WHERE b IN (SELECT {nested} FROM t WHERE a <> b + 9)",
        [(b,) for b in VALUES if b in results],
    )
    yield (
        f"SELECT a, b FROM t LEFT JOIN {other} ON b = a AND {form.sql(depth, '(a + b) % 6')} > 1",
        [(a, a if form.value(depth, 2 * a % 6) > 1 else None) for a in VALUES],
    )
    yield (
        f"WITH w AS (SELECT a, {nested} AS v FROM t) SELECT p.a, q.v FROM w p JOIN w q USING (a)",
        [*pairs],
    )


@pytest.fixture(scope="module")
def client(module_server: Server) -> Client:
    module_server.script(TABLE)
    return module_server.client


@pytest.mark.parametrize("name", FORMS)
def test_the_executor_answers(client: Client, name: str) -> None:
    form = FORMS[name]
    for query, expected in places(form, DEPTH):
        for settings in hostile_settings(seeds=0):
            rows = client.rows(query, dialect=form.dialect, **settings)
            assert difference(rows, expected, ordered=False) is None, (query, settings)


@pytest.mark.parametrize("name", FORMS)
def test_an_engine_answers(client: Client, engine: Engine, name: str) -> None:
    form = FORMS[name]
    engine.create(TABLE)
    # DataFusion's parser takes little nesting, and Spark expands a join's key through any subquery.
    depth = {"datafusion": 5, "spark": 6}.get(engine.name, DEPTH)
    for query, expected in places(form, depth):
        rows = engine.run(bundle_for(client, engine.name, query, dialect=form.dialect))
        assert difference(rows, expected, ordered=False) is None, query


def test_wide_cases_nest(client: Client) -> None:
    form = simple_case(110)
    rows = client.rows(f"SELECT a, {form.sql(5)} FROM t ORDER BY a")
    assert rows == [(a, form.value(5, a)) for a in VALUES]


def test_an_operand_fails_only_on_the_rows_that_reach_it(client: Client) -> None:
    form = FORMS["nullif"]
    nested = form.sql(DEPTH, "6 / a")
    expected = [(a, form.value(DEPTH, 6 // a)) for a in VALUES if a != 0]
    for query in (
        f"SELECT * FROM (SELECT a, CASE WHEN a <> 0 THEN {nested} END AS v FROM t) z WHERE v >= 0",
        f"SELECT a, {nested} FROM t WHERE a <> 0 AND {nested} >= 0",
        f"SELECT a, max({nested}) FILTER (WHERE a <> 0) FROM t GROUP BY a HAVING sum(a) > 0",
    ):
        for settings in hostile_settings(seeds=1):
            assert sorted(client.rows(query, **settings)) == expected, (query, settings)


def test_a_nested_key_still_joins_by_hash(client: Client) -> None:
    query = f"SELECT * FROM t x, t y WHERE x.a = {FORMS['case'].sql(DEPTH, 'y.a')}"
    assert "Nested Loop" not in client.plan(query, text=True).text


def assert_linear(client: Client, form: Form, target: str, rendering: str) -> None:
    def response_bytes(depth: int) -> int:
        request = planner_pb.PlanRequest(
            sql=f"SELECT {form.sql(depth)} FROM t",
            engine=target,
            renderings=[f"RENDERING_{rendering}"],
            settings={"dialect": form.dialect},
        )
        return int(client.planner.Plan(request).ByteSize())

    assert response_bytes(45) < 6 * response_bytes(15)


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize(
    ("target", "rendering"),
    [
        *[("", each) for each in ("TEXT", "DOT", "HTML", "REASONS", "SUBSTRAIT")],
        *[(name, each) for name in NAMES for each in ("SQL", "SQL_REWRITE_ONLY")],
    ],
)
def test_a_rendering_grows_with_the_nesting(
    client: Client, name: str, target: str, rendering: str
) -> None:
    assert_linear(client, FORMS[name], target, rendering)


@pytest.mark.parametrize("target", ["postgres", "duckdb", "spark"])
def test_nested_substrings_are_written_once(client: Client, target: str) -> None:
    assert_linear(client, SUBSTRING, target, "SQL")


def test_an_engine_answers_nested_substrings(client: Client, engine: Engine) -> None:
    # DataFusion has no way to name an operand within an expression.
    depth = 3 if engine.name == "datafusion" else 16
    engine.create(TABLE)
    query = f"SELECT a, {SUBSTRING.sql(depth)} FROM t"
    rows = engine.run(bundle_for(client, engine.name, query))
    assert sorted(rows) == [(a, SUBSTRING.value(depth, a)) for a in VALUES]
