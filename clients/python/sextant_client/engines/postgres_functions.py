"""What PostgreSQL's catalog says of functions: its own, those of extensions, and the user's."""

from collections.abc import Iterator
from typing import Any

from psycopg import Cursor
from sextant.v1.catalog_pb2 import EngineCatalog, Function, Table

from sextant_client.column_types import result_column

_SIGNATURE = (
    "concat_ws(' ', p.oid, p.prokind, p.proretset, p.provolatile, p.proisstrict, p.prorettype)"
)

# Objects that initdb made have ids below 16384. An aggregate's state starts as NULL unless it has
# an initial value, and a strict final function leaves it so.
_FUNCTIONS = f"""
SELECT CASE WHEN p.oid >= 16384 THEN {_SIGNATURE} END,
       p.proname, n.nspname, p.prokind, p.proretset, p.provolatile,
       p.proisstrict AND p.provariadic = 0, p.oid < 16384, p.pronargs,
       CASE WHEN p.oid < 16384 THEN a.aggkind <> 'h' AND p.proname !~ 'count$'
            ELSE a.agginitval IS NULL AND (a.aggfinalfn = 0 OR final.proisstrict) END,
       CASE WHEN p.proargmodes && '{{o,b,t}}' THEN ARRAY(
              SELECT ARRAY[coalesce(name, ''), format_type(type, NULL)]
              FROM unnest(p.proargnames, p.proallargtypes, p.proargmodes) AS o (name, type, mode)
              WHERE mode IN ('o', 'b', 't'))
            WHEN t.typtype = 'c' THEN ARRAY(
              SELECT ARRAY[attname::text, format_type(atttypid, atttypmod)] FROM pg_attribute
              WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
            WHEN t.typname <> 'record' THEN ARRAY[ARRAY['', format_type(t.oid, NULL)]] END
FROM pg_proc AS p
JOIN pg_namespace AS n ON n.oid = p.pronamespace
JOIN pg_type AS t ON t.oid = p.prorettype
LEFT JOIN pg_aggregate AS a ON a.aggfnoid = p.oid
LEFT JOIN pg_proc AS final ON final.oid = a.aggfinalfn
WHERE p.prokind <> 'p' AND t.typname NOT IN ('internal', 'trigger', 'event_trigger')
  AND 'internal'::regtype <> ALL (p.proargtypes)
ORDER BY p.oid"""

# Sextant knows PostgreSQL's own.
_OPERATORS = f"""
SELECT {_SIGNATURE}, oprname, provolatile, proisstrict, pronargs
FROM pg_operator AS o JOIN pg_proc AS p ON p.oid = oprcode WHERE o.oid >= 16384 ORDER BY o.oid"""

_KINDS = {
    "f": EngineCatalog.KIND_SCALAR,
    "a": EngineCatalog.KIND_AGGREGATE,
    "w": EngineCatalog.KIND_WINDOW,
}
_VOLATILITIES = {
    "i": Function.VOLATILITY_IMMUTABLE,
    "s": Function.VOLATILITY_STABLE,
    "v": Function.VOLATILITY_VOLATILE,
}


def _result(name: str, type_name: str) -> Table.Column:
    """A value of a type without a name could be a row, which JSON never is."""
    column = result_column(name, type_name)
    if type_name in ("json", "jsonb"):
        column.opaque_type = type_name
    return column


def overloads(cursor: Cursor[tuple[Any, ...]]) -> Iterator[EngineCatalog.Overload]:
    for signature, *row in cursor.execute(_FUNCTIONS, prepare=False):
        name, schema, kind, gives_rows, volatility, strict, built_in, count, null, results = row
        yield EngineCatalog.Overload(
            name=name,
            schema=schema,
            kind=EngineCatalog.KIND_SET_RETURNING if gives_rows else _KINDS[kind],
            volatility=_VOLATILITIES[volatility],
            strict=strict,
            built_in=built_in,
            null_over_no_rows=bool(null),
            arguments=count,
            results=[_result(*result) for result in results or ()],
            signature=signature,
        )
    for signature, symbol, volatility, strict, count in cursor.execute(_OPERATORS, prepare=False):
        yield EngineCatalog.Overload(
            name=symbol,
            kind=EngineCatalog.KIND_SCALAR,
            volatility=_VOLATILITIES[volatility],
            strict=strict,
            arguments=count,
            signature=signature,
        )
