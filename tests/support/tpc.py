"""TPC-H and TPC-DS: data as Parquet, schemas and queries, generated once and kept in the cache."""

import fcntl
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import duckdb

from tests.support.paths import CACHE, peer

HERE = Path(__file__).parent


def numbered_queries(folder: Path, prefix: str = "") -> dict[int, str]:
    """The files PREFIX<number>.sql in order of number, each without a final semicolon."""
    paths = {int(path.stem.removeprefix(prefix)): path for path in folder.glob(f"{prefix}*.sql")}
    return {number: paths[number].read_text().strip().removesuffix(";") for number in sorted(paths)}


@dataclass(frozen=True)
class Suite:
    folder: Path
    schema_file: Path

    @property
    def files(self) -> dict[str, Path]:
        """Each table's Parquet file."""
        return {path.stem: path for path in sorted(self.folder.glob("*.parquet"))}

    @property
    def queries(self) -> dict[int, str]:
        texts = numbered_queries(self.folder, prefix="q")
        # DuckDB 1.5 reserves `at`, which one query has as an alias.
        return {number: text.replace(") AT,", ') "at",') for number, text in texts.items()}

    def schema(self, *, foreign: bool = False) -> str:
        """A script for Sextant. TPC-H's has keys and distributions."""
        script = self.schema_file.read_text()
        return script.replace("CREATE TABLE", "CREATE FOREIGN TABLE") if foreign else script

    def plain_schema(self) -> str:
        """Columns and types alone, which any engine takes."""
        return (self.folder / "schema.sql").read_text()

    def in_duckdb(self) -> duckdb.DuckDBPyConnection:
        """A database in memory that has the rows in native tables."""
        db = duckdb.connect()
        for table, path in self.files.items():
            db.read_parquet(str(path)).create(table)
        return db


def _generated(suite: str, scale: float) -> Path:
    folder = CACHE / "data" / f"{suite}-{scale:g}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with Path(f"{folder}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            print(f"Generating {folder}", file=sys.stderr)
            partial = Path(f"{folder}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            python = peer("generators") / "bin" / "python"
            command = [python, "-I", HERE / "generate_tpc.py", suite, str(scale), partial]
            subprocess.run([str(word) for word in command], check=True, cwd=partial)
            partial.rename(folder)
    return folder


def tpch(scale: float) -> Suite:
    return Suite(_generated("tpch", scale), HERE / "tpch_schema.sql")


def tpcds(scale: float) -> Suite:
    folder = _generated("tpcds", scale)
    return Suite(folder, folder / "schema.sql")
