"""Small random tables whose values collide often, with NULLs and skew."""

from dataclasses import dataclass
from random import Random

from tests.sql.random_vocabulary import STANDARD, Vocabulary

MIDDAY = "TIMESTAMP '2020-01-01 12:00:00'"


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


def _values(random: Random, domain: list[str], count: int, nulls: float) -> list[str]:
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


def _table(random: Random, words: Vocabulary, name: str, keyed_sizes: dict[str, int]) -> Table:
    count = random.choice([0, 1, 3, *[6, 9, 12, 20] * 3, 30])
    kinds = words.columns
    keyed = random.random() < 0.6
    definitions, columns = [], []
    for column, kind in kinds.items():
        sql_type = random.choice(words.sql_types[kind])
        nulls = random.choice([0, 0.1, 0.1, 0.3, 0.7])
        constraint = " NOT NULL" if nulls == 0 else ""
        domain = [MIDDAY] * (sql_type == "timestamp") + [*words.literals[kind]]
        values = _values(random, domain, count, nulls)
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


def random_tables(random: Random, words: Vocabulary = STANDARD) -> list[Table]:
    """A table may refer to those before it."""
    keyed_sizes: dict[str, int] = {}
    return [_table(random, words, f"t{number}", keyed_sizes) for number in range(4)]
