"""The expressions and queries that test Sextant's own SQL, rendered for each engine."""

import re

import grpc

from tests.engines.cases import SQL_TESTS, read_cases, split_list
from tests.engines.engines import Peer, bundle_for
from tests.engines.refusals import Refusals
from tests.sql.answers import difference
from tests.support.peer_engine import EngineError

# At the edge of a domain each engine has its own way, as docs/reference/engines.md says.
OVERFLOWS = {"x * 1e308::float8", "(i - i - 2147483647 - 1) % -1"}
AT_THE_EDGE = {
    "postgres": set(),
    "duckdb": {*OVERFLOWS, "substring(s, 1, h)"},
    "datafusion": {*OVERFLOWS, "sqrt(x)", "ln(x - x)"},
    "spark": {"x * 1e308::float8", "sqrt(x)", "ln(x - x)", "substring(s, 1, h)"},
}


class Trial:
    def __init__(self, file, engine, oracle, server):
        setup, self.lines = read_cases(SQL_TESTS / file)
        self.engine, self.oracle, self.client = engine, oracle, server.client
        # The guard lets Sextant expand a view only if the engine has none of that name.
        engine.create(re.sub(r"CREATE VIEW [^;]*;?", "", setup))
        oracle.create(setup)
        server.script(setup)
        self.refusals = Refusals(f"{file} for {engine.name}")
        self.faults = []

    def renders(self, query):
        try:
            bundle_for(self.client, self.engine.name, query)
        except grpc.RpcError as error:
            self.refusals.add(error)
            return False
        return True

    def check(self, query, expected, *, ordered=False):
        """`expected` is the rows, or None for a failure."""
        try:
            rows = self.engine.run(bundle_for(self.client, self.engine.name, query))
            fault = "no error" if expected is None else difference(rows, expected, ordered=ordered)
        except EngineError as error:
            fault = None if expected is None else str(error)[:300]
        if fault:
            self.faults.append(f"{query}\n    {fault}")

    def conclude(self):
        assert not self.faults, "\n".join(self.faults)
        self.refusals.check()


def is_comparable(expression, engine):
    reads_time_or_interval = re.search(r"\b[cv]\b", re.sub("'[^']*'", "", expression))
    lacks_column = isinstance(engine, Peer) and reads_time_or_interval
    return not lacks_column and expression not in AT_THE_EDGE[engine.name]


def test_expressions(engine, oracle, server):
    trial = Trial("functions.sql", engine, oracle, server)
    for line in trial.lines:
        expressions = [
            expression
            for expression in split_list(line.removeprefix("fails "))
            if is_comparable(expression, engine)
            and trial.renders(f"SELECT {expression} FROM sample")
        ]
        if expressions:
            query = f"SELECT {', '.join(expressions)} FROM sample"
            trial.check(query, None if line.startswith("fails ") else oracle.rows(query))
    trial.conclude()


def test_queries(engine, oracle, server):
    trial = Trial("language.sql", engine, oracle, server)
    for line in trial.lines:
        ours, _, theirs = line.partition(" <=> ")
        if trial.renders(ours):
            trial.check(ours, oracle.rows(theirs or ours), ordered=line.endswith("-- ordered"))
    trial.conclude()
