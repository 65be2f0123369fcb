import pytest

from tests.engines.engines import started
from tests.engines.fuzz import RenderingFuzzer
from tests.support.postgres import postgres
from tests.support.server import Server

QUICK_SEEDS = 2
ALL_SEEDS = 15


@pytest.fixture(scope="module", params=["duckdb", "postgres"])
def fuzzer(request, tmp_path_factory):
    with (
        Server(tmp_path_factory.mktemp("data")) as server,
        postgres() as oracle,
        started(request.param) as engine,
    ):
        yield RenderingFuzzer(server.client, oracle, engine)


@pytest.mark.parametrize(
    "seed",
    [pytest.param(n, marks=[pytest.mark.slow] * (n >= QUICK_SEEDS)) for n in range(ALL_SEEDS)],
)
def test_answers_equal_those_of_the_text(fuzzer, seed):
    fuzzer.tally.clear()
    for found in fuzzer.faults(seed):
        case, fault = fuzzer.shrink(*found)
        pytest.fail(f"{fault.detail}\n{case}")
    assert fuzzer.tally["skipped"] + fuzzer.tally["refused"] < fuzzer.tally.total() / 4
