"""Analysts' queries over the TPC schemas. Each that PostgreSQL accepts must plan, and give
PostgreSQL's answer unless that changes with the order in which the rows are stored. Where a LIMIT
cuts through ties, both engines are asked to keep them."""

import re
from random import Random

import psycopg
import pyarrow.parquet
import pytest

from tests.sql.answers import difference
from tests.sql.conditions import SPILLING
from tests.support import tpc
from tests.support.paths import CORPUS
from tests.support.postgres import copy_rows
from tests.support.server import Server

pytestmark = pytest.mark.slow

SCALE = 0.01
MAX_ROWS = 200_000
ORDERS = {
    "forward": list,
    "backward": lambda rows: list(reversed(rows)),
    "shuffled": lambda rows: Random(0).sample(rows, len(rows)),
}


def load_postgres(oracle, suite, schema, arrange):
    oracle.execute(f"DROP SCHEMA IF EXISTS {schema} CASCADE; CREATE SCHEMA {schema}")
    oracle.execute(f"SET search_path = {schema}; {suite.plain_schema()}")
    for name, path in suite.files.items():
        table = pyarrow.parquet.read_table(path)
        copy_rows(oracle, name, table.take(arrange(range(len(table)))))


def without_cut_ties(oracle, query):
    rows = oracle.execute(query).rowcount
    with_ties = re.sub(r"\bLIMIT (\d+)(?!\d|\s+OFFSET)", r"FETCH FIRST \1 ROWS WITH TIES", query)
    try:
        return (
            query if with_ties == query or oracle.execute(with_ties).rowcount == rows else with_ties
        )
    except (psycopg.ProgrammingError, psycopg.errors.CardinalityViolation):
        return query


@pytest.fixture(scope="module")
def clients(oracle, corpus, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("h")) as h, Server(tmp_path_factory.mktemp("ds")) as ds:
        for name, server, suite in (("tpch", h, tpc.tpch(SCALE)), ("tpcds", ds, tpc.tpcds(SCALE))):
            server.load(suite)
            for order, arrange in ORDERS.items():
                load_postgres(oracle, suite, f"{name}_{order}", arrange)
        oracle.execute("SET statement_timeout = '3s'")
        yield {"tpch": h.client, "tpcds": ds.client}


@pytest.mark.parametrize(
    "path", sorted(CORPUS.glob("sqlstorm/*/*.sql")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_query(clients, oracle, path):
    suite, query = path.parent.name, path.read_text()
    written, answers = query, []
    try:
        oracle.execute(f"SET search_path = {suite}_forward")
        query = without_cut_ties(oracle, query)
        for order in ORDERS:
            oracle.execute(f"SET search_path = {suite}_{order}")
            cursor = oracle.execute(query)
            if cursor.rowcount <= MAX_ROWS:
                answers.append(cursor.fetchall())
    except (psycopg.errors.QueryCanceled, psycopg.DataError):
        answers = []
    except psycopg.Error as error:
        pytest.skip(f"PostgreSQL refuses it: {error.diag.message_primary}")
    clients[suite].plan(written, segments=3, verify_plans="true")
    if not answers or any(difference(answers[0], other, ordered=False) for other in answers[1:]):
        pytest.skip("it plans; PostgreSQL gives no single answer in the time and rows allowed")
    for settings in ({}, {"segments": 3}, SPILLING):
        rows = clients[suite].rows(query, timeout=120, **settings)
        assert difference(rows, answers[0], ordered=False) is None, settings
