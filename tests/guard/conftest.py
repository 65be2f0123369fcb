import pytest
from sextant_client import Client, import_tables

from tests.same_engine.sessions import started
from tests.same_engine.workloads import Database


@pytest.fixture(scope="module")
def sessions():
    with started("postgres") as postgres, started("duckdb") as duckdb:
        yield {"postgres": postgres, "duckdb": duckdb}


@pytest.fixture
def api(server):
    with Client(server.address, settings={"use_plan": "always"}) as connected:
        yield connected


@pytest.fixture
def imported(sessions, api):
    """Makes a new database from a script, imports it, and gives the connection."""

    def make(engine, script, **options):
        sessions[engine].open(Database({}, script))
        import_tables(api, sessions[engine].connection, **options)
        return sessions[engine].connection

    return make
