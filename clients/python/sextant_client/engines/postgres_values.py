"""Parameters on their way to PostgreSQL, and results on their way back."""

import re
from collections.abc import Mapping
from typing import Any

import psycopg
import pyarrow as pa
from psycopg.adapt import Transformer
from psycopg.pq.abc import PGresult

from sextant_client.column_types import ARROW_TYPES, postgres_type_name, sql_column
from sextant_client.errors import SextantError
from sextant_client.queries import Description, Parameters, Query

_PLACEHOLDER = re.compile(r"%(?:\(([^)]+)\))?(.)", re.DOTALL)


def numbered(sql: str, parameters: Parameters) -> Query:
    """Turns %s and %(name)s into $1, as psycopg does: within strings too."""
    if parameters is None:
        return Query(sql)
    keys: dict[Any, int] = {}

    def number(found: re.Match[str]) -> str:
        if found[0] == "%%":
            return "%"
        if found[2] != "s" or isinstance(parameters, Mapping) != bool(found[1]):
            raise SextantError("UNIMPLEMENTED", f"the placeholder {found[0]} is not supported")
        return f"${keys.setdefault(found[1] or len(keys), len(keys) + 1)}"

    text = _PLACEHOLDER.sub(number, sql)
    if not isinstance(parameters, Mapping):
        if len(keys) != len(parameters):
            raise ValueError("the parameters do not match the placeholders")
        return Query(text, list(parameters))
    return Query(text, [parameters[name] for name in keys])


def description_of(connection: psycopg.Connection[Any], result: PGresult) -> Description:
    def type_of(column: int) -> str:
        oid, modifier = result.ftype(column), result.fmod(column)
        known = connection.adapters.types.get(oid)
        return known.get_type_display(oid=oid, fmod=modifier) if known else f"type {oid}"

    columns = range(result.nfields)
    return Description(
        [(result.fname(column) or b"").decode(connection.info.encoding) for column in columns],
        [type_of(column) for column in columns],
        [result.param_type(number) for number in range(result.nparams)],
    )


def table_of_result(connection: psycopg.Connection[Any], result: PGresult) -> pa.Table:
    description = description_of(connection, result)
    transformer = Transformer(connection)
    transformer.set_pgresult(result)
    rows = transformer.load_rows(0, result.ntuples, tuple)
    columns = []
    for position, type_name in enumerate(description.types):
        column = _as_arrow([row[position] for row in rows], type_name)
        columns.append(
            pa.array(texts_of(connection, result, position), pa.string())
            if column is None
            else column
        )
    return pa.table(columns, names=description.names)


def texts_of(
    connection: psycopg.Connection[Any], result: PGresult, column: int
) -> list[str | None]:
    values = (result.get_value(row, column) for row in range(result.ntuples))
    encoding = connection.info.encoding
    return [None if value is None else bytes(value).decode(encoding) for value in values]


def _as_arrow(values: list[Any], type_name: str) -> pa.Array | None:
    """Converts a column to Arrow, or returns None if no Arrow type holds its values exactly."""
    if type_name.startswith(("json", "timetz")):
        return None
    kind = ARROW_TYPES.get(sql_column("", postgres_type_name(type_name)).type.id)
    try:
        return pa.array(values, pa.string() if kind == pa.large_string() else kind)
    except (pa.ArrowException, TypeError, OverflowError):
        return None
