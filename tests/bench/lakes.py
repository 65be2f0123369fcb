"""Times the first import of a table of many small files, and the refresh after an hour's append.

The Delta Lake and Iceberg tables are imported, and the folder is a LOCATION of the server's.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet
from sextant_client import Client, import_tables

from tests.support.lakes import DeltaLake, IcebergLake
from tests.support.paths import peer
from tests.support.server import Server

ROWS = 100  # of a file
FILES_AN_HOUR = 100
COLUMNS = "(id bigint, usr bigint, kind text)"
SCHEMA = pa.schema([("id", pa.int64()), ("usr", pa.int64()), ("kind", pa.string())])


def write_files(folder: Path, hours: range) -> list[Path]:
    """An hour's files are links to one, which saves the benchmark's own time."""
    files = []
    for hour in hours:
        ids = range(hour * ROWS, (hour + 1) * ROWS)
        (first := folder / f"h{hour}" / "0.parquet").parent.mkdir(parents=True)
        rows = {
            "id": ids,
            "usr": [i * 7919 % 5003 for i in ids],
            "kind": [f"k{i % 9}" for i in ids],
        }
        pyarrow.parquet.write_table(pa.table(rows, SCHEMA), first)
        files += [first.with_stem(str(number)) for number in range(FILES_AN_HOUR)]
        for file in files[-FILES_AN_HOUR + 1 :]:
            file.hardlink_to(first)
    return files


def append_to_delta(lake: DeltaLake, files: list[Path]) -> None:
    common = {"partitionValues": {}, "dataChange": True, "stats": json.dumps({"numRecords": ROWS})}
    lake.commit(
        *(
            {
                "add": {
                    "path": os.path.relpath(file, lake.location),
                    "size": file.stat().st_size,
                    "modificationTime": file.stat().st_mtime_ns // 1_000_000,
                    **common,
                }
            }
            for file in files
        )
    )
    if len(files) > FILES_AN_HOUR:
        lake.table().create_checkpoint()


def append_to_iceberg(lake: IcebergLake, files: list[Path]) -> None:
    from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
    from pyiceberg.typedef import Record

    with lake.table().transaction() as transaction:
        mapping = lake.table().schema().name_mapping.model_dump_json()
        transaction.set_properties({"schema.name-mapping.default": mapping})
        with transaction.update_snapshot().fast_append() as append:
            for file in files:
                listed = DataFile.from_args(
                    content=DataFileContent.DATA,
                    file_path=str(file),
                    file_format=FileFormat.PARQUET,
                    partition=Record(),
                    record_count=ROWS,
                    file_size_in_bytes=file.stat().st_size,
                )
                append.append_data_file(listed)


def time_rounds(
    kind: str, hours: int, append: Callable[[range], object], refresh: Callable[[], int]
) -> None:
    cells = []
    for added in (range(hours), range(hours, hours + 1), range(0)):
        if added:
            append(added)
        started = time.perf_counter()
        files = refresh()
        cells.append((files, time.perf_counter() - started))
    figures = "".join(f"{files:>10,}{seconds:>9.2f}" for files, seconds in cells)
    print(f"{kind:<10}{figures}{cells[1][1] / cells[0][1]:>9.3f}", flush=True)


def run(kind: str, hours: int, scratch: Path) -> None:
    folder = scratch / "events"
    flags = ("--allow-root", scratch, "--refresh-seconds", 0)
    with Server(scratch / "data", *flags) as server, Client(server.address) as api:
        if kind == "location":
            api.execute(f"CREATE FOREIGN TABLE events {COLUMNS} LOCATION '{folder}'")
            refresh = ("stats", "refresh", "events")
            time_rounds(
                kind,
                hours,
                lambda added: write_files(folder, added),
                lambda: int(server.cli(*refresh).stderr.split()[-1]),
            )
            print(f"The server held at most {server.resident_bytes(peak=True) / 1e6:.0f} MB")
        else:
            lake = (DeltaLake if kind == "delta" else IcebergLake)(str(folder), scratch)
            lake.append(SCHEMA.empty_table())

            def append(added: range) -> None:
                files = write_files(folder, added)
                append_to_delta(lake, files) if isinstance(lake, DeltaLake) else append_to_iceberg(
                    lake, files
                )

            time_rounds(kind, hours, append, lambda: import_tables(api, lake.source()).files_read)
        statistics = api.statistics("events")
        assert statistics and statistics.rows == (hours + 1) * FILES_AN_HOUR * ROWS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "kinds", nargs="*", choices=["delta", "iceberg", "location"], help="default: all"
    )
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--no-heading", action="store_true")
    options = parser.parse_args()
    if not options.no_heading:
        print(
            f"{'files, s':<10}{'first':>19}{'after an hour':>19}{'unchanged':>19}{'ratio':>9}",
            flush=True,
        )
    for kind in options.kinds or ["delta", "iceberg", "location"]:
        if kind == "iceberg" and sys.version_info < (3, 13):
            words = ["-m", "tests.bench.lakes", kind, f"--files={options.files}", "--no-heading"]
            subprocess.run([peer("iceberg") / "bin" / "python", *words], check=True)
            continue
        with tempfile.TemporaryDirectory() as scratch:
            run(kind, options.files // FILES_AN_HOUR, Path(scratch))


if __name__ == "__main__":
    main()
