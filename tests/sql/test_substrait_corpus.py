"""Plans by real producers give the answers that DuckDB gives for their SQL."""

import json
import re

import grpc
import pytest

from tests.sql.answers import difference
from tests.support.paths import CORPUS

FOLDER = CORPUS / "substrait"
PLANS = sorted([*FOLDER.glob("tpch-*/*.json"), *FOLDER.glob("relations/plans/*/*.json")])

# Plans that do not mean their SQL, and why.
WRONG = {
    "tpc_h17": "an outer column is written as a field of the subquery's own input",
}


@pytest.fixture(scope="module")
def loaded(module_server, tpch):
    module_server.load(tpch)
    return module_server.client


@pytest.fixture(scope="module")
def peer(tpch):
    return tpch.in_duckdb()


def sql_of(path, tpch):
    name = path.stem.split("-")[0]
    if path.parent.name == "tpch-ibis":
        return tpch.queries[int(name[-2:])]
    if path.parent.name.startswith("tpch"):
        text = (FOLDER / "tpch-sql" / f"{name}.sql").read_text()
    else:
        case = FOLDER / "relations" / "sql" / path.parent.name / f"{name}.json"
        text = json.loads(case.read_text())["sql_query"]["query"]
    return re.sub(r"'\{(\w+)\}'", r"\1", text)


def agrees(path, client, peer, tpch):
    """How the plan's rows differ from those of its SQL, if they do."""
    try:
        rows = client.rows(path.read_bytes(), verify_plans="true")
    except grpc.RpcError as error:
        return error.details()
    return difference(rows, peer.execute(sql_of(path, tpch)).fetchall(), ordered=False)


@pytest.mark.parametrize("path", PLANS, ids=lambda path: path.stem)
def test_rows_equal_duckdb(loaded, peer, tpch, path):
    assert agrees(path, loaded, peer, tpch) is None
