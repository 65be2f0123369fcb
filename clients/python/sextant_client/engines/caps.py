"""Stops a query that takes too long, so that another form of it can run."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

_BETWEEN_STOPS = 0.02  # seconds


@dataclass(frozen=True)
class Cap:
    seconds: float
    least_seconds: float = 0  # if the session's own time-out leaves less room, there is no cap
    # If the form's next cap would not fit within the session's own time-out, this one is stretched
    # to the longest that fits, and is the form's last.
    stretches: bool = False


class CapError(Exception):
    """A form was stopped at its cap. The session is as it was before."""

    def __init__(self, *, was_fitted: bool = False) -> None:
        super().__init__("stopped at its cap")
        # The cap was the longest that the session's own time-out allows, so the form gets no
        # further turn.
        self.was_fitted = was_fitted


@contextmanager
def stopped_at(
    cap: Cap | None, stop: Callable[[], object], is_stop: Callable[[Exception], bool]
) -> Iterator[None]:
    """Calls `stop` from another thread at the cap, but never after the block has ended.

    The call is repeated, since an engine misses a stop that comes while it plans, or between two
    jobs.
    """
    if cap is None:
        yield
        return
    ended, was_reached = threading.Event(), threading.Event()

    def watch() -> None:
        while not ended.wait(_BETWEEN_STOPS if was_reached.is_set() else cap.seconds):
            was_reached.set()
            with suppress(Exception):  # the query then runs to its end
                stop()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    except Exception as error:
        if was_reached.is_set() and is_stop(error):
            raise CapError from None
        raise
    finally:
        ended.set()
        watcher.join()
