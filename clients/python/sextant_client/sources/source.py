"""What an import asks of the place that it reads."""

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
    """What a look at a table's metadata tells of its changes."""

    identity: str  # changes whenever the rows do, unless the two counters show that
    written: int = 0  # rows that have ever been inserted, updated or deleted
    gained: int = 0  # inserted less deleted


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
        """What tells it from another source of the same tables. Empty unless it is an engine."""
        return ""

    def functions(self) -> EngineCatalog | None:
        """None unless the source is an engine."""
        return None
