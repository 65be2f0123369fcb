"""Loads files with the program, and reads the table back."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from tests.support.server import Server

_names = (f"t{number}" for number in itertools.count())


@dataclass
class Outcome:
    name: str
    table: pa.Table | None  # None if the load was refused
    stderr: str

    @property
    def rows(self) -> list[tuple[Any, ...]] | None:
        if self.table is None:
            return None
        return [tuple(row.values()) for row in self.table.to_pylist()]


@dataclass
class Loader:
    server: Server
    scratch: Path

    def __call__(
        self,
        source: str | bytes | pa.Table | Path,
        *flags: str,
        columns: str | None = None,
        into: str | None = None,
    ) -> Outcome:
        """Text and bytes are loaded as CSV, and an Arrow table as Parquet.

        Without `into` they get a table of their own, which `columns` makes first.
        """
        name = into or next(_names)
        if columns:
            self.server.client.execute(f"CREATE TABLE {name} {columns}")
        result = self.server.cli("load", name, self._path_of(source), *flags, check=False)
        assert result.returncode in (0, 1), result.stderr
        loaded = self.server.client.execute(f"TABLE {name}") if result.returncode == 0 else None
        return Outcome(name, loaded, result.stderr)

    def _path_of(self, source: str | bytes | pa.Table | Path) -> Path:
        if isinstance(source, Path):
            return source
        if isinstance(source, pa.Table):
            pyarrow.parquet.write_table(source, path := self.scratch / "in.parquet")
        else:
            content = source.encode() if isinstance(source, str) else source
            (path := self.scratch / "in.csv").write_bytes(content)
        return path
