"""The server as a process: starting, stopping, and being watched."""

import json
import re
import signal
import socket
import subprocess

import pytest
import sextant_client

from tests.support.failure import fails
from tests.support.paths import ROOT
from tests.support.server import Server, await_true, refusal, sextant


def grpcurl(server, *arguments, data=None):
    flags = ["-d", json.dumps(data)] if data else []
    command = ["grpcurl", "-plaintext", *flags, server.address, *arguments]
    return subprocess.check_output(command, text=True)


def test_health_and_reflection(server):
    assert json.loads(grpcurl(server, "grpc.health.v1.Health/Check"))["status"] == "SERVING"
    services = grpcurl(server, "list").split()
    assert {f"sextant.v1.{name}" for name in ("Catalog", "Planner", "Query", "Statistics")} <= set(
        services
    )
    plan = grpcurl(server, "sextant.v1.Planner/Plan", data={"sql": "VALUES (1), (2), (3)"})
    assert json.loads(plan)["rows"] == 3


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_what_was_acknowledged_survives(tmp_path, how):
    query = "SELECT * FROM v JOIN t USING (a)"
    first = Server(tmp_path)
    first.script("""
        CREATE FOREIGN TABLE t (a int PRIMARY KEY, b text) DISTRIBUTED BY (a);
        CREATE FOREIGN TABLE gone (a int);
        CREATE INDEX by_b ON t (b);
        CREATE VIEW v AS SELECT a FROM t WHERE b = 'x';
        DROP TABLE gone;""")
    first.client.push("t", {"rows": 5000, "columns": {"b": {"distinct": 50}}})
    before = first.client.plan(query, segments=4, text=True)
    assert first.stop(how) == (-how if how == signal.SIGKILL else 0)

    with Server(tmp_path) as second:
        after = second.client.plan(query, segments=4, text=True)
        assert (after.text, after.catalog_version) == (before.text, before.catalog_version)
        assert after.rows == pytest.approx(100)
        with fails("NOT_FOUND", "gone"):
            second.client.plan("SELECT * FROM gone")


def test_metrics(server):
    server.script("CREATE FOREIGN TABLE t (a int); CREATE FOREIGN TABLE u (a int)")
    server.client.push("t", {"rows": 10}, now="2020-01-01")
    server.client.plan("SELECT * FROM t")
    with fails("NOT_FOUND"):
        server.client.plan("SELECT * FROM nothing")
    metrics = server.metrics()
    assert all(series.startswith(("sextant_", "exposer_")) for series in metrics)
    assert metrics['sextant_requests_total{code="OK",method="Planner.Plan"}'] == 1
    assert metrics['sextant_requests_total{code="NOT_FOUND",method="Planner.Plan"}'] == 1
    for stage in ("sql", "rewrite", "search", "fragment"):
        assert metrics[f'sextant_planning_seconds_count{{stage="{stage}"}}'] == 1
    assert metrics['sextant_queue_depth{pool="planner"}'] == 0
    assert metrics['sextant_tables{kind="foreign"}'] == 2
    assert metrics["sextant_tables_without_statistics"] == 1
    assert metrics["sextant_oldest_statistics_age_seconds"] > 365 * 86_400


def test_the_counters_that_alerts_watch_start_at_zero(server):
    """Prometheus sees no increase in a series that first appears with the value 1."""
    rules, metrics = (ROOT / "deploy/alerts.yml").read_text(), server.metrics()
    codes = "|".join(re.findall(r'code=~?"([^"]+)"', rules)).split("|")
    assert "DATA_LOSS" in codes
    for service in ("Admin", "Catalog", "Planner", "Query", "Statistics"):
        for method in grpcurl(server, "list", f"sextant.v1.{service}").split():
            for code in codes:
                labels = f'code="{code}",method="{method.removeprefix("sextant.v1.")}"'
                assert metrics[f"sextant_requests_total{{{labels}}}"] == 0
    assert metrics['sextant_statistics_refreshes_total{outcome="failed"}'] == 0
    assert metrics['sextant_request_seconds_count{method="Planner.Plan"}'] == 0


@pytest.mark.parametrize("flag", ["--listen", "--metrics"])
def test_a_busy_port_is_one_line(tmp_path, flag):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        flags = {"--listen": "127.0.0.1:0", flag: address}
        line = refusal("serve", "--data-dir", tmp_path, *(f"{k}={v}" for k, v in flags.items()))
    assert address in line
    assert "in use" in line


def test_a_locked_data_directory_is_one_line(server):
    for command in (("serve", "--listen", "127.0.0.1:0"), ("sql", "-c", "SELECT 1")):
        line = refusal(*command, "--data-dir", server.data_dir)
        assert f"another process is using {server.data_dir}" in line
    assert server.client.rows("SELECT 1") == [(1,)]


def test_a_flag_wins_over_its_variable_and_that_over_the_file(tmp_path):
    config = tmp_path / "sextant.toml"
    config.write_bytes(b"\xef\xbb\xbfmemory-limit = '1GB'\r\nlisten = 'nonsense'\r\n")

    def limit(*flags, **environment):
        with Server(tmp_path / "data", *flags, environment=environment) as server:
            return server.metrics()["sextant_executor_memory_limit_bytes"] / 2**30

    assert limit("--config", config) == 1
    assert limit(SEXTANT_CONFIG=str(config)) == 1
    assert limit("--config", config, SEXTANT_MEMORY_LIMIT="2GB") == 2
    assert limit("--config", config, "--memory-limit=3GB", SEXTANT_MEMORY_LIMIT="2GB") == 3
    with pytest.raises(RuntimeError, match="--memory-limit"):
        limit(SEXTANT_MEMORY_LIMIT="plenty")
    config.write_text("lisen = 1\n")
    assert "lisen" in sextant("serve", "--config", config, check=False).stderr


def test_sigterm_lets_a_query_end_and_admits_no_other(tmp_path):
    rows = 3_000_000
    server = Server(tmp_path, "--drain-seconds", 60)
    responses = server.client.stream(f"SELECT n FROM generate_series(1, {rows}) g(n)")
    next(responses)
    server.process.terminate()
    server.await_log("(stopping)")
    await_true(lambda: server.cli("sql", "-c", "SELECT 1", check=False).returncode)
    *_, last = responses
    assert last.summary.rows == rows
    assert server.process.wait(60) == 0


def test_sigterm_ends_endless_work_and_those_who_wait_for_it(tmp_path):
    endless = "SELECT n FROM generate_series(1, 1e15::int8) g(n)"
    with Server(tmp_path, "--drain-seconds", 0.1) as server:
        server.script("CREATE TABLE t (n bigint)")
        calls = [server.client.stream(f"INSERT INTO t {endless} WHERE n % 7 = 9") for _ in range(2)]
        await_true(lambda: server.metrics()["sextant_running_queries"] == 1)
        calls.append(server.client.stream(endless))
        next(calls[-1])
        await_true(lambda: server.metrics()["sextant_open_requests"] == 3)
        assert server.stop() == 0


def test_two_servers_fed_alike_share_the_plans_and_stand_in_for_each_other(tmp_path):
    with Server(tmp_path / "a") as first, Server(tmp_path / "b") as second:
        for server in (first, second):
            server.script("CREATE FOREIGN TABLE t (a int)")
            server.client.push("t", {"rows": 5000, "columns": {"a": {"distinct": 50}}})
        with sextant_client.Client(f"ipv4:{first.address},{second.address}") as both:

            def plan_many():
                return {round(both.plan("SELECT * FROM t WHERE a = 1").rows) for _ in range(100)}

            assert plan_many() == {100}
            series = 'sextant_requests_total{code="OK",method="Planner.Plan"}'
            assert min(first.metrics()[series], second.metrics()[series]) > 10
            first.stop(signal.SIGKILL)
            assert plan_many() == {100}
