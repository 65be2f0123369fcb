"""SQL in another engine's dialect gives that engine's answers, or is refused."""

import re
from datetime import timedelta
from pathlib import Path

import grpc
import pyarrow as pa
import pytest

from tests.engines.cases import SQL_TESTS, read_cases, split_list
from tests.engines.engines import bundle_for
from tests.engines.refusals import Refusals
from tests.sql.answers import difference
from tests.support import peer_engine
from tests.support.peer_engine import EngineError

SCRIPT, LINES = read_cases(Path(__file__).parent / "dialects.sql")
_, FUNCTIONS = read_cases(SQL_TESTS / "functions.sql")


def as_given_by(dialect, value):
    if isinstance(value, pa.MonthDayNano):
        return timedelta(30 * value.months + value.days, microseconds=value.nanoseconds / 1000)
    return int(value) if dialect == "mysql" and isinstance(value, bool) else value


def queries(dialect):
    """Each with whether it has to be taken."""
    for line in LINES + [line for line in FUNCTIONS if not line.startswith("fails ")]:
        names, text = re.fullmatch(r"(?:([a-z ]+): )?(.*)", line).groups("")
        if text.startswith("SELECT"):
            yield text, dialect in names
        else:
            yield from ((f"SELECT {e} FROM sample", dialect in names) for e in split_list(text))


def check_dialect(server, dialect, run):
    server.script(SCRIPT)
    faults, refusals = [], Refusals(f"dialect {dialect}")
    for query, is_required in queries(dialect):
        if dialect == "mysql" and "pi()" in query:
            continue  # it is sent with six places
        if "string_agg(DISTINCT" in query and "ORDER BY" not in query:
            continue  # only PostgreSQL sorts its values
        try:
            expected = run(query)
        except EngineError as error:  # it is no query of this dialect
            faults += [f"{query}\n    {str(error)[:300]}"] * is_required
            continue
        try:
            rows = server.client.rows(query, dialect=dialect)
        except grpc.RpcError as error:
            faults += [f"{query}\n    {error.details()}"] * is_required
            refusals.add(error)
            continue
        rows = [tuple(as_given_by(dialect, value) for value in row) for row in rows]
        if fault := difference(rows, expected, ordered="ORDER BY" in query):
            faults.append(f"{query}\n    {fault}")
    assert not faults, "\n".join(faults)
    refusals.check()


def test_answers_equal_the_engines(server, engine):
    if engine.name not in ("duckdb", "spark"):
        pytest.skip("it has no dialect of its own")
    engine.create(SCRIPT)
    check_dialect(server, engine.name, engine.rows)


@pytest.mark.slow
def test_answers_equal_mysqls(server):
    with peer_engine.mysql() as worker:
        for statement in SCRIPT.split(";\n"):
            worker.rows(statement)
        check_dialect(server, "mysql", worker.rows)


def test_a_function_of_another_meaning_is_refused_by_name(client):
    with pytest.raises(grpc.RpcError) as raised:
        client.plan("SELECT stddev(1)", dialect="mysql")
    assert raised.value.code() == grpc.StatusCode.UNIMPLEMENTED
    assert "stddev is not supported in the dialect mysql" in raised.value.details()


def test_a_view_and_a_default_keep_their_dialect(client):
    client.execute('CREATE VIEW v AS SELECT 7 / 2 AS half, "a" AS text', dialect="spark")
    client.execute("CREATE TABLE t (k int, half double DEFAULT 7 / 2)", dialect="duckdb")
    client.execute("INSERT INTO t (k) VALUES (1)")
    assert client.rows("SELECT v.*, t.half, 7 / 2 FROM v, t") == [(3.5, "a", 3.5, 3)]


def test_a_script_may_change_its_dialect(server):
    script = "SET dialect = mysql; SELECT 'a\\';b' AS x; # ;\nRESET dialect; SELECT 'a\\' AS x"
    assert server.cli("sql", "--format", "csv", stdin=script).stdout.split() == [
        *("x", '"a\';b"'),
        *("x", "a\\"),
    ]


def test_one_dialect_in_and_another_out(server, oracle):
    script = "CREATE TABLE t (i int); INSERT INTO t VALUES (7), (NULL)"
    server.script(script)
    oracle.create(script)
    query = "SELECT `I` / 2, i DIV 0 FROM t ORDER BY i"
    bundle = bundle_for(server.client, "postgres", query, rewrite_only=True, dialect="mysql")
    assert oracle.run(bundle) == [(None, None), (3.5, None)]
