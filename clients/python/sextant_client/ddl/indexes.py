"""Parses CREATE INDEX."""

from dataclasses import dataclass

from sextant.v1.catalog_pb2 import Table
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.ddl.tokens import Cursor, Token, statements, text_of


@dataclass(frozen=True)
class IndexKey:
    column: str | None  # None if the key is an expression
    sql: str
    # The key has its own collation, operator class or NULLS FIRST/LAST.
    has_options: bool


@dataclass(frozen=True)
class IndexDefinition:
    name: str
    table: QualifiedName
    is_unique: bool
    is_ordered: bool  # it keeps its keys sorted, as a B-tree does
    keys: list[IndexKey]
    predicate: str

    def add_to(self, table: Table, *, primary: bool = False, not_enforced: bool = False) -> None:
        """Declares the index, and the key that it proves."""
        declared = {column.name.lower(): column.name for column in table.columns}
        declared |= {column.name: column.name for column in table.columns}
        names = [key.column for key in self.keys if key.column]
        columns = [declared.get(name) or declared.get(name.lower()) for name in names]
        if not self.is_ordered or None in columns or len(set(columns)) < len(columns):
            return
        index = table.indexes.add(name=self.name, predicate=self.predicate)
        if len(columns) < len(self.keys):
            index.expressions.extend(key.sql for key in self.keys)
            return
        index.columns.extend(filter(None, columns))
        if self.is_unique and not self.predicate:
            # Values that another collation tells apart may be equal under the column's own.
            not_enforced |= any(key.has_options for key in self.keys)
            table.keys.add(columns=index.columns, primary=primary, not_enforced=not_enforced)


def parse_index(sql: str) -> IndexDefinition:
    statement = next(statements(sql))
    statement.expect("create")
    return read_index(statement)


def read_index(statement: Cursor) -> IndexDefinition:
    """Parses the statement from the word after CREATE."""
    is_unique = statement.accept("unique")
    statement.expect("index")
    statement.accept("concurrently")
    statement.accept("if not exists")
    name = "" if statement.at("on") else statement.name()
    statement.expect("on")
    statement.accept("only")
    table = statement.qualified_name()
    method = statement.name() if statement.accept("using") else "btree"
    keys = statement.bracketed(_read_key)
    statement.until("where")
    predicate = _sql_of(statement.rest()) if statement.accept("where") else ""
    name = name or "_".join([table.name, *(key.column or "expr" for key in keys), "idx"])
    return IndexDefinition(name, table, is_unique, method in ("btree", "art"), keys, predicate)


def _read_key(key: Cursor) -> IndexKey:
    tokens = key.rest()
    column = key.name() if key.at_name() else None
    while key.accept("."):
        key.name()
    if key.at("("):
        key.skip()
        column = None
    tokens = tokens[: len(tokens) - len(key.rest())]
    sql = _sql_of(tokens[1:-1] if tokens and tokens[0].text == "(" else tokens)
    key.accept("asc", "desc")
    return IndexKey(column, sql, has_options=bool(key))


def _sql_of(tokens: list[Token]) -> str:
    """The tokens as SQL, without the ::text that PostgreSQL adds to literals and queries lack."""
    kept: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        is_plain_text = token.text == "text" and not (following and following.text == "[")
        if is_plain_text and len(kept) > 1 and kept[-1].text == "::" and kept[-2].kind == "text":
            kept.pop()
        else:
            kept.append(token)
    return text_of(kept)
