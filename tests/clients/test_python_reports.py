"""Reports of runs, which the Python client sends in the background."""

import threading
import time

from sextant.v1.history_pb2 import ReportRunRequest, ReportRunResponse
from sextant_client.reports import Reports


def test_flush_waits_for_a_report_that_was_queued_behind_another():
    both_are_queued, second_has_begun, delivered = threading.Event(), threading.Event(), []

    class SlowTransport:
        def call(self, _method, request, *_args, **_options):
            both_are_queued.wait()
            if request.ticket == b"second":
                second_has_begun.set()
                time.sleep(0.05)
            delivered.append(request.ticket)
            return ReportRunResponse()

    reports = Reports(SlowTransport())
    for ticket in (b"first", b"second"):
        reports.report("one shape", ReportRunRequest(ticket=ticket), takes_leave=False)
    both_are_queued.set()
    second_has_begun.wait()
    reports.close()
    assert delivered == [b"first", b"second"]
