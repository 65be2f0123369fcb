"""The types, values and operations that random tables and queries are made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

ByKind = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Vocabulary:
    """A kind, such as "int", is a family of types whose values can be compared with one another.

    An entry that is repeated is drawn more often. In a template, {int} is a value of that kind,
    {same} one of the kind being made, and {any} one kind throughout the template.
    """

    kinds: Sequence[str]
    columns: Mapping[str, str]  # of every table, with their kinds
    sql_types: ByKind  # the first of each can be named in a cast
    literals: ByKind
    templates: ByKind
    aggregates: ByKind  # templates too; beside the standard ones


_SQL_TYPES = {
    "int": ["int", "int", "int", "bigint", "smallint"],
    "num": ["numeric(8,2)", "numeric(8,2)", "numeric(24,2)", "numeric(6,1)"],
    "text": ["text"],
    "date": ["date", "date", "timestamp"],
    "bool": ["boolean"],
}
_LITERALS = {
    "int": ["1", "2", "3", "0", "4", "5", "-1", "7", "12"],
    "num": ["1.0", "2.5", "2.0", "0.0", "-1.5", "3.0", "10.1"],
    "text": ["'a'", "'b'", "'ab'", "''", "'B'", "'a rather long text'", "'a rather long tale'"],
    "date": [f"DATE '2020-{day}'" for day in ("01-01", "01-02", "01-31", "02-29", "12-31")],
    "bool": ["TRUE", "FALSE"],
}
_TEMPLATES = {
    "int": [
        *["({int} + {int})", "({int} - {int})"] * 2,
        "({int} * {int})",
        "({int} / nullif({int}, 0))",
        "({int} % 3)",
        "(- {int})",
        "abs({int})",
        "length({text})",
        "CAST({num} AS int)",
        "CAST({int} AS bigint)",
        "CAST(extract(month FROM {date}) AS int)",
    ],
    "num": ["({num} + {int})", "({num} - {num})", "({num} * {int})", "round({num}, 0)", "{int}"],
    "text": [
        "({text} || {text})",
        "upper({text})",
        "substring({text}, 1, 2)",
        "concat({text}, {int})",
    ],
    "date": [
        "({date} + INTERVAL '1 day')",
        "({date} - INTERVAL '1 month')",
        "CAST({date} AS date)",
    ],
    "bool": [
        *["({bool} AND {bool})", "({bool} OR {bool})"] * 3,
        "(NOT {bool})",
        "({any} IS NULL)",
        "({any} IS NOT NULL)",
        "({any} IS DISTINCT FROM {any})",
        "({any} IS NOT DISTINCT FROM {any})",
        "({any} BETWEEN {any} AND {any})",
        "({any} IN ({any}, {any}, {any}))",
        "({any} NOT IN ({any}, {any}))",
        "({int} = {num})",
        "({int} < {num})",
        "(({int}, {any}) < ({int}, {any}))",
        "({bool} IS TRUE)",
        "({bool} IS NOT FALSE)",
        "({text} LIKE 'a%')",
        "({text} NOT LIKE '%_b%')",
    ],
}

STANDARD = Vocabulary(
    kinds=["int"] * 6 + ["num", "text", "text", "date", "bool"],
    columns={"k": "int", "a": "int", "b": "int", "n": "num", "s": "text", "d": "date", "f": "bool"},
    sql_types=_SQL_TYPES,
    literals=_LITERALS,
    templates=_TEMPLATES,
    aggregates={},
)
