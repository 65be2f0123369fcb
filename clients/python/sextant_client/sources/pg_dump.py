"""The tables, keys, indexes and views in the output of `pg_dump --schema-only`."""

import re
from collections.abc import Callable, Iterator

from sextant.v1.catalog_pb2 import Table, View

from sextant_client.column_types import sql_column
from sextant_client.names import DOTTED_NAME, IDENTIFIER, display_name, parse_name, unquoted
from sextant_client.sources.pg_script import outline, parenthesised, statements
from sextant_client.sources.source import Source, Unreadable

_NAME = f"({DOTTED_NAME})"
_TYPE = r'((?:"(?:[^"]|"")*"|[^"])+?)'
_OPTIONS = r"( (?:COLLATE|DEFAULT|NOT NULL|CONSTRAINT|GENERATED|OPTIONS)\b.*)?"
_UNPROVEN = re.compile(r"\b(NOT VALID|NOT ENFORCED|DEFERRABLE)\b")
_INDEXED_COLUMN = re.compile(rf"({IDENTIFIER})(?: DESC)?(?: NULLS (?:FIRST|LAST))?")


class PgDump(Source):
    """Whatever else the script holds, such as functions and grants, is passed over."""

    def __init__(self, script: str) -> None:
        self._tables: dict[str, Table] = {}
        self._views: dict[str, View | Unreadable] = {}
        self._domains: dict[str, str] = {}
        self._loose_collations: set[str] = set()
        self._parents: set[str] = set()
        self._partly_hidden: set[str] = set()
        readers: dict[str, Callable[..., None]] = {
            rf"CREATE (?:UNLOGGED |FOREIGN )?TABLE {_NAME} (\(.*)": self._create_table,
            rf"CREATE (?:OR REPLACE )?VIEW {_NAME} (WITH \(.*?\) )?AS (.*)": self._create_view,
            rf"CREATE MATERIALIZED VIEW {_NAME} .*": self._create_materialized_view,
            rf"CREATE DOMAIN {_NAME} AS {_TYPE}{_OPTIONS}": self._create_domain,
            rf"CREATE COLLATION {_NAME} .*deterministic = false.*": self._loose_collations.add,
            rf"CREATE (UNIQUE )?INDEX ({IDENTIFIER}) ON (?:ONLY )?{_NAME} USING btree (.*)": (
                self._create_index
            ),
            rf"ALTER TABLE (?:ONLY )?{_NAME} (.*)": self._alter_table,
        }
        for statement in statements(script):
            for pattern, read in readers.items():
                if match := re.fullmatch(pattern, statement, re.DOTALL):
                    read(*match.groups(""))
        self._withdraw_proofs()

    def relations(self) -> Iterator[Table | View | Unreadable]:
        yield from self._tables.values()
        yield from self._views.values()

    def statistics(self, table: Table, *, scan: bool) -> None:
        """A schema has none."""

    def _create_table(self, name: str, definition: str) -> None:
        elements, options = parenthesised(definition)
        table = self._tables[_key(name)] = Table(name=parse_name(name))
        columns: dict[str, Table.Column] = {}
        if options.startswith("INHERITS "):
            for parent in map(_key, parenthesised(options.removeprefix("INHERITS "))[0]):
                self._parents.add(parent)
                columns |= {c.name: c for c in self._tables.get(parent, Table()).columns}
        for element in elements:
            column = re.fullmatch(rf"({IDENTIFIER}) {_TYPE}{_OPTIONS}", element, re.DOTALL)
            if column and column[1] not in ("CONSTRAINT", "NOT"):
                columns[unquoted(column[1])] = self._column(*column.groups(""))
        table.columns.extend(columns.values())

    def _column(self, name: str, type_name: str, options: str) -> Table.Column:
        type_name = self._domains.get(type_name, type_name)
        if any(f"COLLATE {collation}" in options for collation in self._loose_collations):
            type_name += " with a nondeterministic collation"
        not_null = re.search(r"\bNOT NULL\b(?! NO INHERIT)", outline(options)) is not None
        return sql_column(unquoted(name), type_name, not_null=not_null)

    def _create_domain(self, name: str, type_name: str, options: str) -> None:
        if not any(f"COLLATE {collation}" in options for collation in self._loose_collations):
            self._domains[name] = self._domains.get(type_name, type_name)

    def _create_view(self, name: str, options: str, query: str) -> None:
        # A view in a cycle is dumped as a stand-in first, and again after what it reads.
        self._views.pop(_key(name), None)
        if "security_barrier" in options:
            reason = "a security barrier would not hold once the view is inlined"
            self._views[_key(name)] = Unreadable(parse_name(name), reason)
        else:
            query = re.sub(r" WITH (LOCAL|CASCADED) CHECK OPTION$", "", query)
            self._views[_key(name)] = View(name=parse_name(name), sql=query)

    def _create_materialized_view(self, name: str) -> None:
        reason = "a dump does not give the types of a materialized view's columns"
        self._views[_key(name)] = Unreadable(parse_name(name), reason)

    def _create_index(self, unique: str, index: str, name: str, definition: str) -> None:
        parts, options = parenthesised(definition)
        columns = [unquoted(match[1]) for match in map(_INDEXED_COLUMN.fullmatch, parts) if match]
        table = self._tables.get(_key(name))
        if table is None or len(set(columns)) < len(parts) or "WHERE" in outline(options):
            return
        table.indexes.add(name=unquoted(index), columns=columns)
        if unique:
            table.keys.add(columns=columns)

    def _alter_table(self, name: str, action: str) -> None:
        if action == "ENABLE ROW LEVEL SECURITY":
            self._partly_hidden.add(_key(name))
        pattern = rf"ADD CONSTRAINT ({IDENTIFIER}) (PRIMARY KEY|UNIQUE|FOREIGN KEY)[A-Z ]*(\(.*)"
        constraint = re.fullmatch(pattern, action, re.DOTALL)
        table = self._tables.get(_key(name))
        if constraint is None or table is None:
            return
        parts, options = parenthesised(constraint[3])
        if not all(re.fullmatch(IDENTIFIER, part) for part in parts):
            return  # over a period of time
        columns = [unquoted(part) for part in parts]
        unproven = _UNPROVEN.search(outline(options)) is not None
        if target := re.fullmatch(rf"REFERENCES {_NAME}(\(.*)", options):
            table.foreign_keys.add(
                columns=columns,
                referenced_table=parse_name(target[1]),
                referenced_columns=map(unquoted, parenthesised(target[2])[0]),
                not_enforced=unproven,
            )
        else:
            primary = constraint[2] == "PRIMARY KEY"
            table.keys.add(columns=columns, primary=primary, not_enforced=unproven)
            table.indexes.add(name=unquoted(constraint[1]), columns=columns)

    def _withdraw_proofs(self) -> None:
        """A scan shows heirs' rows, which constraints do not cover, and hides secured ones."""
        for name, table in self._tables.items():
            for key in table.keys:
                key.not_enforced |= name in self._parents
            for foreign_key in table.foreign_keys:
                target = display_name(foreign_key.referenced_table)
                foreign_key.not_enforced |= name in self._parents or target in self._partly_hidden


def _key(written: str) -> str:
    return display_name(parse_name(written))
