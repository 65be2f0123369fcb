"""The databases on which both forms of a query are run, and their queries."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tests.support import tpc
from tests.support.paths import CORPUS

CASES = Path(__file__).parent / "cases"
SCALE = 0.01
# Without them PostgreSQL needs minutes for some correlated subqueries as they are written.
INDEXES = {"tpch": "CREATE INDEX ON lineitem (l_partkey); CREATE INDEX ON lineitem (l_orderkey);"}
SUITES = {"tpch": tpc.tpch, "tpcds": tpc.tpcds}


@dataclass(frozen=True)
class Database:
    queries: dict[str, str]  # by name
    script: str = ""  # makes tables, in the engine's own SQL
    files: dict[str, Path] = field(default_factory=dict)  # Parquet files, by table
    schema: str = ""  # declares the files' tables, for an engine that cannot read files
    dumps: list[Path] = field(default_factory=list)  # for psql, which goes on past their errors


@dataclass(frozen=True)
class Workload:
    engine: str
    name: str
    databases: Callable[[], Iterator[Database]]
    needs_corpus: bool = False


def _cases(engine: str) -> Iterator[Database]:
    for path in sorted((CASES / engine).glob("*.sql")):
        script, *queries = re.split(r"^-- QUERY\n", path.read_text(), flags=re.MULTILINE)
        named = {f"{path.stem}-{n}": sql.strip() for n, sql in enumerate(queries, 1)}
        yield Database(named, script.partition("-- SETUP\n")[2])


def _queries_in(folder: Path) -> dict[str, str]:
    paths = sorted(folder.glob("*.sql"))
    return {path.stem: path.read_text().strip().removesuffix(";") for path in paths}


def _tpc(name: str, *, sqlstorm: bool = False) -> Iterator[Database]:
    suite = SUITES[name](SCALE)
    numbered = {str(number): sql for number, sql in suite.queries.items()}
    queries = _queries_in(CORPUS / "sqlstorm" / name) if sqlstorm else numbered
    yield Database(queries, files=suite.files, schema=suite.plain_schema() + INDEXES.get(name, ""))


def _application(name: str) -> Iterator[Database]:
    folder = CORPUS / "applications" / name
    yield Database(
        _queries_in(folder / "queries"),
        files={path.stem: path for path in sorted(folder.glob("tables/*.parquet"))},
        dumps=[path for path in (folder / "setup.sql", folder / "fill.sql") if path.exists()],
    )


def _workloads() -> Iterator[Workload]:
    for engine in ("postgres", "duckdb", "datafusion", "spark"):
        yield Workload(engine, "cases", partial(_cases, engine))
        for suite in SUITES:
            yield Workload(engine, suite, partial(_tpc, suite))
            analysts = partial(_tpc, suite, sqlstorm=True)
            yield Workload(engine, f"sqlstorm-{suite}", analysts, needs_corpus=True)
    for name in ("pagila", "pgexercises", "metricflow", "mimic"):
        yield Workload("postgres", name, partial(_application, name), needs_corpus=True)
    yield Workload("duckdb", "dbt-duckdb", partial(_application, "dbt-duckdb"), needs_corpus=True)


WORKLOADS = {f"{workload.engine}/{workload.name}": workload for workload in _workloads()}
