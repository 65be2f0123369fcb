"""The tables, keys, indexes and views in the output of `pg_dump --schema-only`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from sextant.v1.catalog_pb2 import Table, View
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.column_types import postgres_type_name, sql_column
from sextant_client.ddl.indexes import read_index
from sextant_client.ddl.tables import (
    ColumnDefinition,
    Constraint,
    read_column,
    read_constraint,
    read_element,
)
from sextant_client.ddl.tokens import Cursor, DdlError, statements, text_of
from sextant_client.names import display_name
from sextant_client.sources.source import Source, Unreadable


class PgDump(Source):
    """Parses a dump. Anything else in the script, such as functions and grants, is ignored."""

    def __init__(self, script: str) -> None:
        self._tables: dict[str, Table] = {}
        self._others: dict[str, View | Unreadable] = {}
        self._domains: dict[str, ColumnDefinition] = {}
        self._enums: set[str] = set()
        self._loose_collations: set[str] = set()
        self._partitions: dict[str, list[str]] = defaultdict(list)
        # The tables whose scans return rows that their constraints do not cover: foreign tables,
        # and those that others inherit from.
        self._uncovered: set[str] = set()
        self._partly_hidden: set[str] = set()
        for statement in statements(script):
            if statement.accept("create"):
                self._create(statement)
            elif statement.accept("alter table", "alter foreign table"):
                self._alter_table(statement)
        self._withdraw_proofs()

    def relations(self) -> Iterator[Table | View | Unreadable]:
        yield from self._tables.values()
        yield from self._others.values()

    def statistics(self, table: Table, *, scan: bool) -> None:
        """A schema dump has no statistics."""

    def _create(self, statement: Cursor) -> None:
        statement.accept("or replace")
        is_foreign = statement.at("foreign table")
        if statement.accept("table", "unlogged table", "foreign table"):
            statement.accept("if not exists")
            name = statement.qualified_name()
            try:
                self._create_table(name, statement, is_foreign)
            except DdlError as error:
                self._leave_out(name, f"its definition could not be read: {error}")
        elif statement.accept("view"):
            self._create_view(statement.qualified_name(), statement)
        elif statement.accept("materialized view"):
            reason = "a dump does not give the types of a materialized view's columns"
            self._leave_out(statement.qualified_name(), reason)
        elif statement.at("index", "unique index"):
            index = read_index(statement)
            if table := self._tables.get(display_name(index.table)):
                index.add_to(table)
        elif statement.accept("domain"):
            domain = display_name(statement.qualified_name())
            statement.accept("as")
            self._domains[domain] = self._under_domains(read_column("value", statement))
        elif statement.accept("type"):
            name = statement.qualified_name()
            if statement.at("as enum"):
                self._enums.add(display_name(name))
        elif statement.accept("collation"):
            self._create_collation(statement.qualified_name(), statement)

    def _leave_out(self, name: QualifiedName, reason: str) -> None:
        self._tables.pop(display_name(name), None)
        self._others[display_name(name)] = Unreadable(name, reason)

    def _create_table(self, name: QualifiedName, statement: Cursor, is_foreign: bool) -> None:
        key, parents = display_name(name), []
        if statement.accept("partition of"):
            parents.append(display_name(statement.qualified_name()))
            self._partitions[parents[0]].append(key)
        elements = statement.bracketed(read_element) if statement.at("(") or not parents else []
        if statement.accept("inherits"):
            parents = statement.bracketed(lambda item: display_name(item.qualified_name()))
            self._uncovered.update(parents)
        if is_foreign:
            self._uncovered.add(key)

        columns = {
            c.name: c for parent in parents for c in self._tables.get(parent, Table()).columns
        }
        constraints = [each for each in elements if isinstance(each, Constraint)]
        for element in elements:
            if isinstance(element, ColumnDefinition):
                constraints += element.constraints
                if element.type:  # without a type, it only adds constraints to a parent's column
                    columns[element.name] = self._column(element)
        table = self._tables[key] = Table(name=name, columns=columns.values())
        for constraint in constraints:
            self._add_constraint(table, constraint)

    def _under_domains(self, column: ColumnDefinition) -> ColumnDefinition:
        domain = self._domains.get(_type_key(column.type))
        if domain is None:
            return column
        return replace(column, type=domain.type, collation=column.collation or domain.collation)

    def _column(self, definition: ColumnDefinition) -> Table.Column:
        definition = self._under_domains(definition)
        is_loose = definition.collation in self._loose_collations
        suffix = " with a nondeterministic collation" if is_loose else ""
        column = sql_column(definition.name, postgres_type_name(definition.type) + suffix)
        column.collation = "" if definition.collation == "default" else definition.collation
        if _type_key(definition.type) in self._enums:
            column.equality = Table.EQUALITY_IDENTICAL
        return column

    def _create_collation(self, name: QualifiedName, statement: Cursor) -> None:
        options = statement.bracketed(lambda item: item) if statement.at("(") else []
        if any(each.at("deterministic = false", "deterministic = 'false'") for each in options):
            self._loose_collations.add(name.name)

    def _create_view(self, name: QualifiedName, statement: Cursor) -> None:
        # A view in a cycle is dumped as a stand-in first, and again after what it reads.
        self._others.pop(display_name(name), None)
        names = statement.bracketed(Cursor.name) if statement.at("(") else []
        options = statement.bracketed(Cursor.name) if statement.accept("with") else []
        statement.expect("as")
        if "security_barrier" in options:
            self._leave_out(name, "a security barrier would not hold once the view is inlined")
            return
        query = statement.until("with check option", "with local check", "with cascaded check")
        self._others[display_name(name)] = View(
            name=name, sql=text_of(query.rest()), column_names=names, is_engines=True
        )

    def _alter_table(self, statement: Cursor) -> None:
        statement.accept("if exists")
        statement.accept("only")
        key = display_name(statement.qualified_name())
        table = self._tables.get(key)
        while table is not None and statement:
            action = statement.until(",")
            statement.accept(",")
            if action.accept("enable row level security"):
                self._partly_hidden.add(key)
            elif action.accept("attach partition"):
                self._partitions[key].append(display_name(action.qualified_name()))
            elif action.accept("inherit"):
                self._uncovered.add(display_name(action.qualified_name()))
            elif action.accept("add") and (constraint := read_constraint(action)):
                self._add_constraint(table, constraint)

    def _add_constraint(self, table: Table, constraint: Constraint) -> None:
        unproven = constraint.has_exceptions
        if constraint.kind == "not null":
            for column in table.columns:
                column.not_null |= column.name in constraint.columns and not unproven
        elif constraint.target is not None:
            target = self._tables.get(display_name(constraint.target), Table())
            primary = next((key.columns for key in target.keys if key.primary), ())
            if referenced := constraint.target_columns or primary:
                table.foreign_keys.add(
                    columns=constraint.columns,
                    referenced_table=constraint.target,
                    referenced_columns=referenced,
                    not_enforced=unproven,
                )
        else:
            is_primary = constraint.kind == "primary key"
            table.keys.add(columns=constraint.columns, primary=is_primary, not_enforced=unproven)
            if constraint.name:
                table.indexes.add(name=constraint.name, columns=constraint.columns)

    def _is_uncovered(self, key: str) -> bool:
        return key in self._uncovered or any(map(self._is_uncovered, self._partitions.get(key, ())))

    def _withdraw_proofs(self) -> None:
        for name, table in self._tables.items():
            is_uncovered = self._is_uncovered(name)
            for column in table.columns:
                column.not_null &= not is_uncovered
            for key in table.keys:
                key.not_enforced |= is_uncovered
            for foreign_key in table.foreign_keys:
                is_hidden = display_name(foreign_key.referenced_table) in self._partly_hidden
                foreign_key.not_enforced |= is_uncovered or is_hidden


def _type_key(written: str) -> str:
    """The type's key in the lists of domains and enums.

    Empty for an array or a type with a length.
    """
    words = next(statements(written), None)
    if words is None or not words.at_name():
        return ""
    name = words.qualified_name()
    return "" if words else display_name(name)
