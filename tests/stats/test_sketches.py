"""What `sextant stats push` finds in files, against DuckDB's exact answers."""

import duckdb
import pytest
from pytest import approx

from tests.support.q_error import q_error
from tests.support.statistics import new_name, push_rows, true_rows

ROWS = 120_000
PEOPLE = f"""
    SELECT i AS id, (hash(i) % 100)::int AS a, (hash(i) % 100 + hash(i + 1) % 3)::int AS near_a,
           CASE WHEN i % 4 > 0 THEN (hash(i, 2) % 50000)::int END AS wide,
           (1e6 / (1 + hash(i, 3) % 1000000))::int AS skewed, (i // 6)::int AS basket,
           (1 + hash(i, 4) % 50)::int AS amount,
           (hash(i, 5) % 100000 / 100)::decimal(9, 2) AS price,
           DATE '2001-01-01' + (hash(i, 6) % 2000)::int AS day,
           ['red', 'green', 'blue', 'grey'][1 + (hash(i, 7) % 4)::int] || ' ' || i AS label
    FROM range({ROWS}) t(i)"""


@pytest.fixture(scope="module", params=["whole", "appended"])
def people(request, module_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    if request.param == "whole":
        return push_rows(module_server, PEOPLE, folder)
    name = new_name()
    for first, end in [(0, 60_000), (60_000, 60_060), (60_060, 90_000), (90_000, ROWS)]:
        part = f"FROM ({PEOPLE}) WHERE id >= {first} AND id < {end}"
        push_rows(module_server, part, folder, "--append", table=name)
    duckdb.sql(PEOPLE).create_view(name)
    return name


@pytest.mark.parametrize("name", ["id", "a", "wide", "skewed", "price", "day", "label"])
def test_counts(module_server, people, name):
    statistics = module_server.client.statistics(people).statistics
    query = f"SELECT count(*) - count({name}), count(DISTINCT {name}) FROM {people}"
    ((nulls, distinct),) = duckdb.sql(query).fetchall()
    assert statistics.rows == ROWS
    assert statistics.columns[name].nulls == nulls
    assert statistics.columns[name].distinct == approx(distinct, rel=0.06)


def test_bounds(module_server, people):
    columns = module_server.client.statistics(people).statistics.columns
    assert (columns["id"].min.integer, columns["id"].max.integer) == (0, ROWS - 1)
    # DuckDB would answer max from a file's own bounds, which are cut short.
    labels = [label for (label,) in duckdb.sql(f"SELECT label FROM {people}").fetchall()]
    bounds = min(labels), max(labels)
    assert (columns["label"].min.text, columns["label"].max.text) == bounds


@pytest.mark.parametrize(
    ("condition", "tolerance"),
    [
        ("a = 7", 1.01),
        ("skewed = 1", 1.05),
        ("skewed > 40", 1.1),
        ("id BETWEEN 50000 AND 70000", 1.1),
        ("wide < 10000", 1.1),
        ("price >= 900.5", 1.1),
        ("day > DATE '2006-06-01'", 1.01),
        ("label < 'green'", 1.1),
        ("a < 20 AND near_a < 20", 1.25),
        ("a < 50 AND near_a > 49", 1.5),
        ("a < near_a", 1.2),
        ("label LIKE '%ee%'", 1.3),
        ("label NOT LIKE 'gr%'", 1.3),
        ("amount % 5 = 0", 1.3),
    ],
)
def test_filters(rows, people, condition, tolerance):
    query = f"SELECT * FROM {people} WHERE {condition}"
    assert q_error(rows(query), true_rows(query)) < tolerance


@pytest.mark.parametrize(
    "having",
    [
        "basket HAVING sum(amount) > 220",
        "wide HAVING count(*) >= 4",
        "basket HAVING avg(amount) < 20",
    ],
)
def test_having(rows, people, having):
    query = f"SELECT 1 FROM {people} GROUP BY {having}"
    assert q_error(rows(query), true_rows(query)) < 1.35


@pytest.fixture(scope="module")
def forum(module_server, tmp_path_factory):
    """User n writes about 1 / n of the posts, and is the more famous for it."""
    folder = tmp_path_factory.mktemp("forum")
    users = "SELECT i AS id, (100000 / i)::int AS fame FROM range(1, 30001) t(i)"
    written = "SELECT pow(30000, hash(i, {}) % 1000000 / 1e6)::bigint AS author FROM range({}) t(i)"
    return {
        "users": push_rows(module_server, users, folder),
        "posts": push_rows(module_server, written.format(1, 80_000), folder),
        "likes": push_rows(module_server, written.format(2, 20_000), folder),
    }


@pytest.mark.parametrize(
    "source",
    [
        "{posts} p JOIN {likes} l ON p.author = l.author",
        "{users} u JOIN {posts} p ON u.id = p.author",
        "{users} u JOIN {posts} p ON u.id = p.author WHERE fame > 500",
        "{users} u JOIN {posts} p ON u.id = p.author WHERE fame < 10",
    ],
)
def test_skewed_joins(rows, forum, source):
    query = "SELECT 1 FROM " + source.format(**forum)
    assert q_error(rows(query), true_rows(query)) < 1.4


def test_twenty_wide_columns_fit_in_a_megabyte(module_server, tmp_path):
    kinds = [
        "repeat(md5((i % {n}0)::text), 8)",
        "(hash(i, {n}) >> 1)::bigint",
        "make_timestamp((hash(i, {n}) % 1000000000000000)::bigint)",
        "(hash(i % 700, {n}) / 7)::decimal(38, 10)",
    ]
    columns = ", ".join(f"{kinds[n % 4].format(n=n + 1)} AS c{n}" for n in range(20))
    name = push_rows(module_server, f"SELECT {columns} FROM range(20000) t(i)", tmp_path)
    answer = module_server.client.statistics(name, with_sample=True)
    assert answer.sample_rows >= 500
    assert answer.statistics.ByteSize() < 1_000_000


def test_odd_values(module_server, rows, tmp_path):
    query = """
        SELECT ['nan'::double, 'inf', '-inf', 0.0, -0.0, NULL][1 + i % 6] AS x, NULL::int AS empty,
               repeat('é', 300) || i AS long, i % 2 = 0 AS even, [i] AS nested
        FROM range(600) t(i)"""
    name = push_rows(module_server, query, tmp_path)
    push_rows(module_server, query, tmp_path, "--append", table=name)
    assert rows(f"SELECT * FROM {name} WHERE x = 0") == approx(400)
    assert rows(f"SELECT * FROM {name} WHERE empty IS NULL") == 1200
    assert rows(f"SELECT * FROM {name} WHERE even") == 600


def test_a_file_without_rows(module_server, rows, tmp_path):
    name = push_rows(module_server, "SELECT 1 AS a WHERE false", tmp_path)
    assert module_server.client.statistics(name).statistics.rows == 0
    assert rows(f"SELECT * FROM {name} WHERE a = 1") == 1


# By `xxhsum -H3` of the bytes that docs/reference/statistics.md gives.
@pytest.mark.parametrize(
    ("literal", "expected"),
    [
        ("1::int", 0x2FBC593564DB792E),
        ("-1::bigint", 0x5111C7E47D784413),
        ("'abc'", 0x78AF5F94892F3950),
        ("1.50::decimal(9, 2)", 0x9139A56609A0E9BF),
        ("1.5::double", 0x2561A4889FF63458),
        ("DATE '2000-01-01'", 0x1EF1C82D6458B0F2),
    ],
)
def test_hash_vectors(module_server, tmp_path, literal, expected):
    name = push_rows(module_server, f"SELECT {literal} AS v", tmp_path)
    assert module_server.client.statistics(name).statistics.columns["v"].sketch.hashes == [expected]
