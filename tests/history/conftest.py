import pytest
from sextant_client import Client


@pytest.fixture
def api(server):
    with Client(server.address) as connected:
        yield connected
