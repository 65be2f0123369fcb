"""Where things are. ./dev sets the variables."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["SEXTANT_BUILD"])
PROGRAM = BUILD / "bin" / "sextant"
# A sanitizer's own memory hides the program's.
SANITIZED = BUILD.name in ("asan", "tsan")
CACHE = Path(os.environ["SEXTANT_CACHE"])
# Public queries, plans and statistics that are not part of the repository; may be absent.
CORPUS = ROOT.parent / "shared" / "corpus"


def peer(name: str) -> Path:
    """The environment of another program, set up on first use."""
    return Path(subprocess.check_output([ROOT / "dev", "peer", name], text=True).strip())
