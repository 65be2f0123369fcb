"""Estimates from plain numbers, where the right figure follows from the rules."""

import pytest
from pytest import approx

from tests.support.statistics import column, declare, value

N = 1_000_000


@pytest.fixture(scope="module")
def table(module_server):
    columns = {
        "a": column(1, 100, 100),
        "b": column(1, 1000, 1000),
        "x": column(0, 1, N),
        "n": column(1, 10, 10, nulls=N / 2),
        "d": column("2000-01-01", "2009-12-31", 3653),
        "ts": column("2000-01-01", "2010-01-01", N),
        "s": {"distinct": 50},
        "f": column(
            1,
            1001,
            1001,
            frequent_values=[{"value": value(1), "rows": 0.5 * N}],
            histogram=[
                {"upper": value(11), "rows": 0.4 * N},
                {"upper": value(1001), "rows": 0.1 * N},
            ],
        ),
    }
    declaration = "a int, b int, x double precision, n int, d date, ts timestamp, s text, f int"
    return declare(module_server, declaration, {"rows": N, "columns": columns})


@pytest.mark.parametrize(
    ("condition", "share"),
    [
        ("a = 5", 0.01),
        ("a <> 5", 0.99),
        ("a IN (1, 2, 3, 3)", 0.03),
        ("a NOT IN (1, 2)", 0.98),
        ("a <= 25", 0.25),
        ("25 > a", 0.24),
        ("x < 0.3", 0.3),
        ("a > 10 AND a <= 30", 0.2),
        ("a BETWEEN 11 AND 30 AND a < 21", 0.1),
        ("a = 5 AND b <= 500", 0.005),
        ("a <= 50 OR b <= 200", 0.5 + 0.2 - 0.1),
        ("a <= 10 OR a > 80", 0.3),
        ("NOT (a <= 50 AND b <= 200)", 0.9),
        ("n IS NULL", 0.5),
        ("n = 3", 0.05),
        ("n <> 3", 0.45),
        ("n IS DISTINCT FROM 3", 0.95),
        ("n = 3 OR n IS NULL", 0.55),
        ("s = 'x'", 0.02),
        ("s NOT IN ('x', 'y')", 0.96),
        ("a + 10 <= 35", 0.25),
        ("CAST(a AS double precision) <= 25", 0.25),
        ("extract(year FROM d) = 2003", 0.1),
        ("d < DATE '2000-01-01' + INTERVAL '5' YEAR", 0.5),
        ("CAST(ts AS date) = DATE '2004-05-06'", 1 / 3653),
        ("date_trunc('month', ts) = TIMESTAMP '2004-05-01'", 31 / 3653),
        ("f = 1", 0.5),
        ("f = 500", 0.0005),
        ("f <= 11", 0.9),
        ("f > 506", 0.05),
        ("a = b", 0.001),
    ],
)
def test_share_of_rows(rows, table, condition, share):
    assert rows(f"SELECT * FROM {table} WHERE {condition}") == approx(share * N, rel=0.01)


@pytest.mark.parametrize("condition", ["a = 500", "a > 100", "d < DATE '1990-01-01'"])
def test_statistics_prove_nothing(rows, table, condition):
    assert rows(f"SELECT * FROM {table} WHERE {condition}") == 1


@pytest.mark.parametrize(
    ("keys", "groups"),
    [("a", 100), ("n", 11), ("a, s", 5000), ("extract(year FROM d)", 10), ("x, b", N)],
)
def test_groups(rows, table, keys, groups):
    assert rows(f"SELECT {keys} FROM {table} GROUP BY {keys}") == approx(groups, rel=0.1)


def test_long_lists_are_counted(rows, table):
    odd = range(1, 20_000, 2)
    assert rows(f"SELECT * FROM {table} WHERE b IN ({', '.join(map(str, odd))})") == approx(N / 2)
    unequal = " AND ".join(f"b <> {n}" for n in odd)
    assert rows(f"SELECT * FROM {table} WHERE {unequal}") == approx(N / 2)


def test_unknown_table_is_large_and_warned_of(module_server):
    name = declare(module_server, "a int")
    plan = module_server.client.plan(f"SELECT * FROM {name}")
    assert plan.rows >= 100_000
    assert any(name in warning for warning in plan.warnings)


@pytest.fixture(scope="module")
def shop(module_server):
    """Two thirds of the customers have orders, and every stocked pair has been ordered."""

    def make(declaration, count, **columns):
        return declare(module_server, declaration, {"rows": count, "columns": columns})

    return {
        # The key's distinct count is wrong on purpose.
        "c": make(
            "id int PRIMARY KEY, region int", 3000, id=column(1, 3000, 900), region=column(1, 5, 5)
        ),
        "o": make(
            "customer int, part int, supplier int, day int",
            60_000,
            customer=column(1, 3000, 2000),
            part=column(1, 1000, 1000),
            supplier=column(1, 100, 100),
            day=column(1001, 1500, 500),
        ),
        "s": make(
            "part int, supplier int, PRIMARY KEY (part, supplier)",
            4000,
            part=column(1, 1000, 1000),
            supplier=column(1, 100, 100),
        ),
        "d": make("day int PRIMARY KEY", 50_000, day=column(1, 50_000, 50_000)),
    }


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{c} c JOIN {o} o ON c.id = o.customer", 60_000),
        ("{c} c JOIN {o} o ON c.id = o.customer WHERE region = 1", 12_000),
        ("{c} c JOIN {o} o ON c.id = o.customer WHERE c.id = 7", 30),
        ("{o} o JOIN {s} s ON o.part = s.part AND o.supplier = s.supplier", 60_000),
        ("{o} o JOIN {d} d ON o.day = d.day", 60_000),
        ("{o} o JOIN {d} d ON o.day = d.day WHERE d.day BETWEEN 1001 AND 1100", 12_000),
        ("{c} c LEFT JOIN {o} o ON c.id = o.customer", 61_000),
        ("{c} c FULL JOIN {o} o ON c.id = o.customer", 61_000),
        ("{c} c WHERE EXISTS (SELECT 1 FROM {o} WHERE customer = c.id)", 2000),
        ("{c} c WHERE NOT EXISTS (SELECT 1 FROM {o} WHERE customer = c.id)", 1000),
        ("{c} c WHERE region = 1 OR id IN (SELECT customer FROM {o})", 2200),
        ("{c} a, {c} b", 9_000_000),
    ],
)
def test_join_sizes(rows, shop, source, expected):
    assert rows("SELECT * FROM " + source.format(**shop)) == approx(expected, rel=0.02)


def test_join_size_does_not_depend_on_the_written_order(rows, shop):
    where = "WHERE c.id = o.customer AND o.part = s.part AND o.day = d.day AND region < 3"
    orders = ["{c} c, {o} o, {s} s, {d} d", "{d} d, {s} s, {o} o, {c} c"]
    for tables in orders:
        assert rows(f"SELECT * FROM {tables.format(**shop)} {where}") == approx(96_000)


def test_foreign_key_stands_in_for_a_distinct_count(module_server, rows, shop):
    declaration = f"customer int REFERENCES {shop['c']} (id)"
    visits = declare(module_server, declaration, {"rows": 900_000})
    assert rows(f"SELECT * FROM {visits} WHERE customer = 5") == approx(300)


def test_column_group_counts_combinations(module_server, rows):
    statistics = {
        "rows": N,
        "columns": {"city": {"distinct": 1000}, "state": {"distinct": 50}},
        "groups": [{"columns": ["state", "city"], "distinct": 1000}],
    }
    name = declare(module_server, "city text, state text", statistics)
    assert rows(f"SELECT * FROM {name} WHERE city = 'a' AND state = 'b'") == approx(1000)
    assert rows(f"SELECT DISTINCT city, state FROM {name}") == approx(1000)


def test_a_filter_reaches_a_narrow_key_through_another_table(module_server, rows):
    """Year 50 has 364 days, each with 100 rows of stock: a fifth of those of the five years."""
    module_server.script("""
        CREATE TABLE days AS SELECT i AS id, i / 7 AS week, i / 364 AS year
            FROM generate_series(0, 36399) g(i);
        CREATE TABLE stock AS SELECT 48 * 364 + i % 1820 AS day_id
            FROM generate_series(0, 181999) g(i)""")
    query = """SELECT 1 FROM days a JOIN days b USING (week) JOIN stock ON day_id = b.id
        WHERE a.year = 50"""
    assert rows(query) == approx(364 * 7 * 100, rel=0.3)
