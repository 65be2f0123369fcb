"""Each kind of fact is checked, and without its check the answer would be wrong."""

import re

import pytest
from sextant_client import Client
from sextant_client.queries import Description

from tests.guard import world
from tests.guard.outcomes import as_written, through_run

KEYED = "SELECT count(*) AS n FROM t2 LEFT JOIN t1 ON t1.u = t2.u"
REFERRING = "SELECT count(*) AS n FROM t2 JOIN t1 ON t1.id = t2.ref"
COUNTED = "SELECT count(ref) AS n FROM t3"
CAPTURED = "SELECT count(*) AS n FROM t1 WHERE EXISTS (SELECT 1 FROM t2 WHERE t2.id = c1)"
COLLATED = (
    "SELECT count(*) AS n FROM t1 JOIN t2 ON t1.s = t2.s WHERE t1.s = 'a' AND ascii(t1.s) = 65"
)
OUTER = "SELECT count(*) AS n FROM t1 LEFT JOIN t2 ON t2.id = t1.u + 2 WHERE {}(t2.u) > 0"
REPEAT = "INSERT INTO t1 (id, ref, u) VALUES (7, 1, 9)"
NULLED = "ALTER TABLE t3 ALTER ref DROP NOT NULL; UPDATE t3 SET ref = NULL WHERE id = 1"
CAPTURE = "ALTER TABLE t2 ADD COLUMN c1 int DEFAULT 99"
UNINDEXED = "DROP INDEX t1_u; DROP INDEX t2_u; DROP INDEX t3_u"

# A query, a change, and words that only the guard's check for that change has.
FACTS = {
    "postgres": {
        "name": (
            COUNTED,
            "CREATE TABLE acme.t3 (ref int); SET search_path = acme, public",
            "::regclass[] = ",
        ),
        "all columns": ("SELECT * FROM t1", "ALTER TABLE t1 ADD COLUMN extra int", "WHEN (attname"),
        "absent column": (CAPTURED, CAPTURE, "WHEN (attname"),
        "collation": (
            COLLATED,
            "ALTER TABLE t1 ALTER s TYPE text COLLATE caseless",
            "has_column_privilege",
        ),
        "right": (
            KEYED,
            "REVOKE SELECT ON t1 FROM reader; GRANT SELECT (id) ON t1 TO reader; SET ROLE reader",
            "has_column_privilege",
        ),
        "not null": (COUNTED, NULLED, "attnotnull"),
        "validation": (
            COUNTED,
            f"{NULLED}; ALTER TABLE t3 ADD NOT NULL ref NOT VALID",
            "contype = 'n'",
        ),
        "key": (KEYED, f"DROP INDEX t1_u; {REPEAT}", "indisunique"),
        "primary key": (
            "SELECT id, u FROM t3 GROUP BY id",
            "ALTER TABLE t3 DROP CONSTRAINT t3_pkey, ADD UNIQUE (id)",
            "indisprimary",
        ),
        "foreign key": (
            REFERRING,
            "ALTER TABLE t2 DROP CONSTRAINT fk; UPDATE t2 SET ref = 99",
            "confrelid",
        ),
        "heirs": (
            KEYED,
            "CREATE TABLE heir () INHERITS (t1); INSERT INTO heir TABLE t1",
            "inhparent",
        ),
        "row security": (
            REFERRING,
            "ALTER TABLE t1 ENABLE ROW LEVEL SECURITY; SET ROLE reader",
            "row_security_active",
        ),
        "policy of a removed table": (
            KEYED,
            """CREATE TABLE secret (); ALTER TABLE t1 ENABLE ROW LEVEL SECURITY;
               CREATE POLICY p ON t1 USING (EXISTS (TABLE secret)); SET ROLE reader""",
            "WHERE FALSE",
        ),
        "function": (
            OUTER.format("f"),
            "CREATE OR REPLACE FUNCTION f(int) RETURNS int LANGUAGE sql RETURN coalesce($1, 1)",
            "proname",
        ),
        "operator": (
            "SELECT count(*) AS n FROM t1 LEFT JOIN t2 ON t2.id = t1.u + 2 WHERE t2.u = t1.n",
            """CREATE FUNCTION same(int, numeric) RETURNS bool LANGUAGE sql RETURN $1 IS NULL;
               CREATE OPERATOR = (leftarg = int, rightarg = numeric, function = same)""",
            "oprname",
        ),
        "nulls in text": (
            "SELECT count(*) AS n FROM t1 WHERE n = NULL",
            "SET transform_null_equals = on",
            "transform_null_equals",
        ),
    },
    "duckdb": {
        "all columns": ("SELECT * FROM t1", "ALTER TABLE t1 ADD COLUMN extra int", "listing"),
        "absent column": (CAPTURED, CAPTURE, "NOT regexp_matches"),
        "collation": (
            COLLATED,
            f"{UNINDEXED}; ALTER TABLE t1 ALTER s TYPE text COLLATE nocase",
            "'aé'",
        ),
        "not null": (COUNTED, f"{UNINDEXED}; {NULLED}", "not_null"),
        "key": (KEYED, f"DROP INDEX t1_u; {REPEAT}", "duckdb_indexes"),
        "primary key": (
            "SELECT count(*) AS n FROM t2 LEFT JOIN t1 ON t1.id = t2.id",
            "CREATE OR REPLACE TABLE t1 (id int NOT NULL); INSERT INTO t1 VALUES (1), (1)",
            "primary_key",
        ),
        "macro": (
            "SELECT count(*) AS n FROM (SELECT f(u) FROM t1)",
            "CREATE OR REPLACE MACRO f(x) AS max(x)",
            "duckdb_functions",
        ),
        "hidden function": (
            OUTER.format("abs"),
            "CREATE MACRO abs(x) AS coalesce(x, 1)",
            "json_serialize_plan",
        ),
        "order": (
            "SELECT id FROM t1 ORDER BY id ASC LIMIT 1",
            "SET default_order = 'desc'",
            "default_order",
        ),
    },
}
CASES = [
    pytest.param(engine, *case, id=f"{engine}: {fact}")
    for engine, cases in FACTS.items()
    for fact, case in cases.items()
]


def without_check(guard, words):
    """Each of a guard's conditions begins a line."""
    conditions = re.split(r"(\n  AND |\n  WHEN \(|CASE WHEN \(|\) IS NOT TRUE)", guard)
    assert any(words in each for each in conditions), guard
    return "".join("TRUE" if words in each else each for each in conditions)


@pytest.mark.parametrize(("engine", "sql", "change", "words"), CASES)
def test_a_change_is_noticed(api, imported, monkeypatch, engine, sql, change, words):
    connection = imported(engine, world.setup(engine), trust_foreign_keys=True)
    before = through_run(api, connection, sql)
    assert (before, before.fallback) == (as_written(connection, sql), "")
    connection.execute(change)
    wanted = as_written(connection, sql)

    def plan_without_check(*arguments, **options):
        plan = Client.plan(api, *arguments, **options)
        plan.sql.guard = without_check(plan.sql.guard, words)
        plan.sql.quiet_guard = plan.sql.quiet_guard and without_check(plan.sql.quiet_guard, words)
        return plan

    with monkeypatch.context() as patch:
        patch.setattr(api, "plan", plan_without_check)
        # The engine's description would catch some of these too.
        patch.setattr("sextant_client.forms.Forms._description", lambda *_: Description([], []))
        assert through_run(api, connection, sql) != wanted
    assert through_run(api, connection, sql) == wanted
    # The import that followed has brought the catalog up to date.
    assert through_run(api, connection, sql) == wanted


@pytest.mark.parametrize("engine", FACTS)
@pytest.mark.parametrize("other", ["numeric(7, 3)", "real"])
def test_another_type_fails_the_guard(api, imported, engine, other):
    connection = imported(engine, "CREATE TABLE t (n numeric(6, 2))")
    assert not through_run(api, connection, "SELECT count(n) AS n FROM t").fallback
    connection.execute(f"ALTER TABLE t ALTER n TYPE {other}")
    assert "stale" in through_run(api, connection, "SELECT count(n) AS n FROM t").fallback


@pytest.mark.parametrize("engine", FACTS)
def test_a_change_that_no_fact_is_about_costs_nothing(api, imported, engine):
    connection = imported(engine, world.setup(engine))
    connection.execute("ALTER TABLE t1 ADD COLUMN c2 int; ALTER TABLE t2 ADD COLUMN extra text")
    outcome = through_run(
        api, connection, "SELECT t2.c2, count(*) AS n FROM t2 JOIN t1 ON t1.u = t2.u GROUP BY 1"
    )
    assert (len(outcome.rows), outcome.fallback) == (3, "")


def test_the_plan_lists_its_facts(api, imported):
    imported("postgres", world.setup("postgres"), trust_foreign_keys=True)
    facts = api.plan(f"{REFERRING} WHERE abs(c2) > 0", engine="postgres").facts
    child, parent = facts.tables
    assert [(c.name, c.not_null) for c in child.table.columns] == [("ref", True), ("c2", False)]
    assert [key.referenced_table.name for key in child.table.foreign_keys] == ["t1"]
    assert (child.removed, parent.removed) == (False, True)
    assert [list(key.columns) for key in parent.table.keys] == [["id"]]
    assert (facts.bare_names, child.written_names) == (["c2"], ["t2"])
    assert {"abs", "count", ">"} <= set(facts.functions)
