import pytest

from tests.support import tpc
from tests.support.paths import CORPUS
from tests.support.server import Server


@pytest.fixture
def server(tmp_path):
    """A server of the test's own, with an empty catalog."""
    with Server(tmp_path / "data") as running:
        yield running


@pytest.fixture
def client(server):
    return server.client


@pytest.fixture(scope="module")
def module_server(tmp_path_factory):
    """One server for all the tests of a file."""
    with Server(tmp_path_factory.mktemp("data")) as running:
        yield running


@pytest.fixture(scope="session")
def tpch():
    return tpc.tpch(0.01)


@pytest.fixture(scope="session")
def corpus():
    if not CORPUS.is_dir():
        pytest.skip("../shared/corpus is absent")
    return CORPUS
