"""`sextant load` on files as people save them."""

import datetime as dt
import gzip
import json
import uuid
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.loads import Loader

COLUMNS = "(id bigint, zip text, name text, price numeric(18,2), day date)"
CLEAN = (
    "id,zip,name,price,day\n"
    '1,01234,"Lee, ""Al""",1234.50,2024-01-31\n'
    "2,99501,Zoë,-0.25,2024-02-01\n"
    "3,00007,,,\n"
)
ROWS = [
    (1, "01234", 'Lee, "Al"', Decimal("1234.50"), dt.date(2024, 1, 31)),
    (2, "99501", "Zoë", Decimal("-0.25"), dt.date(2024, 2, 1)),
    (3, "00007", None, None, None),
]


def respell(*pairs, text=CLEAN):
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return text


def separated(mark):
    return respell((",", mark), (f"Lee{mark}", "Lee,"))


def dated(first, second):
    return respell(("2024-01-31", first), ("2024-02-01", second))


SAME_TABLE = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": respell(("\n", "\r\n")),
    "cr": respell(("\n", "\r")),
    "no final newline": CLEAN.rstrip(),
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "bars": separated("|"),
    "spaces after commas": separated(", "),
    "delimiter declared": "sep=;\n" + separated(";"),
    "delimiter at each end": respell(("\n", ",\n")),
    "blank rows": respell(("\n2", "\n\n  \n2")) + "\n\n",
    "title": "Sales report\n\n" + CLEAN,
    "padded title": "Sales report,,,,\n,,,,\n" + CLEAN,
    "comments": "# Exported: May 3, 2024\n# Source: shop\n" + CLEAN,
    "header case": respell(("id,zip,name", "ID,Zip ,NAME")),
    "day first": dated("31/01/2024", "01/02/2024"),
    "month first": dated("1/31/2024", "2/1/2024"),
    "dotted dates": dated("31.01.2024", "01.02.2024"),
    "year first": dated("2024/01/31", "2024/2/1"),
    "month names": dated("31-Jan-2024", '"February 1, 2024"'),
    "thousands": respell(("1234.50", '"1,234.50"')),
    "decimal comma": respell(("1234.50", "1.234,50"), ("0.25", "0,25"), text=separated(";")),
    "brackets": respell(("-0.25", "(0.25)")),
    "exponents": respell(("1234.50", "1.2345E+03"), ("-0.25", "-2.5e-1")),
    "null words": respell((",,,\n", ",,n/a,NULL\n")),
}


@pytest.fixture
def load(module_server, tmp_path):
    return Loader(module_server, tmp_path)


@pytest.mark.parametrize("columns", [None, COLUMNS], ids=["new", "existing"])
@pytest.mark.parametrize("variant", SAME_TABLE)
def test_a_variant_gives_the_clean_table(load, variant, columns):
    result = load(SAME_TABLE[variant], columns=columns)
    assert result.rows == ROWS, result.stderr


UNSETTLED = [
    ("d\n01/02/2024\n", "(d date)", ["--date-order", "dmy"], [(dt.date(2024, 2, 1),)]),
    ("d\n01/02/2024\n", "(d date)", ["--date-order", "mdy"], [(dt.date(2024, 1, 2),)]),
    ('n\n"1,234"\n', "(n numeric(9,3))", ["--decimal-mark", "point"], [(1234,)]),
    ("k;n\n1;1.234\n", "(k int, n numeric(9,3))", ["--decimal-mark", "comma"], [(1, 1234)]),
    ("1|a|\n2|b|\n", "(k int, s text)", ["--no-header"], [(1, "a"), (2, "b")]),
    ("s,2024\na,1\n", '(s text, "2024" int)', ["--header"], [("a", 1)]),
    ("a;b,c\nx;y,z\n", '(a text, "b,c" text)', ["--delimiter", ";"], [("x", "y,z")]),
    ("n\n1,5\n2,25\n", "(n numeric(9,2))", ["--delimiter", ";"], [(1.5,), (2.25,)]),
]


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize(("text", "columns", "flags", "rows"), UNSETTLED)
def test_a_doubt_names_the_flag_that_settles_it(load, text, columns, flags, rows, exists):
    columns = columns if exists else None
    refused = load(text, columns=columns)
    assert refused.rows is None
    assert flags[0] in refused.stderr
    assert load(text, *flags, columns=columns).rows == rows


BROKEN = [
    ("k,s\n1,a\n\n2,b,c\n3,d\n", "line 4: the row has 3 fields, not 2"),
    ('k,s\n1,"a\nb"\nx,c\n', 'line 4, column "k": "x" is not a number'),
    ('k,s\n1,"a\n2,b\n', "line 2: a quote is opened and never closed"),
    ('k,s\n1,"a\n2,"b"\n', "line 2: text follows the closing quote"),
    ("k,s\n1.5,a\n", 'line 2, column "k": "1.5" is not a whole number'),
    ("k,s\n1,a\n9999999999,a\n", 'line 3, column "k"'),
    ("k,z\n1,a\n", 'the table has no "z", and nothing is given for "s"'),
    ("k,s,s\n1,a,b\n", 'more than one column is named "s"'),
    ("k,s\n1,é\n".encode("latin-1"), "line 2: this is not UTF-8"),
    ("k,s\n1,a\n".encode("utf-16"), "line 1: this is not UTF-8"),
    ("k,s\n1,a\0\n", "line 2: it holds a NUL byte"),
    ("", "the file is empty"),
    (b"PAR1 and no more", "not a sound Parquet file"),
]


@pytest.mark.parametrize(("content", "cause"), BROKEN)
def test_a_broken_file_is_named_with_the_cause(load, content, cause):
    result = load(content, columns="(k integer, s text)")
    assert result.rows is None
    assert "in.csv: " + cause in result.stderr.replace("the columns do not match: ", "")


DOUBTFUL = [
    ("n\n1\n2\n#DIV/0!\n", None, [("1",), ("2",), ("#DIV/0!",)], '"#DIV/0!" on line 4'),
    ("s,n\na,1\nTotal,1\n", None, [("a", 1), ("Total", 1)], "line 3 looks like a row of totals"),
    ("s,n\n a ,1\n", None, [(" a ", 1)], "--trim"),
    ('n\n"1,5"\n"2,25"\n', None, [("1,5",), ("2,25",)], "--decimal-mark"),
    ("n\n1.005\n", "(n numeric(5,2))", [(Decimal("1.01"),)], "rounded"),
    ("a\n1\n", "(id serial, a int, b int DEFAULT 7)", [(1, 1, 7)], 'nothing is given for "b"'),
]


@pytest.mark.parametrize(("text", "columns", "rows", "warning"), DOUBTFUL)
def test_what_may_surprise_comes_with_a_warning(load, text, columns, rows, warning):
    result = load(text, columns=columns)
    assert result.rows == rows, result.stderr
    assert warning in result.stderr


def test_a_time_without_a_zone_among_others_is_utc_only_on_request(load):
    text = "t\n2024-01-01 12:00+02\n2024-01-01 12:00\n"
    assert 'line 3, column "t": "2024-01-01 12:00:00" gives no time zone' in load(text).stderr
    rows = [(dt.datetime(2024, 1, 1, hour, tzinfo=dt.UTC),) for hour in (10, 12)]
    assert load(text, "--keep-types").rows == load(text, columns="(t timestamptz)").rows == rows


def test_types_lose_nothing(load):
    cells = {
        "TRUE": True,
        "12345678901234567890": Decimal(12345678901234567890),
        "0.1234567891": 0.1234567891,
        "1e-300": 1e-300,
        "+4930123456": "+4930123456",
        "2310009E13": "2310009E13",
        "NA": "NA",
        '""': "",
        "1:05 PM": dt.time(13, 5),
        "2024-01-31T10:00:00.5": dt.datetime(2024, 1, 31, 10, 0, 0, 500000),
        "2024-01-31 10:00+0530": dt.datetime(2024, 1, 31, 4, 30, tzinfo=dt.UTC),
    }
    header = ",".join(f"c{i}" for i in range(len(cells)))
    assert load(f"{header}\n{','.join(cells)}\n").rows == [tuple(cells.values())]


def test_the_last_line_of_a_long_file_counts_too(load, tmp_path):
    text = "n,d\n" + "1,01/02/2024\n" * 30_000 + "007,01/13/2024\n"
    (path := tmp_path / "long.csv.gz").write_bytes(gzip.compress(text.encode()))
    assert set(load(path).rows) == {("1", dt.date(2024, 1, 2)), ("007", dt.date(2024, 1, 13))}


def test_partition_folders_become_columns(load, tmp_path):
    rows = [(1, 2023, "a/b"), (2, 2024, "007"), (3, 2024, None)]
    table = pa.table(list(map(list, zip(*rows, strict=True))), names=["v", "year", "shop"])
    pq.write_to_dataset(table, tmp_path / "sales", partition_cols=["year", "shop"])
    (tmp_path / "sales" / "_SUCCESS").write_text("done")
    assert sorted(load(tmp_path / "sales").rows) == rows


def test_parquet_is_converted_to_the_table_or_refused(load, tmp_path):
    pq.write_table(pa.table({"N": [1.0, 2.5], "s": [b"a", None]}), path := tmp_path / "in.parquet")
    assert load(path, columns="(s text, n numeric(4,1))").rows == [("a", 1), (None, 2.5)]
    assert 'row 2, column "n": 2.5 does not fit' in load(path, columns="(n int, s text)").stderr


def test_parquet_types_without_a_twin(load, tmp_path):
    key = uuid.uuid4()
    duckdb.sql(f"""SELECT '{key}'::uuid, interval '1 month 2 days 3 seconds',
        18446744073709551615::ubigint, [{{'a': 1, 'b': 'x"y'}}, NULL]""").write_parquet(
        str(path := tmp_path / "in.parquet")
    )
    [(text, interval, unsigned, nested)] = load(path).rows
    assert (text, tuple(interval), unsigned) == (str(key), (1, 2, 3 * 10**9), 2**64 - 1)
    assert json.loads(nested) == [{"a": 1, "b": 'x"y'}, None]


def test_files_of_many_writers_read_as_arrow_reads_them(load, corpus):
    paths = sorted((corpus / "parquet").glob("*.parquet"))
    assert paths
    for path in paths:
        result = load(path)
        assert result.table is not None, result.stderr
        if path.stem == "int96_from_spark":
            # Arrow misreads the last of the values that the file's notes list.
            listed = path.with_suffix(".md").read_text().split("correspond to:")[1].split("```")[1]
            assert result.table[0].cast(pa.int64()).to_pylist() == json.loads(f"[{listed}]")
            continue
        expected = pq.ParquetFile(path, coerce_int96_timestamp_unit="us").read()
        assert result.table.shape == expected.shape, path.name
        for ours, theirs in zip(result.table.columns, expected.columns, strict=True):
            if not pa.types.is_nested(theirs.type):
                assert as_sorted_text(ours) == as_sorted_text(theirs.cast(ours.type)), path.name


def as_sorted_text(column):
    exact = column.cast(pa.int64()) if pa.types.is_timestamp(column.type) else column
    return sorted(map(repr, exact.to_pylist()))
