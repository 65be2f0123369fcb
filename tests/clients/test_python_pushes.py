"""Statistics that the Python client makes, beside DuckDB's counts and the program's sketches."""

from datetime import UTC, date, datetime

import duckdb
import pyarrow as pa
import pyarrow.parquet
import pytest
from sextant.v1.statistics_pb2 import PushStatisticsResponse
from sextant_client.column_types import table_of
from sextant_client.names import parse_name
from sextant_client.statistics.summary import ColumnCounts, summarise

from tests.support.q_error import q_error

ROWS = """
SELECT n AS id, n % 3 = 0 AS flag, (n % 300)::smallint AS small, (n * n % 977 / 8)::real AS ratio,
       (n % 5000 / 100)::decimal(9, 2) AS price, (n * 1e17)::decimal(30, 3) AS wide,
       CASE WHEN n % 10 = 0 THEN NULL WHEN n % 2 = 0 THEN 'common' ELSE 'ü' || n END AS word,
       DATE '2024-01-01' + (n % 200)::int AS day, TIME '00:00' + to_seconds(n) AS clock,
       TIMESTAMP '2024-01-01' + to_minutes(n) AS moment, (n % 7)::text::blob AS bytes
FROM range(60000) AS numbers(n)"""


@pytest.fixture(scope="module")
def rows():
    return duckdb.sql(ROWS).to_arrow_table()


def test_numbers(api):
    api.execute("CREATE FOREIGN TABLE t (kind text, day date)")
    columns = {
        "kind": {"distinct": 100, "frequent_values": [{"value": "hot", "rows": 4000}]},
        "day": {"min": date(2024, 1, 1), "max": date(2024, 4, 9), "distinct": 100},
    }
    api.push("t", {"rows": 10_000, "columns": columns})
    assert api.plan("SELECT * FROM t WHERE kind = 'hot'").rows == pytest.approx(4000)
    assert api.plan("SELECT * FROM t WHERE day < '2024-01-11'").rows == pytest.approx(1000, rel=0.2)


def test_estimates_from_a_table_are_close(api, rows):
    api.push("t", rows)
    peer = duckdb.connect()
    peer.register("t", rows)
    conditions = [
        "id < 6000",
        "flag",
        "small = 7",
        "ratio > 100",
        "price BETWEEN 10 AND 12.5",
        "wide > 5e21",
        "word = 'common'",
        "word IS NULL",
        "day = DATE '2024-02-01'",
        "clock < TIME '01:00'",
        "moment < TIMESTAMP '2024-01-03'",
    ]
    queries = [f"SELECT * FROM t WHERE {condition}" for condition in conditions]
    for query in [*queries, "SELECT DISTINCT word FROM t", "SELECT DISTINCT price FROM t"]:
        assert q_error(api.plan(query).rows, len(peer.execute(query).fetchall())) < 1.3, query


def test_sketches_are_those_of_the_program(api, server, rows, tmp_path):
    path = tmp_path / "rows.parquet"
    pyarrow.parquet.write_table(rows, path)
    api.push("ours", path)
    server.cli("stats", "push", "theirs", path)
    ours, theirs = (server.client.statistics(name).statistics for name in ("ours", "theirs"))
    assert api.table("ours").columns == api.table("theirs").columns
    for name in rows.column_names:
        mine, other = ours.columns[name], theirs.columns[name]
        lowest = [
            list(zip(c.sketch.hashes, c.sketch.rows, strict=True))[:900] for c in (mine, other)
        ]
        assert lowest[0] and lowest[0] == lowest[1], name
        assert mine.nulls == other.nulls, name
        assert name == "bytes" or (mine.min, mine.max) == (other.min, other.max), name


def test_appends_add_up_once_and_share_their_distinct_values(api, server, rows):
    api.push("t", rows[:40_000])
    outcomes = [api.push("t", rows[40_000:], append=True, key="k").outcome for _ in range(2)]
    assert outcomes == [
        PushStatisticsResponse.OUTCOME_APPLIED,
        PushStatisticsResponse.OUTCOME_REPEATED,
    ]
    statistics = server.client.statistics("t").statistics
    assert (statistics.rows, statistics.columns["small"].distinct) == (60_000, 300)


def test_a_late_push_changes_nothing(api, rows):
    api.push("t", rows[:10])
    late = api.push("t", rows, observed_at=datetime(2020, 1, 1, tzinfo=UTC))
    assert late.outcome == PushStatisticsResponse.OUTCOME_LATE


def test_a_frame_a_csv_file_and_a_partitioned_folder(api, server, tmp_path):
    frame = duckdb.sql("SELECT n % 4 AS part, nullif(n % 2, 0) AS odd FROM range(100) AS t(n)")
    frame.write_csv(str(tmp_path / "rows.csv"))
    frame.write_parquet(str(tmp_path / "folder"), partition_by=["part"])
    for name, source in {
        "a": frame,
        "b": [tmp_path / "rows.csv"],
        "c": tmp_path / "folder",
    }.items():
        api.push(name, source)
        pushed = server.client.statistics(name).statistics
        assert (pushed.rows, pushed.columns["part"].distinct) == (100, 4), name
        assert pushed.columns["odd"].nulls == 50, name


def test_awkward_rows(api, server):
    awkward = {
        "nan": [float("nan"), -0.0, 0.0],
        "nothing": pa.array([None] * 3, pa.int32()),
        "nested": [[1], None, []],
        "coded": pa.array(["a", "b", "a"]).dictionary_encode(),
        "long": ["é" * 500] * 3,
    }
    api.push("t", pa.table(awkward))
    columns = server.client.statistics("t").statistics.columns
    assert [columns[name].distinct for name in ("nan", "nothing", "coded", "long")] == [2, 0, 2, 1]
    assert api.table("t").columns[2].opaque_type.startswith("list")
    api.push("t", pa.table(awkward)[:0])
    assert server.client.statistics("t").statistics.rows == 0


def test_no_sample_leaves_the_process_if_the_table_forbids_it(api, rows, monkeypatch):
    api.push("t", rows[:100])
    table = api.table("t")
    table.statistics_policy.no_samples = True
    api.declare(table)
    sent, call = [], api._transport.call
    monkeypatch.setattr(api._transport, "call", lambda *it: sent.append(it[1]) or call(*it))
    api.push("t", rows[:100])
    assert sent[-1].statistics.rows == 100
    assert not any(column.HasField("sample") for column in sent[-1].statistics.columns.values())


def test_a_column_that_the_table_lacks_is_refused(api):
    api.execute("CREATE FOREIGN TABLE t (a int)")
    with pytest.raises(ValueError, match='has no column "b"'):
        api.push("t", pa.table({"b": [1]}))


def test_a_value_that_was_sampled_once_is_not_listed_as_frequent():
    table = table_of(parse_name("staff", "public"), pa.schema([("grade", pa.int64())]))
    sample = pa.array([1] * 600 + [2] * 399 + [77])
    summary = summarise(table, 1_000_000, {"grade": ColumnCounts(distinct=3)}, {"grade": sample})
    listed = {each.value.integer: each.rows for each in summary.columns["grade"].frequent_values}
    assert listed == {1: 600_000, 2: 399_000}
