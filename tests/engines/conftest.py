import pytest

from tests.engines.engines import NAMES, started

SLOW = ("datafusion", "spark")

ENGINES = [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in NAMES]


@pytest.fixture(scope="session", params=ENGINES)
def engine(request):
    with started(request.param) as running:
        yield running


@pytest.fixture(scope="session")
def oracle():
    """A PostgreSQL that runs original texts."""
    with started("postgres") as running:
        yield running
