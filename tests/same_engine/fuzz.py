"""Runs random queries as written and in Sextant's form, and shrinks those whose answers differ.

./dev run python -m tests.same_engine.fuzz postgres --seeds 0 300
"""

import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

from sextant_client import Client, import_tables

from tests.same_engine.answers import Answer, difference
from tests.same_engine.compare import Outcome, compare_once
from tests.same_engine.sessions import ENGINES, Session, find_driver, started
from tests.same_engine.vocabulary import CATALOGS, Explorer
from tests.same_engine.workloads import Database
from tests.sql.fuzz import MAX_ROWS, QUERIES_PER_SEED, arguments
from tests.sql.random_query import QueryMaker
from tests.sql.random_schema import Table, random_tables
from tests.sql.random_shapes import ShapeMaker
from tests.sql.syntax_tree import Node
from tests.support.server import Server

SHUFFLES = 6
# What the generators write for PostgreSQL, and another engine's words for it.
RESPELLINGS = {
    "spark": {r"AS text\)": "AS string)", " MATERIALIZED": "", "AS bool": "AS boolean"},
    "datafusion": {" MATERIALIZED": ""},
}
LEFT_OUT_OF_TABLES = {
    "postgres": r"$^",
    "duckdb": r" REFERENCES \w+",
    "datafusion": r" REFERENCES \w+| PRIMARY KEY| UNIQUE| NOT NULL",
    "spark": r" REFERENCES \w+| PRIMARY KEY| UNIQUE| NOT NULL",
}


class Fuzzer:
    def __init__(self, engine: str, session: Session, client: Client) -> None:
        self._engine, self._session, self._client = engine, session, client
        self._explorer = Explorer(engine, session)
        self.tally: Counter[str] = Counter()

    def faults(self, seed: int, queries: int = QUERIES_PER_SEED) -> Iterator[str]:
        """Of so many queries that the engine takes. The seed fixes them and their tables."""
        words = self._explorer.draw(Random(seed))
        tables = random_tables(Random(seed), words)
        self._import(tables)
        random = Random(seed)
        for _ in range(queries):
            outcome = Outcome("invalid")
            while outcome.kind == "invalid":
                maker = ShapeMaker if random.random() < 0.3 else QueryMaker
                query = maker(random, tables, words).statement()
                settings = {"cost_seed": str(random.choice([0, random.randrange(1000)]))}
                settings["pin_database"] = str(int(settings["cost_seed"]) % 2 == 1)
                outcome = self._check(query, settings)
            if outcome.kind == "different":
                query, outcome = self._shrunk(query, outcome, settings)
            if outcome.kind == "different" and self._is_open(self._text(query), tables):
                outcome = Outcome("open")
            construct = outcome.reason.rpartition(": ")[2] if outcome.kind == "refused" else ""
            self.tally[f"{outcome.kind} {construct}".strip()] += 1
            if outcome.kind == "different":
                yield (
                    f"-- seed {seed}, {settings}, {outcome.kind}: {outcome.reason[:300]}\n"
                    f"{self._text(query)};\n-- Sextant's form:\n{outcome.form}"
                )

    def _text(self, query: Node) -> str:
        sql = str(query)
        for ours, theirs in RESPELLINGS.get(self._engine, {}).items():
            sql = re.sub(ours, theirs, sql)
        return sql if "0::bigint AS c0" in sql else sql.replace("WITH RECURSIVE", "WITH")

    def _check(self, query: Node, settings: dict[str, str]) -> Outcome:
        sql = self._text(query)
        outcome = compare_once(self._client, self._session, sql, False, settings, MAX_ROWS)
        if "has been invalidated" in outcome.reason:  # by an internal error of DuckDB's
            self._import(self._tables)
        # Text under two collations cannot be compared. PostgreSQL notices only if a row gets there.
        return Outcome("invalid") if "which collation to use" in outcome.reason else outcome

    def _shrunk(
        self, query: Node, outcome: Outcome, settings: dict[str, str]
    ) -> tuple[Node, Outcome]:
        for _ in range(self._session.shrinking_steps):
            length = len(str(query))
            for smaller in (each for each in query.simplifications() if len(str(each)) < length):
                found = self._check(smaller, settings)
                if (found.kind, found.reason[:6]) == (outcome.kind, outcome.reason[:6]):
                    query, outcome = smaller, found
                    break
            else:
                break
        return query, outcome

    def _is_open(self, sql: str, tables: list[Table]) -> bool:
        """Whether the original's own answer depends on the order in which the rows are stored.

        It does where a group has both 1.0 and 1.00, and one of them has to stand for it.
        """
        random = Random(0)
        answers: list[Answer | None] = []
        for _ in range(SHUFFLES):
            answers.append(self._answer(sql))
            self._load([replace(t, rows=(*random.sample(t.rows, len(t.rows)),)) for t in tables])
        # Or on DuckDB's optimizer, which can lose rows to a join's filter.
        if self._engine == "duckdb":
            self._session.run_script("PRAGMA disable_optimizer")
            answers.append(self._answer(sql))
        self._import(tables)
        first = answers[0]
        return not first or any(not each or difference(sql, each, first) for each in answers)

    def _answer(self, sql: str) -> Answer | None:
        try:
            return self._session.answer(sql)
        except Exception:  # DataFusion raises no class of its own
            return None

    def _import(self, tables: list[Table]) -> None:
        self._tables = tables
        self._load(tables)
        import_tables(self._client, self._session.connection, prune=True, trust_foreign_keys=True)

    def _load(self, tables: list[Table]) -> None:
        script = ";\n".join(line for table in tables for line in table.script(for_sextant=False))
        script = re.sub(LEFT_OUT_OF_TABLES[self._engine], "", script)
        self._session.open(Database({}, CATALOGS[self._engine].script + script))
        for condition in self._session.conditions:
            self._session.connection.execute(condition)


def main() -> int:
    parser = arguments(__doc__)
    parser.add_argument("engine", choices=ENGINES)
    parser.add_argument("--queries", type=int, default=QUERIES_PER_SEED, help="for each seed")
    options = parser.parse_args()
    find_driver(options.engine)
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        Client(server.address) as client,
        started(options.engine) as session,
    ):
        fuzzer = Fuzzer(options.engine, session, client)
        for seed in range(*options.seeds):
            for fault in fuzzer.faults(seed, options.queries):
                print(fault, flush=True)
    print("\n".join(f"{count} {kind}" for kind, count in fuzzer.tally.most_common()))
    return 1 if fuzzer.tally["different"] else 0


if __name__ == "__main__":
    sys.exit(main())
