"""Draws types, collations, functions and operators from an engine's own catalog.

Nothing is known of them beforehand. Each is tried on a few values, and kept if the engine takes it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from sextant.v1.catalog_pb2 import EngineCatalog, Function
from sextant_client.engines import engine_of

from tests.same_engine.answers import Answer
from tests.same_engine.sessions import Session
from tests.same_engine.workloads import Database
from tests.sql.random_vocabulary import STANDARD, Vocabulary


@dataclass(frozen=True)
class Catalog:
    """How to list what an engine has. Spark and DataFusion have no table of their types."""

    types: str
    collations: str = ""
    operators: str = "VALUES ('&'), ('|'), ('^'), ('%'), ('/'), ('||')"
    script: str = ""  # adds a user's own
    probes: int = 300  # of calls, for each vocabulary


CATALOGS = {
    "postgres": Catalog(
        types="""SELECT format_type(oid, NULL) FROM pg_type
                 WHERE typtype IN ('b', 'd', 'e', 'm', 'r') AND typname !~ '^_?(reg|pg_|(bp)?char$)'
                   AND (typcategory <> 'A' OR typname IN ('_int4', '_text', '_numeric'))
                   AND typnamespace::regnamespace::text <> 'information_schema'
                 UNION VALUES ('char(20)'), ('varchar(30)'), ('timestamp(0)'), ('pair')
                 ORDER BY 1""",
        collations="""SELECT quote_ident(collname) FROM pg_collation
                      WHERE collname ~ '^(C|caseless|ucs_basic|(de|sv|tr)-x-icu)$' ORDER BY 1""",
        operators="SELECT oprname FROM pg_operator WHERE oprkind = 'b' ORDER BY 1",
        script="""CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE EXTENSION ltree;
                  CREATE TYPE grade AS ENUM ('b', 'a', 'B', '');
                  CREATE TYPE pair AS (x int, y numeric);
                  CREATE DOMAIN amount AS numeric; CREATE DOMAIN counter AS int;
                  CREATE COLLATION caseless
                    (provider = icu, locale = 'und-u-ks-level2', deterministic = false);""",
        probes=1500,
    ),
    "duckdb": Catalog(
        types="""SELECT DISTINCT logical_type FROM duckdb_types()
                 WHERE logical_type <> 'VARIANT' -- on which some of its functions crash
                 UNION
                 VALUES ('int[]'), ('text[]'), ('json'), ('grade'), ('struct(x int, y double)')
                 ORDER BY 1""",
        collations="""SELECT collname FROM pragma_collations()
                      WHERE collname SIMILAR TO 'no.+|nfc|de|sv|tr' ORDER BY 1""",
        operators="""SELECT function_name FROM duckdb_functions()
                     WHERE function_name SIMILAR TO '\\W+' ORDER BY 1""",
        script="CREATE TYPE grade AS ENUM ('b', 'a', 'B', '');",
    ),
    "datafusion": Catalog(
        types="""VALUES ('tinyint'), ('int unsigned'), ('bigint unsigned'), ('real'), ('double'),
                        ('decimal(38,10)'), ('time'), ('interval'), ('bytea'), ('timestamptz')"""
    ),
    "spark": Catalog(
        types="""VALUES ('tinyint'), ('float'), ('double'), ('decimal(38,10)'), ('binary'),
                        ('timestamp_ntz'), ('interval year'), ('interval hour to minute')""",
        collations="""SELECT name FROM collations()
                      WHERE name RLIKE '^(UTF8_LCASE|UNICODE(_CI)?|sv)$' ORDER BY 1""",
        probes=40,
    ),
}

# Each type has those of these values that it can read. Several are equal without being the same.
SPELLINGS = (
    *("a", "b", "B", "", "a.b", "1", "1.0", "2.5", "-3", "101", "10.0.0.1", "10.0.0.0/8"),
    *("12:00", "12:00+01", "11:00+00", "1 day", "24 hours", "1 month", "2020-01-01", "2020-01-31"),
    *("{1,2}", "{1.0,2}", "{3}", "[1,2]", "[]", "[1,3)", "{[1,3)}", "(1,2)", "(1,2.0)", "a=>1"),
    *('{"x": 1, "y": 2}', '{"x": 1.0, "y": 2}', "[2020-01-01,2020-02-01)", "08:00:2b:01:02:03"),
    *(f"{digit * 8}-0000-4000-8000-000000000000" for digit in "1af"),
)
STANDARD_KINDS = {
    "int": r"u?(tiny|small|big|huge)?int(eger|\d+)?( unsigned)?|counter",
    "num": r"(numeric|decimal\d*)(\(.*\))?|real|float|double( precision)?|amount",
    "text": r"text|citext|bpchar|name|(large_)?string(_view)?|(var)?char(acter)?( varying)?(\(.*)?",
    "date": r"date(32.*)?|timestamp.*",
    "bool": r"bool(ean)?",
}
# Their value depends on the moment, the session or the order of the rows.
UNREPEATABLE = re.compile(
    r"pg_.*|txid.*|current.*|.*(now|time(stamp)?|today|stats|user)|age|ago|.*(first|last|any).*"
    r"|.*(approx|sketch|quantile|hll|mode|arbitrary|_by|arg_?m|histogram|list|collect|_agg).*"
    r"|group_concat|.*_to_xml.*|error|sleep.*"
)
LONGEST_VALUE = 60
LARGEST_NUMBER = 10_000


class Explorer:
    def __init__(self, engine: str, session: Session) -> None:
        self._session = session
        self._catalog = catalog = CATALOGS[engine]
        self._text = "string" if engine == "spark" else "text"
        session.open(Database({}, catalog.script))
        self._collations = self._names(catalog.collations) if catalog.collations else []
        self._operators = self._names(catalog.operators)
        functions = engine_of(session.connection).functions()
        assert functions is not None
        self._functions = [
            each
            for each in functions.overloads
            if each.kind in (EngineCatalog.KIND_SCALAR, EngineCatalog.KIND_AGGREGATE)
            and each.volatility != Function.VOLATILITY_VOLATILE
            and each.name.isidentifier()
            and not UNREPEATABLE.fullmatch(each.name)
        ]
        self._standard: dict[str, list[str]] = defaultdict(list)
        self._own: dict[str, list[str]] = {}  # each type's literals
        for name in self._names(catalog.types):
            if kind := _standard_kind(name):
                values = STANDARD.literals[kind]
                if all(self._try(f"SELECT CAST({value} AS {name})") for value in values):
                    self._standard[kind].append(name)
            elif len(literals := [*self._literals_of(name)]) > 1:
                self._own[name] = literals

    def draw(self, random: Random) -> Vocabulary:
        own = dict(zip("xy", random.sample(sorted(self._own), 2), strict=True))
        types = {kind: [name] for kind, name in own.items()}
        for kind, names in STANDARD.sql_types.items():
            types[kind] = [self._text] if kind == "text" else [*names]
            types[kind] += random.choices(self._standard[kind] or types[kind], k=2)
        templates = {kind: [*STANDARD.templates.get(kind, ["{same}"])] for kind in types}
        templates["text"] += [f"CAST({{{kind}}} AS {self._text})" for kind in ("num", *own)]
        for kind, names in types.items():
            templates[kind].append(f"CAST({{same}} AS {names[-1]})")
        if self._collations:
            collation = random.choice(self._collations)
            types["text"].append(f"{self._text} COLLATE {collation}")
            templates["text"].append(f"({{text}} COLLATE {collation})")
        literals = {**STANDARD.literals, **{kind: self._own[name] for kind, name in own.items()}}
        literals["num"] = [*literals["num"], "1.00", "2"]
        literals["text"] = [*literals["text"], "'A'", "'a '", "'ä'"]
        words = Vocabulary(
            kinds=[*STANDARD.kinds, "num", *own],
            columns={**STANDARD.columns, **{kind: kind for kind in own}},
            sql_types=types,
            literals=literals,
            templates=templates,
            aggregates={},
        )
        return self._with_calls(words, random)

    def _with_calls(self, words: Vocabulary, random: Random) -> Vocabulary:
        templates = {kind: [*known] for kind, known in words.templates.items()}
        aggregates: dict[str, list[str]] = defaultdict(list)
        own_kinds = {self._type_of(words.literals[kind][0]): kind for kind in "xy"}
        for _ in range(self._catalog.probes):
            function = random.choice(self._functions)
            count = min(function.arguments or random.choice([1, 1, 2]), 3)
            is_operator = random.random() < 0.15
            kinds = random.choices(sorted(words.literals), k=2 if is_operator else count)
            holes = [f"{{{kind}}}" for kind in kinds]
            template = f"{function.name}({', '.join(holes)})"
            if is_operator:
                template = f"({holes[0]} {random.choice(self._operators)} {holes[1]})"
            if result := self._result_type(template, kinds, words):
                is_aggregate = function.kind == EngineCatalog.KIND_AGGREGATE and not is_operator
                if kind := own_kinds.get(result) or _standard_kind(result):
                    (aggregates if is_aggregate else templates)[kind].append(template)
        return replace(words, templates=templates, aggregates=aggregates)

    def _result_type(self, template: str, kinds: list[str], words: Vocabulary) -> str | None:
        """None unless the call gives a small value for every choice of literals."""
        sources = (
            f"(VALUES {', '.join(f'({value})' for value in words.literals[kind])}) t{n} (v)"
            for n, kind in enumerate(kinds)
        )
        call = re.sub(r"{\w+}", "{}", template).format(*(f"t{n}.v" for n in range(len(kinds))))
        answer = self._try(f"SELECT {call} FROM {', '.join(sources)}")
        if answer is None or any(_is_large(value or "") for (value,) in answer.rows):
            return None
        return answer.types[0]

    def _literals_of(self, type_name: str) -> Iterator[str]:
        """Queries sort and group by any value, so the type must have an order."""
        for spelling in SPELLINGS:
            literal = f"CAST('{spelling}' AS {type_name})"
            if self._try(f"SELECT {literal} AS v ORDER BY 1"):
                yield literal

    def _type_of(self, value: str) -> str:
        return self._session.answer(f"SELECT {value}").types[0]

    def _names(self, sql: str) -> list[str]:
        return [str(name) for (name,) in self._session.answer(sql).rows]

    def _try(self, sql: str) -> Answer | None:
        try:
            return self._session.answer(sql)
        except Exception:  # DataFusion raises no class of its own
            return None


def _standard_kind(type_name: str) -> str | None:
    patterns = STANDARD_KINDS.items()
    return next((kind for kind, each in patterns if re.fullmatch(each, type_name.lower())), None)


def _is_large(value: str) -> bool:
    is_number = re.fullmatch(r"-?\d+(\.\d+)?(e\+?\d+)?|-?inf.*|nan", value.lower())
    return len(value) > LONGEST_VALUE or bool(is_number and not abs(float(value)) < LARGEST_NUMBER)
