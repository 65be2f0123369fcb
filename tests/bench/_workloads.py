"""The workloads that engines are timed on: tables, and each query with several sets of literals."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, partial
from pathlib import Path
from random import Random

import duckdb

from tests.support import tpc
from tests.support.paths import CACHE, CORPUS

NAMES = ("tpch", "tpcds", "sqlstorm-tpch", "sqlstorm-tpcds", "market")
VARIANTS = 5  # sets of literals
MARKET = Path(__file__).parent / "market"

_COMPARED = re.compile(r"(\w+)(\s*(=|<=|>=|<|>)\s*)('[^']*'|\d+(?:\.\d+)?)(?![\w.])")
_DATE = re.compile(r"'(\d{4}-\d\d-\d\d)'")
_DRAWN = re.compile(r"\{(\w+)\.(\w+)\}")


@dataclass(frozen=True)
class Workload:
    suite: tpc.Suite
    schema: str  # for PostgreSQL, with primary keys and an index on each foreign key
    queries: dict[int, list[str]]


def workload(name: str, scale: float) -> Workload:
    if name == "market":
        return _market(scale)
    tables = name.removeprefix("sqlstorm-")
    suite = getattr(tpc, tables)(scale)
    queries = (
        suite.queries if name == tables else tpc.numbered_queries(CORPUS / "sqlstorm" / tables)
    )
    if not queries:
        raise SystemExit(f"SQLStorm's queries are not in {CORPUS}")
    schema = (
        _with_indexes(re.sub(r" DISTRIBUTED BY \(\w+\)", "", suite.schema()))
        if tables == "tpch"
        else _tpcds_schema(suite)
    )
    literals = Literals(suite)
    return Workload(
        suite,
        schema,
        {
            number: [literals.varied(sql, n) for n in range(VARIANTS)]
            for number, sql in queries.items()
        },
    )


def _with_indexes(schema: str) -> str:
    """The references themselves go, since checking them would only slow the load."""
    indexes = [
        f"CREATE INDEX ON {table} ({column or columns});"
        for table, body in re.findall(r"CREATE TABLE (\w+) \((.*?)\);", schema, re.DOTALL)
        for column, columns in re.findall(
            r"(\w+) \w*int\w*(?: NOT NULL)? REFERENCES|FOREIGN KEY \((.*?)\)", body
        )
    ]
    return re.sub(r",\s*FOREIGN KEY .*| REFERENCES \w+", "", schema) + "\n".join(indexes)


def _tpcds_schema(suite: tpc.Suite) -> str:
    """A dimension's key is its first column, and every other column named _sk is a foreign key."""
    statements = [suite.plain_schema()]
    for table, body in re.findall(r"CREATE TABLE (\w+) \((.*)\);", suite.plain_schema()):
        references = re.findall(r"\w+_sk\b", body)
        if table == "inventory":
            key = references
        elif table.endswith(("_sales", "_returns")):
            key = re.findall(r"\w+_(?:item_sk|ticket_number|order_number)\b", body)
        else:
            key = references[:1]
        statements.append(f"ALTER TABLE {table} ADD PRIMARY KEY ({', '.join(key)});")
        statements += [
            f"CREATE INDEX ON {table} ({each});" for each in references if each != key[0]
        ]
    return "\n".join(statements)


class Literals:
    """Moves those that a query compares with a column, and its dates. Equal ones move alike."""

    def __init__(self, suite: tpc.Suite) -> None:
        self._db = suite.in_duckdb()
        self._tables = dict(
            self._db.execute(
                "SELECT column_name, table_name FROM duckdb_columns() WHERE NOT internal"
            ).fetchall()
        )
        self._values = cache(self._distinct)

    def _distinct(self, column: str) -> list[str]:
        table = self._tables[column]
        query = f"SELECT DISTINCT {column} FROM {table} WHERE {column} IS NOT NULL ORDER BY 1"
        return [str(value) for (value,) in self._db.execute(query).fetchall()]

    def varied(self, sql: str, variant: int) -> str:
        step = (0, 1, -1, 2, -2)[variant]
        sql = _COMPARED.sub(partial(self._moved, step), sql)
        return _DATE.sub(lambda day: f"'{date.fromisoformat(day[1]) + timedelta(11 * step)}'", sql)

    def _moved(self, step: int, found: re.Match[str]) -> str:
        column, literal, is_text = found[1].lower(), found[4], found[4].startswith("'")
        if column not in self._tables or _DATE.fullmatch(literal) or step == 0:
            return found[0]
        if found[3] != "=" and not is_text and "year" not in column:
            literal = f"{float(literal) * (1 + step / 20):.{len(literal.partition('.')[2])}f}"
        elif (value := literal.strip("'")) in (values := self._values(column)):
            # A year stays among those that have sales.
            place = values.index(value) + (max(-1, min(step, 1)) if "year" in column else step)
            other = values[place % len(values)]
            literal = "'" + other.replace("'", "''") + "'" if is_text else other
        return found[1] + found[2] + literal


def _market(scale: float) -> Workload:
    folder = CACHE / "data" / f"market-{scale:g}"
    script = (MARKET / "rows.sql").read_text()
    if not (folder / "rows.sql").exists() or (folder / "rows.sql").read_text() != script:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        with duckdb.connect() as db:
            db.execute(f"SET VARIABLE scale = {scale}; {script}")
            for (table,) in db.execute("SHOW TABLES").fetchall():
                db.table(table).write_parquet(str(folder / f"{table}.parquet"))
        (folder / "rows.sql").write_text(script)
    suite = tpc.Suite(folder, MARKET / "schema.sql")
    templates = re.sub(r"--.*", "", (MARKET / "queries.sql").read_text()).split(";")[:-1]
    with suite.in_duckdb() as db:
        queries = {
            number: list(_filled(db, sql.strip(), Random(number)))
            for number, sql in enumerate(templates, 1)
        }
    return Workload(suite, _with_indexes(suite.schema()), queries)


def _filled(db: duckdb.DuckDBPyConnection, template: str, random: Random) -> Iterator[str]:
    def value(place: float, found: re.Match[str]) -> str:
        table, column = found.groups()
        row = f"1 + floor({place}::double * (SELECT max(id) FROM {table}))"
        ((drawn,),) = db.execute(f"SELECT {column} FROM {table} WHERE id = {row}").fetchall()
        return f"DATE '{drawn}'" if isinstance(drawn, date) else repr(drawn)

    for _ in range(VARIANTS):
        yield _DRAWN.sub(partial(value, random.random()), template)
