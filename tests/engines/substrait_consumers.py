"""What runs Sextant's Substrait, and the fuzzer that sends random queries that way.

./dev run python -m tests.engines.substrait_consumers datafusion --seeds 0 100
"""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.engines.engines import Peer
from tests.sql.answers import Row
from tests.sql.conditions import Settings
from tests.sql.fuzz import Fuzzer, arguments, report
from tests.sql.random_schema import Table
from tests.support.client import Client
from tests.support.peer_engine import datafusion
from tests.support.postgres import Connection, postgres
from tests.support.server import Server
from tests.support.substrait import exported

REFUSAL = "cannot be written as Substrait"
# DataFusion is tried with its logical optimizer, and without.
NAMES = ("sextant", "datafusion", "datafusion-as-given")
PARAMETERS = [pytest.param(name, marks=[pytest.mark.slow] * (name != "sextant")) for name in NAMES]


@dataclass
class Consumer:
    peer: Peer | None  # without one, Sextant runs its own plan

    def rows(self, client: Client, sql: str, settings: Settings | None = None) -> list[Row]:
        settings = {"verify_plans": "true", **(settings or {})}
        if self.peer is None:
            plan = exported(client, sql, "", **settings)
            return client.rows(plan, verify_plans="true", timeout=60)
        return list(
            self.peer.worker.call("substrait_rows", exported(client, sql, "datafusion", **settings))
        )


@contextmanager
def consumer(name: str) -> Iterator[Consumer]:
    if name == "sextant":
        yield Consumer(None)
        return
    with tempfile.TemporaryDirectory() as folder, datafusion() as worker:
        worker.rows("SET datafusion.execution.collect_statistics = false")
        if name == "datafusion-as-given":
            worker.rows("SET datafusion.optimizer.max_passes = 0")
        yield Consumer(Peer("datafusion", worker, Path(folder)))


class SubstraitFuzzer(Fuzzer):
    refusals = (*Fuzzer.refusals, REFUSAL, "which the profile of engine")

    def __init__(self, client: Client, oracle: Connection, its_consumer: Consumer) -> None:
        super().__init__(client, oracle)
        self._consumer = its_consumer

    def _answer(self, sql: str, settings: Settings) -> list[Row]:
        return self._consumer.rows(self.client, sql, settings)

    def _load(self, tables: tuple[Table, ...]) -> None:
        if tables == self._loaded:
            return
        super()._load(tables)
        if self._consumer.peer is not None:
            lines = [line for table in tables for line in table.script(for_sextant=False)]
            self._consumer.peer.create(";".join(lines))


def main() -> int:
    parser = arguments(__doc__)
    parser.add_argument("consumer", choices=NAMES)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as data,
        Server(Path(data)) as server,
        postgres() as oracle,
        consumer(options.consumer) as running,
    ):
        return report(SubstraitFuzzer(server.client, oracle, running), options)


if __name__ == "__main__":
    sys.exit(main())
