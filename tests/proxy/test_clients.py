"""Real clients give the same results through the proxy as directly."""

import subprocess
from pathlib import Path

import pytest
from psycopg.conninfo import conninfo_to_dict

from tests.proxy.shop import ANSWER, HOPELESS, JOIN
from tests.support.paths import peer
from tests.support.proxy import client_program, pgbouncer

BY_REGION = JOIN.replace("= 3", "= %s")


def test_psql(direct, proxy):
    script = f"\\d\n\\d+ orders\n\\di\n{JOIN};\n{JOIN.replace('= 3', '= $1')} \\bind 4 \\g\n"
    script += f"\\copy ({' '.join(JOIN.split())}) to stdout csv\n\\set FETCH_COUNT 3\n{JOIN};\n"
    through, wanted = (
        client_program("psql", "-X", "-v", "ON_ERROR_STOP=1", dsn, stdin=script)
        for dsn in (proxy.dsn, direct)
    )
    assert through == wanted
    assert proxy.forms == 3


def test_pg_dump_and_restore(direct, proxy, tmp_path):
    def dump(dsn):
        return client_program("pg_dump", "--restrict-key=x", dsn)

    wanted = dump(direct)
    assert dump(proxy.dsn) == wanted
    client_program("pg_dump", "--format=custom", "--file", tmp_path / "dump", proxy.dsn)
    client_program(
        "pg_restore", "--clean", "--exit-on-error", "--dbname", proxy.dsn, tmp_path / "dump"
    )
    assert dump(direct) == wanted


def test_pgbench(direct, proxy, connect, tmp_path):
    client_program("pgbench", "--initialize", proxy.dsn)
    script = tmp_path / "join.sql"
    script.write_text(
        "\\set r random(0, 9)\n"
        """SELECT count(*) AS n FROM orders o JOIN customer c ON c.id = customer
           WHERE region = :r \\gset\n"""
        "INSERT INTO log VALUES (:n);\n"
    )
    for mode in ("simple", "extended", "prepared"):
        for work in (("--builtin", "tpcb-like"), ("--file", script)):
            client_program("pgbench", "-n", "-M", mode, "-c", 3, "-t", 10, *work, proxy.dsn)
    totals = """SELECT (SELECT sum(delta) FROM pgbench_history) = (SELECT sum(abalance)
                FROM pgbench_accounts),
                       (SELECT count(*) FROM pgbench_history), count(*), min(n), max(n) FROM log"""
    assert connect(direct).execute(totals).fetchall() == [(True, 90, 90, 2000, 2000)]
    assert proxy.forms >= 90


def use_psycopg(connection):
    results = [connection.execute(BY_REGION, [n % 10]).fetchall() for n in range(8)]
    results.append(connection.execute(BY_REGION, [1], binary=True).fetchall())
    with connection.pipeline():
        connection.execute("INSERT INTO log VALUES (7)")
        cursors = [connection.execute(BY_REGION, [n]) for n in range(3)]
        cursors.append(connection.execute("DELETE FROM log RETURNING n"))
    results += [cursor.fetchall() for cursor in cursors]
    with connection.transaction(), connection.cursor("server side") as cursor:
        results += [cursor.execute(JOIN).fetchmany(3), connection.execute(JOIN).fetchall()]
    return [*results, [*connection.cursor().stream(JOIN)]]


@pytest.mark.parametrize("autocommit", [True, False])
def test_psycopg(direct, proxy, connect, autocommit):
    through, wanted = (
        use_psycopg(connect(dsn, autocommit=autocommit)) for dsn in (proxy.dsn, direct)
    )
    assert through == wanted
    assert proxy.forms >= 11


def test_notices_and_notifications(direct, start_proxy, connect):
    other = connect(direct)
    other.execute(
        """CREATE FUNCTION loud() RETURNS int STABLE LANGUAGE plpgsql
           AS $$BEGIN RAISE NOTICE 'hello'; RETURN 3; END$$"""
    )
    proxy = start_proxy("--set", "use_plan=always")
    connection, notices = connect(proxy.dsn), []
    connection.add_notice_handler(lambda notice: notices.append(notice.message_primary))
    connection.execute("LISTEN news")
    assert connection.execute(JOIN.replace("= 3", "= (SELECT loud())")).fetchall() == ANSWER
    other.execute("NOTIFY news, 'today'")
    assert [each.payload for each in connection.notifies(timeout=30, stop_after=1)] == ["today"]
    assert ({*notices}, proxy.forms) == ({"hello"}, 1)


@pytest.mark.slow
def test_jdbc(direct, proxy):
    def output(dsn):
        given = conninfo_to_dict(dsn)
        url = f"jdbc:postgresql://127.0.0.1:{given['port']}/shop?user=test"
        driver = peer("jdbc") / "share/java/postgresql.jar"
        java = [peer("spark") / "bin/java", "-cp", driver, Path(__file__).with_name("Jdbc.java")]
        return subprocess.check_output([*java, url], text=True)

    assert output(proxy.dsn) == output(direct)
    assert proxy.forms >= 16


@pytest.mark.slow
@pytest.mark.parametrize("side", ["before", "behind"])
def test_pgbouncer_in_transaction_mode(direct, start_proxy, connect, stack, side):
    def pooled(dsn):
        return stack.enter_context(pgbouncer(dsn, default_pool_size=2))

    upstream = pooled(direct) if side == "behind" else direct
    always = start_proxy("--set", "use_plan=always", upstream=upstream)
    measuring = start_proxy(upstream=upstream)
    dsn, rescuing = (
        each.dsn if side == "behind" else pooled(each.dsn) for each in (always, measuring)
    )
    wanted = use_psycopg(connect(direct))
    for autocommit in (True, False):
        connection = connect(dsn, autocommit=autocommit, prepare_threshold=None)
        assert use_psycopg(connection) == wanted
        connection.commit()
    assert always.forms >= 20
    assert connect(rescuing).execute(HOPELESS, binary=True).fetchall() == [(10000,)]
    changed = """SELECT name FROM pg_settings WHERE source = 'session'
                 AND name ~ 'collapse|timeout|^enable'"""
    assert [connect(each).execute(changed).fetchall() for each in (dsn, rescuing)] == [[], []]
