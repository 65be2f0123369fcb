"""Estimates tell the plan role of no single row, and the push role changes nobody's answer."""

import re

import duckdb
import pytest
from pytest import approx

from tests.support.client import Client, catalog_pb, planner_pb, statistics_pb
from tests.support.failure import fails
from tests.support.server import Server
from tests.support.statistics import column, write_parquet

ROLES = ("plan", "estimate", "push", "query", "admin")
# Everybody has a salary of their own. Grade 1 has half of the staff, and grade 77 one person.
STAFF = """
    SELECT i AS id, 30000 + i * 7919 % 170000 AS salary, 'name' || i * 31 % 2003 AS name,
           CASE WHEN i = 1234 THEN 77 WHEN i % 2 = 0 THEN 1 ELSE 2 + i % 5 END AS grade
    FROM generate_series(0, 1999) g(i)"""
SALARY = 30000 + 1234 * 7919 % 170000


def token(role):
    return f"the-secret-of-{role}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("roles")


@pytest.fixture(scope="module")
def guarded(folder):
    lines = [f"{role} {role} token:{token(role)}" for role in ROLES]
    (folder / "access").write_text("\n".join([*lines, f"both plan,push token:{token('both')}"]))
    for role in ROLES:
        (folder / role).write_text(token(role))
    flags = ("--access-file", folder / "access", "--allow-root", folder, "--refresh-seconds", 0)
    with Server(folder / "data", *flags) as server:
        yield server


@pytest.fixture(scope="module")
def callers(guarded, folder):
    clients = {role: Client(guarded.address, token=token(role)) for role in (*ROLES, "both")}
    file = write_parquet(STAFF, folder / "staff.parquet")
    columns = "id bigint, salary bigint, name text, grade bigint"
    clients["admin"].execute(f"CREATE TABLE owned AS {STAFF}")
    clients["admin"].execute(f"CREATE FOREIGN TABLE sampled ({columns}) LOCATION '{file}'")
    guarded.cli("stats", "push", "pushed", file, "--token-file", folder / "push")
    yield clients
    for client in clients.values():
        client.channel.close()


def explained_rows(client, query):
    return re.findall(r"rows=(\S+)", str(client.rows(f"EXPLAIN {query}")))


@pytest.mark.parametrize("table", ["owned", "pushed", "sampled"])
@pytest.mark.parametrize("ask", [lambda client, query: client.plan(query).rows, explained_rows])
def test_only_some_roles_are_planned_from_rows(callers, table, ask):
    def spelled_out(client):
        def estimate(person, bit):
            one = f"WHEN id = {person} THEN (salary >> {bit}) & 1"
            return ask(client, f"SELECT * FROM {table} WHERE CASE {one} WHEN id < 5 THEN 1 END = 1")

        return sum(1 << bit for bit in range(18) if estimate(1234, bit) != estimate(77777, bit))

    assert spelled_out(callers["estimate"]) == spelled_out(callers["query"]) == SALARY
    assert spelled_out(callers["plan"]) == 0


@pytest.mark.parametrize("table", ["owned", "pushed", "sampled"])
@pytest.mark.parametrize(
    ("condition", "present", "absent"),
    [
        ("grade = {} OR grade = 1", 77, 76),
        ("salary = {} OR id < 9", SALARY, SALARY + 1),
        ("id = 1234 AND salary = {} OR grade = 1", SALARY, SALARY + 1),
        ("name LIKE '%{}' OR grade = 1", f"e{1234 * 31 % 2003}", "e007"),
    ],
)
def test_the_plan_role_cannot_tell_whether_a_rare_value_is_there(
    callers, table, condition, present, absent
):
    query = f"SELECT * FROM {table} WHERE {condition}"
    estimates = {callers["plan"].plan(query.format(value)).rows for value in (present, absent)}
    assert len(estimates) == 1


def test_bounds_and_shared_values_still_inform_the_plan_role(callers):
    def estimate(condition):
        return callers["plan"].plan(f"SELECT * FROM owned WHERE {condition}").rows

    assert estimate("grade = 1") == approx(999)
    assert estimate("id < 500") == approx(500, rel=0.05)
    assert estimate("salary > 200000") == 1


def test_the_plan_role_follows_changes_to_the_catalog(callers):
    admin, planner = callers["admin"], callers["plan"]
    admin.execute("CREATE FOREIGN TABLE fleeting (a int)")
    for rows in (10, 20):
        admin.push("fleeting", {"rows": rows})
        assert planner.plan("TABLE fleeting").rows == rows
    admin.execute("DROP TABLE fleeting")
    admin.execute("CREATE VIEW fleeting AS TABLE owned")
    assert planner.plan("TABLE fleeting").rows == 2000
    admin.execute("DROP VIEW fleeting")
    with fails("NOT_FOUND"):
        planner.plan("TABLE fleeting")


def test_feedback_reaches_the_plan_role_only_from_itself(callers):
    query = "SELECT * FROM owned WHERE salary % 7 = 3"
    before = callers["plan"].plan(query).rows
    true_rows = callers["query"].execute(query, feedback="learn").num_rows
    assert callers["estimate"].plan(query).rows == true_rows != before
    assert callers["plan"].plan(query).rows == before

    plan = callers["both"].plan(query)
    rows = {node.id: 1500 for fragment in plan.fragments for node in fragment.nodes}
    callers["both"].stats.ReportRows(statistics_pb.ReportRowsRequest(plan=plan, rows=rows))
    assert callers["both"].plan(query).rows == 1500
    assert callers["plan"].plan(query).rows == before


def test_the_estimate_role_reads_nothing_outright(callers):
    engine = callers["estimate"]
    assert engine.statistics("owned", with_sample=True).values_left_out
    for query in ("TABLE owned", "EXPLAIN ANALYZE TABLE owned"):
        with fails("PERMISSION_DENIED"):
            engine.execute(query)
    with fails("PERMISSION_DENIED"):
        engine.render("TABLE owned", "dump_with_values")


def test_an_analysis_by_the_push_role_keeps_the_rows_and_the_sample(callers):
    callers["admin"].execute(f"CREATE TABLE analysed AS {STAFF}")
    callers["push"].execute("ANALYZE analysed")
    assert callers["query"].statistics("analysed").sample_rows == 2000
    assert callers["query"].rows("SELECT salary FROM analysed WHERE id = 1234") == [(SALARY,)]


def declare_as(client, like, name, schema="public"):
    """Declares a table with all that the declaration of another says."""
    table = client.catalog.GetTable(catalog_pb.GetTableRequest(name={"name": like})).table
    table.name.name, table.name.schema = name, schema
    del table.indexes[:]
    client.catalog.PutTable(catalog_pb.PutTableRequest(table=table, must_be_new=True))


def rewritten(client, query, **settings):
    renderings = ["RENDERING_SQL_REWRITE_ONLY"]
    request = planner_pb.PlanRequest(
        sql=query, engine="duckdb", renderings=renderings, settings=settings
    )
    return client.planner.Plan(request).sql.query


def test_constraints_that_the_push_role_declares_prove_nothing(callers):
    callers["admin"].execute("""
        CREATE FOREIGN TABLE model (k int PRIMARY KEY, id bigint NOT NULL REFERENCES owned (id))
        PARTITION BY RANGE (k) (PARTITION low FOR VALUES FROM (5) TO (9))""")
    declare_as(callers["push"], "model", "events")
    engine = duckdb.connect()
    engine.execute("CREATE TABLE events AS FROM (VALUES (1, 1), (1, NULL), (NULL, 2)) v(k, id)")
    for query in (
        "SELECT count(*) FROM events WHERE k IS NOT NULL",
        "SELECT count(id) FROM events",
        "SELECT count(*) FROM events WHERE k < 3",
        "SELECT count(*) FROM (SELECT DISTINCT k FROM events) d",
        "SELECT count(*) FROM events a LEFT JOIN events b ON a.k = b.k",
    ):
        planned = rewritten(callers["plan"], query)
        assert engine.sql(planned).fetchall() == engine.sql(query).fetchall(), query


def test_a_table_of_the_push_role_captures_no_name(callers):
    admin, pusher = callers["admin"], callers["push"]
    admin.execute("CREATE FOREIGN TABLE sales (k int)")
    admin.execute("CREATE VIEW v AS SELECT k FROM sales", search_path="etl,public")
    declare_as(pusher, "sales", "orders")
    queries = ("TABLE etl.v", "TABLE sales", "TABLE orders")

    def meanings():
        return [rewritten(admin, query, search_path="etl,public") for query in queries]

    before = meanings()
    for name in ("sales", "orders", "only_here"):
        declare_as(pusher, "sales", name, schema="etl")
    assert meanings() == before
    for query in ("TABLE etl.sales", "TABLE only_here"):
        assert "etl" in rewritten(admin, query, search_path="etl,public")


def test_only_an_administrator_dates_statistics_ahead(callers):
    callers["admin"].execute("CREATE FOREIGN TABLE dated (a int)")
    statistics = {"rows": 5, "columns": {"a": column(1, 5, 5)}}
    with fails("INVALID_ARGUMENT", "future"):
        callers["push"].push("dated", statistics, now="2999-01-01")
    with fails("INVALID_ARGUMENT", "future"):
        callers["push"].execute("ANALYZE owned", now="2999-01-01")
    assert not callers["admin"].statistics("dated").HasField("statistics")
