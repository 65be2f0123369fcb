"""The expressions and queries that test Sextant's own SQL, and random ones, by way of Substrait."""

import grpc
import pytest

from tests.engines.cases import SQL_TESTS, read_cases, split_list
from tests.engines.refusals import Refusals
from tests.engines.substrait_consumers import PARAMETERS, SubstraitFuzzer, consumer
from tests.engines.test_meaning import is_comparable
from tests.sql.answers import difference
from tests.support.peer_engine import EngineError
from tests.support.postgres import postgres
from tests.support.substrait import exported


@pytest.fixture(scope="module", params=PARAMETERS)
def runner(request):
    with consumer(request.param) as running:
        yield running


# DataFusion answers each of these wrongly, or fails, unless the plan steers around a fault.
TRAPS = [
    "SELECT g, sum(n) FROM (SELECT g, sum(w) n FROM b GROUP BY g) x JOIN a USING (g) GROUP BY 1",
    "SELECT max(nullif(id, id)) FROM a GROUP BY g ORDER BY 1 DESC LIMIT 2",
    "SELECT count(*) FROM a WHERE EXISTS (SELECT 1 FROM b)",
    "SELECT id, count(*) OVER (ORDER BY s) FROM a",
    "SELECT g, grouping(g), count(*), sum(id) FROM a WHERE id < 0 GROUP BY ROLLUP (g)",
    "SELECT a.id, b.w FROM a JOIN b ON a.g IS NOT DISTINCT FROM b.g AND a.id = b.id",
    "SELECT (SELECT count(*) FROM a), (SELECT count(*) FROM b), (SELECT count(*) FROM a, b)",
    "SELECT id FROM a WHERE id = 1 OR 10 / (id - 1) > 3",
    "SELECT count(*) FROM (SELECT 'a' s FROM a UNION ALL SELECT min(s) FROM a GROUP BY g) u"
    " FULL JOIN a ON u.s = a.s",
    "SELECT s, count(*) FROM (VALUES ('a', random() < 2), (NULL, true)) u(s, r) WHERE r GROUP BY 1",
    "SELECT CAST(v * v AS numeric(9, 4)), v / 7 / (v / 3) FROM a WHERE v <> 0",
]


class Trial:
    def __init__(self, file, runner, oracle, server):
        setup, self.lines = read_cases(SQL_TESTS / file)
        self.runner, self.client = runner, server.client
        oracle.create(setup)
        server.script(setup)
        if runner.peer:
            runner.peer.create(setup)
        self.refusals = Refusals(
            f"{file} in Substrait for {'datafusion' if runner.peer else 'any'}"
        )
        self.faults = []

    def is_written(self, query):
        try:
            exported(self.client, query, "datafusion" if self.runner.peer else "")
        except grpc.RpcError as error:
            self.refusals.add(error)
            return False
        return True

    def check(self, query, expected, *, ordered=False):
        """`expected` is the rows, or None for a failure."""
        try:
            rows = self.runner.rows(self.client, query)
            fault = "no error" if expected is None else difference(rows, expected, ordered=ordered)
        except EngineError as error:
            fault = None if expected is None else str(error)[:300]
        except grpc.RpcError as error:
            fault = (
                None if expected is None and "at plan" not in error.details() else error.details()
            )
        if fault:
            self.faults.append(f"{query}\n    {fault}")

    def conclude(self):
        assert not self.faults, "\n".join(self.faults)
        self.refusals.check()


def test_expressions(runner, oracle, server):
    trial = Trial("functions.sql", runner, oracle, server)
    for line in trial.lines:
        for expression in split_list(line.removeprefix("fails ")):
            query = f"SELECT {expression} FROM sample"
            if (not runner.peer or is_comparable(expression, runner.peer)) and trial.is_written(
                query
            ):
                trial.check(query, None if line.startswith("fails ") else oracle.rows(query))
    trial.conclude()


def test_queries(runner, oracle, server):
    trial = Trial("language.sql", runner, oracle, server)
    for line in trial.lines + TRAPS:
        ours, _, theirs = line.partition(" <=> ")
        if trial.is_written(ours):
            trial.check(ours, oracle.rows(theirs or ours), ordered=line.endswith("-- ordered"))
    trial.conclude()


@pytest.mark.parametrize("seeds", [range(2), pytest.param(range(2, 10), marks=pytest.mark.slow)])
def test_random_queries(runner, server, seeds):
    with postgres() as oracle:
        fuzzer = SubstraitFuzzer(server.client, oracle, runner)
        for seed in seeds:
            for found in fuzzer.faults(seed):
                case, fault = fuzzer.shrink(*found)
                pytest.fail(f"{fault.detail}\n{case}")
    assert fuzzer.tally["skipped"] + fuzzer.tally["refused"] < fuzzer.tally.total() / 3
