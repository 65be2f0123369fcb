"""Names of tables, as SQL writes them."""

import re

from sextant.v1.types_pb2 import QualifiedName

DEFAULT_CATALOG = "sextant"
DEFAULT_SCHEMA = "public"
IDENTIFIER = r'(?:"(?:[^"]|"")+"|[^\s.,"()]+)'
DOTTED_NAME = rf"{IDENTIFIER}(?:\.{IDENTIFIER}){{0,2}}"


def quoted(name: str, quote: str = '"') -> str:
    return quote + name.replace(quote, quote * 2) + quote


def unquoted(identifier: str) -> str:
    if identifier.startswith('"'):
        return identifier[1:-1].replace('""', '"')
    return identifier.lower()


def parse_name(written: str, default_schema: str = DEFAULT_SCHEMA) -> QualifiedName:
    if not re.fullmatch(DOTTED_NAME, written):
        raise ValueError(f"{written!r} is not the name of a table")
    name, *outer = (unquoted(part) for part in reversed(re.findall(IDENTIFIER, written)))
    return QualifiedName(
        name=name,
        schema=outer[0] if outer else default_schema,
        catalog=outer[1] if len(outer) > 1 else "",
    )


def display_name(name: QualifiedName) -> str:
    return f"{name.schema or DEFAULT_SCHEMA}.{name.name}"
