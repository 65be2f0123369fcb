"""Maps the types of Arrow and of SQL engines to Sextant's. A column of any other type is opaque."""

import re

import pyarrow as pa
from sextant.v1 import types_pb2 as types
from sextant.v1.catalog_pb2 import Table
from sextant.v1.types_pb2 import DataType, QualifiedName

from sextant_client.names import parse_name

MAX_DECIMAL_DIGITS = 38

ARROW_TYPES = {
    types.TYPE_ID_BOOL: pa.bool_(),
    types.TYPE_ID_INT16: pa.int16(),
    types.TYPE_ID_INT32: pa.int32(),
    types.TYPE_ID_INT64: pa.int64(),
    types.TYPE_ID_FLOAT32: pa.float32(),
    types.TYPE_ID_FLOAT64: pa.float64(),
    types.TYPE_ID_STRING: pa.large_string(),
    types.TYPE_ID_BINARY: pa.large_binary(),
    types.TYPE_ID_DATE: pa.date32(),
    types.TYPE_ID_TIME: pa.time64("us"),
    types.TYPE_ID_TIMESTAMP: pa.timestamp("us"),
    types.TYPE_ID_TIMESTAMP_TZ: pa.timestamp("us", "UTC"),
}

# Patterns for type names as engines and Arrow print them, in lower case, without lengths or units.
_SQL_SPELLINGS = {
    types.TYPE_ID_BOOL: "boolean",
    types.TYPE_ID_INT16: "smallint|tinyint|utinyint",
    types.TYPE_ID_INT32: "integer|int|usmallint",
    types.TYPE_ID_INT64: "bigint|uinteger",
    types.TYPE_ID_FLOAT32: "real|float",
    types.TYPE_ID_FLOAT64: "double precision|double",
    types.TYPE_ID_STRING: "text|character varying|character|bpchar|varchar|char|string",
    types.TYPE_ID_BINARY: "bytea|blob|binary",
    types.TYPE_ID_DATE: "date",
    types.TYPE_ID_TIME: "time|time without time zone",
    types.TYPE_ID_TIMESTAMP: "timestamp|timestamp without time zone|timestamp_(ntz|s|ms)",
    types.TYPE_ID_TIMESTAMP_TZ: "timestamp with time zone",
    types.TYPE_ID_INTERVAL: "interval",
}
_ARROW_SPELLINGS = {
    types.TYPE_ID_BOOL: "bool",
    types.TYPE_ID_INT16: "int16|u?int8",
    types.TYPE_ID_INT32: "int32|uint16",
    types.TYPE_ID_INT64: "int64|uint32",
    types.TYPE_ID_FLOAT32: "float|halffloat",
    types.TYPE_ID_FLOAT64: "double",
    types.TYPE_ID_STRING: "(large_)?string(_view)?|null",
    types.TYPE_ID_BINARY: "(large_|fixed_size_)?binary(_view)?",
    types.TYPE_ID_DATE: "date32|date64",
    types.TYPE_ID_TIME: "time32|time64",
    types.TYPE_ID_TIMESTAMP: "timestamp",
    types.TYPE_ID_INTERVAL: "duration|month_day_nano_interval",
}
_UNSIGNED_BIGINT = (20, 0)
_UNLIMITED_NUMERIC = (MAX_DECIMAL_DIGITS, 10)
_POSTGRES_ALIASES = {
    "bool": "boolean",
    **dict.fromkeys(("int2", "smallserial"), "smallint"),
    **dict.fromkeys(("int4", "serial"), "integer"),
    **dict.fromkeys(("int8", "bigserial"), "bigint"),
    "float4": "real",
    **dict.fromkeys(("float8", "float"), "double precision"),
    "decimal": "numeric",
    "timestamptz": "timestamp with time zone",
}


def postgres_type_name(written: str) -> str:
    """The name under which PostgreSQL's catalog shows a type, such as integer for int4."""
    return _POSTGRES_ALIASES.get(written.lower(), written)


def sql_column(name: str, type_name: str, *, not_null: bool = False) -> Table.Column:
    spelling = type_name.lower()
    if sized := re.fullmatch(r"(?:numeric|decimal)\((\d+)(?:, ?(\d+))?\)", spelling):
        known = _decimal(int(sized[1]), int(sized[2] or 0))
    elif spelling in ("numeric", "ubigint"):
        known = _decimal(*(_UNLIMITED_NUMERIC if spelling == "numeric" else _UNSIGNED_BIGINT))
    else:
        known = _spelt(re.sub(r"\(\d+\)", "", spelling), _SQL_SPELLINGS)
    column = _column(name, known, type_name, not_null)
    column.engine_type = type_name if known is not None else ""
    column.padded = re.fullmatch(r"(character|char|bpchar)(\(\d+\))?", spelling) is not None
    return column


def result_column(name: str, type_name: str | None) -> Table.Column:
    """Declares a function's result column.

    It is opaque if the type's name does not fully determine the type, as with a decimal.
    """
    column = sql_column(name, type_name or "")
    if column.type.id in (types.TYPE_ID_OPAQUE, types.TYPE_ID_DECIMAL):
        return _column(name, None, "", not_null=False)
    return column


def table_of(name: str | QualifiedName, schema: pa.Schema) -> Table:
    """A declaration with these columns, to which keys and a distribution can be added."""
    name = parse_name(name) if isinstance(name, str) else name
    return Table(name=name, columns=map(_arrow_column, schema))


def _arrow_column(field: pa.Field) -> Table.Column:
    """The column is always nullable, since one file or batch cannot speak for the whole table."""
    kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
    if isinstance(kind, pa.BaseExtensionType):
        kind = pa.string() if kind == pa.uuid() else kind.storage_type
    if pa.types.is_decimal(kind):
        known = _decimal(kind.precision, kind.scale)
    elif kind == pa.uint64():
        known = _decimal(*_UNSIGNED_BIGINT)
    elif pa.types.is_timestamp(kind) and kind.tz:
        known = DataType(id=types.TYPE_ID_TIMESTAMP_TZ)
    else:
        known = _spelt(str(kind).partition("[")[0], _ARROW_SPELLINGS)
    return _column(field.name, known, str(kind), not_null=False)


def _decimal(precision: int, scale: int) -> DataType | None:
    if not 0 <= scale <= precision <= MAX_DECIMAL_DIGITS:
        return None
    return DataType(id=types.TYPE_ID_DECIMAL, precision=precision, scale=scale)


def _spelt(spelling: str, patterns: dict[types.TypeId, str]) -> DataType | None:
    matches = (kind for kind, pattern in patterns.items() if re.fullmatch(pattern, spelling))
    return next((DataType(id=kind) for kind in matches), None)


def _column(name: str, known: DataType | None, spelling: str, not_null: bool) -> Table.Column:
    if known is not None:
        return Table.Column(name=name, type=known, not_null=not_null)
    opaque = DataType(id=types.TYPE_ID_OPAQUE)
    return Table.Column(name=name, type=opaque, opaque_type=spelling, not_null=not_null)
