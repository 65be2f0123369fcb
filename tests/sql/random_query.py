"""Random queries that have exactly one right answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from random import Random

from tests.sql.random_expression import COMPARISONS, Expressions, Scope
from tests.sql.random_schema import Column, Table
from tests.sql.random_vocabulary import STANDARD, Vocabulary
from tests.sql.syntax_tree import Node, listed, node, optional

JOINS = ["JOIN"] * 5 + ["LEFT JOIN"] * 4 + ["RIGHT JOIN", "FULL JOIN", "FULL JOIN", "CROSS JOIN"]
SET_OPERATIONS = ["UNION ALL"] * 4 + ["UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL"]
NOTHING = optional("")
WIDEST = {
    "int": "bigint",
    "num": "numeric(34,4)",
    "text": "text",
    "date": "timestamp",
    "bool": "bool",
}

Columns = Sequence[Column]


@dataclass(frozen=True)
class Relation:
    tree: Node
    columns: Columns


def _outputs(kinds: Sequence[str], alias: str = "") -> list[Column]:
    return [Column(f"{alias}c{index}", kind) for index, kind in enumerate(kinds)]


class QueryMaker:
    """Makes one query. `depth` is how many levels of queries may still nest."""

    def __init__(
        self, random: Random, tables: Sequence[Table], words: Vocabulary = STANDARD
    ) -> None:
        self.random = random
        self.make = Expressions(random, words)
        self.chance = self.make.chance
        self.sources: list[tuple[str, Columns]] = [(table.name, table.columns) for table in tables]
        self.numbers = count()
        self.relations_left = random.choice([2, 3, 4, 6, 8])

    def statement(self) -> Node:
        """Ends in ORDER BY, with or without a LIMIT, only if that orders its rows totally."""
        definitions = []
        for _ in range(self.random.choice([0, 0, 0, 0, 1, 1, 2])):
            name, kinds = f"w{next(self.numbers)}", self._kinds()
            how = self.random.choice(["", "", "MATERIALIZED "])
            body = self._recursion(name, kinds) if self.chance(0.2) else self.query(kinds, (), 1)
            definitions.append(node("cte", f"{name} AS {how}({{}})", body))
            self.sources += [(name, _outputs(kinds))] * 3
            self.relations_left += 2
        prefix = optional("WITH RECURSIVE {} ", listed(definitions)) if definitions else NOTHING
        return node("query", "{}{}", prefix, self.query(self._kinds(), (), 2))

    def query(self, kinds: Sequence[str], outer: Columns, depth: int) -> Node:
        body = self._select(kinds, outer, depth)
        while self.relations_left > 0 and self.chance(0.13):
            template = f"({{}}) {self.random.choice(SET_OPERATIONS)} ({{}})"
            body = node("query", template, body, self._select(kinds, outer, depth - 1))
        if not self.chance(0.2):
            return body
        limit = self.random.choice(["", " LIMIT 1", " LIMIT 3", " LIMIT 5", " LIMIT 4 OFFSET 2"])
        return node(
            "query", f"{{}} ORDER BY {self._total_order(len(kinds))}{{}}", body, optional(limit)
        )

    def _recursion(self, name: str, kinds: Sequence[str]) -> Node:
        """Its first column counts the rounds, so that it ends."""
        alias = f"r{next(self.numbers)}"
        work = _outputs(kinds, f"{alias}.")
        other = self._source((), 1)
        scope = self._scope([*work, *other.columns], (), 1)
        types = [WIDEST.get(kind) or self.make.words.sql_types[kind][0] for kind in kinds]
        casts = [f"CAST({{}} AS {widest}) AS c{index}" for index, widest in enumerate(types)]
        seed = node(
            "seed",
            f"SELECT {', '.join(['0::bigint AS c0', *casts[1:]])} FROM ({{}}) s",
            *(f"c{index}" for index in range(1, len(kinds))),
            self.query(kinds, (), 0),
        )
        values = [self.make.value(kind, scope, 1) for kind in kinds[1:]]
        join = self.random.choice(["JOIN", "JOIN", "LEFT JOIN"])
        step = node(
            "step",
            f"SELECT {', '.join([f'{alias}.c0 + 1', *casts[1:]])} FROM {name} {alias} {join} {{}}"
            f" ON {{}} WHERE {alias}.c0 < 2{{}}",
            *values,
            other.tree,
            self.make.link(work, other.columns),
            optional(" AND {}", self.make.value("bool", scope)) if self.chance(0.4) else NOTHING,
        )
        union = self.random.choice(["UNION", "UNION ALL"])
        return node("recursion", f"{{}} {union} {{}}", seed, step)

    def _kinds(self) -> list[str]:
        return ["int", *(self.make.kind() for _ in range(self.random.randrange(4)))]

    def _total_order(self, width: int) -> str:
        return ", ".join(map(self.make.sort_key, self.random.sample(range(1, width + 1), width)))

    def _scope(self, columns: Columns, outer: Columns, depth: int) -> Scope:
        def subquery(kind: str, scope: Scope) -> Node:
            if self.relations_left <= 0:
                return self.make.value(kind, scope.without_subqueries())
            return self._subquery(kind, scope, depth - 1)

        return Scope(columns, outer, subquery if depth > 0 else None)

    def _subquery(self, kind: str, scope: Scope, depth: int) -> Node:
        visible = [*scope.columns, *scope.outer] if self.chance(0.7) else []
        if kind != "bool":
            if self.chance(0.7):
                return node(kind, "({})", self._select([kind], visible, depth, one_row=True))
            template = f"({{}} ORDER BY {self._total_order(1)} LIMIT 1)"
            return node(kind, template, self._select([kind], visible, depth))
        negation = self.random.choice(["", "NOT "])
        if self.chance(0.4):
            return node(kind, f"({negation}EXISTS ({{}}))", self.query(["int"], visible, depth))
        kinds = [self.make.kind() for _ in range(2 if self.chance(0.12) else 1)]
        tested = listed(self.make.value(each, scope.without_subqueries(), 1) for each in kinds)
        operator = f"{negation}IN"
        if len(kinds) == 1 and self.chance(0.3):
            operator = f"{self.random.choice(COMPARISONS)} {self.random.choice(['ANY', 'ALL'])}"
        return node(kind, f"(({{}}) {operator} ({{}}))", tested, self.query(kinds, visible, depth))

    def _select(
        self, kinds: Sequence[str], outer: Columns, depth: int, *, one_row: bool = False
    ) -> Node:
        source = self._joins(self.random.choice([1, 1, 1, 2, 2, 3, 4]), outer, depth)
        scope = self._scope(source.columns, outer, depth)
        terms = [self.make.value("bool", scope) for _ in range(self.random.choice([0, 0, 1, 1, 2]))]
        if outer and self.chance(0.8):
            terms.append(self.make.link(source.columns, outer))
        where = optional(" WHERE {}", listed(terms, " AND ")) if terms else NOTHING

        grouping = NOTHING
        if one_row or self.chance(0.3):
            items, grouping = self._grouped(kinds, scope, one_row)
        elif self.chance(0.15):
            items = [
                self.make.window(kind, scope, may_number_rows=index == len(kinds) - 1)
                if index == len(kinds) - 1 or self.chance(0.25)
                else self.make.column(kind, source.columns)
                for index, kind in enumerate(kinds)
            ]
        else:
            items = [self.make.value(kind, scope) for kind in kinds]
        named = listed(node("item", f"{{}} AS c{index}", item) for index, item in enumerate(items))
        distinct = optional("DISTINCT ") if self.chance(0.12) else NOTHING
        return node(
            "query", "SELECT {}{} FROM {}{}{}", distinct, named, source.tree, where, grouping
        )

    def _grouped(
        self, kinds: Sequence[str], scope: Scope, one_row: bool
    ) -> tuple[list[Node], Node]:
        size = 0 if one_row else min(len(scope.columns), self.random.choice([0, 1, 1, 1, 2, 2, 3]))
        keys = self.random.sample(scope.columns, size)
        unused = list(keys)
        items = []
        for kind in kinds:
            key = next((key for key in unused if key.kind == kind), None)
            if key and self.chance(0.8):
                unused.remove(key)
                items.append(node(kind, key.name))
            else:
                items.append(self.make.aggregate(kind, scope))
                if self.chance(0.15):
                    items[-1] = node(kind, "coalesce({}, {})", items[-1], self.make.literal(kind))

        clauses = []
        if keys:
            sets = ["ROLLUP ({})", "CUBE ({})", f"GROUPING SETS (({{}}), ({keys[0].name}))"]
            form = self.random.choice(["{}"] * 12 + sets)
            clauses.append(optional(f" GROUP BY {form}", listed(key.name for key in keys)))
        if self.chance(0.3):
            kind = self.random.choice(["int", "num"])
            template = f"({{}} {self.random.choice(COMPARISONS[2:])} {{}})"
            test = node("bool", template, self.make.aggregate(kind, scope), self.make.literal(kind))
            if keys and self.chance(0.4):
                test = self.make.value("bool", Scope(keys, scope.outer, scope.subquery))
            clauses.append(optional(" HAVING {}", test))
        return items, listed(clauses, "")

    def _joins(self, size: int, outer: Columns, depth: int) -> Relation:
        if size == 1 or self.relations_left <= 1:
            return self._source(outer, depth)
        left_size = self.random.randrange(1, size)
        left = self._joins(left_size, outer, depth)
        join = self.random.choice(JOINS)
        if depth > 0 and join in ("JOIN", "LEFT JOIN", "CROSS JOIN") and self.chance(0.12):
            right = self._derived("LATERAL ", [*left.columns, *outer], depth)
        elif join in ("JOIN", "LEFT JOIN", "CROSS JOIN") and self.chance(0.03):
            alias, stop = f"r{next(self.numbers)}", self.make.column("int", left.columns)
            series = node("from", f"generate_series(1, least({{}}, 3)) {alias}(c0)", stop)
            right = Relation(series, _outputs(["int"], f"{alias}."))
        else:
            right = self._joins(size - left_size, outer, depth)
        columns = [*left.columns, *right.columns]
        terms = [self.make.link(left.columns, right.columns)]
        if self.chance(0.2):
            terms.append(self.make.link(left.columns, right.columns))
        if self.chance(0.3):
            terms.append(self.make.value("bool", self._scope(columns, outer, depth), 1))
        on = NOTHING if join == "CROSS JOIN" else node("on", " ON {}", listed(terms, " AND "))
        return Relation(node("from", f"({{}} {join} {{}}{{}})", left.tree, right.tree, on), columns)

    def _source(self, outer: Columns, depth: int) -> Relation:
        if depth > 0 and self.chance(0.25):
            return self._derived("", outer if self.chance(0.4) else (), depth)
        self.relations_left -= 1
        alias = f"r{next(self.numbers)}"
        if self.chance(0.04):
            rows = listed(node("row", "({})", self.make.literal("int")) for _ in range(3))
            forms = [node("from", "(VALUES {})", rows), node("from", "generate_series(0, 4)")]
            tree = node("aliased", f"{{}} {alias}(c0)", self.random.choice(forms))
            return Relation(node("from", "{}", tree), _outputs(["int"], f"{alias}."))
        name, columns = self.random.choice(self.sources)
        qualified = [Column(f"{alias}.{column.name}", column.kind) for column in columns]
        return Relation(node("from", f"{name} {alias}"), qualified)

    def _derived(self, keyword: str, outer: Columns, depth: int) -> Relation:
        alias, kinds = f"r{next(self.numbers)}", self._kinds()
        tree = node("from", f"{keyword}({{}}) {alias}", self.query(kinds, outer, depth - 1))
        return Relation(tree, _outputs(kinds, f"{alias}."))
