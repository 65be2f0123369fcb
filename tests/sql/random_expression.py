"""Random expressions that cannot fail, so that no order of evaluation shows in an answer."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from tests.sql.random_schema import Column
from tests.sql.random_vocabulary import STANDARD, Vocabulary
from tests.sql.syntax_tree import Node, listed, node

COMPARISONS = ["=", "=", "=", "<>", "<", "<=", ">", ">="]

ANY_KIND = [
    "coalesce({same}, {same})",
    "nullif({same}, {same})",
    "CASE WHEN {bool} THEN {same} ELSE {same} END",
    "CASE WHEN {bool} THEN {same} WHEN {bool} THEN {same} END",
    "CASE {int} WHEN {int} THEN {same} END",
    "greatest({same}, {same})",
]
REPEATING = [
    "CASE {} WHEN 0 THEN {} WHEN 1 THEN 2 WHEN 2 THEN 0 ELSE {} END",
    "nullif(nullif({}, {} + 5), {} - 5)",
    "CASE WHEN {} BETWEEN SYMMETRIC 1 AND {} THEN {} ELSE 1 END",
]
NESTED_CHANCE = 0.03


@dataclass(frozen=True)
class Scope:
    columns: Sequence[Column] = ()
    outer: Sequence[Column] = ()
    # Makes a subquery expression of a kind, where one is allowed.
    subquery: Callable[[str, "Scope"], Node] | None = None

    def without_subqueries(self) -> "Scope":
        return Scope(self.columns, self.outer)


class Expressions:
    def __init__(self, random: Random, words: Vocabulary = STANDARD) -> None:
        self.random = random
        self.words = words

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def kind(self) -> str:
        return self.random.choice(self.words.kinds)

    def literal(self, kind: str) -> Node:
        if self.chance(0.06):
            return node(kind, f"CAST(NULL AS {self.words.sql_types[kind][0]})")
        return node(kind, self.random.choice(self.words.literals[kind]))

    def column(self, kind: str, columns: Sequence[Column]) -> Node:
        """A literal, if there is no column of the kind."""
        names = [column.name for column in columns if column.kind == kind]
        return node(kind, self.random.choice(names)) if names else self.literal(kind)

    def value(self, kind: str, scope: Scope, depth: int = 2) -> Node:
        if scope.subquery and self.chance(0.25 if kind == "bool" else 0.04):
            return scope.subquery(kind, scope)
        if kind == "bool" and self.chance(0.55 if depth > 0 else 0.9):
            return self._comparison(scope, depth - 1)
        if depth > 0 and (kind == "bool" or self.chance(0.3)):
            return self._operation(kind, scope, depth - 1)
        if self.chance(0.15):
            return self.literal(kind)
        return self.column(kind, scope.outer if scope.outer and self.chance(0.2) else scope.columns)

    def link(self, left: Sequence[Column], right: Sequence[Column]) -> Node:
        """A condition between two relations: mostly an equality."""
        shared = {column.kind for column in left} & {column.kind for column in right}
        kind = self.random.choice(
            [kind for kind in self.words.kinds if kind in shared] or self.words.kinds
        )
        operator = self.random.choice(["="] * 12 + ["<", ">=", "<>", "IS NOT DISTINCT FROM"])
        sides = [
            self.value(kind, Scope(columns), 1) if self.chance(0.15) else self.column(kind, columns)
            for columns in (left, right)
        ]
        return node("bool", f"({{}} {operator} {{}})", *sides)

    def aggregate(self, kind: str, scope: Scope, *, windowed: bool = False) -> Node:
        """Its argument uses no outer column, which could make it the outer query's."""
        local = Scope(scope.columns)
        names = {
            "int": ["count", "count", "min", "max"],
            "num": ["sum", "sum", "sum", "avg", "max"],
        }
        choices = ["bool_and", "bool_or"] if kind == "bool" else names.get(kind, ["min", "max"])
        name = self.random.choice(choices)
        argument = self.value(self.kind() if name == "count" else kind, local, 1)
        if name in ("sum", "avg") and self.chance(0.7):
            argument = self.value("int", local, 1)
        distinct = "DISTINCT " if not windowed and self.chance(0.2) else ""
        call = node("call", f"{name}({distinct}{{}})", argument)
        if name == "count" and self.chance(0.5):
            call = node("call", "count(*)")
        if (own := self.words.aggregates.get(kind)) and self.chance(0.25):
            name, call = "", self._filled("call", self.random.choice(own), local, 1)
        if self.chance(0.12):
            call = node("call", "{} FILTER (WHERE {})", call, self.value("bool", local, 1))
        if windowed:
            call = node("call", "{} OVER ({})", call, self._frame(scope))
        return node(kind, "round({}, 4)" if name == "avg" else "{}", call)

    def window(self, kind: str, scope: Scope, *, may_number_rows: bool) -> Node:
        """A function that tells peers apart sorts by every column, so that peers are identical."""
        if may_number_rows and scope.columns and self.chance(0.4):
            everything = [column.name for column in scope.columns]
            self.random.shuffle(everything)
            over = f"OVER ({self._partition(scope)} ORDER BY {', '.join(everything)}"
            frame = "ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING"
            calls = [
                f"lag({{}}) {over})",
                f"lead({{}}, 2) {over})",
                f"last_value({{}}) {over} {frame})",
            ]
            if kind == "int" and self.chance(0.7):
                return node(kind, f"{self.random.choice(['row_number()', 'ntile(3)'])} {over})")
            return node(kind, self.random.choice(calls), self.column(kind, scope.columns))
        if kind == "int" and self.chance(0.4):
            name = self.random.choice(["rank", "dense_rank"])
            order = self.sort_key(self.column(self.kind(), scope.columns))
            return node(kind, f"{name}() OVER ({self._partition(scope)} ORDER BY {order})")
        return self.aggregate(kind, scope, windowed=True)

    def sort_key(self, key: Node | int) -> str:
        endings = ["", "", " DESC", " NULLS FIRST", " DESC NULLS LAST"]
        return f"{key}{self.random.choice(endings)}"

    def _partition(self, scope: Scope) -> str:
        keys = self.random.sample(scope.columns, min(len(scope.columns), self.random.randrange(3)))
        return f"PARTITION BY {', '.join(key.name for key in keys)}" if keys else ""

    def _frame(self, scope: Scope) -> Node:
        frames = [
            "",
            "RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING",
            "RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
            "GROUPS BETWEEN 2 PRECEDING AND 1 PRECEDING",
        ]
        key = self.sort_key(self.column("int", scope.columns))
        order = f" ORDER BY {key} {self.random.choice(frames)}" if self.chance(0.5) else ""
        return listed([self._partition(scope), order], "")

    def _comparison(self, scope: Scope, depth: int) -> Node:
        kind = self.random.choice([kind for kind in self.words.kinds if kind != "bool"])
        right = self.literal(kind) if self.chance(0.55) else self.value(kind, scope, depth)
        operator = self.random.choice(COMPARISONS[2:])
        return node("bool", f"({{}} {operator} {{}})", self.value(kind, scope, depth), right)

    def _nested(self, scope: Scope, depth: int) -> Node:
        """Deep enough for its repeated operands to become columns."""
        nested = self.value("int", scope, depth)
        for _ in range(6):
            others = (self.value("int", scope.without_subqueries(), 0) for _ in range(2))
            nested = node("int", self.random.choice(REPEATING), nested, *others)
        return nested

    def _operation(self, kind: str, scope: Scope, depth: int) -> Node:
        if kind == "int" and self.chance(NESTED_CHANCE):
            return self._nested(scope, depth)
        template = self.random.choice(ANY_KIND if self.chance(0.25) else self.words.templates[kind])
        return self._filled(kind, template, scope, depth)

    def _filled(self, kind: str, template: str, scope: Scope, depth: int) -> Node:
        aliases = {"same": kind, "any": self.kind()}
        wanted = [aliases.get(name, name) for name in re.findall(r"{(\w+)}", template)]
        children = [self.value(child, scope, depth) for child in wanted]
        return node(kind, re.sub(r"{\w+}", "{}", template), *children)
