"""Kinds of fault that optimizers have shipped. A case's first line says what must hold.

NAME.expected is PostgreSQL's answer. A `-- distribution:` line places the tables, and
`-- statistics:` marks where they are analysed; without it that is both never and last.
"""

import re
from pathlib import Path

import pytest

from tests.sql.conditions import hostile_settings

CASES = sorted((Path(__file__).parent / "cases").glob("*.sql"))


def with_distributions(script):
    for line in re.findall(r"^-- distribution: (.*)", script, re.MULTILINE):
        for table, key in re.findall(r"(\w+) (?:hash(\(.*?\))|replicated)", line):
            clause = f"BY {key}" if key else "REPLICATED"
            script = re.sub(rf"(CREATE TABLE {table} .*);", rf"\1 DISTRIBUTED {clause};", script)
    return script


def as_text(rows):
    return ["|".join("NULL" if value is None else str(value) for value in row) for row in rows]


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_case(client, case):
    script, marks = re.subn(r"-- statistics:.*", "ANALYZE;", with_distributions(case.read_text()))
    *setup, query = re.sub(r"--.*", "", script).strip().removesuffix(";").split(";")
    expected = case.with_suffix(".expected").read_text().splitlines()
    for statements in [setup] if marks else [setup, ["ANALYZE"]]:
        for statement in statements:
            client.execute(statement)
        for settings in hostile_settings(seeds=10):
            assert as_text(client.rows(query, **settings)) == expected, settings
