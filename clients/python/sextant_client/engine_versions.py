"""Decides from an engine's counters whether one of its tables has to be read again."""

from dataclasses import dataclass

from sextant.v1.summary_pb2 import TableStatistics
from sextant.v1.types_pb2 import QualifiedName
from xxhash import xxh3_64_hexdigest

from sextant_client.source_calls import SourceCalls
from sextant_client.sources.source import ChangeMark

_MOST_UNSEEN_FRACTION = 0.1  # the same threshold as in the server's own refresh


@dataclass
class EngineVersions:
    """Compares a table's change counters with those stored beside its statistics on the server.

    The counters are stored in the source version, as "IDENTITY WRITTEN GAINED LATEST". WRITTEN and
    GAINED are the ChangeMark's counters when the table was last read, and LATEST is its `written`
    at the last check.
    """

    calls: SourceCalls
    table: QualifiedName
    method: str
    mark: ChangeMark
    is_unchanged: bool = False

    def after_reading(self) -> str:
        return self._version(self.mark.written, self.mark.gained)

    def catch_up(self) -> float | None:
        """Pushes just a new row count if the table has changed little, and returns that count.

        Returns None if the table has to be read again.
        """
        stored = self.calls.check(self.table)
        identity, *counters = stored.source_version.split(" ")
        if identity != self._identity() or stored.stale:
            return None
        written, gained, _ = map(int, counters)
        if not 0 <= self.mark.written - written <= _MOST_UNSEEN_FRACTION * stored.rows:
            return None
        rows, version = (
            float(stored.rows + self.mark.gained - gained),
            self._version(written, gained),
        )
        self.is_unchanged = version == stored.source_version
        if self.is_unchanged:
            self.calls.check(self.table, version)
        else:
            self.calls.push(self.table, TableStatistics(rows=rows), version)
        return rows

    def _identity(self) -> str:
        return str(xxh3_64_hexdigest(self.method + self.mark.identity))

    def _version(self, written: int, gained: int) -> str:
        return f"{self._identity()} {written} {gained} {self.mark.written}"
