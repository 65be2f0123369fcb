import pytest


@pytest.fixture
def rows(module_server):
    """The estimated rows of a query."""
    return lambda query, **settings: module_server.client.plan(query, **settings).rows
