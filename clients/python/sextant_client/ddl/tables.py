"""The columns and constraints of CREATE TABLE, CREATE DOMAIN and ALTER TABLE."""

from dataclasses import dataclass, field
from typing import Literal

from sextant.v1.types_pb2 import QualifiedName

from sextant_client.ddl.tokens import Cursor, text_of

_CONSTRAINTS = ("constraint", "primary key", "unique", "foreign key", "check", "not null")
_COLUMN_OPTIONS = (
    *_CONSTRAINTS,
    *("references", "collate", "default", "generated", "options", "storage", "compression", "null"),
)


@dataclass
class Constraint:
    kind: Literal["primary key", "unique", "foreign key", "not null"]
    name: str
    columns: list[str]
    target: QualifiedName | None = None
    target_columns: list[str] = field(default_factory=list)  # empty means its primary key
    # Some rows may violate the constraint, temporarily (DEFERRABLE) or for good (NOT VALID).
    has_exceptions: bool = False


@dataclass
class ColumnDefinition:
    name: str
    type: str  # as written
    collation: str = ""
    constraints: list[Constraint] = field(default_factory=list)


def read_element(element: Cursor) -> ColumnDefinition | Constraint | None:
    """Parses a column or a table constraint.

    Returns None for a constraint of no use to a planner.
    """
    if element.at(*_CONSTRAINTS, "exclude using", "exclude (", "like"):
        return read_constraint(element)
    return read_column(element.name(), element)


def read_column(name: str, definition: Cursor) -> ColumnDefinition:
    """Parses a column's definition, starting at its type."""
    column = ColumnDefinition(name, text_of(definition.until(*_COLUMN_OPTIONS).rest()))
    while definition:
        if definition.accept("collate"):
            column.collation = definition.qualified_name().name
        elif definition.at(*_CONSTRAINTS, "references"):
            if constraint := read_constraint(definition, name):
                column.constraints.append(constraint)
        else:
            definition.skip()
    return column


def read_constraint(definition: Cursor, column: str | None = None) -> Constraint | None:
    name = definition.name() if definition.accept("constraint") else ""
    if definition.accept("not null"):
        constraint = Constraint("not null", name, [column or definition.name()])
    elif definition.accept("primary key"):
        constraint = Constraint("primary key", name, _columns(definition, column))
    elif definition.accept("unique"):
        definition.accept("nulls not distinct", "nulls distinct")
        constraint = Constraint("unique", name, _columns(definition, column))
    elif definition.accept("foreign key") or definition.at("references"):
        constraint = Constraint("foreign key", name, _columns(definition, column))
        definition.expect("references")
        constraint.target = definition.qualified_name()
        constraint.target_columns = _columns(definition, None)
    else:
        definition.skip()
        return None
    options = definition.until(*_CONSTRAINTS, "references", "collate")
    while options:
        if options.accept(
            "not valid", "not enforced", "no inherit", "deferrable", "initially deferred"
        ):
            constraint.has_exceptions = True
        elif not options.accept("not deferrable"):
            options.skip()
    return constraint if constraint.columns else None


def _columns(definition: Cursor, own: str | None) -> list[str]:
    """A constraint's columns.

    Empty for a temporal one, or one that takes its columns from an index.
    """
    if own is not None or not definition.at("("):
        return [own] if own else []
    items = definition.bracketed(lambda item: (item.name(), bool(item)))
    return [] if any(has_more for _, has_more in items) else [name for name, _ in items]
