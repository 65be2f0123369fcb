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
        """Oldest first. Files that stay keep their neighbours from one version to the next."""

    @abstractmethod
    def kept_statistics(self, table: Table) -> TableStatistics:
        """From the metadata alone."""

    def column_ids(self, version: str) -> dict[str, str]:
        """By name, what identifies each column in this version or an earlier one of the table.

        Empty if columns are known only by their names, or that version is gone.
        """
        return {}


class FileSource(ABC):
    format_name: str  # for people
    origin: str  # for Table.imported_from

    @abstractmethod
    def names(self) -> list[QualifiedName]: ...

    @abstractmethod
    def snapshot(self, name: QualifiedName) -> Snapshot:
        """The current one."""
