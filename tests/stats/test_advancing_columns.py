"""Prediction for times that are spelt as text or numbers, for ids, and under rolling retention."""

from datetime import UTC, datetime, timedelta

import duckdb
import pytest
from pytest import approx

from tests.support.statistics import new_name, push_rows

START = datetime(2025, 2, 9, tzinfo=UTC)  # the 21st day after it is 2025-03-02
KNOWN, NOW = 21 * 24, 22 * 24 + 2


def feed(first_hour, end_hour):
    """The rate rises a little, and is three times as high by day."""
    return f"""
        SELECT i AS id, i // 500 AS batch, i * 7 % 50 AS quantity,
               TIMESTAMP '2025-02-09' + to_seconds(i * 10) AS ts, ts::date::text AS dt,
               strftime(ts, '%Y/%m/%d %H') AS hour_text, strftime(ts, '%Y-%m-%dT%H:%M:%SZ') AS iso,
               strftime(ts, '%Y%m%d')::int AS ymd, strftime(ts, '%Y%m%d%H')::bigint AS ymdh,
               epoch(ts)::bigint AS seconds, epoch_ms(ts) AS millis, epoch_ns(ts) AS nanos,
               ymd::decimal(8, 0) AS ymd_decimal, seconds::text AS seconds_text,
               (seconds // 86400)::int AS days
        FROM range({first_hour} * 360, {end_hour} * 360) t(i)
        WHERE hash(i) % 1000
            < (CASE WHEN hour(ts) BETWEEN 8 AND 19 THEN 600 ELSE 200 END) * (1 + i / 2e6)"""


def at(hour):
    return START + timedelta(hours=hour)


def count(source, condition="true"):
    return duckdb.sql(f"SELECT count(*) FROM ({source}) WHERE {condition}").fetchone()[0]


def push_feed(server, folder, columns, first_hour, end_hour, table=""):
    query = f"SELECT {columns} FROM ({feed(first_hour, end_hour)})"
    return push_rows(server, query, folder, "--set", f"now={at(end_hour)}", table=table)


NEW = int(at(KNOWN).timestamp())
CONDITIONS = [
    "dt = '2025-03-02'",
    "dt >= '2025-03'",
    "dt::date = DATE '2025-03-02'",
    "hour_text = '2025/03/02 14'",
    "iso >= '2025-03-02T12:00:00Z'",
    "ymd = 20250302",
    "ymd BETWEEN 20250300 AND 20250399",
    "ymdh > 2025030211",
    f"seconds >= {NEW}",
    f"millis BETWEEN {NEW}000 AND {NEW + 43200}000",
    f"nanos >= {NEW}000000000",
    "ymd_decimal = 20250302",
    f"seconds_text >= '{NEW}'",
    f"days >= {NEW // 86400}",
]


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_spelt_time_is_predicted_by_itself(module_server, rows, tmp_path, condition):
    name = push_feed(module_server, tmp_path, condition.split()[0].removesuffix("::date"), 0, KNOWN)
    estimate = rows(f"SELECT * FROM {name} WHERE {condition}", now=at(NOW))
    assert estimate == approx(count(feed(0, NOW), condition), rel=0.3)


@pytest.mark.parametrize("columns", ["id, batch, quantity, ts", "id, batch, quantity"])
def test_ids_go_on_once_the_table_has_grown(module_server, rows, tmp_path, columns):
    name = push_feed(module_server, tmp_path, columns, 0, KNOWN)
    if "ts" not in columns:
        module_server.client.push(name, {"rows": count(feed(0, NOW))}, now=at(NOW))
    for condition in (
        f"id > {KNOWN * 360}",
        "batch BETWEEN 365 AND 374",
        "id < 20000",
        "quantity > 49",
    ):
        estimate = rows(f"SELECT * FROM {name} WHERE {condition}", now=at(NOW))
        assert estimate == approx(count(feed(0, NOW), condition), rel=0.3, abs=1), condition


def test_two_observations_show_an_ascending_id(module_server, rows, tmp_path):
    name = new_name()
    for end in (KNOWN - 48, KNOWN):
        push_feed(module_server, tmp_path, "batch", 0, end, table=name)
    module_server.client.push(name, {"rows": count(feed(0, NOW))}, now=at(NOW))
    estimate = rows(f"SELECT * FROM {name} WHERE batch > 363", now=at(NOW))
    assert estimate == approx(count(feed(0, NOW), "batch > 363"), rel=0.3)


@pytest.mark.parametrize(
    ("is_seen_twice", "is_counted"), [(False, True), (True, False), (True, True)]
)
def test_rolling_retention(module_server, rows, tmp_path, is_seen_twice, is_counted):
    name, kept, live = new_name(), 14 * 24, feed(NOW - 14 * 24, NOW)
    for end in (KNOWN - 48, KNOWN)[not is_seen_twice :]:
        push_feed(module_server, tmp_path, "ts, dt, id", end - kept, end, table=name)
    if is_counted:
        module_server.client.push(name, {"rows": count(live)}, now=at(NOW))
    recent = ["true", "ts >= '2025-03-02'", "dt = '2025-03-02'", f"id > {KNOWN * 360}"]
    for condition in recent + ["ts < '2025-02-18'"] * is_seen_twice:
        estimate = rows(f"SELECT * FROM {name} WHERE {condition}", now=at(NOW))
        assert estimate == approx(
            count(live, condition), rel=0.03 if condition == "true" else 0.3
        ), condition
