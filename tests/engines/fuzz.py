"""Runs random queries as Sextant renders them for an engine, against their text on PostgreSQL.

./dev run python -m tests.engines.fuzz duckdb --seeds 0 100
"""

import sys
import tempfile
from pathlib import Path

from tests.engines.engines import NAMES, Engine, bundle_for, started
from tests.sql.answers import Row
from tests.sql.conditions import Settings
from tests.sql.fuzz import Fuzzer, arguments, report
from tests.sql.random_schema import Table
from tests.support.client import Client
from tests.support.postgres import Connection, postgres
from tests.support.server import Server


class RenderingFuzzer(Fuzzer):
    refusals = (*Fuzzer.refusals, "cannot keep the meaning of", "which the profile of engine")

    def __init__(self, client: Client, oracle: Connection, engine: Engine) -> None:
        super().__init__(client, oracle)
        self.engine = engine

    def _answer(self, sql: str, settings: Settings) -> list[Row]:
        return self.engine.run(
            bundle_for(self.client, self.engine.name, sql, rewrite_only=False, **settings)
        )

    def _load(self, tables: tuple[Table, ...]) -> None:
        if tables == self._loaded:
            return
        super()._load(tables)
        lines = [line for table in tables for line in table.script(for_sextant=False)]
        self.engine.create(";".join(lines))


def main() -> int:
    parser = arguments(__doc__)
    parser.add_argument("engine", choices=NAMES)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as data,
        Server(Path(data)) as server,
        postgres() as oracle,
        started(options.engine) as engine,
    ):
        return report(RenderingFuzzer(server.client, oracle, engine), options)


if __name__ == "__main__":
    sys.exit(main())
