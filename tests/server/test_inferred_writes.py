"""INSERT and UPDATE change a value only to fit a type that the user declared."""

import datetime as dt
import itertools
from decimal import Decimal

import pytest

from tests.support.failure import fails
from tests.support.loads import Loader

NAMES = (f"written{number}" for number in itertools.count())
LONG = "1234567890123456789012345678901234567891"


@pytest.fixture
def client(module_server):
    return module_server.client


@pytest.fixture
def table(client):
    """Makes an empty table whose column v has a type that a query chose, or is a bare numeric."""

    def create(kind):
        name = next(NAMES)
        query = f"AS SELECT NULL::{kind} AS v LIMIT 0"
        client.execute(f"CREATE TABLE {name} {'(v numeric)' if kind == 'numeric' else query}")
        return name

    return create


def writes(name, value):
    yield f"INSERT INTO {name} VALUES ({value})"
    yield f"INSERT INTO {name} SELECT {value}"
    yield f"UPDATE {name} SET v = {value}"
    if not value.endswith("'"):
        values = f"(VALUES (1, {value}), (2, NULL)) s (n, x)"
        yield f"INSERT INTO {name} SELECT x FROM {values} ORDER BY n"


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("numeric", "0.123456789012345"),
        ("numeric", "'0.123456789012345'"),
        ("numeric", "1e-50"),
        ("numeric", "0.1::float8 + 0.2::float8"),
        ("numeric(18,1)", "19.99"),
        ("numeric(18,1)", "1.0 / 3"),
        ("bigint", "'02134'"),
        ("bigint", "'+4930'"),
        ("bigint", "1.5"),
        ("bigint", "1.5::float8"),
        ("float8", "9007199254740993"),
        ("real", "0.1::float8"),
        ("real", "0.123456789"),
        ("date", "'2024-01-01 10:00'"),
        ("date", "'2024-01-01 10:00'::timestamp"),
        ("timestamp", "'2024-01-01 10:00+02'"),
        ("time", "'10:00+02'"),
    ],
)
def test_a_value_that_would_change_is_refused(client, table, kind, value):
    name = table(kind)
    client.execute(f"INSERT INTO {name} VALUES (NULL)")
    for write in writes(name, value):
        with fails("INVALID_ARGUMENT", 'column "v"', "cast the value"):
            client.execute(write)
    assert client.rows(f"TABLE {name}") == [(None,)]


@pytest.mark.parametrize(
    ("kind", "value", "stored"),
    [
        ("numeric", "0.123456789000000", Decimal("0.123456789")),
        ("numeric", "19.99::float8", Decimal("19.99")),
        ("numeric", "1234567890123456::float8", 1234567890123456),
        ("numeric(18,1)", "' -0.50 '", Decimal("-0.5")),
        ("numeric(18,1)", "round(19.99, 1)", 20),
        ("numeric(18,1)", "19.99::numeric(18,1)", 20),
        ("bigint", "'0'", 0),
        ("bigint", "2.0", 2),
        ("int", "2::float8", 2),
        ("float8", "0.1", 0.1),
        ("float8", str(2**60), 2**60),
        ("float8", "'-Infinity'", float("-inf")),
        ("real", "0.5::float8", 0.5),
        ("date", "'2024-01-01 00:00'", dt.date(2024, 1, 1)),
        ("date", "'2024-01-01'::timestamp", dt.date(2024, 1, 1)),
        ("timestamp", "'2024-01-01'", dt.datetime(2024, 1, 1)),
        ("text", "1.50", "1.50"),
    ],
)
def test_a_value_that_fits_is_stored(client, table, kind, value, stored):
    name = table(kind)
    for write in writes(name, value):
        client.execute(write)
    nulls = [] if value.endswith("'") else [(stored,), (None,)]
    assert client.rows(f"TABLE {name} ORDER BY v") == [(stored,), (stored,), *nulls]


@pytest.mark.parametrize(
    "write",
    [
        "INSERT INTO {} VALUES (1.0 / 3)",
        "INSERT INTO {} SELECT x FROM (SELECT g / 3.0 AS x FROM generate_series(1, 1) g) s",
        "INSERT INTO {} SELECT avg(x) FROM (VALUES (0), (0), (1)) s (x)",
        "INSERT INTO {} SELECT avg(x) OVER () FROM (VALUES (0), (0), (1)) s (x)",
        "UPDATE {} SET v = v / 3",
        "UPDATE {} SET v = (SELECT avg(x) FROM (VALUES (0), (0), (1)) s (x))",
    ],
)
def test_a_bare_numeric_takes_a_quotient(client, table, write):
    name = table("numeric")
    client.execute(f"INSERT INTO {name} VALUES (1)")
    client.execute(write.format(name))
    assert client.rows(f"SELECT min(v) FROM {name}") == [(Decimal("0.3333333333"),)]


def test_a_declared_type_converts(client):
    client.execute("CREATE TABLE declared (p numeric(9,1), z int, d date)")
    client.execute("INSERT INTO declared VALUES (19.99, '02134', '2024-01-01 10:00')")
    client.execute("UPDATE declared SET p = p * 1.033")
    assert client.rows("TABLE declared") == [(Decimal("20.7"), 2134, dt.date(2024, 1, 1))]


def test_a_loaded_column_is_not_rounded_by_an_update(module_server, client, tmp_path):
    name = Loader(module_server, tmp_path)("p\n1.5\n").name
    with fails("INVALID_ARGUMENT", 'column "p"', "1.545"):
        client.execute(f"UPDATE {name} SET p = p * 1.03")


def test_a_bare_numeric_is_not_rounded_by_a_load(module_server, tmp_path):
    load = Loader(module_server, tmp_path)
    refused = load("v\n0.123456789012345\n", columns="(v numeric)")
    assert refused.rows is None
    assert "--widen" in refused.stderr
    widened = load("v\n0.123456789012345\n", "--widen", into=refused.name)
    assert widened.rows == [(Decimal("0.123456789012345"),)]


def test_a_bare_numeric_is_not_rounded_by_its_default(client):
    client.execute("CREATE TABLE defaulted (v numeric DEFAULT 0.123456789012345)")
    with fails("INVALID_ARGUMENT", 'column "v"'):
        client.execute("INSERT INTO defaulted DEFAULT VALUES")


@pytest.mark.parametrize("value", [LONG, f"0.{LONG}", f"'{LONG}'::numeric", f"1.5 = '1.5{LONG}'"])
def test_a_literal_is_not_rounded_to_a_double(client, value):
    with fails("OUT_OF_RANGE", "more than 38 digits"):
        client.execute(f"SELECT {value}")


def test_a_long_literal_may_be_a_double(client):
    query = f"SELECT 1.7e308, 0.5{'0' * 40}, '{LONG}'::double precision"
    assert client.rows(query) == [(1.7e308, 0.5, float(LONG))]
    assert client.rows(f"SELECT {LONG}", dialect="duckdb") == [(float(LONG),)]
