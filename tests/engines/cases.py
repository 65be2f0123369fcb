"""Reads the files of cases: a script that makes tables, an empty line, then a case a line."""

import re
from pathlib import Path

SQL_TESTS = Path(__file__).parents[1] / "sql"


def read_cases(path: Path) -> tuple[str, list[str]]:
    script, cases = path.read_text().split(";\n\n")
    return script, cases.splitlines()


def split_list(line: str) -> list[str]:
    """At the commas outside brackets and quotes."""
    items, depth = [""], 0
    for token in re.findall(r"'(?:\\'(?=s)|[^'])*'|.", line):
        depth += (token in "([") - (token in ")]")
        if token == "," and depth == 0:
            items.append("")
        else:
            items[-1] += token
    return [item.strip() for item in items]
