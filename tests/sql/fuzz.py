"""Runs random queries on Sextant and PostgreSQL, and shrinks those on which they differ.

./dev run python -m tests.sql.fuzz --seeds 0 1000
"""

import argparse
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import grpc
import psycopg

from tests.sql.answers import Row, difference
from tests.sql.conditions import SPILLING, Settings
from tests.sql.random_query import QueryMaker
from tests.sql.random_schema import Table, random_tables
from tests.sql.random_shapes import ShapeMaker
from tests.sql.syntax_tree import Node
from tests.support.client import Client
from tests.support.peer_engine import EngineError
from tests.support.postgres import Connection, postgres
from tests.support.server import Server

QUERIES_PER_SEED = 100
MAX_ROWS = 5000
PATIENCE = 20  # seconds
# Ends both refusals of subqueries that docs/reference/sql.md lists as not supported.
DOCUMENTED_REFUSAL = "a limit, a window or a volatile function"


@dataclass(frozen=True)
class Case:
    tables: tuple[Table, ...]
    query: Node
    settings: Settings

    def __str__(self) -> str:
        lines = [line for table in self.tables for line in table.script(for_sextant=True)]
        lines += [f"SET {name} = '{value}'" for name, value in self.settings.items()]
        return "".join(f"{line};\n" for line in [*lines, self.query])


@dataclass(frozen=True)
class Fault:
    kind: str  # what a smaller case must also show
    detail: str

    @staticmethod
    def of_error(message: str) -> "Fault":
        return Fault(re.sub(r"\d+", "N", message)[:60], message)


def _smaller_queries(case: Case) -> Iterator[Case]:
    length = len(str(case.query))
    for query in case.query.simplifications():
        if len(str(query)) < length:
            yield replace(case, query=query)


def _smaller_settings(case: Case) -> Iterator[Case]:
    for name in sorted(case.settings.keys() - {"verify_plans"}):
        yield replace(case, settings={k: v for k, v in case.settings.items() if k != name})


def _smaller_tables(case: Case) -> Iterator[Case]:
    for index, table in reversed(list(enumerate(case.tables))):
        before, after = case.tables[:index], case.tables[index + 1 :]
        yield replace(case, tables=before + after)
        if table.afterwards:
            yield replace(case, tables=(*before, replace(table, afterwards=()), *after))
        step = len(table.rows)
        while step:
            for start in range(0, len(table.rows), step):
                fewer = replace(table, rows=table.rows[:start] + table.rows[start + step :])
                yield replace(case, tables=(*before, fewer, *after))
            step //= 2


def _rule_names(client: Client) -> list[str]:
    try:
        client.plan("SELECT 1", disabled_rules="unknown")
    except grpc.RpcError as error:
        return str(error.details()).split("the rules are all, ")[1].split(", ")
    raise RuntimeError("an unknown rule was accepted")


class Fuzzer:
    refusals: tuple[str, ...] = (DOCUMENTED_REFUSAL,)

    def __init__(self, client: Client, oracle: Connection) -> None:
        self.client = client
        self.oracle = oracle
        self.tally: Counter[str] = Counter()
        self._loaded: tuple[Table, ...] = ()
        self._rules = _rule_names(client)
        oracle.execute("SET statement_timeout = '1s'")

    def faults(self, seed: int, queries: int = QUERIES_PER_SEED) -> Iterator[tuple[Case, Fault]]:
        """The seed fixes the tables, the queries and their settings."""
        tables = tuple(random_tables(Random(seed)))
        for number in range(queries):
            random = Random(f"{seed} {number}")
            case = Case(tables, self._query(random, tables), self._settings(random))
            outcome = self.check(case)
            self.tally["wrong" if isinstance(outcome, Fault) else outcome] += 1
            if isinstance(outcome, Fault):
                yield case, outcome

    def check(self, case: Case) -> Fault | str:
        """A fault, or else "right", "right and empty", "refused" or "skipped"."""
        sql = str(case.query)
        try:
            self._load(case.tables)
            cursor = self.oracle.execute(sql)
        except psycopg.Error:
            return "skipped"
        if cursor.rowcount > MAX_ROWS:
            return "skipped"
        expected = cursor.fetchall()
        try:
            rows = self._answer(sql, case.settings)
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.UNAVAILABLE:
                raise RuntimeError(f"the server died on:\n{case}") from error
            if any(refusal in error.details() for refusal in self.refusals):
                return "refused"
            return Fault.of_error(error.details())
        except EngineError as error:
            return Fault.of_error(str(error))
        ordered = re.search(r"ORDER BY [^()]*$", sql) is not None
        if detail := difference(rows, expected, ordered=ordered):
            return Fault("wrong rows", detail)
        return "right" if rows else "right and empty"

    def shrink(self, case: Case, fault: Fault) -> tuple[Case, Fault]:
        for candidates in (_smaller_settings, _smaller_queries, _smaller_tables, _smaller_queries):
            shrunk = True
            while shrunk:
                shrunk = False
                for smaller in candidates(case):
                    outcome = self.check(smaller)
                    if isinstance(outcome, Fault) and outcome.kind == fault.kind:
                        case, fault, shrunk = smaller, outcome, True
                        break
        return case, fault

    def _answer(self, sql: str, settings: Settings) -> list[Row]:
        return self.client.rows(sql, timeout=PATIENCE, **settings)

    def _query(self, random: Random, tables: tuple[Table, ...]) -> Node:
        """Prefers one that gives rows, since an empty answer hides most faults."""
        self._load(tables)
        maker = ShapeMaker if random.random() < 0.3 else QueryMaker
        while True:
            query = maker(random, tables).statement()
            with suppress(psycopg.Error):
                if random.random() < 0.1 or self.oracle.execute(str(query)).rowcount > 0:
                    return query

    def _settings(self, random: Random) -> Settings:
        settings: Settings = {"verify_plans": "true", "segments": random.choice([1, 1, 2, 3, 3, 5])}
        if random.random() < 0.7:
            settings["batch_rows"] = random.choice([1, 2, 3, 7])
            if random.random() < 1 / 3:
                settings |= SPILLING
        if random.random() < 0.7:
            settings["cost_seed"] = random.randrange(1, 1000)
        if random.random() < 0.15:
            settings["join_budget"] = 0
        if random.random() < 0.4:
            rules = random.sample(self._rules, random.randint(1, 4))
            # Without runtime filters other plans take their place.
            some = ",".join(rules + ["runtime_filters"] * (random.random() < 0.4))
            settings["disabled_rules"] = "all" if random.random() < 0.2 else some
        return settings

    def _load(self, tables: tuple[Table, ...]) -> None:
        """Changes nothing if PostgreSQL refuses the tables."""
        if tables == self._loaded:
            return
        drops = [f"DROP TABLE {table.name}" for table in reversed(self._loaded)]
        script = [line for table in tables for line in table.script(for_sextant=False)]
        self.oracle.execute(";".join(drops + script))
        self._loaded = tables
        for line in drops + [line for table in tables for line in table.script(for_sextant=True)]:
            self.client.execute(line)


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seeds", nargs=2, type=int, default=(0, 10), metavar=("FIRST", "END"))
    parser.add_argument("--shrink", type=int, default=3, help="faults to show of each kind")
    return parser


def report(fuzzer: Fuzzer, options: argparse.Namespace) -> int:
    """Prints faults as they are found, then the counts. Gives the exit code."""
    kinds: Counter[str] = Counter()
    for seed in range(*options.seeds):
        for case, fault in fuzzer.faults(seed):
            kinds[fault.kind] += 1
            if kinds[fault.kind] <= options.shrink:
                small, its_fault = fuzzer.shrink(case, fault)
                print(f"-- seed {seed}: {its_fault.detail}\n{small}", flush=True)
    for name, number in (fuzzer.tally + kinds).most_common():
        print(f"{number:8} {name}")
    return 1 if kinds else 0


def main() -> int:
    options = arguments(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as data, Server(Path(data)) as server, postgres() as oracle:
        return report(Fuzzer(server.client, oracle), options)


if __name__ == "__main__":
    sys.exit(main())
