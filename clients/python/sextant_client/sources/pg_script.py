"""Cuts PostgreSQL's scripts into statements, and lists into their items."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""(?P<comment> --[^\n]* | /\*.*?\*/ | ^\\[^\n]* )
      | (?P<text> (?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?P=tag) | E'(?:[^'\\]|\\.|'')*' | '(?:[^']|'')*' )
      | "(?:[^"]|"")*" | [\w$]+ | \s+ | .""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_END_OF_ROWS = re.compile(r"^\\\.$|\Z", re.MULTILINE)


def statements(script: str) -> Iterator[str]:
    """Without comments, psql's own commands and the rows of a COPY, and with single spaces."""
    words: list[str] = []
    position = 0
    while token := _TOKEN.match(script, position):
        position = token.end()
        if token[0] == ";":
            statement = "".join(words).strip()
            words.clear()
            if re.fullmatch(r"COPY .* FROM stdin", statement):
                position = next(_END_OF_ROWS.finditer(script, position)).end()
            yield statement
        elif not (token["comment"] or token[0].isspace()):
            words.append(token[0])
        elif words and words[-1] != " ":
            words.append(" ")


def parenthesised(text: str) -> tuple[list[str], str]:
    """The items of the list with which the text starts, and what follows that list."""
    items = []
    depth, start = 0, 1
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("(", "[")) - (token[0] in (")", "]"))
        if depth == 0 or (depth == 1 and token[0] == ","):
            items.append(text[start : token.start()].strip())
            start = token.end()
        if depth == 0:
            return [item for item in items if item], text[start:].strip()
    raise ValueError(f"a parenthesis is not closed in: {text[:80]}")


def outline(text: str) -> str:
    """The text without what is in quotes or parentheses, for keywords to be looked for in."""
    words = []
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += token[0] == "("
        if depth == 0 and not token["text"] and not token[0].startswith('"'):
            words.append(token[0])
        depth -= token[0] == ")"
    return "".join(words)
