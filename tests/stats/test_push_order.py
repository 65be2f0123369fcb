"""Pushes take effect in order of their dates, however they arrive."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import pytest

from tests.support.client import statistics_pb
from tests.support.failure import fails
from tests.support.server import Server
from tests.support.statistics import column, declare, push_rows

APPLIED = statistics_pb.PushStatisticsResponse.OUTCOME_APPLIED
LATE = statistics_pb.PushStatisticsResponse.OUTCOME_LATE
START = datetime(2024, 1, 1, tzinfo=UTC)
COLUMNS = "a bigint, s text, ts timestamp"
PARTITIONS = ["", "p1", "p2", "p10", "p", "2024-01-05", "2024-01-06", "é"]


@dataclass
class Push:
    hour: int
    mode: str
    partition: str
    statistics: Any

    def send(self, client, table):
        fields = {"mode": f"MODE_{self.mode}", "partition": self.partition}
        return client.push(table, self.statistics, now=at(self.hour), **fields).outcome


def at(hour):
    return START + timedelta(hours=hour)


def ids(first, last):
    count = last - first + 1
    return {"rows": count, "columns": {"a": column(first, last, count, nulls=0)}}


@pytest.fixture
def client(module_server):
    return module_server.client


@pytest.fixture(scope="module")
def summaries(module_server, tmp_path_factory):
    """Sketches with samples, each of a later day, and plain numbers."""
    folder, result = tmp_path_factory.mktemp("summaries"), [ids(1, 40), ids(5000, 5600)]
    for day, count in enumerate([30, 700, 1300, 90, 250]):
        query = f"""
            SELECT i * {day + 1} AS a, nullif('s' || i * i % 97, 's{day}') AS s,
                   TIMESTAMP '2024-01-0{day + 1}' + to_seconds(i * 86400 // {count}) AS ts
            FROM range({count}) t(i)"""
        table = push_rows(module_server, query, folder)
        summary = module_server.client.statistics(table, with_sample=True).statistics
        summary.ClearField("observed_at")
        summary.source = f"day {day}"
        result.append(summary)
    return result


def random_pushes(chance, summaries):
    names = ["", *chance.sample(PARTITIONS, chance.randint(1, 5))]
    pushes = []
    for hour in sorted(chance.sample(range(200), chance.randint(2, 12))):
        partition = chance.choice(names)
        mode = chance.choice(["REPLACE", "APPEND", "DROP"][: 3 if partition else 2])
        counts = chance.random() < 0.4
        statistics = {"rows": chance.randint(0, 3000)} if counts else chance.choice(summaries)
        pushes.append(Push(hour, mode, partition, statistics))
    return pushes


def expected_rows(pushes):
    """By the rules of docs/reference/statistics.md, for pushes in order."""
    parts, outside, counted, only_counted = {}, 0, None, True
    for push in pushes:
        statistics = push.statistics
        rows = statistics["rows"] if isinstance(statistics, dict) else statistics.rows
        is_count = isinstance(statistics, dict) and "columns" not in statistics
        if push.mode == "DROP":
            counted = None if parts.pop(push.partition, None) is not None else counted
            continue
        if push.mode == "APPEND":
            parts[push.partition] = parts.get(push.partition, 0) + rows
            counted = None if counted is None else counted + rows
        elif push.partition:
            parts[push.partition], counted = rows, None
        elif not is_count:
            parts, outside, counted = {"": rows}, 0, None
        elif only_counted:
            outside = rows
            continue
        else:
            counted = rows
        only_counted = False
    return outside + sum(parts.values()) if counted is None else counted


def known(client, table):
    answer = client.statistics(table, with_sample=True, settings={"now": str(at(300))})
    answer.ClearField("catalog_version")
    return answer


def rows_of(answer):
    return answer.reported_rows if answer.HasField("reported_rows") else answer.statistics.rows


def check_orders(server, summaries, seed):
    chance = random.Random(seed)
    pushes = random_pushes(chance, summaries)
    answers = []
    for order in (pushes, pushes[::-1], chance.sample(pushes, len(pushes))):
        table = declare(server, COLUMNS)
        for push in order:
            push.send(server.client, table)
        answers.append(known(server.client, table))
    story = [(push.hour, push.mode, push.partition) for push in pushes]
    assert rows_of(answers[0]) == expected_rows(pushes), (seed, story)
    assert all(answer == answers[0] for answer in answers), (seed, story)


@pytest.mark.parametrize(
    "seeds", [range(30), pytest.param(range(30, 600), marks=pytest.mark.slow)], ids=str
)
def test_any_order_gives_the_same_statistics(module_server, summaries, seeds):
    for seed in seeds:
        check_orders(module_server, summaries, seed)


def test_a_restart_between_pushes_changes_nothing(module_server, summaries, tmp_path):
    stories = [random_pushes(random.Random(seed), summaries) for seed in range(8)]
    with Server(tmp_path / "data") as server:
        tables = [declare(server, COLUMNS) for _ in stories]
        for table, pushes in zip(tables, stories, strict=True):
            for push in pushes[1::2]:
                push.send(server.client, table)
        before = [known(server.client, table) for table in tables]
    with Server(tmp_path / "data") as server:
        assert [known(server.client, table) for table in tables] == before
        for table, pushes in zip(tables, stories, strict=True):
            for push in pushes[::2]:
                push.send(server.client, table)
            twin = declare(module_server, COLUMNS)
            for push in pushes:
                push.send(module_server.client, twin)
            assert known(server.client, table) == known(module_server.client, twin)


@pytest.mark.parametrize("partition", ["", "p"])
def test_a_replacement_keeps_the_appends_that_overtook_it(module_server, client, partition):
    table = declare(module_server, "a int")
    for hour, first in ((3, 1001), (1, 9001)):
        Push(hour, "APPEND", partition, ids(first, first + 49)).send(client, table)
    assert Push(2, "REPLACE", partition, ids(1, 1000)).send(client, table) == APPLIED
    statistics = client.statistics(table).statistics
    assert (statistics.rows, statistics.columns["a"].max.integer) == (1050, 1050)


def test_a_replacement_among_forgotten_appends_is_refused(module_server, client):
    table = declare(module_server, "a int")
    for number in range(1030):
        Push(2 * number, "APPEND", "", ids(number % 5, number % 5)).send(client, table)
    before = known(client, table)
    with fails("FAILED_PRECONDITION", "too old"):
        Push(3, "REPLACE", "", ids(1, 10)).send(client, table)
    assert known(client, table) == before
    assert Push(3, "APPEND", "", ids(1, 10)).send(client, table) == APPLIED
    assert client.statistics(table).statistics.rows == 1040
    assert Push(59, "REPLACE", "", ids(1, 7)).send(client, table) == APPLIED
    assert client.statistics(table).statistics.rows == 7 + 1000


def test_dropping_an_unknown_partition_changes_nothing(module_server, client):
    table = declare(module_server, "a int", ids(1, 2))
    client.push(table, {"rows": 1000})
    before = known(client, table)
    assert "no partition" in module_server.cli("stats", "drop", table, "--partition", "x").stderr
    assert known(client, table) == before
    assert client.plan(f"TABLE {table}").rows == 1000

    unknown = declare(module_server, "a int")
    Push(2, "DROP", "x", {}).send(client, unknown)
    assert not client.statistics(unknown).HasField("statistics")
    assert Push(1, "REPLACE", "x", ids(1, 5)).send(client, unknown) == LATE


@pytest.mark.parametrize("ahead", [timedelta(minutes=30), timedelta(days=300_000)], ids=str)
@pytest.mark.parametrize("partition", ["", "p"])
@pytest.mark.parametrize("early", [{"rows": 5}, ids(1, 5)], ids=["count", "summary"])
@pytest.mark.parametrize("present", [{"rows": 900}, ids(1, 900)], ids=["count", "summary"])
def test_the_future_yields_to_the_present(module_server, client, ahead, partition, early, present):
    table = declare(module_server, "a int", early, now=datetime.now(UTC) + ahead)
    if partition:
        client.push(table, early, partition=partition, now=datetime.now(UTC) + 2 * ahead)
    assert client.push(table, present, partition=partition).outcome == APPLIED
    assert client.plan(f"TABLE {table}").rows == (905 if partition else 900)


def test_a_fast_clock_does_not_let_old_statistics_in(module_server, client):
    table = declare(module_server, "a int", ids(1, 5), now=datetime.now(UTC) + timedelta(minutes=5))
    assert Push(0, "REPLACE", "", ids(1, 900)).send(client, table) == LATE


def test_an_analysis_in_the_future_yields_too(module_server, client):
    module_server.script(
        "SET now = '2999-01-01'; CREATE TABLE early AS SELECT 1 AS a; ANALYZE early"
    )
    assert client.push("early", ids(1, 900)).outcome == APPLIED
