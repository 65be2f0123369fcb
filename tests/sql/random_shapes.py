"""Random queries in the shapes that rewrites look for, and in shapes that only nearly are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from random import Random

from tests.sql.random_expression import COMPARISONS, Expressions, Scope
from tests.sql.random_schema import Column, Table
from tests.sql.random_vocabulary import STANDARD, Vocabulary
from tests.sql.syntax_tree import Node, listed, node


@dataclass(frozen=True)
class Rows:
    """A FROM clause and its conditions."""

    tables: Node
    terms: Sequence[Node]
    columns: Sequence[Column]

    def where(self, *more: Node) -> Node:
        terms = listed([*self.terms, *more] or ["TRUE"], " AND ")
        return node("rows", "FROM {} WHERE {}", self.tables, terms)


class ShapeMaker:
    def __init__(
        self, random: Random, tables: Sequence[Table], words: Vocabulary = STANDARD
    ) -> None:
        self.random = random
        self.make = Expressions(random, words)
        self.chance = self.make.chance
        self.tables = tables
        self.numbers = count()

    def statement(self) -> Node:
        shapes: list[Callable[[], Node]] = [
            self._scalar_aggregates,
            self._compared_with_own_group,
            self._compared_with_own_group,
            self._grouped_joins,
            self._grouped_joins,
            self._grouped_again,
            self._exists_beside,
            self._self_join_under_in,
            self._same_subquery_twice,
            self._labelled_union,
            self._joined_to_leading_rows,
            self._spared_rows,
            self._spared_rows,
            self._drawn_for_each_row,
            self._outer_aggregate,
            self._multiplying_joins,
            self._joined_by_or,
            self._union_of_totals,
        ]
        return self.random.choice(shapes)()

    def _rows(self, seed: float | None = None) -> Rows:
        """A seed gives the same rows under other aliases, now and then with a slip."""
        random = Random(self.random.random() if seed is None else seed)
        make = Expressions(random, self.make.words)
        names: list[str] = []
        terms: list[Node] = []
        columns: list[Column] = []
        for _ in range(random.choice([1, 1, 2, 2, 3])):
            table, alias = random.choice(self.tables), f"r{next(self.numbers)}"
            own = [Column(f"{alias}.{column.name}", column.kind) for column in table.columns]
            names.append(f"{table.name} {alias}")
            if columns:
                terms.append(self._equal(make.column("int", columns), make.column("int", own)))
            if make.chance(0.3):
                terms.append(self._filter(make, own))
            columns += own
        if terms and self.chance(0.07):
            terms.pop()
        if self.chance(0.07):
            terms.append(self._filter(self.make, columns))
        return Rows(listed(names), terms, columns)

    @staticmethod
    def _equal(left: Node | str, right: Node | str) -> Node:
        return node("bool", "({} = {})", left, right)

    @staticmethod
    def _filter(make: Expressions, columns: Sequence[Column]) -> Node:
        if make.chance(0.4):
            return make.value("bool", Scope(columns), 1)
        template = f"({{}} {make.random.choice(COMPARISONS[3:])} {{}})"
        return node("bool", template, make.column("int", columns), make.literal("int"))

    def _joined(self, rows: Rows, other: Rows, key: Node | str | None = None) -> Rows:
        link = self._equal(key or self.make.column("int", rows.columns), self._int(other))
        filters = [self._filter(self.make, other.columns)] * self.chance(0.6)
        terms = [*rows.terms, *other.terms, link, *filters]
        return Rows(listed([rows.tables, other.tables]), terms, [*rows.columns, *other.columns])

    def _int(self, rows: Rows) -> Node:
        return self.make.column("int", rows.columns)

    def _place(self, rows: Rows, kind: str = "int") -> int:
        return self.random.choice([i for i, each in enumerate(rows.columns) if each.kind == kind])

    def _calls(self, columns: Sequence[Column]) -> Node:
        kinds = [
            self.random.choice(["num", "int", "int"]) for _ in range(self.random.randint(1, 3))
        ]
        calls = [self.make.aggregate(kind, Scope(columns)) for kind in kinds]
        return listed(node("item", f"{{}} AS v{i}", call) for i, call in enumerate(calls))

    def _shown(self, rows: Rows) -> Node:
        return listed(column.name for column in self.random.sample(rows.columns, 3))

    def _scalar_aggregates(self) -> Node:
        seed, parts = self.random.random(), []
        for number in range(self.random.randint(2, 4)):
            rows = self._rows(seed)
            where = rows.where(*[self._filter(self.make, rows.columns)] * self.chance(0.8))
            parts.append(
                node("part", f"(SELECT {{}} {{}}) s{number}", self._calls(rows.columns), where)
            )
        return node("query", "SELECT * FROM {}", listed(parts))

    def _compared_with_own_group(self) -> Node:
        seed = self.random.random()
        outer, inner = self._rows(seed), self._rows(seed)
        places = [self._place(outer) for _ in range(self.random.choice([0, 1, 1, 1, 2]))]
        keys = [outer.columns[i if self.chance(0.9) else self._place(outer)].name for i in places]
        links = [
            self._equal(inner.columns[i].name, key) for i, key in zip(places, keys, strict=True)
        ]
        call = self.make.aggregate(self.random.choice(["int", "num"]), Scope(inner.columns))
        template = f"({{}} {self.random.choice(COMPARISONS)} (SELECT {{}} {{}}))"
        test = node("bool", template, self._int(outer), call, inner.where(*links))
        if self.chance(0.6):
            outer = self._joined(outer, self._rows(), keys[0] if keys else None)
        return node("query", "SELECT {} {}", self._shown(outer), outer.where(test))

    def _grouped_joins(self) -> Node:
        summed, other = self._rows(), self._rows()
        if self.chance(0.3):
            padded = self.random.choice(self.tables)
            own = [Column(f"p.{column.name}", column.kind) for column in padded.columns]
            link = self._equal(self._int(other), self.make.column("int", own))
            source = f"FROM (SELECT * FROM {self.random.choice(self.tables).name}) x, {{}}"
            joins = node(
                "from", f"{source} LEFT JOIN {padded.name} p ON {{}}", self._crossed(other), link
            )
            where = node("rows", "{} WHERE x.k = {}", joins, self._int(other))
            columns, keys = own, other.columns
        else:
            both = self._joined(summed, other)
            where, keys = both.where(), both.columns
            columns = list(both.columns if self.chance(0.25) else summed.columns)
        first, second = self.random.sample(keys, 2)
        computed = self.make.value("int", Scope(keys), 1)
        shown = listed(
            [node("int", "({} + 1)", computed) if self.chance(0.2) else first.name, second.name]
        )
        form = self.random.choice(["1, 2", "1, 2", "1, 2", "ROLLUP (1, 2)"])
        return node(
            "query", f"SELECT {{}}, {{}} {{}} GROUP BY {form}", shown, self._calls(columns), where
        )

    def _table(self) -> Rows:
        table, alias = self.random.choice(self.tables), f"r{next(self.numbers)}"
        columns = [Column(f"{alias}.{column.name}", column.kind) for column in table.columns]
        return Rows(listed([f"{table.name} {alias}"]), [], columns)

    def _multiplying_joins(self) -> Node:
        hub = self._table()
        key = self._int(hub)
        source = hub.tables
        calls: list[Node] = []
        for side in (self._table() for _ in range(self.random.randint(1, 3))):
            join = self.random.choice(["JOIN", "LEFT JOIN"])
            source = node(
                "from",
                f"{{}} {join} {{}} ON {{}}",
                source,
                side.tables,
                self._equal(key, self._int(side)),
            )
            column = self.make.column(self.random.choice(["int", "num"]), side.columns)
            call = self.random.choice(
                ["sum({})", "avg({})", "count({})", "count(DISTINCT {})", "max({})"]
            )
            calls.append(node("item", f"{call} AS v{len(calls)}", column))
        shown = key if self.chance(0.6) else self._int(hub)
        return node(
            "query", "SELECT {}, count(*) AS n, {} FROM {} GROUP BY 1", shown, listed(calls), source
        )

    def _joined_by_or(self) -> Node:
        left, right = self._rows(), self._table()
        arms = [
            self._equal(self._int(left), self._int(right)) for _ in range(self.random.randint(2, 3))
        ]
        both = Rows(
            listed([left.tables, right.tables]), left.terms, [*left.columns, *right.columns]
        )
        return node(
            "query",
            "SELECT {} {}",
            self._shown(both),
            both.where(node("bool", "({})", listed(arms, " OR "))),
        )

    def _union_of_totals(self) -> Node:
        seed, parts = self.random.random(), []
        for number in range(self.random.randint(2, 3)):
            rows = self._rows(seed)
            where = rows.where(self._filter(self.make, rows.columns))
            parts.append(
                node(
                    "part",
                    f"SELECT {number} AS c, count(*) AS n, sum({{}}) AS v {{}}",
                    self._int(rows),
                    where,
                )
            )
        return node("query", "{}", listed(parts, " UNION ALL "))

    @staticmethod
    def _crossed(rows: Rows) -> Node:
        return listed(rows.tables.parts, " CROSS JOIN ")

    def _grouped_again(self) -> Node:
        seed = self.random.random()
        outer, inner = self._rows(seed), self._rows(seed)
        place = self._place(outer)
        key, inner_key = outer.columns[place].name, inner.columns[place].name
        having = f"HAVING count(*) {self.random.choice(COMPARISONS[3:])} 2"
        template = f"({key} IN (SELECT {inner_key} {{}} GROUP BY 1 {having}))"
        both = self._joined(outer, self._rows(), key)
        shown = self.random.choice([key, both.columns[-1].name, both.columns[-4].name])
        where = both.where(node("bool", template, inner.where()))
        return node(
            "query", f"SELECT {shown}, {{}} {{}} GROUP BY 1", self._calls(outer.columns), where
        )

    def _exists_beside(self) -> Node:
        outer, inner = self._rows(), self._rows()
        kind = self.random.choice(["int", "int", "num", "text", "date"])
        sides = [self.make.column(kind, rows.columns) for rows in (inner, outer)]
        self.random.shuffle(sides)
        terms = [node("bool", f"({{}} {self.random.choice(COMPARISONS[3:])} {{}})", *sides)]
        terms += [self.make.link(inner.columns, outer.columns)] * self.chance(0.85)
        test = node(
            "bool",
            f"({self.random.choice(['', 'NOT '])}EXISTS (SELECT 1 {{}}))",
            inner.where(*terms),
        )
        if self.chance(0.25):
            return node("query", "SELECT {}, {} {}", self._shown(outer), test, outer.where())
        return node("query", "SELECT {} {}", self._shown(outer), outer.where(test))

    def _self_join_under_in(self) -> Node:
        table, outer = self.random.choice(self.tables).name, self._rows()
        key, value = self.random.choice("kab"), self.random.choice("abnsd")
        other_key, shown = (key if self.chance(0.9) else "a" for _ in range(2))
        pairs = (
            f"FROM {table} x, {table} y WHERE x.{key} = y.{other_key} AND x.{value} <> y.{value}"
        )
        keys = f"SELECT {self.random.choice('xy')}.{shown} AS c {pairs}"
        tested = f"{self._int(outer)} {self.random.choice(['IN', 'NOT IN'])}"
        forms = [
            f"SELECT {self._shown(outer)} {outer.where(node('bool', f'{tested} ({keys})'))}",
            f"WITH w AS ({keys}) SELECT DISTINCT p.c FROM w p, w q WHERE p.c <= q.c",
            f"WITH w AS ({keys}) SELECT count(*) FROM w WHERE c IN (SELECT c FROM w)",
            f"SELECT max(c), count({self.random.choice(['DISTINCT ', ''])}c) FROM ({keys}) w",
        ]
        return node("query", self.random.choice(forms))

    def _same_subquery_twice(self) -> Node:
        seed, parts = self.random.random(), []
        place = self._place(self._rows(seed))
        for _ in range(2):
            rows = self._rows(seed)
            key = rows.columns[place if self.chance(0.8) else self._place(rows)].name
            template = f"SELECT {key} AS c, {{}} {{}} GROUP BY 1"
            parts.append(node("part", template, self._calls(rows.columns), rows.where()))
        join = self.random.choice(["JOIN", "LEFT JOIN", "FULL JOIN"])
        return node("query", f"SELECT * FROM ({{}}) p {join} ({{}}) q ON p.c = q.c", *parts)

    def _labelled_union(self) -> Node:
        parts = []
        for label in self.random.choices("xyz", k=self.random.randint(2, 3)):
            rows = self._rows()
            template = f"SELECT {{}} AS c, count(*) AS n, '{label}' AS label {{}} GROUP BY 1"
            parts.append(
                node("part", template, self.random.choice(rows.columns[:3]).name, rows.where())
            )
        first, second = self.random.choices(["= 'x'", "= 'y'", "<> 'x'"], k=2)
        join = self.random.choice(["JOIN", "LEFT JOIN"])
        read = f"FROM w p {join} w q ON p.c = q.c AND q.label {second} WHERE p.label {first}"
        return node("query", f"WITH w AS ({{}}) SELECT * {read}", listed(parts, " UNION ALL "))

    def _joined_to_leading_rows(self) -> Node:
        rows, other = self._rows(), self._rows()
        key = self.random.choice(rows.columns[:3]).name
        order = f"ORDER BY {key} {self.random.choice(['ASC', 'DESC'])}"
        counts = f"LIMIT {self.random.randint(3, 9)} OFFSET {self.random.randint(0, 3)}"
        forms = [f"{{}} {order} {counts}"] * 3 + [f", rank() OVER ({order}) AS place {{}}"]
        leading = node("rows", f"(SELECT {key} AS c {self.random.choice(forms)}) p", rows.where())
        joined = self._joined(Rows(leading, [], []), other, "p.c")
        if self.chance(0.5):
            joined = self._joined(joined, self._rows(), "p.c")
        return node("query", "SELECT p.*, {} {}", self._shown(other), joined.where())

    def _correlated(self) -> tuple[Rows, Rows, str, str]:
        """Outer and inner rows, and the column of each that the inner ones are selected by."""
        outer, inner = self._rows(), self._rows()
        key, inner_key = (rows.columns[self._place(rows)].name for rows in (outer, inner))
        terms = [*inner.terms, self._equal(inner_key, key)]
        self.random.shuffle(terms)
        return outer, Rows(inner.tables, terms, inner.columns), key, inner_key

    def _spared_rows(self) -> Node:
        """Divides by zero on the inner rows of one key, which no outer row asks for."""
        outer, inner, key, inner_key = self._correlated()
        spared = self.random.randrange(4)
        risky, rows = f"60 / ({inner_key} - {spared})", inner.where()
        with_risky_term = inner.where(node("bool", f"({risky} > 15)"))
        values = [
            f"(SELECT sum({risky}) {rows})",
            f"(SELECT 60 / (min({inner_key}) - {spared}) {rows})",
            f"(SELECT count(*) {with_risky_term})",
            f"(SELECT {risky} {rows} ORDER BY 1 LIMIT 1)",
            f"(SELECT DISTINCT {risky} {rows})",
            f"(SELECT count(*) {rows} GROUP BY {inner_key} HAVING {risky} > 15)",
            f"(SELECT max((SELECT {risky})) {rows})",
            f"(SELECT {inner_key} {rows} AND {inner_key} = {spared})",
            f"CAST(EXISTS (SELECT 1 {with_risky_term} OFFSET 0) AS int)",
            f"CAST(30 IN (SELECT {risky} {rows}) AS int)",
        ]
        value, shown = self.random.choice(values), self._shown(outer)
        asks = node("bool", f"({key} <> {spared})")
        inside = f"(SELECT {key} AS c, {value} AS v {outer.where()}) z"
        forms = [
            f"SELECT {shown}, {value} {outer.where(asks)}",
            f"SELECT {shown} {outer.where(asks)} AND {value} > 0",
            f"SELECT {shown}, CASE WHEN {asks} THEN {value} END {outer.where()}",
            f"SELECT coalesce(CASE {key} WHEN {spared} THEN 0 END, {value}) {outer.where()}",
            f"SELECT {shown} {outer.where()} AND ({key} = {spared} OR {value} > 0)",
            f"SELECT sum({value}) FILTER (WHERE {asks}) {outer.where()}",
            f"SELECT * FROM {inside} WHERE c <> {spared}",
            f"SELECT c FROM {inside}",
        ]
        return node("query", self.random.choice(forms))

    def _drawn_for_each_row(self) -> Node:
        """Two draws are never equal, so the count of different ones is certain."""
        outer, inner, _, _ = self._correlated()
        forms = ["max(random()) {}", "random() {} ORDER BY 1 LIMIT 1"]
        drawn = node("query", f"(SELECT {self.random.choice(forms)})", inner.where())
        template = "SELECT count(*), count(DISTINCT x) FROM (SELECT {} AS x {}) z"
        return node("query", template, drawn, outer.where())

    def _outer_aggregate(self) -> Node:
        outer, inner, _, _ = self._correlated()
        name = self.random.choice(["sum", "max", "count"])
        template = f"SELECT {{}}, (SELECT {name}((SELECT min({{}}) {{}}))) {{}} GROUP BY 1"
        key = self.random.choice(outer.columns).name
        return node("query", template, key, self._int(inner), inner.where(), outer.where())
