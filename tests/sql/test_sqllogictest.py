from functools import partial

import grpc
import psycopg
import pytest

from tests.sql.conditions import SPILLING
from tests.sql.sqllogictest import failure, records

SELECT_FILES = [f"select{number}" for number in range(1, 6)]
RANDOM_FILES = [f"random-{kind}-9" for kind in ("aggregates", "groupby", "select")]

SCRIPT = """\
statement ok
CREATE TABLE t (a int, b text)

statement ok
INSERT INTO t VALUES (10, ''), (9, NULL)

statement error
SELECT c FROM t

onlyif mysql
statement ok
NONSENSE

query IT rowsort
SELECT * FROM t
----
10
(empty)
9
NULL

query R nosort
SELECT avg(a) FROM t
----
9.000

statement ok
NONSENSE
"""


def test_the_runner_finds_the_bad_records(client, tmp_path):
    path = tmp_path / "script.test"
    path.write_text(SCRIPT)
    assert [r.line for r in records(path) if failure(r, client.rows, grpc.RpcError)] == [22, 27]


def run_file(client, path, excused):
    failures = []
    for index, record in enumerate(records(path)):
        settings = ({}, {"segments": 3}, SPILLING)[index % 3]
        problem = failure(record, partial(client.rows, **settings), grpc.RpcError)
        if not excused(record, problem) and problem:
            failures.append(f"line {record.line}, {settings}: {record.sql}\n{problem}")
    assert not failures, f"{len(failures)} records fail:\n" + "\n\n".join(failures[:10])


@pytest.mark.slow
@pytest.mark.parametrize("name", SELECT_FILES)
def test_every_record_passes(client, corpus, name):
    run_file(client, corpus / "sqllogictest" / f"{name}.test", lambda *_: False)


@pytest.mark.slow
@pytest.mark.parametrize("name", RANDOM_FILES)
def test_records_that_postgres_passes(client, corpus, oracle, name):
    def run(sql):
        cursor = oracle.execute(sql)
        return cursor.fetchall() if cursor.description else []

    def postgres_fails_too(record, problem):
        needed = problem or record.header[0] == "statement"
        return needed and failure(record, run, psycopg.Error)

    oracle.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    run_file(client, corpus / "sqllogictest" / f"{name}.test", postgres_fails_too)
