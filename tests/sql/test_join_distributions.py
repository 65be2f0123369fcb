"""Each kind of join gives the same rows wherever the rows of its two tables lie."""

from collections import Counter

import pytest

from tests.sql.conditions import hostile_settings

DISTRIBUTIONS = {
    "id": "BY (id)",
    "name": "BY (name)",
    "both": "BY (id, name)",
    "random": "RANDOMLY",
    "replicated": "REPLICATED",
    "coordinator": "COORDINATOR ONLY",
}
ROWS = {
    "a": "(1, 'Pirate'), (2, 'Monkey'), (3, 'Ninja'), (4, 'Spaghetti')",
    "b": "(1, 'Rutabaga'), (2, 'Pirate'), (3, 'Darth Vader'), (4, 'Ninja')",
}

MATCHED = [(1, "Pirate", 2, "Pirate"), (3, "Ninja", 4, "Ninja")]
ONLY_A = [(2, "Monkey", None, None), (4, "Spaghetti", None, None)]
ONLY_B = [(None, None, 1, "Rutabaga"), (None, None, 3, "Darth Vader")]
JOINS = {
    "INNER": MATCHED,
    "LEFT": MATCHED + ONLY_A,
    "RIGHT": MATCHED + ONLY_B,
    "FULL": MATCHED + ONLY_A + ONLY_B,
}


@pytest.fixture(scope="module")
def tables(module_server):
    for side, rows in ROWS.items():
        for name, clause in DISTRIBUTIONS.items():
            module_server.client.execute(
                f"CREATE TABLE {side}_{name} (id int, name text) DISTRIBUTED {clause}"
            )
            module_server.client.execute(f"INSERT INTO {side}_{name} VALUES {rows}")
    return module_server.client


@pytest.mark.parametrize("right", DISTRIBUTIONS)
@pytest.mark.parametrize("left", DISTRIBUTIONS)
def test_joins(tables, left, right):
    for kind, expected in JOINS.items():
        query = f"SELECT * FROM a_{left} a {kind} JOIN b_{right} b ON a.name = b.name"
        for settings in hostile_settings(seeds=3):
            assert Counter(tables.rows(query, **settings)) == Counter(expected), (kind, settings)
