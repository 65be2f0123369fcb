"""The files that hold owned tables' rows."""

import time
from pathlib import Path

import pyarrow as pa

from tests.support.server import PATIENCE, Server

FILE_ROWS = 1 << 18


def await_files(server: Server, count: int, *, or_fewer: bool = False) -> set[Path]:
    """The files, once there are that many: a replaced one goes just after its statement ends."""
    deadline = time.monotonic() + PATIENCE
    while True:
        files = set((server.data_dir / "tables").iterdir())
        if len(files) == count or (or_fewer and len(files) < count):
            return files
        if time.monotonic() > deadline:
            raise TimeoutError(f"{count} data files were expected, not {len(files)}")
        time.sleep(0.005)


def arrow_stream(**columns: object) -> bytes:
    """The columns as a load sends them."""
    table = pa.table(columns)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())
