"""Reports query times to the plan history, and tracks which shapes may run without a call."""

import threading
import time
from collections.abc import Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field

from sextant.v1.history_pb2 import ReportRunRequest, ReportRunResponse
from sextant.v1.planner_pb2 import RunAdvice

from sextant_client.errors import SextantError
from sextant_client.transport import Transport

Attempt = ReportRunRequest.Attempt

_TIME_OUT = 2  # seconds
_LONGEST_WAIT = 0.1
_MOST_BACKLOG = 1000
_LEAVE_SECONDS = 60
_MOST_LEAVES = 10_000


@dataclass
class _Leave:
    """The server's permission to run a quick shape as written for a while, without a call."""

    granted: ReportRunResponse
    ends_at: float
    seconds: list[float] = field(default_factory=list)

    @property
    def holds(self) -> bool:
        return (
            len(self.seconds) < self.granted.unasked_runs
            and max(self.seconds, default=0) <= self.granted.unasked_seconds
            and time.monotonic() < self.ends_at
        )


class Reports:
    """Sends reports and keeps leaves. It is thread-safe.

    A `key` identifies a shape on one database, under one set of options.
    """

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._lock = threading.Lock()
        self._leaves: dict[Hashable, _Leave] = {}
        self._sender = ThreadPoolExecutor(1, "sextant-reports")
        self._pending: dict[Hashable, Future[None]] = {}
        self._backlog = 0

    def send(
        self, ticket: bytes, attempts: Sequence[Attempt], overhead: float = 0
    ) -> ReportRunResponse:
        return self._call(
            ReportRunRequest(ticket=ticket, attempts=attempts, overhead_seconds=overhead)
        )

    def _call(self, request: ReportRunRequest) -> ReportRunResponse:
        return self._transport.call(
            "History/ReportRun", request, ReportRunResponse, _TIME_OUT, retries=False
        )

    def report(self, key: Hashable, request: ReportRunRequest, *, takes_leave: bool) -> None:
        """Sends the report in the background. Losing one costs the history only a measurement."""
        with self._lock, suppress(RuntimeError):  # the interpreter is ending
            if self._backlog < _MOST_BACKLOG:
                self._pending[key] = self._sender.submit(self._deliver, key, request, takes_leave)
                self._backlog += 1

    def _deliver(self, key: Hashable, request: ReportRunRequest, takes_leave: bool) -> None:
        granted = ReportRunResponse()
        with suppress(SextantError, ValueError):  # ValueError if the client has been closed
            granted = self._call(request)
        with self._lock:
            self._backlog -= 1
            if self._pending[key].running():  # otherwise a newer report has taken this one's place
                del self._pending[key]
            if takes_leave and granted.unasked_runs:
                self._leaves.setdefault(key, _Leave(granted, time.monotonic() + _LEAVE_SECONDS))
            if len(self._leaves) > _MOST_LEAVES:
                del self._leaves[next(iter(self._leaves))]

    def may_run_unasked(self, key: Hashable) -> bool:
        """Whether the shape has a valid leave.

        It first waits briefly for the shape's last report, so that the next advice reflects that
        run.
        """
        if pending := self._pending.get(key):
            wait([pending], _LONGEST_WAIT)
        with self._lock:
            leave = self._leaves.get(key)
            if leave is None or leave.holds:
                return leave is not None
            del self._leaves[key]
        with suppress(SextantError):
            self._end(leave)
        return False

    def note_unasked(self, key: Hashable, seconds: float) -> None:
        with self._lock:
            if leave := self._leaves.get(key):
                leave.seconds.append(seconds)

    def flush(self) -> None:
        """Reports the runs that were not asked about, and ends their leaves."""
        with self._lock:
            pending = [*self._pending.values()]
        wait(pending, _TIME_OUT)
        with self._lock:
            leaves, self._leaves = self._leaves, {}
        with suppress(SextantError):
            for leave in leaves.values():
                self._end(leave)

    def close(self) -> None:
        self.flush()
        self._sender.shutdown(wait=False, cancel_futures=True)

    def _end(self, leave: _Leave) -> None:
        finished = ReportRunRequest.OUTCOME_FINISHED
        attempts = [
            Attempt(form=RunAdvice.FORM_ORIGINAL, outcome=finished, seconds=each)
            for each in leave.seconds
        ]
        if attempts:
            self.send(leave.granted.ticket, attempts)
