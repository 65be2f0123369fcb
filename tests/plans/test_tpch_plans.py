"""TPC-H's plans, from pushed files and from the statistics of scale factor 3000.

SEXTANT_ACCEPT_PLANS=1 rewrites the golden files, which are to be read before they are committed.
"""

import os
import re
from pathlib import Path

import pytest

from tests.support import tpc
from tests.support.client import nodes, plan_pb
from tests.support.published_statistics import push_imdb, push_presto
from tests.support.server import Server

QUERIES = range(1, 23)
GOLDEN = Path(__file__).parent / "tpch"


@pytest.fixture(scope="module", params=["files", "sf3000"])
def source(request):
    return request.param


@pytest.fixture(scope="module")
def planner(request, source, tpch, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as server:
        if source == "files":
            server.push(tpc.tpch(0.1))
        else:
            folder = request.getfixturevalue("corpus") / "large-statistics" / "tpch-sf3000"
            push_presto(server, tpch, folder)
        yield server.client


class Tree:
    def __init__(self, plan):
        self.nodes = {node.id: node for node in nodes(plan)}

    def tables(self, node, *, across_motions=True):
        """Those read at the node or below it."""
        found = set()
        for access in ("table_scan", "index_scan", "lookup_join"):
            if node.HasField(access):
                found.add(getattr(node, access).source.table.name)
        if across_motions or not node.HasField("motion"):
            for source in node.inputs:
                found |= self.tables(self.nodes[source], across_motions=across_motions)
        return found

    def having(self, operator):
        return [node for node in self.nodes.values() if node.HasField(operator)]


def tree(planner, tpch, number, segments=8):
    return Tree(planner.plan(tpch.queries[number], segments=segments, verify_plans="true"))


@pytest.mark.parametrize("segments", [1, 8])
@pytest.mark.parametrize("number", QUERIES)
def test_every_node_is_costed_and_no_join_is_a_needless_product(planner, tpch, number, segments):
    plan = planner.plan(tpch.queries[number], segments=segments, verify_plans="true")
    assert not plan.warnings
    assert any(node.HasField("motion") for node in nodes(plan)) == (segments > 1)
    assert plan.fragments[-1].locus.kind == plan_pb.Locus.KIND_ENTRY
    for fragment in plan.fragments:
        partitioned = fragment.locus.kind >= plan_pb.Locus.KIND_HASHED
        assert fragment.instances == (segments if partitioned else 1)
    found = Tree(plan)
    for node in found.nodes.values():
        assert node.rows > 0
        assert node.width > 0 or not node.columns
        assert 0 < node.cost.total <= plan.cost.total * 1.001
        if node.HasField("join") and not node.join.keys:
            # Only with a scalar subquery, or with the few nations that Q7 pairs up.
            assert min(found.nodes[source].rows for source in node.inputs) <= 3


@pytest.mark.parametrize("number", [3, 4, 10, 12, 18, 21])
def test_orders_and_lineitem_meet_where_they_are(planner, tpch, number):
    found = tree(planner, tpch, number)
    local = (found.tables(node, across_motions=False) for node in found.nodes.values())
    assert any({"orders", "lineitem"} <= tables for tables in local)


@pytest.mark.parametrize("number", [2, 5, 7, 8, 9, 11, 20, 21])
def test_nation_is_broadcast(planner, tpch, number):
    found = tree(planner, tpch, number)
    broadcast = [
        found.tables(node)
        for node in found.having("motion")
        if node.motion.kind == plan_pb.Motion.KIND_BROADCAST
    ]
    assert any("nation" in tables and tables <= {"nation", "region"} for tables in broadcast)


@pytest.mark.parametrize("segments", [1, 8])
def test_golden_plans(planner, source, tpch, segments):
    plans = "\n".join(
        f"# Q{number}\n{planner.plan(sql, segments=segments, text=True).text}"
        for number, sql in tpch.queries.items()
    )
    shapes = re.sub(r" +rows=.*$", "", plans, flags=re.MULTILINE)
    golden = GOLDEN / f"{source}-{segments}.txt"
    if os.environ.get("SEXTANT_ACCEPT_PLANS"):
        golden.write_text(shapes)
    assert shapes == golden.read_text()


def test_nothing_is_broadcast_past_a_segments_memory(server):
    server.script("CREATE FOREIGN TABLE fact (k bigint); CREATE FOREIGN TABLE side (k bigint)")
    server.client.push("fact", {"rows": 1e13})

    def motions(rows):
        server.client.push("side", {"rows": rows})
        plan = server.client.plan("SELECT * FROM fact JOIN side USING (k)", segments=8)
        return {node.motion.kind for node in Tree(plan).having("motion")}

    # A segment holds 4e9 bytes.
    assert plan_pb.Motion.KIND_BROADCAST in motions(4e8)
    assert plan_pb.Motion.KIND_BROADCAST not in motions(6e8)


def test_the_join_order_benchmark_plans(server, corpus):
    push_imdb(server, corpus / "job")
    paths = sorted((corpus / "job" / "queries").glob("*.sql"))
    assert len(paths) == 113
    for path in paths:
        plan = server.client.plan(path.read_text(), segments=8, verify_plans="true")
        assert not plan.warnings
        assert all(node.join.keys for node in Tree(plan).having("join")), path.name
