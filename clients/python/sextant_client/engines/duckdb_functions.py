"""What DuckDB's catalog says of functions and macros."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from sextant.v1.catalog_pb2 import EngineCatalog, Function

from sextant_client.column_types import result_column
from sextant_client.engines.function_kinds import WINDOW_FUNCTIONS, is_null_over_no_rows

Overload = EngineCatalog.Overload

# The catalog lists no table function's columns. The three that are left out here are those whose
# columns Sextant already knows.
FUNCTIONS = """
SELECT DISTINCT lower(function_name), schema_name, function_type, stability, internal,
       len(parameters), return_type, macro_definition
FROM duckdb_functions()
WHERE function_type <> 'pragma'
  AND NOT (function_type = 'table' AND function_name IN ('generate_series', 'range', 'unnest'))
ORDER BY ALL"""

# Table functions whose columns depend neither on their arguments nor on any table.
DESCRIBABLE = r"""
SELECT 'json_each' UNION SELECT 'json_tree' UNION
SELECT lower(function_name) FROM duckdb_functions()
WHERE function_type = 'table_macro' AND NOT internal
GROUP BY 1
HAVING NOT bool_or(regexp_matches(macro_definition, '[ .]\*(,| [A-Z])|COLUMNS\(|PIVOT'))"""

# A hash of all the user's macros, computed as the guard computes it.
DIGEST = """
SELECT md5(list_sort(list(concat_ws(' ', schema_name, function_name, parameters,
                                    macro_definition)))::text)
FROM duckdb_functions() WHERE NOT internal"""

_KINDS = {"aggregate": EngineCatalog.KIND_AGGREGATE, "scalar": EngineCatalog.KIND_SCALAR}
_CALL = re.compile(r"""'[^']*'|"?(\w+)"?\(""")


def overloads(rows: Iterable[tuple[Any, ...]]) -> Iterator[Overload]:
    functions, macros = [], []
    for name, schema, kind, stability, built_in, count, result, definition in rows:
        overload = Overload(name=name, schema=schema, built_in=built_in, arguments=count)
        overload.kind = _KINDS.get(kind, EngineCatalog.KIND_TABLE)
        if name in WINDOW_FUNCTIONS and built_in:
            overload.kind = EngineCatalog.KIND_WINDOW
        is_volatile = stability == "VOLATILE" or overload.kind == EngineCatalog.KIND_TABLE
        overload.volatility = (
            Function.VOLATILITY_VOLATILE if is_volatile else Function.VOLATILITY_STABLE
        )
        overload.null_over_no_rows = is_null_over_no_rows(overload)
        if kind == "macro":
            macros.append((overload, definition))
            continue
        if kind in _KINDS:
            overload.results.append(result_column("", result))
        functions.append(overload)
    yield from functions
    yield from _classified(macros, functions)


def _is_subquery(body: str) -> bool:
    return body.startswith("(SELECT ") and body.endswith(")")


def _classified(
    macros: list[tuple[Overload, str]], functions: list[Overload]
) -> Iterator[Overload]:
    """Infers each macro's kind and volatility from its body: one that calls sum is an aggregate.

    A macro is left out if it calls a window function or unnest, has an aggregate beside a subquery,
    or is not an aggregate but shares its name with one. Its kind is then unknown, and Sextant
    refuses it.
    """
    callable_here = [each for each in functions if each.kind != EngineCatalog.KIND_TABLE]
    aggregates = {f.name for f in callable_here if f.kind == EngineCatalog.KIND_AGGREGATE}
    volatile = {f.name for f in callable_here if f.volatility == Function.VOLATILITY_VOLATILE}
    unknown = {"unnest", *WINDOW_FUNCTIONS}
    bodies = [(macro.name, body, set(_CALL.findall(body.lower()))) for macro, body in macros]
    size = None
    while size != (size := len(aggregates) + len(volatile) + len(unknown)):
        for name, body, called in bodies:
            if called & volatile:
                volatile.add(name)
            if _is_subquery(body):
                continue
            if called & unknown or " OVER " in body or (called & aggregates and "SELECT " in body):
                unknown.add(name)
            elif called & aggregates:
                aggregates.add(name)
    unknown |= {
        name
        for name, body, called in bodies
        if name in aggregates and (_is_subquery(body) or not called & aggregates)
    }
    while (
        callers := {
            name for name, body, called in bodies if called & unknown and not _is_subquery(body)
        }
        - unknown
    ):
        unknown |= callers
    for macro, _ in macros:
        is_aggregate = macro.name in aggregates
        macro.kind = EngineCatalog.KIND_AGGREGATE if is_aggregate else EngineCatalog.KIND_SCALAR
        is_volatile = macro.name in volatile
        macro.volatility = (
            Function.VOLATILITY_VOLATILE if is_volatile else Function.VOLATILITY_STABLE
        )
        if macro.name not in unknown:
            yield macro
