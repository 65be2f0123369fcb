"""docs/reference/functions.md names every function of the registry."""

import re

import grpc

from tests.support.paths import ROOT


def is_built_in(client, name):
    try:
        client.rows(f'CREATE FUNCTION "{name}"(int) RETURNS int')
    except grpc.RpcError as error:
        assert "is built in" in error.details()
        return True
    return False


def test_every_function_is_on_the_page(client):
    # No call lists the registry, so the server is asked about each word that its sources quote.
    sources = "".join(path.read_text() for path in ROOT.glob("optimizer/functions/**/*.cc"))
    words = set(re.findall(r'"([a-z][a-z0-9_]*)"', sources))
    registered = {word for word in words if is_built_in(client, word)}
    assert {"add", "textcat", "sum_of_sums", "row_number"} <= registered

    code = " ".join(re.findall("`([^`]+)`", (ROOT / "docs/reference/functions.md").read_text()))
    assert registered - set(re.findall(r"\w+", code)) == set()
