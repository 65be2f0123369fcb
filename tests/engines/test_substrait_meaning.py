"""The expressions and queries that test Sextant's own SQL, and random ones, by way of Substrait."""

import re
from collections import Counter

import grpc
import pytest

from tests.engines.cases import SQL_TESTS, read_cases, split_list
from tests.engines.substrait_consumers import PARAMETERS, SubstraitFuzzer, consumer
from tests.sql.answers import difference
from tests.support.peer_engine import EngineError
from tests.support.postgres import postgres


@pytest.fixture(scope="module", params=PARAMETERS)
def runner(request):
    with consumer(request.param) as running:
        yield running


def loaded_cases(file, runner, oracle, server):
    setup, lines = read_cases(SQL_TESTS / file)
    oracle.create(setup)
    server.script(setup)
    if runner.peer:
        runner.peer.create(setup)
    return lines


def check(runner, client, cases, most_refused):
    """A case is a query, its rows or None if it must fail, and whether they are ordered."""
    tally, faults = Counter(), []
    for query, expected, ordered in cases:
        outcome = "run"
        try:
            rows = runner.rows(client, query)
            fault = "no error" if expected is None else difference(rows, expected, ordered=ordered)
        except EngineError as error:
            fault = None if expected is None else str(error)[:300]
        except grpc.RpcError as error:
            fault = None if expected is None else error.details()
            if error.code() == grpc.StatusCode.UNIMPLEMENTED and "at plan" not in error.details():
                outcome, fault = "refused", None
        tally[outcome] += 1
        faults += [f"{query}\n    {fault}"] if fault else []
    print(tally)
    assert not faults, "\n".join(faults)
    assert tally["refused"] <= most_refused * tally.total()


def test_expressions(runner, oracle, server):
    cases = []
    for line in loaded_cases("functions.sql", runner, oracle, server):
        for expression in split_list(line.removeprefix("fails ")):
            reads_time_or_interval = re.search(r"\b[cv]\b", re.sub("'[^']*'", "", expression))
            query = f"SELECT id, {expression} AS e FROM sample"
            if not (runner.peer and reads_time_or_interval):
                cases.append(
                    (query, None if line.startswith("fails ") else oracle.rows(query), False)
                )
    check(runner, server.client, cases, 0.5 if runner.peer else 0.02)


def test_queries(runner, oracle, server):
    cases = []
    for line in loaded_cases("language.sql", runner, oracle, server):
        ours, _, theirs = line.partition(" <=> ")
        cases.append((ours, oracle.rows(theirs or ours), line.endswith("-- ordered")))
    check(runner, server.client, cases, 0.5 if runner.peer else 0.2)


@pytest.mark.parametrize("seeds", [range(2), pytest.param(range(2, 10), marks=pytest.mark.slow)])
def test_random_queries(runner, server, seeds):
    with postgres() as oracle:
        fuzzer = SubstraitFuzzer(server.client, oracle, runner)
        for seed in seeds:
            for found in fuzzer.faults(seed):
                case, fault = fuzzer.shrink(*found)
                pytest.fail(f"{fault.detail}\n{case}")
    assert fuzzer.tally["skipped"] + fuzzer.tally["refused"] < fuzzer.tally.total() / 3
