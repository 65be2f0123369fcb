"""The program sextant-client, as it imports."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.support.server import PATIENCE, Server


def _command(server: Server, *words: object) -> list[str]:
    return [
        sys.executable,
        "-m",
        "sextant_client",
        "import",
        *map(str, words),
        "--server",
        server.address,
    ]


def import_once(server: Server, *words: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(_command(server, *words), capture_output=True, text=True)


@contextmanager
def importing(server: Server, *words: object) -> Iterator[Path]:
    """With --every. Gives the file that has its output, and insists on a clean stop."""
    with tempfile.NamedTemporaryFile("w") as log:
        process = subprocess.Popen(
            _command(server, *words, "--every", "0.05s"), stdout=log, stderr=log
        )
        try:
            yield Path(log.name)
        finally:
            process.terminate()
            code = process.wait(PATIENCE)
        if code != 0:
            raise RuntimeError(f"the import exited with {code}:\n{Path(log.name).read_text()}")
