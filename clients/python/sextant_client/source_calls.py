"""The calls that store an import's progress on the server, so that the client needs no state."""

from collections.abc import Callable
from contextlib import suppress

from sextant.v1 import statistics_pb2 as service
from sextant.v1.summary_pb2 import TableStatistics
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.errors import SextantError
from sextant_client.transport import Transport


class SourceCalls:
    def __init__(self, transport: Transport, settings: Callable[[], dict[str, str]]) -> None:
        self._transport, self._settings = transport, settings

    def check(self, table: QualifiedName, version: str = "") -> service.CheckSourceResponse:
        request = service.CheckSourceRequest(
            table=table, source_version=version, settings=self._settings()
        )
        return self._transport.call("Statistics/CheckSource", request, service.CheckSourceResponse)

    def version(self, table: QualifiedName) -> str:
        """The source's version that the statistics describe. Unlike `check`, any role may ask."""
        request = service.GetStatisticsRequest(table=table)
        return self._transport.call(
            "Statistics/GetStatistics", request, service.GetStatisticsResponse
        ).source_version

    def report_failure(self) -> None:
        """Counts a failed import in the server's metrics, if the server can be reached."""
        with suppress(SextantError):
            request = service.CheckSourceRequest(failed=True)
            self._transport.call("Statistics/CheckSource", request, service.CheckSourceResponse)

    def push(self, table: QualifiedName, statistics: TableStatistics, version: str) -> None:
        request = service.PushStatisticsRequest(
            table=table, statistics=statistics, source_version=version, settings=self._settings()
        )
        self._transport.call("Statistics/PushStatistics", request, service.PushStatisticsResponse)

    def push_parts(self, request: service.PushPartsRequest) -> None:
        request.settings.update(self._settings())
        self._transport.call("Statistics/PushParts", request, service.PushPartsResponse)
