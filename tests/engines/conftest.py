import pytest

from tests.engines.engines import started

ENGINES = ["duckdb", "postgres", "datafusion", pytest.param("spark", marks=pytest.mark.slow)]


@pytest.fixture(scope="session", params=ENGINES)
def engine(request):
    with started(request.param) as running:
        yield running
