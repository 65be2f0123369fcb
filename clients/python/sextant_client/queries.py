"""A query with its parameters, and what an engine says of it without running it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import time
from typing import Any
from uuid import UUID

from sextant_client.values import Scalar, to_value

Parameters = Sequence[Any] | Mapping[str, Any] | None

_LONGEST_VALUE = 4096  # that an estimate could gain from
# A longer number may have another type.
_LITERAL = re.compile(r"""("[^"]*"|`[^`]*`|\$\d+)|'[^']*'|\b\d{1,9}\b""")
_WORD = re.compile(r"[\w$]+")
_QUOTED_NAME = re.compile(r"""(["`])((?:(?!\1).|\1\1)+)\1""")


@dataclass(frozen=True)
class Query:
    """Sextant's form calls the values $1, $2 and so on, in their order here."""

    text: str  # in the engine's own SQL, without any syntax of its driver's
    values: list[Any] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # of the values, if the text calls them so
    parameters: Parameters = None  # as the driver takes them for that text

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
        """All that could be the name of a table or a schema, in lower case."""
        text = self.text.lower()
        names = {name.replace(mark * 2, mark) for mark, name in _QUOTED_NAME.findall(text)}
        return {*_WORD.findall(text), *names}


@dataclass(frozen=True)
class Description:
    names: list[str]
    types: list[str]
    parameter_types: Sequence[int] = ()  # where the engine infers them


def shape_of(sql: str) -> str:
    """The text without its literals."""
    return _LITERAL.sub(lambda found: found[1] or ("''" if found[0][0] == "'" else "0"), sql)


def _for_estimates(value: Any) -> Scalar:
    """None stands for any value of which Sextant can make nothing."""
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
