"""What Sextant writes for a query in its engine's own dialect."""

import duckdb
import grpc
import pytest
from sextant_client import Client, SextantError, import_tables, run, verify

from tests.engines.engines import bundle_for

TABLES = """
CREATE FOREIGN TABLE person (id uuid PRIMARY KEY, n int, tags text[], price numeric);
CREATE FOREIGN TABLE buy (person uuid, amount smallint)"""


def test_expressions_come_back_as_they_were_written(server):
    server.script(TABLES)
    query = bundle_for(
        server.client,
        "postgres",
        """SELECT round(price / 7, 2) * 1.50, tags[1] FROM person JOIN buy ON person = id
           WHERE amount <> 0 AND 10 / amount > n AND tags @> '{a}'""",
    ).query
    for part in ("/ 7, 2) * 1.50", '"[1]', "@> '{a}'"):
        assert part in query
    assert "CAST" not in query
    assert "CASE" not in query


def test_text_grows_with_nesting_as_the_query_does(server):
    server.script(TABLES)

    def length(depth):
        value = "n"
        for _ in range(depth):
            value = f"nullif(CASE {value} WHEN 1 THEN 2 ELSE 3 END, 4)"
        return len(bundle_for(server.client, "postgres", f"SELECT {value} FROM person").query)

    assert length(40) - length(20) == 2 * (length(20) - length(10))


def test_a_function_of_unknown_kind_is_refused_by_name(server):
    server.script(TABLES)
    with pytest.raises(grpc.RpcError) as raised:
        bundle_for(server.client, "postgres", "SELECT 1,\n  my_total(n) FROM person")
    assert raised.value.code() == grpc.StatusCode.UNIMPLEMENTED
    assert 'line 2, column 3: the function "my_total"' in raised.value.details()


def test_native_calls_and_types_travel_in_the_plan(server):
    server.script(TABLES)
    plan = server.client.plan("SELECT id, t FROM person, unnest(tags) t", engine="postgres")
    assert [e.native_sql for e in plan.expressions if e.native_sql] == ["unnest({0})"]
    assert plan.columns[plan.result[0].column].engine_type == "uuid"


@pytest.fixture
def shop(server):
    connection = duckdb.connect()
    connection.execute(
        """CREATE MACRO spread(x) AS max(x) - min(x);
           CREATE TABLE buy AS SELECT i, md5((i % 10 // 9)::text)::uuid AS u FROM range(1000) t (i);
           CREATE TABLE total (n bigint, note date)"""
    )
    with Client(server.address) as client:
        import_tables(client, connection)
        yield client, connection


def test_the_query_within_an_insert_is_planned_and_run_once(shop):
    client, connection = shop
    insert = "INSERT INTO total SELECT spread(i), '2024-01-02' FROM buy"
    settings = {"dialect": "duckdb", "search_path": "main"}
    bundle = client.plan(insert, engine="duckdb", render=["sql"], settings=settings).sql
    assert bundle.writes
    assert bundle.query != insert
    connection.execute(bundle.query)
    run(client, connection, insert)
    with pytest.raises(SextantError, match="would write"):
        verify(client, connection, insert)
    assert (
        connection.execute("SELECT n, note::text FROM total").fetchall()
        == [(999, "2024-01-02")] * 2
    )


def test_a_uuid_is_estimated_from_its_statistics(shop):
    client, connection = shop
    ((rare,),) = connection.execute("SELECT md5('1')::uuid::text").fetchall()
    settings = {"dialect": "duckdb", "search_path": "main"}
    plan = client.plan(f"FROM buy WHERE u = '{rare}'", engine="duckdb", settings=settings)
    assert min(node.rows for part in plan.fragments for node in part.nodes) == pytest.approx(100)
