"""Small random tables whose values collide often, with NULLs and skew."""

from dataclasses import dataclass
from random import Random

SQL_TYPES = {
    "int": ["int", "int", "int", "bigint", "smallint"],
    "num": ["numeric(8,2)", "numeric(8,2)", "numeric(24,2)", "numeric(6,1)"],
    "text": ["text"],
    "date": ["date", "date", "timestamp"],
    "bool": ["boolean"],
}
LITERALS = {
    "int": ["1", "2", "3", "0", "4", "5", "-1", "7", "12"],
    "num": ["1.0", "2.5", "2.0", "0.0", "-1.5", "3.0", "10.1"],
    "text": ["'a'", "'b'", "'ab'", "''", "'B'", "'a rather long text'", "'a rather long tale'"],
    "date": [f"DATE '2020-{day}'" for day in ("01-01", "01-02", "01-31", "02-29", "12-31")],
    "bool": ["TRUE", "FALSE"],
}
MIDDAY = "TIMESTAMP '2020-01-01 12:00'"


@dataclass(frozen=True)
class Column:
    name: str
    kind: str


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    definition: str
    placement: str  # the clauses that only Sextant takes
    rows: tuple[str, ...]
    afterwards: tuple[str, ...]

    def script(self, *, for_sextant: bool) -> list[str]:
        create = f"CREATE TABLE {self.name} ({self.definition})"
        # Two inserts make two files.
        halves = (self.rows[: len(self.rows) // 2], self.rows[len(self.rows) // 2 :])
        inserts = [f"INSERT INTO {self.name} VALUES {', '.join(rows)}" for rows in halves if rows]
        if not for_sextant:
            return [create, *inserts]
        return [f"{create} {self.placement}", *inserts, *self.afterwards]


def _values(random: Random, kind: str, sql_type: str, count: int, nulls: float) -> list[str]:
    domain = [MIDDAY] * (sql_type == "timestamp") + LITERALS[kind]
    skew = random.choice([0, 1, 2])
    values = random.choices(domain, [(rank + 1) ** -skew for rank in range(len(domain))], k=count)
    return ["NULL" if random.random() < nulls else value for value in values]


def _placement(random: Random, names: list[str]) -> str:
    key = random.choice(
        [["k"], ["k"], ["a"], ["b"], random.sample(names, 1), random.sample(names, 2)]
    )
    hashed = f"BY ({', '.join(key)})"
    where = random.choice(
        [hashed] * 5 + ["RANDOMLY", "REPLICATED", "REPLICATED", "COORDINATOR ONLY"]
    )
    order = f" ORDER BY ({random.choice(names)})" if random.random() < 0.3 else ""
    return f"DISTRIBUTED {where}{order}"


def _table(random: Random, name: str, keyed_sizes: dict[str, int]) -> Table:
    count = random.choice([0, 1, 3, *[6, 9, 12, 20] * 3, 30])
    kinds = {"k": "int", "a": "int", "b": "int", "n": "num", "s": "text", "d": "date", "f": "bool"}
    keyed = random.random() < 0.6
    definitions, columns = [], []
    for column, kind in kinds.items():
        sql_type = random.choice(SQL_TYPES[kind])
        nulls = random.choice([0, 0.1, 0.1, 0.3, 0.7])
        constraint = " NOT NULL" if nulls == 0 else ""
        values = _values(random, kind, sql_type, count, nulls)
        if column == "k" and keyed:
            constraint, values = " PRIMARY KEY", [str(key) for key in range(count)]
            if random.random() < 0.5:
                random.shuffle(values)
        elif column == "a" and keyed_sizes and random.random() < 0.5:
            parent, size = random.choice(sorted(keyed_sizes.items()))
            constraint += f" REFERENCES {parent}"
            values = [v if v == "NULL" else str(random.randrange(size)) for v in values]
        elif column == "b" and random.random() < 0.15:
            constraint += " UNIQUE"
            values = [v if v == "NULL" else str(row) for row, v in enumerate(values)]
        definitions.append(f"{column} {sql_type}{constraint}")
        columns.append(values)
    if keyed and count:
        keyed_sizes[name] = count

    indexed = random.sample(["k", "a", "b", "s", "a, b", "d"], random.randrange(3))
    afterwards = [f"CREATE INDEX {name}_{i} ON {name} ({key})" for i, key in enumerate(indexed)]
    return Table(
        name,
        tuple(Column(column, kind) for column, kind in kinds.items()),
        ", ".join(definitions),
        _placement(random, list(kinds)),
        tuple(f"({', '.join(row)})" for row in zip(*columns, strict=True)),
        (*afterwards, *[f"ANALYZE {name}"] * (random.random() < 0.7)),
    )


def random_tables(random: Random) -> list[Table]:
    """A table may refer to those before it."""
    keyed_sizes: dict[str, int] = {}
    return [_table(random, f"t{number}", keyed_sizes) for number in range(4)]
