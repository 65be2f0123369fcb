"""Whatever happens to a database after its import, `run` gives the engine's own answer or error."""

import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import duckdb
import psycopg
import pytest

from tests.guard import world
from tests.guard.migrations import faults
from tests.guard.outcomes import as_written, through_run
from tests.support.paths import ROOT

ENGINES = ("postgres", "duckdb")


@pytest.mark.parametrize(
    "engine", [*ENGINES, "datafusion", pytest.param("spark", marks=pytest.mark.slow)]
)
def test_cases(engine):
    command = [sys.executable, "-m", "tests.guard.cases", engine]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr[-2000:]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("seeds", [range(1), pytest.param(range(1, 100), marks=pytest.mark.slow)])
def test_random_migrations(sessions, server, engine, seeds):
    tally = Counter()
    for seed in seeds:
        assert not [*faults(engine, sessions[engine], server.address, seed, tally)]
    assert tally["planned"] > tally["fallbacks"] > 0


@pytest.mark.parametrize("engine", ENGINES)
def test_migrations_from_another_connection(api, imported, engine):
    connection = imported(engine, world.setup(engine))
    other = (
        connection.cursor()
        if engine == "duckdb"
        else psycopg.connect(connection.info.dsn, autocommit=True)
    )
    # The join gives one more row just while t1 has one more, so this is 0 in every state.
    sql = "SELECT count(*) - (SELECT count(*) FROM t1) AS n FROM t2 LEFT JOIN t1 ON t1.u = t2.u"
    wanted, stop = as_written(connection, sql), threading.Event()
    changes = (
        ["DROP INDEX t1_u", "INSERT INTO t1 (id, ref, u) VALUES (7, 1, 9)"],
        ["DELETE FROM t1 WHERE id = 7", "CREATE UNIQUE INDEX t1_u ON t1 (u)"],
    )

    def succeeds(statement):
        with suppress(duckdb.ConstraintException):
            return other.execute(statement) is not None

    def migrate():
        while not stop.is_set():
            for statement in (*changes[0], *changes[1]):
                # DuckDB indexes a deleted row for as long as an older transaction can see it.
                while not succeeds(statement):
                    stop.wait(0.01)
                stop.wait(0.01)

    with other, ThreadPoolExecutor() as pool:
        migrating = pool.submit(migrate)
        try:
            outcomes = [through_run(api, connection, sql) for _ in range(150)]
        finally:
            stop.set()
        migrating.result()
    assert all(outcome == wanted for outcome in outcomes)
    assert {bool(outcome.fallback) for outcome in outcomes} == {True, False}
