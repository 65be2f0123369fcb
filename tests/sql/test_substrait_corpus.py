"""Plans by real producers give the answers that DuckDB gives for their SQL."""

import json
import re

import pytest

from tests.sql.answers import difference
from tests.sql.substrait_corpus_faults import DEVIATIONS
from tests.support import tpc
from tests.support.failure import fails
from tests.support.paths import CORPUS
from tests.support.server import Server

FOLDER = CORPUS / "substrait"
TPCH_PLANS = sorted(FOLDER.glob("tpch-*/*.json"))
RELATION_PLANS = sorted(FOLDER.glob("relations/plans/*/*.json"))

# Few enough rows for a cross join, and some on each side of a join without a partner.
FEW_ROWS = {
    "customer": "c_custkey % 40 = 1",
    "orders": "o_orderkey < 2000",
    "lineitem": "l_orderkey < 1500",
}


@pytest.fixture(scope="module")
def whole(module_server, tpch):
    module_server.load(tpch)
    return module_server.client, tpch.in_duckdb()


@pytest.fixture(scope="module")
def thinned(tpch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("thinned")
    peer = tpch.in_duckdb()
    for table, condition in FEW_ROWS.items():
        peer.execute(f"DELETE FROM {table} WHERE NOT ({condition})")
    for table in tpch.files:
        peer.table(table).write_parquet(str(folder / f"{table}.parquet"))
    with Server(folder / "data") as server:
        server.load(tpc.Suite(folder, tpch.schema_file))
        yield server.client, peer


def sql_of(path, tpch):
    name = path.stem.split("-")[0]
    if path.parent.name == "tpch-ibis":
        return tpch.queries[int(name[-2:])]
    if path.parent.name.startswith("tpch"):
        text = (FOLDER / "tpch-sql" / f"{name}.sql").read_text()
    else:
        case = FOLDER / "relations" / "sql" / path.parent.name / f"{name}.json"
        text = json.loads(case.read_text())["sql_query"]["query"]
    return re.sub(r"'\{(\w+)\}'", r"\1", text).replace("FROM VALUES (10)", "FROM (VALUES (10))")


def check(path, client, peer, sql):
    if deviation := DEVIATIONS.get(path.stem):
        if deviation.edits is None:
            with fails("INVALID_ARGUMENT", "at plan.relations[0].root"):
                client.plan(path.read_bytes())
            return
        for pattern, replacement in deviation.edits.items():
            sql, edits = re.subn(pattern, replacement, sql, count=1, flags=re.DOTALL)
            assert edits == 1, pattern
    rows = client.rows(path.read_bytes(), verify_plans="true", timeout=60)
    assert difference(rows, peer.execute(sql).fetchall(), ordered=False) is None


@pytest.mark.parametrize("path", TPCH_PLANS, ids=lambda path: path.stem)
def test_tpch_plan(whole, tpch, path):
    check(path, *whole, sql_of(path, tpch))


@pytest.mark.parametrize("path", RELATION_PLANS, ids=lambda path: path.stem)
def test_relation_plan(thinned, tpch, path):
    check(path, *thinned, sql_of(path, tpch))
