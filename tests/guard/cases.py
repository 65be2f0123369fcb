"""Runs case files through `run`, and prints each query whose outcome is not the engine's own.

After -- SETUP the tables are imported. What follows -- LATER runs with no new import.
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sextant_client import Client, import_tables

from tests.guard.outcomes import as_written, through_run
from tests.same_engine.sessions import ENGINES, Session, find_driver, started
from tests.same_engine.workloads import Database
from tests.support.server import Server

CASES = Path(__file__).parent / "cases"


def faults(session: Session, client: Client, path: Path) -> Iterator[str]:
    _, *parts = re.split(r"^-- (SETUP|LATER|QUERY)\n", path.read_text(), flags=re.MULTILINE)
    has_changed = False
    for mark, text in zip(parts[::2], parts[1::2], strict=True):
        if mark == "SETUP":
            session.open(Database({}, text))
            import_tables(client, session.connection)
        elif mark == "LATER":
            session.run_script(text)
            has_changed = True
        else:
            sql = text.strip()
            got, wanted = (
                through_run(client, session.connection, sql),
                as_written(session.connection, sql),
            )
            if got != wanted or (got.fallback and not has_changed):
                yield f"{path.name}: {sql}\n  {got}\n  in place of {wanted}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=ENGINES)
    parser.add_argument("--folder", type=Path, default=CASES, help="with one for each engine")
    options = parser.parse_args()
    find_driver(options.engine)
    paths = sorted((options.folder / options.engine).glob("*.sql"))
    found: list[str] = []
    with started(options.engine) as session:
        for path in paths:
            with (
                tempfile.TemporaryDirectory() as folder,
                Server(Path(folder)) as server,
                Client(server.address) as client,
            ):
                found += faults(session, client, path)
    print(*found, f"{len(paths)} files, {len(found)} faults", sep="\n")
    return 1 if found or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
