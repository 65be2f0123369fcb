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


class Source(ABC):
    # What may go wrong with one table and leave the others readable.
    table_errors: tuple[type[Exception], ...] = ()

    @abstractmethod
    def relations(self) -> Iterator[Table | View | Unreadable]:
        """Each view comes after what it reads."""

    @abstractmethod
    def statistics(self, table: Table, *, scan: bool) -> TableStatistics | None:
        """Without `scan`, only what is known without reading the rows."""

    def functions(self) -> EngineCatalog | None:
        """None unless the source is an engine."""
        return None
