"""What pushes do to a table's statistics."""

import json
import math
import signal
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from pytest import approx

from tests.support.client import statistics_pb
from tests.support.server import Server
from tests.support.statistics import column, declare, new_name, push_rows, value

APPLIED = statistics_pb.PushStatisticsResponse.OUTCOME_APPLIED
REPEATED = statistics_pb.PushStatisticsResponse.OUTCOME_REPEATED
LATE = statistics_pb.PushStatisticsResponse.OUTCOME_LATE


def ids(first, last):
    count = last - first + 1
    return {"rows": count, "columns": {"a": column(first, last, count, nulls=0)}}


def day(number):
    return f"2030-01-{number:02}"


@pytest.fixture
def table(module_server):
    return declare(module_server, "a int, x double precision", ids(1, 1000), now=day(10))


@pytest.fixture
def client(module_server):
    return module_server.client


def bucket(upper, count):
    return {"upper": value(upper), "rows": count}


@pytest.mark.parametrize(
    ("statistics", "cause"),
    [
        ({"rows": -1}, "row count"),
        ({"rows": math.nan}, "row count"),
        ({"rows": math.inf}, "row count"),
        ({}, "empty"),
        ({"rows": 5, "columns": {"a": {"nulls": 6}}}, "NULLs"),
        ({"rows": 5, "columns": {"a": {"distinct": -2}}}, "distinct"),
        ({"rows": 5, "columns": {"a": column(9, 1, 2)}}, "above the maximum"),
        ({"rows": 5, "columns": {"x": column("NaN", "NaN", 1)}}, "NaN"),
        ({"rows": 5, "columns": {"a": column("one", 2, 2)}}, "one"),
        ({"rows": 5, "columns": {"a": {"histogram": [bucket(3, 1), bucket(2, 1)]}}}, "ascend"),
        ({"rows": 5, "columns": {"a": {"histogram": [bucket(3, 50)]}}}, "add up"),
        ({"rows": 5, "columns": {"a": {"sketch": {"hashes": [1], "rows": [1]}}}}, "algorithm"),
        ({"rows": 5, "columns": {"a": {"sketch": {"algorithm": 1, "hashes": [1]}}}}, "each hash"),
        ({"rows": 5, "columns": {"a": {"sample": {"integers": [2**40]}}}}, "sampled"),
        ({"rows": 5, "columns": {"a": {"sample": {"floats": [1]}}}}, "sample"),
        ({"rows": 5, "columns": {"a": {"timeline": {"slots": [1], "rows": [1]}}}}, "timeline"),
        ({"rows": 5, "groups": [{"columns": ["a", "A"], "distinct": 2}]}, "different columns"),
    ],
)
def test_impossible_statistics_change_nothing(client, table, statistics, cause):
    before = client.statistics(table)
    with pytest.raises(grpc.RpcError) as refusal:
        client.push(table, statistics, now=day(11))
    assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert cause in refusal.value.details()
    assert client.statistics(table) == before


def test_unknown_column_gets_a_suggestion(module_server, client):
    name = declare(module_server, "amount int")
    with pytest.raises(grpc.RpcError) as refusal:
        client.push(name, {"rows": 1, "columns": {"amuont": {"nulls": 0}}})
    assert refusal.value.code() == grpc.StatusCode.NOT_FOUND
    assert 'did you mean "amount"' in refusal.value.details()


def test_append_merges_plain_numbers(client, rows, table):
    client.push(table, ids(9001, 10_000), mode="MODE_APPEND", now=day(11))
    merged = client.statistics(table).statistics
    assert (merged.rows, merged.columns["a"].distinct) == (2000, 2000)
    assert rows(f"SELECT * FROM {table} WHERE a > 9500") == approx(500, rel=0.01)
    assert rows(f"SELECT * FROM {table} WHERE a BETWEEN 2000 AND 8000") < 5


def test_a_count_keeps_the_columns(client, rows, table):
    client.push(table, {"rows": 500}, mode="MODE_APPEND", now=day(11))
    client.push(table, {"rows": 500}, mode="MODE_APPEND", now=day(12))
    assert rows(f"SELECT * FROM {table} WHERE a <= 100") == approx(100)
    client.push(table, {"rows": 300}, now=day(13))
    assert rows(f"SELECT * FROM {table}") == 300
    client.push(table, ids(1, 50), now=day(14))
    assert not client.statistics(table).HasField("reported_rows")


def test_partitions_are_replaced_and_dropped(module_server, client, rows):
    name = declare(module_server, "a int")
    client.push(name, ids(1, 100), partition="p1", now=day(1))
    client.push(name, ids(101, 300), partition="p2", now=day(2))
    client.push(name, ids(301, 310), partition="p2", mode="MODE_APPEND", now=day(3))
    client.push(name, ids(51, 100), partition="p1", now=day(4))
    answer = client.statistics(name)
    assert [(part.name, part.rows) for part in answer.partitions] == [("p1", 50), ("p2", 210)]
    assert (answer.statistics.rows, answer.statistics.columns["a"].min.integer) == (260, 51)

    client.push(name, {}, partition="p2", mode="MODE_DROP", now=day(6))
    assert client.push(name, ids(101, 300), partition="p2", now=day(5)).outcome == LATE
    assert client.statistics(name).statistics.columns["a"].max.integer == 100
    assert rows(f"SELECT * FROM {name}") == 50

    client.push(name, ids(1, 7), now=day(7))
    assert not client.statistics(name).partitions
    assert rows(f"SELECT * FROM {name}") == 7


def test_a_retry_counts_once(client, rows, table):
    push = {"mode": "MODE_APPEND", "idempotency_key": "batch-1", "now": day(11)}
    outcomes = [client.push(table, ids(1001, 1100), **push).outcome for _ in range(2)]
    assert outcomes == [APPLIED, REPEATED]
    assert rows(f"SELECT * FROM {table}") == 1100


@pytest.mark.parametrize("statistics", [ids(1, 5), {"rows": 5}])
@pytest.mark.parametrize("mode", ["MODE_REPLACE", "MODE_APPEND"])
def test_a_late_push_changes_nothing(client, rows, table, statistics, mode):
    assert client.push(table, statistics, mode=mode, now=day(9)).outcome == LATE
    assert rows(f"SELECT * FROM {table}") == 1000


def test_appends_may_arrive_in_any_order(client, rows, table):
    for number in (13, 11, 12):
        client.push(
            table, ids(number * 1000, number * 1000 + 9), mode="MODE_APPEND", now=day(number)
        )
    assert rows(f"SELECT * FROM {table}") == 1030


def test_a_slow_summary_keeps_a_newer_count(client, rows, table):
    client.push(table, {"rows": 3000}, now=day(13))
    assert client.push(table, ids(1, 2000), now=day(12)).outcome == APPLIED
    assert rows(f"SELECT * FROM {table} WHERE a > 1000") == approx(2000)


def test_concurrent_pushes_lose_nothing(module_server, client, rows):
    name = declare(module_server, "a int", ids(1, 10))

    def push(number):
        statistics = ids(number * 10 + 1, number * 10 + 10) if number % 2 else {"rows": 10}
        client.push(name, statistics, mode="MODE_APPEND", idempotency_key=str(number))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(push, [*range(1, 41)] * 2))
    assert rows(f"SELECT * FROM {name}") == 410


def test_statistics_survive_a_kill(tmp_path):
    query = "SELECT i AS a, 'x' || i AS s FROM range(3000) t(i)"
    with Server(tmp_path / "data") as server:
        name = push_rows(server, query, tmp_path, "--partition", "p1", "--idempotency-key", "k")
        push_rows(server, query, tmp_path, "--partition", "p2", table=name)
        server.cli("stats", "push", name, "--rows", 7, "--append")
        before = server.client.statistics(name, with_sample=True)
        server.stop(signal.SIGKILL)
    with Server(tmp_path / "data") as server:
        assert server.client.statistics(name, with_sample=True) == before
        assert before.reported_rows == 6007
        assert server.client.push(name, ids(1, 5), idempotency_key="k").outcome == REPEATED
        assert 'no partition "p3"' in server.cli("stats", "drop", name, "--partition", "p3").stderr
        assert "Dropped" in server.cli("stats", "drop", name, "--partition", "p1").stderr
        assert server.client.plan(f"SELECT * FROM {name}").rows == 3007


def test_json_file_saved_on_windows(module_server, rows, tmp_path):
    name = declare(module_server, "price numeric(9, 2), day date")
    columns = {
        "PRICE": {"min": 0.5, "max": 100, "distinct": 200},
        "day": {"frequentValues": [{"value": "2020-01-01", "rows": 4e9}]},
    }
    file = tmp_path / "numbers.json"
    text = json.dumps({"rows": 1e10, "columns": columns}, indent=1)
    file.write_text(text, encoding="utf-8-sig", newline="\r\n")
    module_server.cli("stats", "push", name, file)
    assert rows(f"SELECT * FROM {name} WHERE day = DATE '2020-01-01'") == approx(4e9)
    assert rows(f"SELECT * FROM {name} WHERE price <= 50") == approx(5e9)

    file.write_text('{"rowz": 1}')
    failure = module_server.cli("stats", "push", name, file, check=False)
    assert failure.returncode != 0
    assert "numbers.json" in failure.stderr
    assert "rowz" in failure.stderr


def test_a_broken_file_makes_no_table(module_server, client, tmp_path):
    name, file = new_name(), tmp_path / "broken.parquet"
    file.write_bytes(b"PAR1 and no more")
    assert "broken.parquet" in module_server.cli("stats", "push", name, file, check=False).stderr
    with pytest.raises(grpc.RpcError):
        client.statistics(name)


def test_show(module_server, tmp_path):
    name, file = new_name(), tmp_path / "pets.csv"
    file.write_text("kind;legs\n" + "cat;4\n" * 8 + "hen;2\n" * 4 + "eel;\n")
    module_server.cli("stats", "push", name, file, "--set", f"now={day(1)}")
    shown = module_server.cli("stats", "show", name, "--set", f"now={day(31)}").stdout
    assert "13 rows" in shown
    assert "2030-01-01 00:00:00 UTC (30 days ago), stale" in shown
    assert "sextant stats push" in shown
    lines = {line.split()[0]: line.split()[2:] for line in shown.splitlines() if line}
    assert lines["kind"] == ["0", "3", "cat", "hen", "█▁▄"]
    assert lines["legs"] == ["1", "2", "2", "4", "▄█"]
