"""Lint: only optimizer/dialects may single out an engine. Other code asks the engine's Dialect."""

import re
from collections.abc import Iterator
from pathlib import Path

PRODUCT = ("optimizer/", "statsstore/", "exec/", "server/", "clients/")
# The proxy is a client for one engine, and names it in its requests.
HOME = ("optimizer/dialects/", "optimizer/catalog/dialect_id.h", "clients/proxy/")
_ENGINE = "(postgres|duckdb|spark|datafusion|mysql)"
# An engine's name as a whole string, its Dialect, its folder or its namespace.
_TEST = re.compile(rf'"{_ENGINE}"|\b{_ENGINE}(_dialect\(|::)|dialects/{_ENGINE}/')


def faults(sources: list[Path]) -> Iterator[str]:
    for source in sources:
        if not source.as_posix().startswith(PRODUCT) or source.as_posix().startswith(HOME):
            continue
        for number, line in enumerate(source.read_text().splitlines(), 1):
            if found := _TEST.search(line.partition("//")[0]):
                yield f"{source}:{number}: {found[0]} singles out an engine; ask its Dialect"
