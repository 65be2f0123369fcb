"""What is advised by cost alone, and the rewrites that only a query for its own engine gets."""

from pathlib import Path

import pytest
from sextant_client import import_tables

from tests.same_engine.sessions import started
from tests.same_engine.workloads import Database

CASES = Path(__file__).parents[1] / "same_engine" / "cases" / "postgres" / "variants.sql"
SETUP, *QUERIES = CASES.read_text().partition("-- SETUP\n")[2].split("-- QUERY\n")
INDEXED = """CREATE TABLE person AS SELECT i AS id FROM generate_series(1, 20000) i;
             CREATE TABLE event (id, person) AS SELECT i, i / 5 FROM generate_series(1, 99000) i;
             CREATE INDEX ON event (person) WHERE id > 0; CREATE VIEW events AS TABLE event"""


@pytest.fixture(scope="module")
def session():
    with started("postgres") as running:
        running.open(Database({}, SETUP + INDEXED))
        yield running


@pytest.fixture
def plan(session, api):
    import_tables(api, session.connection)
    return lambda sql, **settings: api.plan(
        sql, engine="postgres", render=["sql", "reasons"], settings=settings
    )


def test_nested_loops_stay_on_wherever_an_index_may_need_one(plan):
    for table, is_off in (("p", True), ("event", False), ("events", False)):
        settings = plan(f"SELECT count(*) AS n FROM person JOIN {table} USING (id)").sql.settings
        assert ("SET enable_nestloop = off" in settings) == is_off


def test_a_subquery_that_probes_an_index_stays_correlated(plan):
    probing = """SELECT id, (SELECT max(id) FROM event e WHERE e.person = p.id AND e.id > 0) AS last
                 FROM person p ORDER BY id LIMIT 20"""
    assert plan(probing).sql.keep_original
    assert not plan(probing.replace("e.person =", "e.id / 5 =")).sql.keep_original


def test_a_gain_that_is_less_than_the_guard_is_declined(plan):
    tiny = "SELECT count(*) AS n FROM c LEFT JOIN (SELECT DISTINCT id FROM c) x USING (id)"
    assert not plan(tiny, use_plan="expected").sql.keep_original
    assert plan(tiny).sql.keep_original


@pytest.mark.parametrize(
    ("number", "rule"),
    [
        (1, "group_each_side"),
        (2, "group_each_side"),
        (3, "group_each_side"),
        (5, "group_each_side"),
        (7, "split_or"),
        (9, "fuse_union_totals"),
        (10, "semi_join_reduction"),
    ],
)
def test_the_rule_fires(plan, number, rule):
    """tests/same_engine compares the answers."""
    assert rule in plan(QUERIES[number - 1]).reasons


def test_a_hint_leaves_the_variants_that_obey_it(plan):
    sql = "SELECT m.tier, sum(p.total) AS s FROM m JOIN p ON p.m = m.id GROUP BY 1"
    hinted = plan(f"/*+ HASH_JOIN(m) */ {sql}")
    assert "eager_aggregation" in hinted.reasons
    assert not hinted.warnings
