"""Interleaves random migrations with random queries, and never imports by hand after the start.

./dev run python -m tests.guard.migrations postgres --seeds 0 100
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from random import Random

import duckdb
import psycopg
from sextant_client import Client, import_tables

from tests.guard import world
from tests.guard.outcomes import as_written, through_run
from tests.same_engine.sessions import Session, started
from tests.same_engine.workloads import Database
from tests.sql.fuzz import arguments
from tests.support.server import Server

STEPS_PER_SEED = 200


def faults(
    engine: str, session: Session, address: str, seed: int, tally: Counter[str]
) -> Iterator[str]:
    random, history = Random(seed), []
    session.open(Database({}, world.setup(engine)))
    connection = session.connection
    with Client(address, settings={"database": f"seed{seed}"}) as client:
        import_tables(client, connection, trust_foreign_keys=True)
        for _ in range(STEPS_PER_SEED):
            if (chance := random.random()) < 0.25:
                change = (world.migration if chance < 0.2 else world.session_change)(engine, random)
                with suppress(duckdb.Error, psycopg.Error):
                    session.run_script(change)
                    history.append(change)
                tally["changes"] += 1
                continue
            sql, cost_seed = world.query(random), random.randrange(4)
            got, wanted = (
                through_run(client, connection, sql, cost_seed=cost_seed),
                as_written(connection, sql),
            )
            tally["errors" if wanted.error else "fallbacks" if got.fallback else "planned"] += 1
            if got != wanted:
                tally["faults"] += 1
                yield f"-- seed {seed}, after {history[-5:]}\n{sql}\n  {got}\n  and not {wanted}"


def main() -> int:
    parser = arguments(__doc__)
    parser.add_argument("engine", choices=("postgres", "duckdb"))
    options = parser.parse_args()
    tally: Counter[str] = Counter()
    with started(options.engine) as session:
        for seed in range(*options.seeds):
            with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
                for fault in faults(options.engine, session, server.address, seed, tally):
                    print(fault, flush=True)
    print(", ".join(f"{count} {kind}" for kind, count in tally.most_common()))
    return 1 if tally["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
