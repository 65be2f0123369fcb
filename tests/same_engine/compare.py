"""Runs each query of a workload as written and in Sextant's form, on the same engine.

It prints every query that did not come out the same, and fails unless exceptions/ENGINE.toml
lists exactly those.
"""

import argparse
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from sextant_client import Client, SextantError, import_tables
from sextant_client.engines import engine_of
from sextant_client.forms import Wishes, plan_for
from sextant_client.queries import Query

from tests.same_engine.answers import difference
from tests.same_engine.sessions import Session, find_driver, started
from tests.same_engine.workloads import WORKLOADS, Workload
from tests.support.server import Server

EXCEPTIONS = Path(__file__).parent / "exceptions"
CHECKED = {"verify_plans": "true", "use_plan": "always"}


@dataclass(frozen=True)
class Outcome:
    # "same"; "kept" as written; "refused" by Sextant; "different"; or "invalid" if the engine fails
    # on the original.
    kind: str
    reason: str = ""
    form: str = ""  # Sextant's


def compare_once(
    client: Client,
    session: Session,
    sql: str,
    is_open: bool,
    settings: dict[str, str] | None = None,
    most_rows: int = sys.maxsize,
) -> Outcome:
    settings = CHECKED | (settings or {})
    engine = engine_of(session.connection)
    try:
        wanted = session.answer(sql)
    except Exception as error:  # DataFusion raises no class of its own
        return Outcome("invalid", str(error))
    if len(wanted.rows) > most_rows:
        return Outcome("invalid", "it gives too many rows")
    try:
        settings["exact_names"] = "true"
        bundle = plan_for(client, engine, Query(sql), Wishes(settings=settings)).sql
        # Where only the engine can name a column, `run` takes the names from it.
        if takes_names := bundle.query == sql and engine.tells_names:
            settings["exact_names"] = "false"
            bundle = plan_for(client, engine, Query(sql), Wishes(settings=settings)).sql
    except SextantError as error:
        return Outcome("refused", f"{error.code}: {error.message}")
    if bundle.query == sql and bundle.unpinned:
        return Outcome("kept", bundle.unpinned[0].partition("since ")[2])
    try:
        engine.check_guard(bundle)
        with engine.configured(bundle):
            got = session.answer(bundle.query)
        got = replace(got, names=wanted.names) if takes_names else got
        fault = difference(sql, got, wanted, is_open=is_open)
    except Exception as error:
        fault = f"it fails: {error}"
    return Outcome("different" if fault else "same", fault or "", bundle.query)


def compare(client: Client, session: Session, sql: str, is_open: bool) -> Outcome:
    for condition in session.conditions or [""]:
        if condition:
            session.connection.execute(condition)
        if (outcome := compare_once(client, session, sql, is_open)).kind != "same":
            break
    return outcome


def outcomes(
    workload: Workload, only: list[str], open_queries: list[str]
) -> Iterator[tuple[str, Outcome]]:
    with started(workload.engine) as session:
        for database in workload.databases():
            if not (names := [name for name in database.queries if not only or name in only]):
                continue
            session.open(database)
            with (
                tempfile.TemporaryDirectory() as folder,
                Server(Path(folder)) as server,
                Client(server.address) as client,
            ):
                import_tables(client, session.connection)
                for name in names:
                    yield (
                        name,
                        compare(client, session, database.queries[name], name in open_queries),
                    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=WORKLOADS, metavar="ENGINE/WORKLOAD")
    parser.add_argument("queries", nargs="*", help="by name, to see their forms; all if none")
    options = parser.parse_args()
    workload = WORKLOADS[options.workload]
    find_driver(workload.engine)

    listed = tomllib.loads((EXCEPTIONS / f"{workload.engine}.toml").read_text())
    exceptions = listed.get(workload.name, {})
    open_queries = exceptions.pop("open", [])
    uncounted = exceptions.pop("open_count", [])
    expected = {name: kind for kind, names in exceptions.items() for name in names}
    tally: Counter[str] = Counter()
    surprises = 0
    for name, outcome in outcomes(workload, options.queries, open_queries + uncounted):
        if name in uncounted and outcome.reason.startswith("row count"):
            outcome = Outcome("same")
        tally[outcome.kind] += 1
        expected_kind = expected.pop(name, "same")
        surprises += outcome.kind != expected_kind
        if {outcome.kind, expected_kind} != {"same"}:
            note = "" if outcome.kind == expected_kind else f" (listed as {expected_kind})"
            print(f"{name}: {outcome.kind}{note}: {' '.join(outcome.reason.split())[:300]}")
        if options.queries:
            print(outcome.form)
    if expected and not options.queries:
        surprises += len(expected)
        print("listed, but not in the workload:", *expected)
    print(", ".join(f"{count} {kind}" for kind, count in tally.most_common()))
    return 1 if surprises or not tally else 0


if __name__ == "__main__":
    sys.exit(main())
