"""Plans as a page and as a graph, read by Chromium and by Graphviz."""

import json
import re
import subprocess

import pytest

from tests.support import tpc
from tests.support.browser import evaluate
from tests.support.client import nodes
from tests.support.paths import peer
from tests.support.statistics import push_rows

pytestmark = pytest.mark.slow
EIGHT = {"segments": "8"}


def laid_out(dot):
    program = peer("graphviz") / "bin" / "dot"
    result = subprocess.run([program, "-Tjson"], input=dot, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)


def test_the_graph_has_every_fragment_node_and_edge(shop, tpch):
    for query in tpch.queries.values():
        plan = shop.client.plan(query, **EIGHT)
        graph = laid_out(shop.client.render(query, "dot", settings=EIGHT))
        clusters = [one for one in graph["objects"] if one["name"].startswith("cluster")]
        assert sorted(len(one["nodes"]) for one in clusters) == sorted(
            len(fragment.nodes) for fragment in plan.fragments
        )
        assert len(graph["edges"]) >= len(list(nodes(plan))) - 1


def test_names_stay_text_in_the_graph(module_server, marked_up):
    name, query = marked_up
    graph = laid_out(module_server.client.render(query, "dot"))
    (node,) = (one for one in graph["objects"] if "nodes" not in one)
    drawn = "".join(step.get("text", "") for step in node["_ldraw_"])
    assert name.split("\\")[0] in drawn and "a -> b [&amp;" in drawn and "edges" not in graph


def test_the_page_has_a_box_for_each_fragment_and_node(shop, tpch, tmp_path):
    query = tpch.queries[5]
    plan = shop.client.plan(query, **EIGHT)
    page = shop.client.render(query, "html", settings=EIGHT)
    assert not re.search(r"https?:|\bsrc=|\bhref=|url\(", page)
    script = """
        const width = (edge) => parseFloat(getComputedStyle(edge, "::before").width);
        const edges = all(".edge").filter((edge) => /^[\\d.]+k? rows?$/.test(edge.textContent));
        return [all(".fragment").length, all(".node").length,
                new Set(all(".node").map((node) => getComputedStyle(node).backgroundColor)).size,
                edges.map((edge) => [edge.textContent.split(" ")[0], width(edge)])];"""
    fragments, boxes, colours, edges = evaluate(page, script, tmp_path)
    assert (fragments, boxes) == (len(plan.fragments), len(list(nodes(plan))))
    assert colours > 3
    by_rows = sorted((float(rows.replace("k", "e3")), width) for rows, width in edges)
    widths = [width for _, width in by_rows]
    assert widths == sorted(widths) and widths[-1] > 2 * widths[0]


def test_a_click_shows_the_histogram_and_its_predicted_tail(module_server, tmp_path):
    rows = "SELECT timestamp '2025-01-01' + to_minutes(range) AS seen FROM range(43200)"
    table = push_rows(module_server, rows, tmp_path, "--set", "now=2025-01-31")
    query = f"SELECT count(*) FROM {table} WHERE seen > '2025-01-30'"
    page = module_server.client.render(query, "html", settings={"now": "2025-02-03"})
    script = """
        const shown = (selector) => all(selector).filter((one) => one.checkVisibility());
        const before = shown("svg").length;
        all(".node").at(-1).click();
        const boxes = (kind) => shown("svg ." + kind).map((one) => one.getBoundingClientRect());
        return [before, shown("aside section").map((panel) => panel.innerText),
                Math.max(...boxes("observed").map((box) => box.right)),
                Math.min(...boxes("predicted").map((box) => box.left))];"""
    before, (panel,), observed_end, predicted_start = evaluate(page, script, tmp_path)
    assert before == 0 and f"Scan {table}" in panel and "time prediction" in panel
    assert predicted_start == pytest.approx(observed_end, abs=10)  # they may share a bar
    page = module_server.client.render(query, "html", settings={"time_prediction": "off"})
    assert "<span>2025-01-01 00:00:00</span><span>2025-01-30 23:59:00</span>" in page


def test_names_stay_text_in_the_page(module_server, marked_up, tmp_path):
    name, query = marked_up
    script = 'return [all("img").length, all("script").length, all(".node")[0].textContent]'
    page = module_server.client.render(query, "html")
    images, scripts, text = evaluate(page, script, tmp_path)
    assert (images, scripts) == (0, 2)
    assert name.split("\\")[0] in text and "[&amp;" in text


def test_a_plan_of_forty_tables_stays_readable(server, tmp_path):
    suite = tpc.tpcds(0.1)
    server.push(suite)
    page = server.client.render(suite.queries[64], "html", settings=EIGHT)
    script = """
        const boxes = all(".node").map((node) => node.getBoundingClientRect());
        const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right &&
                               a.top < b.bottom && b.top < a.bottom;
        return [boxes.length, boxes.some((a) => boxes.some((b) => meet(a, b))),
                all("main")[0].scrollWidth - all("main")[0].clientWidth];"""
    boxes, overlap, hidden_width = evaluate(page, script, tmp_path)
    assert boxes > 40 and not overlap and hidden_width == 0
