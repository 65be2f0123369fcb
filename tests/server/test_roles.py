"""Every RPC and kind of statement against every role, and what each role can learn."""

import hashlib
import signal

import grpc
import pytest

from tests.support import client as api
from tests.support.client import Client, catalog_pb, query_pb
from tests.support.failure import fails
from tests.support.server import Server, refusal

ROLES = ("plan", "estimate", "push", "query", "admin")
EVERYONE = "plan estimate push query"

# Who but an administrator may.
RPCS = {
    "Admin.Backup": "",
    "Planner.Plan": "plan estimate query",
    "Query.Execute": EVERYONE,
    "Query.Load": "",
    "Catalog.ListEngineCatalogs": EVERYONE,
    "Catalog.PutEngineCatalog": "",
    "Statistics.CheckSource": "",
    "Statistics.PushParts": "",
    "Statistics.GetStatistics": EVERYONE,
    "Statistics.PushStatistics": "push",
    "Statistics.RefreshStatistics": "push",
    "Statistics.ReportRows": "push",
} | {
    f"Catalog.{verb}{noun}{'s' * (verb == 'List')}": roles
    for noun in ("Table", "View", "Function", "Profile")
    for verb, roles in {"Get": EVERYONE, "List": EVERYONE, "Put": "", "Drop": ""}.items()
}

STATEMENTS = {
    "SELECT * FROM people": "query",
    "VALUES (1)": "query",
    "TABLE people": "query",
    "EXPLAIN SELECT * FROM people": "plan estimate query",
    "EXPLAIN COST_TRACE SELECT * FROM people": "plan estimate query",
    "EXPLAIN ANALYZE SELECT * FROM people": "query",
    "SET segments = 2": EVERYONE,
    "ANALYZE people": "push",
    "CREATE TABLE t (a int)": "",
    "CREATE TABLE u AS SELECT * FROM people": "",
    "CREATE FOREIGN TABLE f (a int)": "",
    "CREATE VIEW v AS SELECT 1": "",
    "CREATE INDEX i ON t (a)": "",
    "CREATE FUNCTION g(int) RETURNS int": "",
    "ALTER TABLE t SET DISTRIBUTED REPLICATED": "",
    "INSERT INTO t VALUES (1)": "",
    "UPDATE t SET a = 2": "",
    "DELETE FROM t": "",
    "TRUNCATE t": "",
    "DROP INDEX i": "",
    "DROP FUNCTION g": "",
    "DROP VIEW v": "",
    "DROP TABLE t": "",
}


def token(role):
    return f"the-secret-of-{role}"


@pytest.fixture
def access_file(tmp_path):
    path = tmp_path / "access"
    path.write_text("".join(f"{role}-job {role} token:{token(role)}\n" for role in ROLES))
    return path


@pytest.fixture
def guarded(tmp_path, access_file):
    with Server(tmp_path / "data", "--access-file", access_file) as server:
        yield server


@pytest.fixture
def callers(guarded):
    clients = {role: Client(guarded.address, token=token(role)) for role in ROLES}
    clients["admin"].execute("""
        CREATE TABLE people AS SELECT n AS id, 'classified' || n % 3 AS name, 8675309 + n AS pay,
          timestamp '1987-06-05' + n * interval '1 hour' AS seen
        FROM generate_series(0, 999) g(n)""")
    yield clients
    for client in clients.values():
        client.channel.close()


def methods():
    files = (api.admin_pb, api.catalog_pb, api.planner_pb, api.query_pb, api.statistics_pb)
    services = (service for file in files for service in file.DESCRIPTOR.services_by_name.values())
    return [method for service in services for method in service.methods]


def outcome(action, *arguments):
    try:
        action(*arguments)
    except grpc.RpcError as error:
        return error.code().name
    return "OK"


def send_empty(client, method):
    path = f"/{method.containing_service.full_name}/{method.name}"
    if method.client_streaming:
        client.channel.stream_unary(path)(iter([b""]))
    else:
        list(client.channel.unary_stream(path)(b""))


def test_every_rpc_against_every_role(guarded, callers):
    stranger = Client(guarded.address, token="the-secret-of-nobody")
    found = {}
    for method in methods():
        assert outcome(send_empty, guarded.client, method) == "UNAUTHENTICATED"
        assert outcome(send_empty, stranger, method) == "UNAUTHENTICATED"
        codes = {role: outcome(send_empty, callers[role], method) for role in ROLES}
        assert not {"UNAUTHENTICATED", "INTERNAL", "UNKNOWN"} & set(codes.values())
        found[method.full_name] = [role for role in ROLES if codes[role] != "PERMISSION_DENIED"]
    assert found == {f"sextant.v1.{name}": [*RPCS[name].split(), "admin"] for name in RPCS}
    stranger.channel.close()


def test_every_statement_against_every_role(callers):
    for statement, allowed in STATEMENTS.items():
        success = "FAILED_PRECONDITION" if statement.startswith("SET") else "OK"
        assert [outcome(callers[role].execute, statement) for role in ROLES] == [
            success if role in f"{allowed} admin" else "PERMISSION_DENIED" for role in ROLES
        ], statement
    substrait = (
        callers["plan"]
        .planner.Plan(
            api.planner_pb.PlanRequest(sql="TABLE people", renderings=["RENDERING_SUBSTRAIT"])
        )
        .substrait
    )
    assert callers["query"].execute(substrait).num_rows == 1000
    with fails("PERMISSION_DENIED", "query", "plan-job"):
        callers["plan"].execute(substrait)
    with fails("PERMISSION_DENIED"):
        callers["push"].query.Load(iter([query_pb.LoadRequest(table={"name": "people"})]))


def test_a_first_push_may_make_its_table_but_not_change_one(guarded, callers, tmp_path):
    (tmp_path / "rows.csv").write_text("a,b\n1,x\n")
    (tmp_path / "token").write_text(token("push") + "\r\n")
    guarded.cli("stats", "push", "t", tmp_path / "rows.csv", "--token-file", tmp_path / "token")
    table = callers["push"].catalog.GetTable(catalog_pb.GetTableRequest(name={"name": "t"})).table
    with fails("PERMISSION_DENIED"):
        callers["push"].catalog.PutTable(catalog_pb.PutTableRequest(table=table))
    table.name.name, table.location = "u", str(tmp_path)
    with fails("PERMISSION_DENIED"):
        callers["push"].catalog.PutTable(catalog_pb.PutTableRequest(table=table, must_be_new=True))


def test_the_plan_role_sees_no_values(callers):
    query = """SELECT max(pay), min(name) FROM people a JOIN people b USING (id, pay, name, seen)
               WHERE name > 'a' AND pay > 5 AND seen > '1970-01-01'"""

    def shown(client):
        return {
            "statistics": str(client.statistics("people", with_sample=False)),
            "trace": str(client.plan(query, cost_trace=True, text=True)),
            "explain": str(client.rows(f"EXPLAIN COST_TRACE {query}")),
        } | {name: client.render(query, name) for name in ("html", "dot", "reasons", "dump")}

    def revealing(client):
        values = ("classified", "8675309", "8676308", "1987-0")
        return {name for name, text in shown(client).items() if any(v in text for v in values)}

    assert revealing(callers["plan"]) == set()
    assert revealing(callers["query"]) == {"statistics", "html"}
    assert "classified" in callers["query"].render(query, "dump_with_values")
    with fails("PERMISSION_DENIED"):
        callers["plan"].render(query, "dump_with_values")
    hidden = callers["plan"].statistics("people", with_sample=True)
    assert hidden.values_left_out and "classified" not in str(hidden)


def test_files_tell_the_push_role_nothing(tmp_path, access_file):
    folder = tmp_path / "lake" / "city=classified"
    folder.mkdir(parents=True)
    (folder / "a.csv").write_text("a\n1\n")
    flags = ("--access-file", access_file, "--allow-root", folder.parent)
    with Server(tmp_path / "lake_data", *flags) as server:
        admin, pusher = (Client(server.address, token=token(role)) for role in ("admin", "push"))
        admin.execute(f"CREATE FOREIGN TABLE t (a int, city text) LOCATION '{folder.parent}'")
        pusher.execute("ANALYZE t")
        assert "classified" in str(admin.statistics("t").partitions)
        assert "classified" not in str(pusher.statistics("t"))
        (folder / "a.csv").write_text("a\n1\nclassified\n")
        with fails("INVALID_ARGUMENT", '"classified" is not'):
            admin.execute("ANALYZE t")
        with fails("INVALID_ARGUMENT", "a file is damaged or does not fit"):
            pusher.execute("ANALYZE t")


def test_sighup_reloads_the_callers_unless_the_file_is_wrong(guarded, callers, access_file):
    access_file.write_text(f"oops plan {token('plan')}\n")
    guarded.process.send_signal(signal.SIGHUP)
    guarded.await_log("(kept the old access file.*line 1)")
    assert callers["query"].rows("SELECT 1") == [(1,)]

    digest = hashlib.sha256(token("plan").encode()).hexdigest()
    access_file.write_bytes(f"\ufeff# Promoted\r\n\r\nx\tPlan, Query sha256:{digest}\r\n".encode())
    guarded.process.send_signal(signal.SIGHUP)
    guarded.await_log("(reloaded the access file)")
    assert callers["plan"].rows("SELECT 1") == [(1,)]
    with fails("UNAUTHENTICATED"):
        callers["query"].rows("SELECT 1")
    assert "the-secret" not in guarded.log()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("job plan token:short", "at least 16"),
        ("job root token:long-enough-a-secret", "the roles are"),
        ("token:long-enough-a-secret", "a name, roles and a credential"),
        ("job plan sha256:abc", "a credential is"),
        (f"job admin token:{token('plan')}", "the same credential"),
    ],
)
def test_a_wrong_access_file_is_named_by_its_line(tmp_path, access_file, line, cause):
    access_file.write_text(access_file.read_text() + line)
    flags = ("--listen", "127.0.0.1:0", "--access-file", access_file)
    message = refusal("serve", "--data-dir", tmp_path / "data", *flags)
    assert "line 6" in message and cause in message and "secret" not in message
