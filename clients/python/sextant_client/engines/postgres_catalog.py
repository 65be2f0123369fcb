"""Reads PostgreSQL's catalog by the queries in postgres_sql, which `sextant proxy` runs as well."""

from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from google.protobuf.json_format import MessageToJson, Parse
from psycopg import RawCursor
from sextant.v1.catalog_pb2 import EngineCatalog, Table
from sextant.v1.summary_pb2 import TableStatistics

Cursor = RawCursor[tuple[Any, ...]]


@cache
def catalog_sql(*names: str) -> str:
    folder = files(__package__) / "postgres_sql"
    return "".join((folder / f"{name}.sql").read_text() for name in names)


def declared_tables(cursor: Cursor, names: list[str] | None) -> list[Table]:
    rows = cursor.execute(catalog_sql("types", "tables"), [names, None], prepare=False)
    return [Parse(text, Table()) for (text,) in rows]


def functions(cursor: Cursor) -> EngineCatalog:
    ((text,),) = cursor.execute(catalog_sql("types", "functions"), prepare=False)
    catalog = EngineCatalog()
    catalog.CopyFrom(_parsed_functions(text))
    return catalog


@lru_cache(maxsize=1)  # there are thousands of functions, and they seldom change
def _parsed_functions(text: str) -> Any:
    return Parse(text, EngineCatalog())


def analyzed_statistics(cursor: Cursor, table: Table) -> TableStatistics | None:
    """The statistics that ANALYZE has gathered, or None if the table has never been analyzed."""
    cursor.execute(catalog_sql("statistics"), [MessageToJson(table)], prepare=False)
    return next((Parse(text, TableStatistics()) for (text,) in cursor), None)
