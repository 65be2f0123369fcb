"""What a catalog can say of an engine beyond its columns: functions, and partitions."""

import pytest

from tests.support.client import catalog_pb, nodes
from tests.support.failure import fails
from tests.support.server import Server

SCHEMA = """
CREATE FOREIGN TABLE sales (day date, shop int, amount int) PARTITION BY RANGE (day);
CREATE TABLE jan PARTITION OF sales FOR VALUES FROM ('2024-01-01') TO ('2024-02-01');
CREATE TABLE feb PARTITION OF sales FOR VALUES FROM ('2024-02-01') TO ('2024-03-01');
CREATE TABLE rest PARTITION OF sales DEFAULT;
CREATE FOREIGN TABLE steps (n int) PARTITION BY RANGE COLUMNS (n) (
  PARTITION low VALUES LESS THAN (10), PARTITION mid VALUES LESS THAN (20),
  PARTITION high VALUES LESS THAN MAXVALUE);
CREATE FOREIGN TABLE shops (land text) PARTITION BY LIST (land) (
  PARTITION north VALUES IN ('no', 'se'), PARTITION south VALUES IN ('it', NULL));
CREATE FOREIGN TABLE days (day date PRIMARY KEY, holiday boolean);
CREATE FUNCTION score(x integer, double precision) RETURNS bigint IMMUTABLE STRICT COST 500;
CREATE FUNCTION score(text) RETURNS text LANGUAGE sql AS $$ SELECT $1; $$;
"""


@pytest.fixture(scope="module")
def planner(tmp_path_factory):
    """Reads the catalog back from disk."""
    folder = tmp_path_factory.mktemp("data")
    with Server(folder) as first:
        first.script(SCHEMA)
        first.client.push("sales", {"rows": 1e9, "columns": {"day": {"distinct": 1000}}})
        holidays = {"frequent_values": [{"value": {"boolean": True}, "rows": 10}], "distinct": 2}
        first.client.push("days", {"rows": 1000, "columns": {"holiday": holidays}})
    with Server(folder) as second:
        yield second.client


def scans(plan):
    return [node.table_scan for node in nodes(plan) if node.HasField("table_scan")]


@pytest.mark.parametrize(
    ("source", "read"),
    [
        ("sales", "jan feb rest"),
        ("sales WHERE day = '2024-02-01'", "feb"),
        ("sales WHERE day IN ('2024-01-31', '2024-03-01')", "jan rest"),
        ("sales WHERE day < '2024-02-01'", "jan rest"),
        ("sales WHERE day <= '2024-02-01' AND shop = 1", "jan feb rest"),
        ("sales WHERE day = '2024-01-05' OR shop = 1", "jan feb rest"),
        ("sales WHERE day IS NULL", "rest"),
        ("sales WHERE day IS DISTINCT FROM '2024-01-05'", "jan feb rest"),
        ("steps WHERE n >= 10 AND n < 20", "mid"),
        ("steps WHERE n < 3 OR n > 20", "low high"),
        ("steps WHERE n <> 15", "low mid high"),
        ("steps WHERE n IS NULL", "low"),
        ("shops WHERE land > 'it'", "north"),
        ("shops WHERE land IS NULL", "south"),
        ("shops WHERE land = 'fr'", ""),
    ],
)
def test_partitions_are_pruned(planner, source, read):
    (scan,) = scans(planner.plan(f"SELECT * FROM {source}"))
    assert scan.partitions.names == read.split()


def test_a_runtime_filter_prunes_partitions(planner):
    plan = planner.plan("SELECT sum(amount) FROM sales JOIN days USING (day) WHERE holiday")
    (probe,) = (probe for scan in scans(plan) for probe in scan.runtime_filters)
    assert probe.prunes_partitions


def test_dropped_partitions_take_their_statistics_along(client):
    client.execute("""CREATE FOREIGN TABLE t (n int) PARTITION BY LIST (n) (
        PARTITION a VALUES IN (1), PARTITION b VALUES IN (2), PARTITION c VALUES IN (3))""")
    for partition, rows in {"a": 1000, "b": 100, "c": 10}.items():
        client.push("t", {"rows": rows}, partition=partition)
    client.execute("ALTER TABLE t DROP PARTITION a, DROP PARTITION b")
    assert client.plan("SELECT * FROM t").rows == 10


def test_a_dropped_range_goes_to_the_next(client):
    client.execute("""CREATE FOREIGN TABLE t (n int) PARTITION BY RANGE (n) (
        PARTITION a VALUES LESS THAN (10), PARTITION b VALUES LESS THAN (20))""")
    client.execute("ALTER TABLE t DROP PARTITION a, ADD PARTITION c VALUES LESS THAN (30)")
    assert scans(client.plan("SELECT * FROM t WHERE n IN (5, 25)"))[0].partitions.names == [
        "b",
        "c",
    ]
    with fails("INVALID_ARGUMENT", "empty"):
        client.execute("ALTER TABLE t ADD PARTITION d VALUES LESS THAN (30)")


def test_a_declared_function_is_planned_and_never_run(planner):
    plan = planner.plan("SELECT score(1, 2), score('x')")
    assert [plan.columns[column.column].type.id for column in plan.result] == [4, 8]
    assert [e.function for e in plan.expressions if e.function] == ["score", "score"]
    with fails("INVALID_ARGUMENT", "score", "(date)"):
        planner.plan("SELECT score(day) FROM days")
    with fails("UNIMPLEMENTED", "score"):
        planner.execute("SELECT score(1, 2)")


def test_the_declaration_steers_the_plan(planner):
    outer = "SELECT * FROM days LEFT JOIN sales USING (day) WHERE "
    assert "Left" not in planner.plan(outer + "score(shop, 1) > 0", text=True).text
    assert "Left" in planner.plan(outer + "score(shop::text) > ''", text=True).text


def test_functions_are_replaced_and_dropped(client):
    client.execute("CREATE FUNCTION f(int) RETURNS int")
    with fails("ALREADY_EXISTS"):
        client.execute("CREATE FUNCTION f(int) RETURNS text")
    with fails("ALREADY_EXISTS", "built in"):
        client.execute("CREATE FUNCTION abs(text) RETURNS text")
    client.execute("CREATE OR REPLACE FUNCTION f(int) RETURNS text STABLE")
    function = client.catalog.GetFunction(catalog_pb.GetFunctionRequest(name="f")).function
    assert [overload.volatility for overload in function.overloads] == [2]

    function.name = "g"
    client.catalog.PutFunction(catalog_pb.PutFunctionRequest(function=function))
    assert client.catalog.ListFunctions(catalog_pb.ListFunctionsRequest()).names == ["f", "g"]
    client.plan("SELECT upper(g(1))")
    client.execute("DROP FUNCTION f(int)")
    client.catalog.DropFunction(catalog_pb.DropFunctionRequest(name="g"))
    with fails("NOT_FOUND"):
        client.plan("SELECT g(1)")
    assert not client.catalog.ListFunctions(catalog_pb.ListFunctionsRequest()).names
