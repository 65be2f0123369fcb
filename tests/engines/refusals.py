"""What a translation refuses, by the construct that its message names."""

import json
import re
import tomllib
from collections import Counter
from pathlib import Path

import grpc

LISTED = Path(__file__).parent / "refusals.toml"


class Refusals:
    def __init__(self, section: str) -> None:
        self._section = section
        self._counts: Counter[str] = Counter()

    def add(self, error: grpc.RpcError) -> None:
        message = re.sub(r"^line \d+, column \d+: ", "", error.details())
        is_usual = error.code() == grpc.StatusCode.UNIMPLEMENTED
        self._counts[message if is_usual else f"{error.code().name}: {message}"] += 1

    def check(self) -> None:
        """On a difference it shows the section as it would have to be."""
        listed = tomllib.loads(LISTED.read_text()).get(self._section, {})
        lines = (f"{json.dumps(name)} = {count}" for name, count in sorted(self._counts.items()))
        assert self._counts == listed, "\n".join([f'\n["{self._section}"]', *lines, ""])
