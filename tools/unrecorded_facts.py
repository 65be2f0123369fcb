"""Lint: a proof must get its constraints from the FactRecorder, so that the guard checks them."""

import re
from collections.abc import Iterator
from pathlib import Path

# These may read constraints directly. They only declare, copy or estimate, or else they do the
# recording themselves.
MAY_READ = (
    "optimizer/catalog/",
    "optimizer/estimate/",
    "optimizer/sql/parse/",
    "optimizer/sql/statements/",
    "optimizer/wire/",
    "optimizer/ir/derivation.",
    "optimizer/ir/facts.",
    "optimizer/ir/properties.cc",
)
_CONSTRAINT = re.compile(
    r"\benforced\b|(\]|[cC]olumn)(\.|->)not_null\b|\btable\)?->(foreign_)?keys\b"
    r"|&(Column::not_null|Table::(foreign_)?keys)\b|ir/derivation\.h"
)


def faults(sources: list[Path]) -> Iterator[str]:
    for source in sources:
        path = source.as_posix()
        if not path.startswith("optimizer/") or path.startswith(MAY_READ):
            continue
        for number, line in enumerate(source.read_text().splitlines(), 1):
            if _CONSTRAINT.search(line.partition("//")[0]):
                yield f"{source}:{number}: a constraint is read unrecorded; ask builder.facts()"
