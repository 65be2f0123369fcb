"""A query with its parameters, and what an engine says of it without running it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import time
from typing import Any
from uuid import UUID

from sextant_client.values import Scalar, to_value

Parameters = Sequence[Any] | Mapping[str, Any] | None

_LONGEST_VALUE = 4096  # a longer parameter is of no use to estimates
# Matches literals, and in group 1 the quoted names and placeholders to keep. A number of more than
# nine digits is kept too, since it may have another type.
_LITERAL = re.compile(r"""("[^"]*"|`[^`]*`|\$\d+)|'[^']*'|\b\d{1,9}\b""")
_WORD = re.compile(r"[\w$]+")
_QUOTED_NAME = re.compile(r"""(["`])((?:(?!\1).|\1\1)+)\1""")


@dataclass(frozen=True)
class Query:
    """A query and its parameter values. Sextant's form refers to `values` as $1, $2 and so on."""

    text: str  # in the engine's own SQL, without driver syntax such as %s
    values: list[Any] = field(default_factory=list)
    # The values' names, if the text has named placeholders.
    names: list[str] = field(default_factory=list)
    parameters: Parameters = None  # the values as the driver takes them for `text`

    @classmethod
    def of(cls, sql: str, parameters: Parameters = None) -> "Query":
        if not isinstance(parameters, Mapping):
            return cls(sql, list(parameters or ()), [], parameters)
        if all(name.isdigit() for name in parameters):
            count = len(parameters)
            return cls(sql, [parameters.get(str(n + 1)) for n in range(count)], [], parameters)
        return cls(sql, list(parameters.values()), list(parameters), parameters)

    def values_for_estimates(self) -> list[Scalar]:
        return [_for_estimates(value) for value in self.values]

    def words(self) -> set[str]:
        """Every word of the text that could name a table or a schema, in lower case."""
        text = self.text.lower()
        names = {name.replace(mark * 2, mark) for mark, name in _QUOTED_NAME.findall(text)}
        return {*_WORD.findall(text), *names}


@dataclass(frozen=True)
class Description:
    names: list[str]
    types: list[str]
    parameter_types: Sequence[int] = ()  # only for an engine that infers them


def shape_of(sql: str) -> str:
    """The text without its literals."""
    return _LITERAL.sub(lambda found: found[1] or ("''" if found[0][0] == "'" else "0"), sql)


def _for_estimates(value: Any) -> Scalar:
    """The value to send for estimates, or None if Sextant cannot interpret it."""
    if isinstance(value, UUID):
        return str(value)
    is_long = isinstance(value, str | bytes) and len(value) > _LONGEST_VALUE
    if is_long or (isinstance(value, time) and value.tzinfo):
        return None
    try:
        to_value(value)
    except (TypeError, ValueError):
        return None
    return value  # type: ignore[no-any-return]
