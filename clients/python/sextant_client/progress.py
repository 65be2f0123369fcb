"""A progress bar on standard error, if that is a terminal."""

import sys

_CELLS = 30


def show_progress(fraction: float) -> None:
    if sys.stderr.isatty():
        bar = "#" * round(fraction * _CELLS)
        print(f"\r[{bar:<{_CELLS}}] {fraction:4.0%}", end="", file=sys.stderr, flush=True)


def erase_progress() -> None:
    if sys.stderr.isatty():
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
