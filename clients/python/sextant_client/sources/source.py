"""The interface through which an import reads its source."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from sextant.v1.catalog_pb2 import EngineCatalog, Table, View
from sextant.v1.summary_pb2 import TableStatistics
from sextant.v1.types_pb2 import QualifiedName


@dataclass(frozen=True)
class Unreadable:
    name: QualifiedName
    reason: str


@dataclass(frozen=True)
class ChangeMark:
    """Evidence from a table's metadata that shows whether its rows have changed."""

    identity: str  # a token that changes with any change that the two counters do not show
    written: int = 0  # rows that have ever been inserted, updated or deleted
    gained: int = 0  # rows inserted minus rows deleted


class Source(ABC):
    @abstractmethod
    def relations(self) -> Iterator[Table | View | Unreadable]:
        """Each view comes after what it reads."""

    @abstractmethod
    def statistics(self, table: Table, *, scan: bool) -> TableStatistics | None:
        """Without `scan`, only what is known without reading the rows."""

    def change_mark(self, table: Table) -> ChangeMark | None:
        """None if only reading the rows can tell whether they have changed."""
        return None

    def database(self) -> str:
        """A name that distinguishes this source from others with the same tables.

        Only engines have one.
        """
        return ""

    def functions(self) -> EngineCatalog | None:
        """None unless the source is an engine."""
        return None
