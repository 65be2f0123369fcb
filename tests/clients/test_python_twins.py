"""The program and the Python client make the same types and statistics of the same files."""

from datetime import datetime

import pyarrow as pa
import pyarrow.parquet
import pytest
from google.protobuf.json_format import MessageToDict
from pytest import approx

from tests.support.statistics import write_parquet

COLUMNS = """
    i AS id, (i % 7)::tinyint AS tiny, (hash(i) % 700)::int AS many, i % 3 = 0 AS flag,
    CASE WHEN i % 11 > 0 THEN floor(1000 / (1 + i % 997)) END::bigint AS skewed,
    CASE WHEN i % 9001 = 5 THEN 'rare' ELSE 'é' || i % 5 END AS label,
    repeat('x', 90 + (i % 20)::int) || i % 900 AS long, ('b' || i % 40)::blob AS bytes,
    CASE i % 50 WHEN 0 THEN 'NaN' WHEN 1 THEN '-0' ELSE (i % 600 / 7)::text END::double AS ratio,
    (i % 13 / 4)::float AS single, (i % 800 / 100)::decimal(9, 2) AS price,
    (i % 9 * 1e20)::decimal(38, 4) AS wide, i::ubigint % 5 AS unsigned,
    DATE '2020-01-01' + (i % 500)::int AS day, TIME '00:00' + to_minutes(i % 1440) AS time,
    TIMESTAMP '1969-12-01' + to_minutes(i * 7) AS ts, to_timestamp(i % 900 * 3600) AS zoned,
    md5((i % 30)::text)::uuid AS uuid, NULL::int AS nothing"""


def from_both(server, api, path):
    """For each, the types and the statistics."""
    server.cli("stats", "push", "program", path)
    api.push("python", path)
    return [
        (
            {column.name: column.type for column in api.table(name).columns},
            MessageToDict(server.client.statistics(name, with_sample=True).statistics),
        )
        for name in ("program", "python")
    ]


def flattened(item, path=""):
    if not isinstance(item, dict | list):
        return {path: item}
    parts = item.items() if isinstance(item, dict) else enumerate(item)
    return {
        key: leaf for name, part in parts for key, leaf in flattened(part, f"{path}/{name}").items()
    }


def check_the_same(server, api, path):
    (types, statistics), (other_types, other) = from_both(server, api, path)
    assert list(types.items()) == list(other_types.items())
    assert statistics["rows"] == other["rows"]
    ours, theirs = flattened(statistics["columns"]), flattened(other["columns"])
    # How many rows fit in a sample is measured on the rows at hand, so it may differ a little.
    assert {key for key in ours.keys() ^ theirs.keys() if "/sample/" not in key} == set()
    assert len(theirs) == approx(len(ours), rel=0.02)
    assert {
        key: (ours[key], theirs[key])
        for key in ours.keys() & theirs.keys()
        if ours[key] != theirs[key] and ours[key] != approx(theirs[key])
    } == {}


@pytest.mark.parametrize("rows", [0, 1, 300, 20_000])
def test_columns_of_every_type(server, api, tmp_path, rows):
    check_the_same(
        server,
        api,
        write_parquet(f"SELECT {COLUMNS} FROM range({rows}) t(i)", tmp_path / "t.parquet"),
    )


def test_more_values_than_are_counted(server, api, tmp_path):
    query = """SELECT i AS id, CASE WHEN i % 5 = 0 THEN i % 3 ELSE i * 7 % 90001 END AS a
               FROM range(600000) t(i)"""
    (_, statistics), (_, other) = from_both(
        server, api, write_parquet(query, tmp_path / "t.parquet")
    )
    for name, ours in statistics["columns"].items():
        theirs = other["columns"][name]
        for part in ("min", "max", "sketch", "sample"):
            assert ours[part] == theirs[part]
        assert ours["distinct"] == approx(theirs["distinct"], rel=0.03)
        assert flattened(ours.get("frequentValues", [])) == approx(
            flattened(theirs.get("frequentValues", [])), rel=0.03
        )
        assert [each["upper"] for each in ours["histogram"]] == [
            each["upper"] for each in theirs["histogram"]
        ]


SPELLINGS = {
    "whole": ("7", "-12"),
    "large": ("1", "12345678901234567890"),
    "code": ("07", "12"),
    "amount": ("1.5", "19.99"),
    "measure": ("0.123456789", "2.5"),
    "day": ("2024-01-31", "2024-02-29"),
    "impossible": ("2024-01-31", "2024-02-30"),
    "moment": ("2024-01-31 10:00:00", "2024-02-01"),
    "zoned": ("2024-01-31T10:00:00Z", "2024-01-31T10:00:00+02:00"),
    "clock": ("10:00:00", "23:59:59.5"),
    "truth": ("true", "FALSE"),
    "mixed": ("1", "x"),
    "missing": ("NULL", "1"),
    "not_finite": ("NaN", "1.5"),
}


def test_hive_keys(server, api, tmp_path):
    for row in range(2):
        folder = "/".join(f"{key}={values[row]}" for key, values in SPELLINGS.items())
        write_parquet(f"SELECT {row} AS a", tmp_path / "t" / folder / "0.parquet")
    check_the_same(server, api, tmp_path / "t")


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_csv(server, api, tmp_path, delimiter):
    lines = [SPELLINGS, *zip(*SPELLINGS.values(), strict=True)]
    (tmp_path / "t.csv").write_text("".join(delimiter.join(line) + "\n" for line in lines))
    check_the_same(server, api, tmp_path / "t.csv")


@pytest.mark.parametrize("text", ["a,b\n1,NA\n2,3\n", "a, b\n1, x\n"])
def test_csv_with_missing_values_or_padding(server, api, tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    check_the_same(server, api, tmp_path / "t.csv")


def test_int96_beyond_the_years_of_nanoseconds(server, api, tmp_path):
    moments = pa.table({"ts": [datetime(1, 1, 2), datetime(2024, 1, 1), datetime(9999, 12, 31)]})
    pyarrow.parquet.write_table(
        moments, tmp_path / "t.parquet", use_deprecated_int96_timestamps=True, store_schema=False
    )
    check_the_same(server, api, tmp_path / "t.parquet")
    assert api.statistics("python").columns["ts"].max.integer == 253_402_214_400_000_000


def test_a_folder_whose_files_gained_a_column(server, api, tmp_path):
    write_parquet("SELECT range AS a FROM range(30)", tmp_path / "t/day=1/0.parquet")
    write_parquet("SELECT 5 AS b, range AS a FROM range(10)", tmp_path / "t/day=2/0.parquet")
    check_the_same(server, api, tmp_path / "t")
    assert api.statistics("python").columns["b"].nulls == 30
    server.cli("load", "loaded", tmp_path / "t")
    assert server.client.rows("SELECT count(*), count(b), sum(a) FROM loaded") == [(40, 10, 480)]
