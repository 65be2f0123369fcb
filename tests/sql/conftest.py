import pytest

from tests.support.postgres import postgres


@pytest.fixture(scope="module")
def oracle():
    """An empty PostgreSQL for the tests of a file."""
    with postgres() as connection:
        yield connection
