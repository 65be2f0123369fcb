"""Loads TPC-H's lineitem into Sextant and into a DuckDB file, in turns, until each is on disk."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import duckdb

from tests.support import tpc
from tests.support.server import Server

CHECK = "SELECT count(*), sum(l_extendedprice), max(l_shipdate), min(l_comment) FROM lineitem"
Outcome = tuple[float, int, list[tuple[object, ...]]]  # seconds, bytes on disk, the check's answer


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def into_sextant(folder: Path, declaration: str, source: Path) -> Outcome:
    with Server(folder) as server:
        server.client.execute(declaration)
        start = time.perf_counter()
        server.cli("load", "lineitem", source)
        return time.perf_counter() - start, size_of(folder), server.client.rows(CHECK)


def into_duckdb(folder: Path, declaration: str, source: Path) -> Outcome:
    with duckdb.connect(folder / "peer.db") as db:
        db.execute(f"SET enable_progress_bar = false; {declaration}")
        start = time.perf_counter()
        db.execute(f"COPY lineitem FROM '{source}'")
        db.execute("CHECKPOINT")
        return time.perf_counter() - start, size_of(folder), db.execute(CHECK).fetchall()


def race(name: str, declaration: str, source: Path, runs: int) -> None:
    outcomes: tuple[list[Outcome], list[Outcome]] = ([], [])
    for _ in range(runs):
        for load, results in zip((into_sextant, into_duckdb), outcomes, strict=True):
            with tempfile.TemporaryDirectory() as folder:
                results.append(load(Path(folder), declaration, source))
    if outcomes[0][0][2] != outcomes[1][0][2]:
        raise SystemExit(f"the tables differ: {outcomes[0][0][2]} and {outcomes[1][0][2]}")
    ours, theirs = (median(seconds for seconds, _, _ in results) for results in outcomes)
    sizes = " and ".join(f"{results[0][1] / 1e6:.0f}" for results in outcomes)
    print(f"{name:<22}{ours:8.2f} s{theirs:8.2f} s{ours / theirs:8.2f}   {sizes} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    suite = tpc.tpch(arguments.scale)
    parquet = suite.files["lineitem"]
    [plain] = (line for line in suite.plain_schema().splitlines() if " lineitem " in line)
    keyed = plain.removesuffix(");") + ", PRIMARY KEY (l_orderkey, l_linenumber))"
    print(f"{'':<22}{'Sextant':>10}{'DuckDB':>10}{'ratio':>8}   (DuckDB {duckdb.__version__})")
    race("Parquet", plain, parquet, arguments.runs)
    race("Parquet, primary key", keyed, parquet, arguments.runs)
    with tempfile.TemporaryDirectory() as folder:
        csv = Path(folder) / "lineitem.csv"
        duckdb.read_parquet(str(parquet)).write_csv(str(csv))
        race("CSV", plain, csv, arguments.runs)


if __name__ == "__main__":
    main()
