"""Tables that are sets of files, which can be summarised a few files at a time."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from sextant.v1.catalog_pb2 import Table
from sextant.v1.summary_pb2 import TableStatistics
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.files.rows import DataFile, RowReader


class Snapshot(ABC):
    """One version of a table. Only `version` is known without further reading."""

    version: str

    @abstractmethod
    def reader(self) -> RowReader: ...

    @abstractmethod
    def files(self) -> Sequence[DataFile]:
        """The data files, oldest first.

        Files that remain keep their neighbours between versions.
        """

    @abstractmethod
    def kept_statistics(self, table: Table) -> TableStatistics:
        """The statistics that the metadata gives, without reading any rows."""

    def column_ids(self, version: str) -> dict[str, str]:
        """Maps each column's name to its stable id, in this or an earlier `version` of the table.

        The result is empty if columns are known only by their names, or if that version is gone.
        """
        return {}


class FileSource(ABC):
    format_name: str  # for display
    origin: str  # for Table.imported_from

    @abstractmethod
    def names(self) -> list[QualifiedName]: ...

    @abstractmethod
    def snapshot(self, name: QualifiedName) -> Snapshot:
        """Returns the table's current snapshot."""
