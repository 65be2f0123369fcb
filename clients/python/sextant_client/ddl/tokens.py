"""Cuts a script into statements, and gives a cursor over the tokens of each."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

from sextant.v1.types_pb2 import QualifiedName

from sextant_client.names import DEFAULT_SCHEMA, unquoted

_TOKEN = re.compile(
    r"""(?P<space> [\s\ufeff]+ | --[^\n]* | /\*.*?\*/ | \\[^\n]* )
      | (?P<text> (?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?P=tag)
                | [eE]'(?:[^'\\]|\\.|'')*' | (?:'[^']*')+ )
      | (?P<name> (?:"[^"]*")+ | [^\W\d][\w$]* )
      | \d+ | :: | .""",
    re.VERBOSE | re.DOTALL,
)
_END_OF_ROWS = re.compile(r"^\\\.\r?$|\Z", re.MULTILINE)


class DdlError(ValueError):
    """A statement does not have the form that its first words promise."""


@dataclass(frozen=True, slots=True)
class Token:
    kind: str | None  # "text" or "name"; None for a number or a symbol
    text: str
    follows_space: bool


class Cursor:
    """A position in a list of tokens. Keywords are passed in lower case, as in "if not exists"."""

    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._next = 0

    def __bool__(self) -> bool:
        return self._next < len(self._tokens)

    def at(self, *choices: str) -> bool:
        return any(self._starts_with(words.split()) for words in choices)

    def _starts_with(self, words: list[str]) -> bool:
        return words == [t.text.lower() for t in self._tokens[self._next : self._next + len(words)]]

    def accept(self, *choices: str) -> bool:
        """Moves past the first of the choices that comes next."""
        for words in choices:
            if self.at(words):
                self._next += len(words.split())
                return True
        return False

    def expect(self, words: str) -> None:
        if not self.accept(words):
            raise self._error(words.upper())

    def at_name(self) -> bool:
        return bool(self) and self._tokens[self._next].kind == "name"

    def name(self) -> str:
        if not self.at_name():
            raise self._error("a name")
        self._next += 1
        return unquoted(self._tokens[self._next - 1].text)

    def qualified_name(self) -> QualifiedName:
        parts = [self.name()]
        while self.accept("."):
            parts.append(self.name())
        return QualifiedName(name=parts[-1], schema=parts[-2] if parts[1:] else DEFAULT_SCHEMA)

    def skip(self) -> None:
        """Moves past one token or, from an opening bracket, past the one that closes it."""
        depth = 0
        while self:
            text = self._tokens[self._next].text
            depth += (text in ("(", "[")) - (text in (")", "]"))
            self._next += 1
            if depth <= 0:
                return
        raise self._error("a closing bracket" if depth else "more")

    def until(self, *choices: str) -> Self:
        """Takes the tokens up to one of the choices outside any brackets, or up to the end."""
        start = self._next
        while self and not self.at(*choices):
            self.skip()
        return type(self)(self._tokens[start : self._next])

    def bracketed[Item](self, read: Callable[[Self], Item]) -> list[Item]:
        """Reads each item of a list in parentheses."""
        self.expect("(")
        items: list[Item] = []
        while not self.accept(")"):
            if items:
                self.expect(",")
            if not self:
                raise self._error("a closing bracket")
            items.append(read(self.until(",", ")")))
        return items

    def rest(self) -> list[Token]:
        return self._tokens[self._next :]

    def _error(self, expected: str) -> DdlError:
        found = text_of(self.rest()[:5]) or "the end"
        return DdlError(f"expected {expected}, and found {found}")


def text_of(tokens: list[Token]) -> str:
    return "".join(" " * token.follows_space + token.text for token in tokens).lstrip()


def statements(script: str) -> Iterator[Cursor]:
    """Yields each statement. Comments, psql's backslash commands and a COPY's rows are skipped."""
    tokens: list[Token] = []
    position, follows_space = 0, False
    while found := _TOKEN.match(script, position):
        position = found.end()
        if found[0] == ";":
            words = [token.text.lower() for token in (*tokens[:1], *tokens[-2:])]
            if words == ["copy", "from", "stdin"]:
                position = next(_END_OF_ROWS.finditer(script, position)).end()
            yield Cursor(tokens)
            tokens = []
        elif not found["space"]:
            kind = "text" if found["text"] else "name" if found["name"] else None
            tokens.append(Token(kind, found[0], follows_space))
        follows_space = bool(found["space"])
    if tokens:
        yield Cursor(tokens)
