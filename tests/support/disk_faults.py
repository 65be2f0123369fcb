"""A disk that fails on demand, for one server."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from tests.support.paths import BUILD
from tests.support.server import await_true


class DiskFaults:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir()

    @property
    def environment(self) -> dict[str, str]:
        return {
            "LD_PRELOAD": str(BUILD / "tests" / "libdisk_faults.so"),
            "DISK_FAULTS": str(self._folder),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }

    @contextmanager
    def failing(self, fault: Literal["full", "unsynced"], under: Path) -> Iterator[None]:
        (self._folder / fault).write_text(str(under))
        try:
            yield
        finally:
            (self._folder / fault).unlink()

    @contextmanager
    def hanging(self, under: Path) -> Iterator[None]:
        """The block ends once a sync has begun that will never return."""
        (self._folder / "hung").write_text(str(under))
        yield
        await_true(lambda: not (self._folder / "hung").exists())
