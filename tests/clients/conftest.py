import pytest
from sextant_client import Client


@pytest.fixture
def api(server):
    """The Python client of the test's own server."""
    with Client(server.address) as connected:
        yield connected
