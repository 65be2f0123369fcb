"""Finds the views that may have side effects, which Sextant must neither repeat nor retry."""

import re
from collections.abc import Iterable

# The volatile functions that Sextant knows to have no side effects. Only their values vary.
_HARMLESS = {"clock_timestamp", "gen_random_uuid", "random", "uuid", "uuidv4", "uuidv7"}
_WORD = re.compile(r'(\w+)"?(\()?')


def volatile_views(definitions: Iterable[tuple[str, str]], functions: Iterable[str]) -> set[str]:
    """Takes each view's name and SQL, and the volatile functions.

    When in doubt, a view is included.
    """
    calls = {f"{name.lower()}(" for name in functions if name not in _HARMLESS}
    words = [
        (name.lower(), {"".join(found) for found in _WORD.findall(sql.lower())})
        for name, sql in definitions
    ]
    found: set[str] = set()
    while more := {name for name, used in words if name not in found and used & (calls | found)}:
        found |= more
    return found
