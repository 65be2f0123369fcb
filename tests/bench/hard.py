"""Planning time and memory on shapes that have stalled other planners, beside DuckDB."""

import argparse
import multiprocessing
import subprocess
import sys
import tempfile
import time
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path

import duckdb
import grpc

from tests.support.paths import CORPUS
from tests.support.server import Server

GENERATOR = CORPUS.parent / "hard_queries.py"
PATIENCE = 10  # seconds


def prepare_in_duckdb(schema: str, sql: str, seconds: "Synchronized[float]") -> None:
    db = duckdb.connect().execute(schema).execute("SET max_expression_depth = 100000")
    start = time.perf_counter()
    try:
        db.execute(f"PREPARE timed AS {sql}")
    except duckdb.Error:
        return
    seconds.value = time.perf_counter() - start


def duckdb_text(schema: str, sql: str) -> str:
    """In a process of its own, since it cannot be stopped while it plans."""
    context = multiprocessing.get_context("spawn")
    seconds = context.Value("d", -1)
    process = context.Process(target=prepare_in_duckdb, args=(schema, sql, seconds))
    process.start()
    process.join(PATIENCE)
    late = process.is_alive()
    process.kill()
    return "too late" if late else "fails" if seconds.value < 0 else f"{seconds.value * 1000:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", default="1")
    parser.add_argument("--alone", action="store_true", help="leave DuckDB out")
    options = parser.parse_args()
    if not GENERATOR.exists():
        sys.exit(f"{GENERATOR} is absent")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([sys.executable, GENERATOR, folder, "--scale", options.scale], check=True)
        schema = (folder / "schema.sql").read_text()
        (folder / "schema.sql").unlink()
        with Server(folder) as server:
            server.script(schema.replace("CREATE TABLE", "CREATE FOREIGN TABLE"))
        print(f"{'shape':<22}{'Sextant, ms':>12}{'peak MB':>9}{'DuckDB, ms':>12}")
        for path in sorted(folder.glob("*.sql")):
            sql, refusal = path.read_text(), ""
            with Server(folder) as server:
                start = time.perf_counter()
                try:
                    ms = (
                        server.client.plan(sql, segments=8, plan_cache="false").planning_micros
                        / 1000
                    )
                except grpc.RpcError as error:
                    ms, refusal = (time.perf_counter() - start) * 1000, error.details()[:80]
                peak = server.resident_bytes(peak=True) / 1e6
            theirs = "" if options.alone else duckdb_text(schema, sql)
            print(f"{path.stem:<22}{ms:>12.1f}{peak:>9.0f}{theirs:>12}", refusal, flush=True)


if __name__ == "__main__":
    main()
