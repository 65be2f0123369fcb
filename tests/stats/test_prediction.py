"""Rows that arrive after the statistics. 2024-01-01 is a Monday."""

from datetime import datetime, timedelta

import pytest
from pytest import approx

from tests.support.actual_rows import actual_rows
from tests.support.statistics import column, declare, push_rows
from tools import stale_statistics

START = datetime(2024, 1, 1)
STOP = START + timedelta(weeks=8)
# 60 rows an hour on weekdays, and 6 at weekends.
WEEKLY = f"""
    SELECT i AS id, (i % 10)::int AS shop, TIMESTAMP '{START}' + to_minutes(i) AS ts,
           ts::date AS day, DATE '1950-01-01' + (i % 18000)::int AS born
    FROM range({{hours}} * 60) t(i) WHERE isodow(ts) <= 5 OR i % 10 = 0"""
HOURS = 8 * 7 * 24
OLD_ROWS = 8 * (5 * 1440 + 2 * 144)


def push_until(server, folder, hours, **more):
    now = f"now={START + timedelta(hours=hours)}"
    return push_rows(server, WEEKLY.format(hours=hours), folder, "--set", now, **more)


@pytest.fixture(scope="module")
def events(module_server, tmp_path_factory):
    return push_until(module_server, tmp_path_factory.mktemp("events"), HOURS)


def later(**length):
    return STOP + timedelta(**length)


def test_methods(rows, events):
    """Monday's rows: the formula sees Sunday's, and earlier weeks show better."""
    query = f"SELECT * FROM {events} WHERE ts >= TIMESTAMP '{STOP}'"
    assert rows(query, now=later(days=1), time_prediction="off") == 1
    assert rows(query, now=later(days=1), time_prediction="mirror") == approx(144, rel=0.05)
    assert rows(query, now=later(days=1)) == approx(1440, rel=0.1)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("ts > now() - INTERVAL '6' HOUR", 360),
        ("ts BETWEEN TIMESTAMP '2024-02-23' AND TIMESTAMP '2024-02-27'", 1440 + 288 + 1440),
        ("ts < TIMESTAMP '2024-02-27'", OLD_ROWS + 1440),
        ("ts < TIMESTAMP '2024-01-02'", 1440),
        ("ts > now()", 1),
        ("day = DATE '2024-02-27'", 1440),
        ("day = current_date", 720),
        ("CAST(ts AS date) = DATE '2024-02-27'", 1440),
        ("date_trunc('hour', ts) = TIMESTAMP '2024-02-27 09:00'", 60),
        ("shop = 3 AND ts >= TIMESTAMP '2024-02-26'", 360),
        ("ts >= TIMESTAMP '2024-02-27' AND day >= DATE '2024-02-27'", 2160),
        ("ts >= TIMESTAMP '2024-02-26' OR id < 1000", 3600 + 1000),
        ("now() - ts < INTERVAL '1' DAY", 1440),
        ("current_date - day <= 1", 2160),
        ("date_bin('1 day', ts, TIMESTAMP '2024-01-01') = TIMESTAMP '2024-02-27'", 1440),
        ("born > DATE '2000-01-01'", 1),
    ],
)
def test_forms_of_condition(rows, events, condition, expected):
    estimate = rows(f"SELECT * FROM {events} WHERE {condition}", now=later(days=2, hours=12))
    assert estimate == approx(expected, rel=0.12)


def test_the_total_grows_and_joins_see_it(module_server, rows, events):
    shops = declare(module_server, "id int PRIMARY KEY", {"rows": 10})
    for source in (events, f"{events} e JOIN {shops} s ON e.shop = s.id"):
        assert rows(f"SELECT * FROM {source}", now=later(weeks=1)) == approx(
            OLD_ROWS * 9 / 8, rel=0.01
        )


def test_old_statistics_cause_no_drop(rows, events):
    query = f"SELECT * FROM {events} WHERE ts > now() - INTERVAL '7' DAY"
    for weeks in (1, 8, 9, 500):
        assert rows(query, now=later(weeks=weeks)) == approx(OLD_ROWS / 8, rel=0.02)
    assert rows(f"SELECT * FROM {events}", now=later(weeks=500)) == 2 * OLD_ROWS


@pytest.mark.parametrize("added", [0, 300, 5000, 3 * OLD_ROWS])
def test_a_count_scales_the_addition(module_server, rows, tmp_path, added):
    name = push_until(module_server, tmp_path, HOURS)
    now = later(days=2)
    module_server.client.push(name, {"rows": added}, mode="MODE_APPEND", now=now)
    assert rows(f"SELECT * FROM {name}", now=now) == approx(OLD_ROWS + added)
    recent = f"SELECT * FROM {name} WHERE ts > now() - INTERVAL '1' DAY"
    assert rows(recent, now=now) == approx(max(added / 2, 1), rel=0.02)


@pytest.mark.parametrize("flag", [("--partition", "old"), ("--append",)])
def test_a_backfill_leaves_the_prediction(module_server, rows, tmp_path, flag):
    table = push_until(module_server, tmp_path, HOURS)
    old_rows, now = WEEKLY.format(hours=24), f"now={later(days=1)}"
    push_rows(module_server, old_rows, tmp_path, *flag, "--set", now, table=table)
    query = f"SELECT * FROM {table} WHERE ts >= TIMESTAMP '{later(days=2)}'"
    assert rows(query, now=later(days=3)) == approx(1440, rel=0.1)


def test_a_filling_day_is_no_slump(module_server, rows, tmp_path):
    name = push_until(module_server, tmp_path, HOURS + 2)
    for date in ("2024-02-26", "2024-02-27"):
        query = f"SELECT * FROM {name} WHERE day = DATE '{date}'"
        assert rows(query, now=later(days=3)) == approx(1440, rel=0.1)


def test_a_closed_table_gets_nothing(module_server, rows, tmp_path):
    query = WEEKLY.format(hours=HOURS)
    long_ago = push_rows(module_server, query, tmp_path, "--set", f"now={later(days=60)}")
    assert rows(f"SELECT * FROM {long_ago}", now=later(days=70)) == OLD_ROWS

    seen_twice = push_until(module_server, tmp_path, HOURS)
    push_rows(module_server, query, tmp_path, "--set", f"now={later(days=1)}", table=seen_twice)
    assert rows(f"SELECT * FROM {seen_twice}", now=later(days=3)) == OLD_ROWS


def test_a_column_that_trails_the_clock_is_seen_to_advance(module_server, rows, tmp_path):
    name = push_rows(
        module_server, WEEKLY.format(hours=HOURS - 168), tmp_path, "--set", f"now={later(weeks=9)}"
    )
    push_rows(
        module_server,
        WEEKLY.format(hours=HOURS),
        tmp_path,
        "--set",
        f"now={later(weeks=10)}",
        table=name,
    )
    query = f"SELECT * FROM {name} WHERE ts >= TIMESTAMP '{STOP}'"
    assert rows(query, now=later(weeks=11)) == approx(OLD_ROWS / 8, rel=0.02)


def test_plain_numbers_predict_an_even_rate(module_server, rows):
    statistics = {"rows": 56_000, "columns": {"ts": column(str(START), str(STOP), 56_000)}}
    name = declare(module_server, "ts timestamp", statistics, now=STOP)
    query = f"SELECT * FROM {name} WHERE ts > TIMESTAMP '{STOP}'"
    assert rows(query, now=later(days=3)) == approx(3000, rel=0.02)


def test_a_stray_future_value_does_not_hide_the_present(module_server, rows, tmp_path):
    query = f"SELECT ts FROM ({WEEKLY.format(hours=HOURS)}) UNION ALL SELECT TIMESTAMP '9999-12-31'"
    name = push_rows(module_server, query, tmp_path, "--set", f"now={STOP}")
    recent = f"SELECT * FROM {name} WHERE ts BETWEEN TIMESTAMP '{STOP}' AND now()"
    assert rows(recent, now=later(days=1)) == approx(1440, rel=0.1)


@pytest.fixture(scope="module")
def ten_orders(module_server):
    values = ", ".join(f"('2024-10-01 01:01:{second:02}')" for second in range(1, 11))
    module_server.script(f"""
        CREATE TABLE `order` (
            `id` bigint(20) NOT NULL AUTO_INCREMENT,
            `create_time` datetime NOT NULL,
            PRIMARY KEY (`id`)
        ) ENGINE = InnoDB AUTO_INCREMENT = 11 DEFAULT CHARSET = utf8mb4
        PARTITION BY KEY(`id`) PARTITIONS 8;
        SET now = '2024-10-01 01:01:10';
        INSERT INTO `order` (create_time) VALUES {values};
        ANALYZE TABLE `order`;""")
    return "SELECT * FROM `order` WHERE create_time > '2024-10-01 01:01:06'"


@pytest.mark.parametrize("method", ["adaptive", "mirror"])
@pytest.mark.parametrize(("seconds", "compensation"), [(0, 0), (3, 3), (10, 10), (86_400, 10)])
def test_ten_rows_a_second_apart(module_server, ten_orders, method, seconds, compensation):
    now = datetime(2024, 10, 1, 1, 1, 10) + timedelta(seconds=seconds)
    plan = module_server.client.plan(ten_orders, now=now, time_prediction=method, cost_trace=True)
    (traced,) = (entry for entry in plan.trace if entry.column == "create_time")
    assert traced.table == "order"
    assert "2024-10-01 01:01:06" in traced.predicate
    assert (traced.normal, traced.compensation) == approx((4, compensation), abs=0.01)
    assert traced.total == approx(plan.rows)


def test_explain_cost_trace(module_server, ten_orders):
    lines = module_server.client.rows(f"EXPLAIN COST_TRACE {ten_orders}", now="2024-10-02")
    text = "\n".join(line for (line,) in lines)
    assert "order.create_time: create_time > " in text
    assert "method: time prediction, normal: 4, compensation: 10, total: 14" in text


def test_prediction_keeps_the_new_day_from_being_broadcast(server):
    visits, segments = 20_000, stale_statistics.SEGMENTS
    stale_statistics.prepare(server, visits)
    stale, predicted = (
        actual_rows(server.client, stale_statistics.QUERY, **stale_statistics.settings(method))
        for method in ("off", "adaptive")
    )
    assert stale.moved >= visits * segments
    assert predicted.moved < 2 * visits
