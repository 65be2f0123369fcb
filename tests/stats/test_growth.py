"""What statistics cost as files, partitions and texts grow."""

import gzip
import uuid
from pathlib import Path

import pytest

from tests.support.failure import fails
from tests.support.server import Server
from tests.support.statistics import column, declare, push_rows


@pytest.fixture
def lake(tmp_path):
    (tmp_path / "lake").mkdir()
    return tmp_path / "lake"


@pytest.fixture
def reader(lake):
    with Server(lake.parent / "data", "--allow-root", lake, "--refresh-seconds", 0) as server:
        yield server


def traffic(server, kind="wchar"):
    """The bytes that the server has written so far."""
    counters = Path(f"/proc/{server.process.pid}/io").read_text()
    return int(counters.split(f"{kind}:")[1].split()[0])


def locate(server, folder, files, rows=1):
    folder.mkdir()
    for number in range(files):
        values = "".join(f"{number * rows + row}\n" for row in range(rows))
        (folder / f"part-{uuid.uuid5(uuid.NAMESPACE_OID, str(number))}.csv").write_text(
            f"a\n{values}"
        )
    server.client.execute(f"CREATE FOREIGN TABLE {folder.name} (a int) LOCATION '{folder}'")


def test_a_location_writes_in_proportion_to_its_files(reader, lake):
    written = []
    for files in (100, 1000):
        locate(reader, lake / f"t{files}", files, rows=20)
        before = traffic(reader)
        reader.client.execute(f"ANALYZE t{files}")
        written.append(traffic(reader) - before)
        statistics = reader.client.statistics(f"t{files}").statistics
        assert statistics.rows == statistics.columns["a"].max.integer + 1 == 20 * files
    assert written[1] < 13 * written[0]


def test_a_collection_that_was_broken_off_ends_as_one_that_was_not(reader, lake):
    for name in ("whole", "resumed"):
        locate(reader, lake / name, 150, rows=20)
    (lake / "resumed" / "part-c.csv").write_text("a\nnone\n")
    with fails("INVALID_ARGUMENT"):
        reader.client.execute("ANALYZE resumed")
    (lake / "resumed" / "part-c.csv").unlink()
    columns = []
    for name in ("whole", "resumed"):
        reader.client.execute(f"ANALYZE {name}")
        columns.append(reader.client.statistics(name, with_sample=True).statistics.columns["a"])
    assert columns[0] == columns[1] and columns[0].max.integer == 2999


def test_plans_keep_the_old_statistics_until_all_files_are_read(lake):
    flags = ("--allow-root", lake, "--refresh-seconds", 0)
    with Server(lake.parent / "data", *flags) as server:
        locate(server, lake / "t", 3)
        server.client.execute("ANALYZE t")
        (lake / "t" / "q.csv").write_text("a\n7\n8\n")
        (lake / "t" / "z.csv").write_text("a\nnone\n")
        with fails("INVALID_ARGUMENT"):
            server.client.execute("ANALYZE t")
    with Server(lake.parent / "data", *flags) as server:
        assert server.client.statistics("t").statistics.rows == 3
        (lake / "t" / "z.csv").unlink()
        assert "files read: 0" in server.cli("stats", "refresh", "t").stderr
        assert server.client.statistics("t").statistics.rows == 5


def test_a_push_writes_about_as_much_among_ten_times_the_partitions(server):
    written = []
    for count in (50, 500):
        ranges = (f"PARTITION p{i} FOR VALUES FROM ({i}) TO ({i + 1})" for i in range(count))
        table = f"t{count}"
        server.client.execute(
            f"CREATE FOREIGN TABLE {table} (a int) PARTITION BY RANGE (a) ({', '.join(ranges)})"
        )
        for i in [*range(count), 7]:
            before = traffic(server)
            statistics = {"rows": 10, "columns": {"a": column(i, i, 1)}}
            server.client.push(table, statistics, partition=f"p{i}")
        written.append(traffic(server) - before)
        statistics = server.client.statistics(table).statistics
        assert (statistics.rows, statistics.columns["a"].distinct) == (10 * count, count)
    assert written[1] < 3 * written[0]


def test_replacing_a_partition_reads_few_of_the_others(tmp_path):
    """After a restart every summary that is merged has to come from the disk."""
    query = "SELECT (hash(i) % 1000000)::bigint AS a FROM range(1000) t(i)"
    with Server(tmp_path / "data") as server:
        sketched = push_rows(server, query, tmp_path)
        summary = server.client.statistics(sketched, with_sample=True).statistics
        summary.ClearField("observed_at")
        table = declare(server, "a bigint")
        for number in range(200):
            server.client.push(table, summary, partition=f"p{number}")
    with Server(tmp_path / "data") as server:
        before = traffic(server, "rchar")
        server.client.push(table, summary, partition="p7")
        server.client.push(table, {}, partition="p8", mode="MODE_DROP")
        assert traffic(server, "rchar") - before < 50 * summary.ByteSize()
        assert server.client.statistics(table).statistics.rows == 199_000


def test_long_texts_are_sketched_in_the_memory_of_short_ones(reader, lake):
    peaks = []
    for length in (20, 50_000):
        with gzip.open(lake / f"{length}.csv.gz", "wt", compresslevel=1) as file:
            file.write("id,doc\n")
            file.writelines(f"{i},{i}{'x' * length}\n" for i in range(5000))
        location = lake / f"{length}.csv.gz"
        reader.client.execute(
            f"CREATE FOREIGN TABLE t{length} (id int, doc text) LOCATION '{location}'"
        )
        reader.client.execute(f"ANALYZE t{length}")
        assert reader.client.statistics(f"t{length}").statistics.rows == 5000
        peaks.append(reader.resident_bytes(peak=True))
    assert peaks[1] - peaks[0] < 60e6  # of 250 MB of text
