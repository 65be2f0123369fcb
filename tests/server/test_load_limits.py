"""A load's work follows its size, and stays within the memory limit."""

import re
from pathlib import Path

import pyarrow as pa

from tests.support.loads import Loader
from tests.support.server import Server


def bytes_read(server):
    return int(re.findall(r"rchar: (\d+)", Path(f"/proc/{server.process.pid}/io").read_text())[0])


def test_ten_times_the_columns_are_ten_times_the_work(tmp_path):
    def work(width):
        rows = pa.table({f"c{i}": [(n * 37 + i) % 101 for n in range(100)] for i in range(width)})
        with Server(tmp_path / str(width)) as server:
            before = bytes_read(server)
            assert Loader(server, tmp_path)(rows).table == rows
            return bytes_read(server) - before, server.resident_bytes(peak=True)

    for narrow, wide in zip(work(200), work(2000), strict=True):
        assert wide < 12 * narrow


def test_defaults_count_against_the_memory_limit(tmp_path):
    text = "a\n" + "1\n" * 4000
    columns = "(a int, b int DEFAULT length(repeat('x', {} + (random() * 0)::int)))"
    with Server(tmp_path / "data", "--memory-limit", "64MB") as server:
        load = Loader(server, tmp_path)
        assert "memory limit" in load(text, columns=columns.format(100_000_000)).stderr
        assert load(text, columns=columns.format(10)).rows == [(1, 10)] * 4000
        assert server.metrics()['sextant_executor_memory_bytes{use="queries"}'] == 0
