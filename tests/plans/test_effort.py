"""Catches a worse plan or a slower search without a clock: rows really joined and moved, and pairs
of tables costed. SEXTANT_ACCEPT_PLANS=1 records the present counts.
"""

import os
from pathlib import Path

import pytest

from tests.support import tpc
from tests.support.actual_rows import actual_rows
from tests.support.client import planner_pb

COLUMNS = ("joined", "moved", "pairs")
# Runtime filters and bounds are never awaited, so what they drop differs from run to run.
SETTINGS = {"segments": "4", "disabled_rules": "runtime_filters,top_k_pushdown"}


@pytest.mark.parametrize("name", ["tpch", "tpcds"])
def test_no_count_moves_by_more_than_a_tenth(server, name):
    suite = getattr(tpc, name)(0.1)
    server.load(suite)
    counts = {}
    for number, sql in suite.queries.items():
        rows = actual_rows(server.client, sql, **SETTINGS)
        counts[number] = (
            rows.joined,
            rows.moved,
            server.client.plan(sql, **SETTINGS).join_search.pairs,
        )

    path = Path(__file__).parent / "effort" / f"{name}.tsv"
    if os.environ.get("SEXTANT_ACCEPT_PLANS"):
        lines = [("query", *COLUMNS), *((number, *row) for number, row in counts.items())]
        path.write_text("".join("\t".join(map(str, line)) + "\n" for line in lines))
    changes = [
        f"Q{number}: {column} {before} -> {after}"
        for number, *recorded in (
            map(int, line.split()) for line in path.read_text().splitlines()[1:]
        )
        for column, before, after in zip(COLUMNS, recorded, counts.pop(number), strict=True)
        if abs(after - before) > before / 10 + (2 if column == "pairs" else 200)
    ]
    assert not changes and not counts


def test_the_search_grows_with_the_cost(server):
    def search(rows, **settings):
        for table in range(9):
            server.client.push(f"t{table}", {"rows": rows * (table + 1)})
        joins = " ".join(f"JOIN t{table} USING (k)" for table in range(1, 9))
        found = server.client.plan(f"SELECT count(*) FROM t0 {joins}", **settings).join_search
        return planner_pb.JoinSearch.Method.Name(found.method), found.pairs

    server.script("".join(f"CREATE FOREIGN TABLE t{table} (k int);" for table in range(9)))
    rules = {"disabled_rules": "eager_aggregation"}
    # Nine tables on one key have (3^9 - 2^10 + 1) / 2 pairs.
    assert search(1e10, **rules) == ("METHOD_EXHAUSTIVE", 9330)
    assert search(1e7, **rules)[0] == "METHOD_SHORTLISTED"
    assert search(10, **rules)[0] == "METHOD_LINEARIZED"
    assert search(10, join_budget=0, **rules) == ("METHOD_GREEDY", 8)
