"""A value arrives as it was written, or the load fails and names the place and the remedy."""

import csv
import datetime as dt
import io
import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.client import query_pb
from tests.support.data_files import arrow_stream
from tests.support.failure import fails
from tests.support.loads import Loader
from tests.support.server import Server, await_true
from tests.support.statistics import write_parquet

BIG = 2**53 + 1
DAY = dt.date(2024, 1, 31)
FINE = pa.array([1_735_689_599_999_999_900], pa.timestamp("ns"))
CUT = dt.datetime(2024, 12, 31, 23, 59, 59, 999_999)


@pytest.fixture
def load(module_server, tmp_path):
    return Loader(module_server, tmp_path)


def column(value, kind=None):
    return pa.table({"v": pa.array([value], kind)})


def send(client, table, values, **fields):
    arrow = arrow_stream(v=values)
    request = query_pb.LoadRequest(table={"name": table}, arrow=arrow, last=True, **fields)
    return client.query.Load(iter([request]))


# Two files, and the values of both once the type is widened.
OUTGROWN = [
    ("v\n1.5\n", "v\n19.99\n", [Decimal("1.5"), Decimal("19.99")]),
    ("v\n90210\n", "v\n02134\n", ["90210", "02134"]),
    ("v\n4930\n", "v\n+4930123456\n", ["4930", "+4930123456"]),
    (f"v\n{BIG}\n", "v\n0.5\n", [BIG, 0.5]),
    ("v\n1\n", f"v\n{10**20}\n", [1, 10**20]),
    ("v\n1.5\n", "v\n1e300\n", [1.5, 1e300]),
    (
        "v\n2024-01-31\n",
        "v\n2024-01-31 10:00\n",
        [dt.datetime(2024, 1, 31), dt.datetime(2024, 1, 31, 10)],
    ),
    (column(Decimal("1.5")), column(Decimal("0.04")), [Decimal("1.5"), Decimal("0.04")]),
    (column(1, pa.int32()), column(BIG), [1, BIG]),
    (column(0.5, pa.float32()), column(0.1234567890123), [0.5, 0.1234567890123]),
    (column(0.5, pa.float32()), column(0.1), [0.5, 0.1]),
    (column(90210), column("02134"), ["90210", "02134"]),
]


@pytest.mark.parametrize(("first", "second", "values"), OUTGROWN)
def test_an_inferred_type_refuses_until_it_is_widened(load, first, second, values):
    table = load(first).name
    refused = load(second, into=table)
    assert refused.rows is None
    assert ("line 2" if isinstance(second, str) else "row 1") in refused.stderr
    assert "--widen" in refused.stderr
    widened = load(second, "--widen", into=table)
    assert widened.rows == [(value,) for value in values], widened.stderr


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("v\n0.1234567891\n", f"v\n{BIG}\n"),
        ("v\n0.1234567891\n", "v\n0.12345678901234567891\n"),
        (f"v\n{BIG}\n", "v\n1e300\n"),
        ("v\n2024-01-31 10:00\n", "v\n2024-01-31 10:00+02\n"),
        ("v\n2024-01-31 10:00+02\n", "v\n2024-01-31 10:00\n"),
        ("v\n10:00\n", "v\n2024-01-31 10:00\n"),
        ("v\ntrue\n", "v\n1\n"),
        (column(0.5), column(BIG)),
        (column(True), column(1, pa.int32())),
    ],
)
@pytest.mark.parametrize("flags", [[], ["--widen"]])
def test_values_that_share_no_type_are_refused(load, first, second, flags):
    before = load(first)
    assert load(second, *flags, into=before.name).rows is None
    assert load.server.client.execute(f"TABLE {before.name}") == before.table


def test_only_the_user_has_values_rounded(load):
    declared = load("v\n19.99\n", "--widen", columns="(v numeric(9,1))")
    assert declared.rows == [(20,)] and "rounded" in declared.stderr
    asked = load("v\n19.99\n", "--keep-types", into=load("v\n1.5\n").name)
    assert asked.rows == [(1.5,), (20,)] and "rounded" in asked.stderr
    assert load("v\n19.99\n", columns="AS SELECT 1.5 AS v").rows is None


def test_a_widened_table_keeps_its_keys_order_and_statistics(tmp_path):
    with Server(tmp_path / "data") as server:
        load = Loader(server, tmp_path)
        load("v\n" + "".join(f"{n}\n" for n in range(5, 15)), into="t")
        server.script("CREATE UNIQUE INDEX by_v ON t (v)")
        assert load("v\n007\n10\n", "--widen", into="t").rows is None
        assert server.client.rows("SELECT max(v) FROM t") == [(14,)]
        assert "widened from bigint to text" in load("v\n007\n", "--widen", into="t").stderr
    with Server(tmp_path / "data") as server:
        expected = sorted(["007", *map(str, range(5, 15))])
        assert server.client.rows("TABLE t ORDER BY v") == [(text,) for text in expected]
        assert server.client.rows("SELECT v FROM t WHERE v = '10'") == [("10",)]
        assert server.client.statistics("t").statistics.columns["v"].max.text == "9"
        assert Loader(server, tmp_path)("v\nx\n", into="t").table.num_rows == 12


def test_arrow_batches_follow_the_same_rules(client):
    send(client, "t", [Decimal("1.5")], create_if_missing=True)
    with fails("INVALID_ARGUMENT", "row 2", "0.04", "widen"):
        send(client, "t", [Decimal("2.50"), Decimal("0.04")])
    send(client, "t", [Decimal("0.04")], widen=True)
    assert client.rows("TABLE t") == [(Decimal("1.5"),), (Decimal("0.04"),)]
    with fails("INVALID_ARGUMENT", "row 1", "finer than a microsecond"):
        send(client, "u", FINE, create_if_missing=True)
    extra = query_pb.LoadRequest(table={"name": "t"}, arrow=arrow_stream(v=[1], w=[2]), last=True)
    with fails("INVALID_ARGUMENT", 'no column "w"'):
        client.query.Load(iter([extra]))


def load_around(server, interruption):
    def messages():
        yield query_pb.LoadRequest(table={"name": "t"}, arrow=arrow_stream(v=range(300_000)))
        await_true(lambda: any(server.data_dir.glob("tables/*.pending.parquet")))
        interruption()
        yield query_pb.LoadRequest(last=True)

    server.client.query.Load(messages())


def test_a_load_that_is_overtaken_by_a_widening_adds_nothing(server, client):
    send(client, "t", [1], create_if_missing=True)
    with fails("ABORTED", "widened"):
        load_around(server, lambda: send(client, "t", ["007"], widen=True))
    assert client.rows("TABLE t") == [("1",), ("007",)]


def test_a_default_that_is_set_during_a_load_stays(server, client):
    client.execute("CREATE TABLE t (v bigint)")
    load_around(server, lambda: client.execute("ALTER TABLE t ALTER v SET DEFAULT -1"))
    client.execute("INSERT INTO t VALUES (DEFAULT)")
    assert client.rows("SELECT min(v), count(v) FROM t") == [(-1, 300_001)]


@pytest.mark.parametrize("other", ["0.1234567", "0.5", "1e-30", "1e300", "NaN"])
def test_a_large_integer_beside_a_fraction_keeps_its_digits(load, other):
    first, second = (value for (value,) in load(f"v\n{BIG}\n{other}\n").rows)
    assert Decimal(first) == BIG
    assert str(second) == other or second == Decimal(other)


@pytest.mark.parametrize(("first", "second"), [(BIG, 0.5), (0.5, BIG)])
def test_so_it_does_in_two_files(load, tmp_path, first, second):
    for kind in ("csv", "parquet"):
        (tmp_path / kind).mkdir()
    for place, value in enumerate((first, second)):
        (tmp_path / "csv" / f"{place}.csv").write_text(f"v\n{value}\n")
        pq.write_table(column(value), tmp_path / "parquet" / f"{place}.parquet")
    assert load(tmp_path / "csv").rows == [(first,), (second,)]
    refused = load(tmp_path / "parquet")
    assert refused.rows is None and str(BIG) in refused.stderr


def test_fine_fractions_of_a_second_are_kept_as_text_or_refused(load):
    text = "v\n2024-12-31 23:59:59.9999999\n"
    assert load(text).rows == [("2024-12-31 23:59:59.9999999",)]
    assert load("v\n2024-12-31 23:59:59.999999000\n").rows == [(CUT,)]
    fine = pa.table({"v": FINE})
    assert load(fine, columns="(v text)").rows == [("2024-12-31 23:59:59.999999900",)]
    for source, columns in [(text, "(v timestamp)"), (fine, "(v timestamp)"), (fine, None)]:
        refused = load(source, columns=columns)
        assert refused.rows is None and "--truncate-times" in refused.stderr
        assert load(source, "--truncate-times", columns=columns).rows == [(CUT,)]


def test_fine_fractions_in_other_kinds_of_column(load, tmp_path):
    pq.write_table(
        pa.table({"v": FINE}), spark := tmp_path / "s.parquet", use_deprecated_int96_timestamps=True
    )
    for source in (spark, column(1, pa.time64("ns")), column(1, pa.duration("ns"))):
        assert "finer than a microsecond" in load(source).stderr
    assert "finer than a microsecond" in load("v\n1:00:00.0000001\n", columns="(v interval)").stderr
    nested = pa.table({"v": pa.ListArray.from_arrays([0, 1], FINE)})
    assert load(nested).rows == [('["2024-12-31 23:59:59.999999900"]',)]


@pytest.mark.parametrize("kind", ["date", "timestamp", "timestamptz"])
@pytest.mark.parametrize("infinity", ["infinity", "-infinity"])
def test_an_infinite_date_stops_a_load_but_not_a_push(load, tmp_path, kind, infinity):
    days = f"SELECT (DATE '2024-01-01' + range::int)::{kind} AS v FROM range(1000)"
    path = write_parquet(f"{days} UNION ALL SELECT '{infinity}'::{kind}", tmp_path / "days.parquet")
    assert f'row 1001, column "v": "{infinity}"' in load(path).stderr
    assert load(path, columns="(v text)").rows[-1] == (infinity,)
    table = f"{kind}_{len(infinity)}"
    load.server.cli("stats", "push", table, path)
    assert load.server.client.plan(f"TABLE {table}").rows == pytest.approx(1001)
    in_2024 = f"SELECT * FROM {table} WHERE v >= '2024-01-01' AND v < '2025-01-01'"
    assert load.server.client.plan(in_2024).rows == pytest.approx(366, rel=0.1)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        # The calendar repeats every 400 years, which have 146,097 days.
        (column(1000 * 146_097, pa.date32()), "401970-01-01"),
        (column(1000 * 146_097 * 86_400_000 + 1500, pa.timestamp("ms")), "401970-01-01 00:00:01.5"),
    ],
)
def test_a_moment_past_the_calendar_can_be_loaded_as_text(load, value, text):
    assert text in load(value).stderr
    assert load(value, columns="(v text)").rows == [(text,)]


def test_bytes_that_are_not_utf8_are_named_by_their_row(load):
    texts = pa.array([b"caf\xc3\xa9"] * 20_000 + [b"caf\xe9"]).view(pa.string())
    assert 'row 20001, column "v": not UTF-8 text' in load(pa.table({"v": texts})).stderr


def test_a_column_is_left_out_only_on_request(load):
    for source in ("b,a\n2,1\n", pa.table({"b": [2], "a": [1]})):
        refused = load(source, columns="(a int)")
        assert refused.rows is None and "--skip-extra-columns" in refused.stderr
        assert load(source, "--skip-extra-columns", into=refused.name).rows == [(1,)]


def test_a_header_is_not_taken_for_a_title(load):
    text = "name\nSmith, John\nDoe, Jane\nRoe, Ann\n"
    for columns in (None, "(name text)"):
        refused = load(text, columns=columns)
        assert refused.rows is None
        assert "line 1" in refused.stderr and "--delimiter" in refused.stderr
    assert load(text, "--delimiter", ";").rows == [("Smith, John",), ("Doe, Jane",), ("Roe, Ann",)]


def test_only_blank_lines_are_skipped(load):
    assert load("a,b\n1,x\n\n,\n2,y\n\n").rows == [(1, "x"), (None, None), (2, "y")]
    assert load("a\n\n1\n\n2\n\n").rows == [(None,), (1,), (None,), (2,), (None,)]


TEXTS = [
    *("", " ", " a ", "a,b", "a;b", "a|b", "a\tb", 'a"b', "a\nb", "\n", "#", "# a", "sep=;", "x"),
    *("NULL", "NA", "\\N", "007", "1.10", "1e5", "1,5", "+1", "(1)", "-0", "TRUE", "NaN", "Total"),
    *("01/02/2024", "2024-01-31T10:00", "1:05 PM", "\ufeffa"),
]
POOLS = {
    "text": TEXTS,
    "bigint": [0, -1, BIG, -(2**63) + 1],
    "numeric(30,10)": [Decimal("0.0000000001"), Decimal(BIG), Decimal("1.234")],
    "double precision": [0.1, 1 / 3, 1e300, 5e-324, 1e22, float("inf")],
    "boolean": [True, False],
    "date": [DAY, dt.date(1, 1, 1)],
    "time": [dt.time(0), dt.time(23, 59, 59, 999_999)],
    "timestamp": [CUT, dt.datetime(2024, 1, 31)],
    "timestamptz": [CUT.replace(tzinfo=dt.UTC)],
}


def comparable(rows):
    """A float stands for the number that it prints as."""
    return [tuple(Decimal(repr(v)) if isinstance(v, float) else v for v in row) for row in rows]


@pytest.mark.parametrize("seed", range(60))
def test_csv_output_loads_back_equal(load, tmp_path, seed):
    draw = random.Random(seed)
    kinds = draw.choices([*POOLS, *["text"] * 8], k=draw.randint(1, 3))
    names = draw.sample(["a", "b c", "x,y", "x;y", "2024", "#n", " a", "NULL"], len(kinds))
    columns = "({})".format(", ".join(f'"{n}" {k}' for n, k in zip(names, kinds, strict=True)))
    rows = [
        tuple(draw.choice(POOLS[kind]) if draw.random() < 0.8 else None for kind in kinds)
        for _ in range(draw.randint(1, 4))
    ]
    rows.insert(draw.randint(0, len(rows)), (None,) * len(kinds))
    source = load(pa.table(list(map(list, zip(*rows, strict=True))), names=names), columns=columns)
    assert source.rows == rows, source.stderr
    text = load.server.cli("sql", "--format", "csv", "-c", f"TABLE {source.name}").stdout
    assert next(csv.reader(io.StringIO(text))) == names
    for result in (load(text), load(text, columns=columns)):
        assert result.table is not None, (text, result.stderr)
        assert result.table.column_names == names, text
        assert comparable(result.rows) == comparable(rows), text


def test_the_end_of_the_day_is_a_time(load):
    server = load.server
    server.script("CREATE TABLE shop (closes time); INSERT INTO shop VALUES ('18:00'), ('24:00')")
    assert server.client.rows("SELECT count(*) FROM shop WHERE closes > '12:00'") == [(2,)]
    text = server.cli("sql", "--format", "csv", "-c", "TABLE shop").stdout
    assert text == "closes\n18:00:00\n24:00:00\n"
    for source in (text, server.client.execute("TABLE shop")):
        micros = load(source).table["closes"].cast(pa.int64()).to_pylist()
        assert micros == [hours * 3_600_000_000 for hours in (18, 24)]


def test_a_line_of_spaces_is_not_reported_as_null(load):
    spaces = load("v\na\n  \nb\n")
    assert spaces.rows == [("a",), ("  ",), ("b",)]
    assert "NULL" not in spaces.stderr
    assert "read as NULLs: 1" in load("v\na\n\nb\n").stderr
