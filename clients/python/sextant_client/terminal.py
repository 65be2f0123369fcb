"""The commands' input and output."""

import sys
from pathlib import Path
from typing import TextIO

from sextant_client.errors import printable

_CELLS = 30


def show(text: str, file: TextIO | None = None) -> None:
    print(printable(text), file=file, flush=True)


def read_text(file: str) -> str:
    return sys.stdin.read() if file == "-" else Path(file).read_text("utf-8-sig")


def show_progress(fraction: float) -> None:
    """Draws a progress bar on standard error, if that is a terminal."""
    if sys.stderr.isatty():
        bar = "#" * round(fraction * _CELLS)
        print(f"\r[{bar:<{_CELLS}}] {fraction:4.0%}", end="", file=sys.stderr, flush=True)


def erase_progress() -> None:
    if sys.stderr.isatty():
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
