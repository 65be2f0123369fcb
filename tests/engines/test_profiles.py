"""Engine profiles: storing them, and that plans keep to them."""

import json

import pytest

from tests.engines.engines import DuckDb, bundle_for
from tests.support.client import nodes, plan_pb, profile_pb
from tests.support.failure import fails
from tests.support.server import Server

BUILT_IN = ["sextant", "mpp", "duckdb", "postgres", "datafusion", "spark"]
Join, Aggregate = plan_pb.Join, plan_pb.Aggregate

QUERIES = [
    "SELECT * FROM orders WHERE o_orderkey = 7",
    "SELECT * FROM orders JOIN lineitem ON o_orderkey = l_orderkey WHERE o_orderkey = 7",
    "SELECT * FROM orders, lineitem WHERE o_orderkey = l_orderkey ORDER BY o_orderkey",
    "SELECT k, count(*) FROM sorted GROUP BY k",
    "SELECT * FROM lineitem ORDER BY l_shipdate LIMIT 3",
    "SELECT * FROM nation FULL JOIN region ON n_regionkey = r_regionkey + 1",
    "SELECT n_nationkey IN (SELECT s_nationkey + 1 FROM supplier) FROM nation",
    "SELECT (SELECT s_name FROM supplier WHERE s_nationkey = n_nationkey) FROM nation",
    "SELECT rank() OVER (ORDER BY n_name) FROM nation",
    "WITH c AS MATERIALIZED (SELECT * FROM nation) SELECT * FROM c a, c b",
    "WITH RECURSIVE r (n) AS (SELECT 1 UNION SELECT n + 1 FROM r WHERE n < 9) SELECT * FROM r",
]
# How a node shows that it needs each capability.
NEEDS = {
    "HASH_JOIN": lambda node: node.join.method == Join.METHOD_HASH,
    "MERGE_JOIN": lambda node: node.join.method == Join.METHOD_MERGE,
    "LOOKUP_JOIN": lambda node: node.HasField("lookup_join"),
    "INDEX_SCAN": lambda node: node.HasField("index_scan"),
    "HASH_AGGREGATE": lambda node: (
        node.aggregate.method == Aggregate.METHOD_HASH and node.aggregate.keys
    ),
    "STREAM_AGGREGATE": lambda node: (
        node.aggregate.method == Aggregate.METHOD_STREAM and node.aggregate.keys
    ),
    "RUNTIME_FILTERS": lambda node: node.table_scan.runtime_filters,
    "TOP_K_BOUNDS": lambda node: node.table_scan.HasField("bound"),
    "FULL_JOIN": lambda node: node.join.kind == plan_pb.JOIN_KIND_FULL,
    "MARK_JOIN": lambda node: node.join.kind == plan_pb.JOIN_KIND_MARK or node.join.null_aware,
    "SINGLE_JOIN": lambda node: node.join.kind == plan_pb.JOIN_KIND_SINGLE,
    "SEMI_JOIN_BUILDS_LEFT": lambda node: (
        node.join.builds_left and node.join.kind in (plan_pb.JOIN_KIND_SEMI, plan_pb.JOIN_KIND_ANTI)
    ),
    "WINDOW": lambda node: node.HasField("window"),
    "SPOOL": lambda node: node.HasField("spool"),
    "RECURSION": lambda node: node.HasField("recursion"),
}
# Those for which a plan has no substitute, each with a word of the one query that needs it.
INDISPENSABLE = {"FULL_JOIN": "FULL", "WINDOW": "OVER", "RECURSION": "RECURSIVE"}


def copy_of(client, original, **fields):
    profile = client.catalog.GetProfile(profile_pb.GetProfileRequest(name=original)).profile
    profile.MergeFrom(profile_pb.Profile(**{"name": "mine", **fields}))
    return profile


def put(client, profile):
    client.catalog.PutProfile(profile_pb.PutProfileRequest(profile=profile))


@pytest.fixture(scope="module")
def warehouse(module_server, tpch):
    module_server.push(tpch)
    module_server.script("CREATE FOREIGN TABLE sorted (k int) ORDER BY (k)")
    return module_server.client


def test_every_capability_is_tried():
    names = profile_pb.Profile.Capability.keys()
    assert {name.removeprefix("CAPABILITY_") for name in names} == {"UNSPECIFIED", *NEEDS}


@pytest.mark.parametrize("capability", NEEDS)
def test_a_plan_holds_only_what_its_profile_lists(warehouse, tpch, capability):
    queries = [*QUERIES, *tpch.queries.values()]
    profile = copy_of(warehouse, "sextant")

    def is_used():
        put(warehouse, profile)
        plans = (
            warehouse.plan(query, engine="mine", verify_plans="true", **settings)
            for query in queries
            for settings in ({}, {"cost_seed": 1}, {"cost_seed": 2, "segments": 3})
        )
        return any(NEEDS[capability](node) for plan in plans for node in nodes(plan))

    assert is_used()
    profile.capabilities.remove(profile.Capability.Value(f"CAPABILITY_{capability}"))
    if word := INDISPENSABLE.get(capability):
        [needy] = [query for query in queries if word in query]
        queries.remove(needy)
        put(warehouse, profile)
        with fails("UNIMPLEMENTED", 'the profile of engine "mine" does not list'):
            warehouse.plan(needy, engine="mine")
    assert not is_used()


def test_a_stored_profile_outlasts_the_server(tmp_path):
    with Server(tmp_path / "data") as server:
        profile = json.loads(server.cli("profile", "show", "mpp").stdout)
        profile |= {"name": "cluster", "segments": 5}
        (tmp_path / "profile.json").write_text(json.dumps(profile))
        server.cli("profile", "put", tmp_path / "profile.json")
    with Server(tmp_path / "data") as server:
        assert server.cli("profile", "list").stdout.split() == [*BUILT_IN, "cluster"]
        assert json.loads(server.cli("profile", "show", "cluster").stdout) == profile
        assert server.client.plan("SELECT 1", engine="Cluster").segments == 5
        server.cli("profile", "drop", "cluster")
    with Server(tmp_path / "data") as server, fails("NOT_FOUND", "cluster", ", ".join(BUILT_IN)):
        server.client.plan("SELECT 1", engine="cluster")


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_profile_can_be_copied_but_not_changed(warehouse, tpch, name):
    put(warehouse, copy_of(warehouse, name))
    plans = [warehouse.plan(tpch.queries[9], engine=engine) for engine in (name, "mine")]
    assert plans[0].fragments == plans[1].fragments
    with fails("FAILED_PRECONDITION", "built in"):
        put(warehouse, copy_of(warehouse, "mine", name=name))
    with fails("FAILED_PRECONDITION", "built in"):
        warehouse.catalog.DropProfile(profile_pb.DropProfileRequest(name=name))


def test_a_bundle_carries_the_settings_of_a_users_profile(warehouse, tpch):
    profile = copy_of(warehouse, "duckdb")
    profile.sql.pin_joins.add(apply="SET threads = 1", restore="RESET threads")
    put(warehouse, profile)
    bundle = bundle_for(warehouse, "mine", "SELECT count(*) FROM nation, region", pin_database=True)
    assert (bundle.settings[-1], bundle.restore[0]) == ("SET threads = 1", "RESET threads")
    engine = DuckDb()
    engine.load(tpch)
    assert engine.run(bundle) == [(125,)]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"name": "My Engine"}, "lower-case"),
        ({"segments": 5000}, "segments"),
        ({"segment_memory": float("nan")}, "segment_memory"),
        ({"weights": {"network": -1}}, "weight"),
        ({"weights": {"cpu": 1, "motion_startup": -1}}, "weight"),
        ({"capabilities": [99]}, "no capability 99"),
        ({"disabled_rules": ["nonsense"]}, 'no rule "nonsense"'),
        ({"sql": {"dialect": "oracle"}}, 'no dialect "oracle"'),
        ({"sql": {"dialect": "mysql"}}, "only read"),
        ({"sql": {"dialect": "duckdb"}}, "mark and single joins"),
    ],
)
def test_a_bad_profile_is_refused(warehouse, fields, words):
    with fails("INVALID_ARGUMENT", words):
        put(warehouse, copy_of(warehouse, "sextant", **fields))
