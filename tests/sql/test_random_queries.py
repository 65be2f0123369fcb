import pytest

from tests.sql.fuzz import Fuzzer

QUICK_SEEDS = 10
ALL_SEEDS = 50


@pytest.fixture(scope="module")
def fuzzer(module_server, oracle):
    return Fuzzer(module_server.client, oracle)


@pytest.mark.parametrize(
    "seed",
    [pytest.param(n, marks=[pytest.mark.slow] * (n >= QUICK_SEEDS)) for n in range(ALL_SEEDS)],
)
def test_answers_equal_postgres(fuzzer, seed):
    fuzzer.tally.clear()
    for found in fuzzer.faults(seed):
        case, fault = fuzzer.shrink(*found)
        pytest.fail(f"{fault.detail}\n{case}")
    assert fuzzer.tally["skipped"] + fuzzer.tally["refused"] < fuzzer.tally.total() / 4


def test_a_planted_fault_is_found_and_shrunk(fuzzer, monkeypatch):
    rows = fuzzer.client.rows
    monkeypatch.setattr(
        fuzzer.client, "rows", lambda sql, **rest: rows(sql.replace("LEFT JOIN", "JOIN"), **rest)
    )
    case, fault = fuzzer.shrink(*next(fuzzer.faults(seed=1)))
    assert fault.kind == "wrong rows"
    assert "LEFT JOIN" in str(case.query)
    assert len(str(case.query)) < 200
    assert sum(len(table.rows) for table in case.tables) <= 4
