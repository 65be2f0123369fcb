"""Runs a workload on a cluster and on one DuckDB, and prints the queries whose answers differ.

./dev run python -m tests.cluster.compare tpcds --workers 3
./dev run python -m tests.cluster.compare random --seeds 0 20
"""

import argparse
import re
import shutil
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import duckdb
import pyarrow as pa
from sextant_client import Client, ParquetFolder, SextantError, import_tables, run
from sextant_client.cluster import tables

from tests.same_engine.answers import Answer, difference
from tests.same_engine.compare import EXCEPTIONS, Outcome
from tests.same_engine.fuzz import Fuzzer
from tests.same_engine.sessions import Session, started
from tests.same_engine.workloads import WORKLOADS, Database
from tests.sql.fuzz import MAX_ROWS
from tests.sql.random_schema import Table
from tests.sql.syntax_tree import Node
from tests.support.cluster import local_cluster
from tests.support.server import Server

_JOINS_TEXTS_IN_NO_ORDER = re.compile(r"(?i)\b(string|array)_agg\((?![^)]*\border by)")


def answer_of(rows: pa.Table) -> Answer:
    """Arrow's own texts, since Python has no value for some dates and intervals."""
    with duckdb.connect(config={"threads": 1}) as db:
        numbered = db.from_arrow(rows.rename_columns([f"c{n}" for n in range(rows.num_columns)]))
        texts = numbered.project("COLUMNS(*)::VARCHAR").fetchall()
    return Answer(rows.column_names, [str(kind) for kind in rows.schema.types], texts)


def sharing_all_tables() -> AbstractContextManager[object]:
    """Small tables would be read whole by each worker, and few rows would have to move."""
    every_placement = tables.placements
    return patch.object(tables, "placements", lambda opened: list(every_placement(opened))[-1:])


class Comparer:
    def __init__(self, client: Client, cluster: Any, profile: str = "duckdb") -> None:
        self._client, self._cluster, self._profile = client, cluster, profile

    def compare(self, db: Any, sql: str, is_open: bool = False, **settings: str) -> Outcome:
        try:
            wanted = db.execute(sql).to_arrow_table()
        except duckdb.Error as error:
            return Outcome("invalid", str(error))
        try:
            settings |= {"verify_plans": "true", "dialect": "duckdb"}
            got = run(self._client, self._cluster, sql, profile=self._profile, settings=settings)
        except SextantError as error:
            is_fault = error.code in ("UNKNOWN", "INTERNAL")
            return Outcome("different" if is_fault else "refused", str(error))
        if self._profile == "datafusion":  # it has its own names, and its own types for quotients
            got = pa.table(_as_floats(got), wanted.column_names)
            wanted = pa.table(_as_floats(wanted), wanted.column_names)
        fault = difference(sql, answer_of(got), answer_of(wanted), is_open=is_open)
        return Outcome("different" if fault else "same", fault or "")


def _as_floats(rows: pa.Table) -> list[pa.ChunkedArray]:
    def kind_for(kind: pa.DataType) -> pa.DataType:
        is_number = pa.types.is_decimal(kind) or pa.types.is_integer(kind)
        return (
            pa.float64() if is_number else pa.string() if pa.types.is_large_string(kind) else kind
        )

    return [column.cast(kind_for(column.type), safe=False) for column in rows.columns]


class ClusterFuzzer(Fuzzer):
    def __init__(self, session: Session, client: Client, comparer: Comparer, folder: Path) -> None:
        super().__init__("duckdb", session, client)
        self._comparer, self._folder = comparer, folder

    def _check(self, query: Node, settings: dict[str, str]) -> Outcome:
        sql = self._text(query)
        answer = self._answer(sql)
        if answer is None or len(answer.rows) > MAX_ROWS:
            return Outcome("invalid")
        return self._comparer.compare(
            self._session.connection, sql, cost_seed=settings["cost_seed"]
        )

    def _import(self, random_tables: list[Table]) -> None:
        self._load(random_tables)
        import_tables(self._client, ParquetFolder(self._folder), prune=True)

    def _load(self, random_tables: list[Table]) -> None:
        """Each table becomes three files, and the single engine reads those too."""
        super()._load(random_tables)
        shutil.rmtree(self._folder, ignore_errors=True)
        for table in random_tables:
            (folder := self._folder / table.name).mkdir(parents=True)
            for part in range(3):
                rows = self._session.connection.sql(f"FROM {table.name} WHERE rowid % 3 = {part}")
                rows.write_parquet(str(folder / f"{part}.parquet"))
        files = {table.name: self._folder / table.name / "*.parquet" for table in random_tables}
        self._session.open(Database({}, files=files))


def workload_outcomes(
    client: Client, comparer: Comparer, options: argparse.Namespace
) -> Iterator[tuple[str, Outcome]]:
    listed = tomllib.loads((EXCEPTIONS / "duckdb.toml").read_text()).get(options.workload, {})
    uncounted = listed.get("open_count", [])
    (database,) = WORKLOADS[f"duckdb/{options.workload}"].databases()
    import_tables(client, ParquetFolder(next(iter(database.files.values())).parent))
    with duckdb.connect() as db:
        for table, path in database.files.items():
            db.read_parquet(str(path)).create(table)
        for name, sql in database.queries.items():
            if options.queries and name not in options.queries:
                continue
            is_open = name in listed.get("open", []) + uncounted or _JOINS_TEXTS_IN_NO_ORDER.search(
                sql
            )
            outcome = comparer.compare(db, sql, bool(is_open))
            if (name in uncounted and outcome.reason.startswith("row count")) or (
                name in listed.get("kept", []) and outcome.kind == "refused"
            ):
                outcome = replace(outcome, kind="listed")
            yield name, outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "workload", choices=("tpch", "tpcds", "sqlstorm-tpch", "sqlstorm-tpcds", "random")
    )
    parser.add_argument("queries", nargs="*", help="by name; all if none")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--profile", choices=("duckdb", "datafusion"), default="duckdb")
    parser.add_argument("--share-all", action="store_true", help="no worker reads a whole table")
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 1), help="of random queries")
    parser.add_argument("--per-seed", type=int, default=30, help="random queries")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder, "data")) as server,
        Client(server.address) as client,
        local_cluster(options.workers) as cluster,
        sharing_all_tables() if options.share_all else nullcontext(),
    ):
        comparer = Comparer(client, cluster, options.profile)
        if options.workload == "random":
            with started("duckdb") as session:
                fuzzer = ClusterFuzzer(session, client, comparer, Path(folder, "tables"))
                for seed in range(*options.seeds):
                    for fault in fuzzer.faults(seed, options.per_seed):
                        print(fault, flush=True)
            print(fuzzer.tally)
            return 1 if fuzzer.tally["different"] or not fuzzer.tally["same"] else 0
        tally: Counter[str] = Counter()
        for name, outcome in workload_outcomes(client, comparer, options):
            tally[outcome.kind] += 1
            if outcome.kind != "same":
                print(
                    f"{name}: {outcome.kind}: {' '.join(outcome.reason.split())[:300]}", flush=True
                )
    print(tally)
    return 1 if tally["different"] or tally["refused"] or not tally["same"] else 0


if __name__ == "__main__":
    sys.exit(main())
