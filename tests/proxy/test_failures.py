"""Bad input, and the death of each party in mid-query."""

import signal
import socket
import struct
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from tests.proxy.shop import ANSWER, ENDLESS, JOIN
from tests.proxy.wire import Wire, error_fields, message, query, startup
from tests.support.server import await_true


def sessions(cluster, state="%"):
    """Those of clients, without the proxy's own."""
    sql = """SELECT pid FROM pg_stat_activity WHERE datname = 'shop'
             AND backend_type = 'client backend'
             AND application_name <> 'sextant proxy' AND state LIKE %s"""
    return [pid for (pid,) in cluster.execute(sql, [state])]


def await_endless(cluster):
    sql = """SELECT FROM pg_stat_activity WHERE state = 'active'
             AND clock_timestamp() - query_start > '50ms' AND query ~ 'orders'"""
    await_true(lambda: cluster.execute(sql).rowcount)


def last_word(wire, *requests):
    """The SQLSTATE with which the connection is closed."""
    responses = wire.exchange(*requests, until="")
    return error_fields(responses[-1][1])["C"]


def test_a_bad_message_closes_its_own_connection(cluster, proxy, connect):
    bystander = connect(proxy.dsn)
    for request in (
        b"?" * 5000,
        b"Q" + struct.pack("!i", 2),
        b"Q" + struct.pack("!i", 2**31 - 1),
        b"S" + struct.pack("!i", 20_000),
        message("Q", b"no end"),
        message("P", "", "SELECT 1", struct.pack("!h", 9)),
        message("B", b"no end"),
        message("E", ""),
    ):
        with Wire(proxy.dsn) as wire:
            assert last_word(wire, request) == "08P01", request
    for packet in (
        b"GET / HTTP/1.1\r\n\r\n",
        bytes(8),
        startup(proxy.dsn, 2 << 16),
        startup(proxy.dsn)[:-1] + b"x",
    ):
        with Wire(proxy.dsn, logs_in=False) as wire:
            assert last_word(wire, packet) == "08P01", packet
    assert bystander.execute(JOIN).fetchall() == ANSWER
    await_true(lambda: len(sessions(cluster)) == 1)


def test_stalled_clients_are_dropped_and_idle_ones_are_not(start_proxy):
    proxy = start_proxy("--stall-seconds", 1)
    with (
        Wire(proxy.dsn) as idle,
        Wire(proxy.dsn, logs_in=False) as mute,
        Wire(proxy.dsn) as stalled,
    ):
        assert last_word(stalled, query(JOIN)[:20]) == "08P01"
        assert mute.receive() is None
        assert idle.exchange(query(JOIN))[-1] == ("Z", b"I")


def test_clients_past_the_limit_are_told(start_proxy, connect):
    proxy = start_proxy("--max-connections", 1)
    connect(proxy.dsn)
    with pytest.raises(psycopg.OperationalError, match="too many clients"):
        connect(proxy.dsn)


def test_a_client_that_has_finished_sending_gets_its_answer(proxy):
    with Wire(proxy.dsn) as wire:
        wire.socket.sendall(query(JOIN))
        wire.socket.shutdown(socket.SHUT_WR)
        assert [kind for kind, _ in iter(wire.receive, None)] == list("T" + "D" * 10 + "CZ")


def test_a_client_that_does_not_read_holds_postgresql_back(cluster, proxy):
    before = proxy.peak_megabytes()
    with Wire(proxy.dsn) as wire:
        wire.socket.sendall(query("SELECT repeat(name, 1000) FROM orders, customer"))
        sql = """SELECT FROM pg_stat_activity WHERE wait_event = 'ClientWrite'
                 AND now() - query_start > '0.5s'"""
        await_true(lambda: cluster.execute(sql).rowcount)
        assert proxy.peak_megabytes() - before < 30
    await_true(lambda: not sessions(cluster))


@pytest.mark.parametrize("version", ["3.0", "3.2"])
def test_a_cancel_stops_the_query_and_no_other(cluster, proxy, connect, version):
    connection = connect(
        make_conninfo(proxy.dsn, min_protocol_version=version, max_protocol_version=version)
    )
    with ThreadPoolExecutor() as pool:
        running = pool.submit(connection.execute, ENDLESS)
        await_endless(cluster)
        connection.cancel_safe()
        assert "user request" in str(running.exception())
    assert connection.execute(JOIN).fetchall() == ANSWER


@pytest.mark.parametrize("autocommit", [True, False])
def test_a_cancel_while_the_plan_is_made_counts(tamperer, tampered, connect, autocommit):
    connection = connect(tampered.dsn, autocommit=autocommit)
    tamperer.edit = lambda plan: connection.cancel_safe()
    with pytest.raises(psycopg.errors.QueryCanceled):
        connection.execute(ENDLESS)
    assert connection.info.transaction_status.name == ("IDLE" if autocommit else "INERROR")


@pytest.mark.parametrize("sql", [ENDLESS, "SELECT pg_sleep(600), 'orders'"])
def test_a_clients_death_ends_its_query(cluster, proxy, sql):
    with Wire(proxy.dsn) as wire:
        wire.socket.sendall(query(sql))
        await_endless(cluster)
    await_true(lambda: not sessions(cluster) and proxy.count("connections") == 0)


def test_a_backends_death_ends_one_session(cluster, proxy, connect):
    victim, bystander = connect(proxy.dsn), connect(proxy.dsn)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(victim.execute, ENDLESS)
        await_endless(cluster)
        cluster.execute("SELECT pg_terminate_backend(%s)", [victim.info.backend_pid])
        assert isinstance(running.exception(), psycopg.errors.AdminShutdown)
    assert bystander.execute(JOIN).fetchall() == ANSWER


def test_the_servers_death_costs_no_query(server, start_proxy, connect):
    proxy = start_proxy("--server", server.address, "--set", "use_plan=always")
    connection, stop = connect(proxy.dsn), threading.Event()

    def keep_asking():
        while not stop.is_set():
            assert connection.execute(JOIN).fetchall() == ANSWER

    with ThreadPoolExecutor() as pool:
        asking = pool.submit(keep_asking)
        try:
            await_true(lambda: proxy.forms > 3)
            server.stop(signal.SIGKILL)
            proxy.await_log("(pass through)")
            statements = proxy.count("statements_total")
            await_true(lambda: proxy.count("statements_total") > statements + 3 or asking.done())
        finally:
            stop.set()
        asking.result()
    assert connection.execute("SHOW join_collapse_limit").fetchall() == [("8",)]


def test_sigterm_lets_transactions_end(direct, start_proxy, connect):
    proxy = start_proxy("--drain-seconds", 50)
    working = connect(proxy.dsn, autocommit=False)
    working.execute("INSERT INTO log VALUES (1)")
    with Wire(proxy.dsn) as idle:
        proxy.process.terminate()
        assert last_word(idle) == "57P01"
    with pytest.raises(psycopg.OperationalError, match="shutting down"):
        connect(proxy.dsn)
    assert working.execute(JOIN).fetchall() == ANSWER
    working.commit()
    assert proxy.process.wait(30) == 0
    assert connect(direct).execute("TABLE log").fetchall() == [(1,)]


def test_sigterm_cancels_what_outlasts_the_drain(cluster, proxy):
    with Wire(proxy.dsn) as wire:
        wire.socket.sendall(query(ENDLESS))
        await_endless(cluster)
        assert proxy.stop() == 0
        assert last_word(wire) == "57P01"
    await_true(lambda: not sessions(cluster))
