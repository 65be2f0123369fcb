"""A damaged data directory opens whole, or is refused with every file kept and can be repaired."""

import random
import shutil
import signal
import tarfile
from dataclasses import dataclass
from pathlib import Path

import grpc
import pytest

from tests.support.damage import DAMAGES, PAGE, contents, damage
from tests.support.paths import ROOT
from tests.support.server import Server, refusal, sextant


@dataclass
class Sample:
    """A data directory, and what was written to it."""

    folder: Path
    owned: dict[str, list[tuple[object, ...]]]  # by query
    declared: dict[str, list[tuple[object, ...]]]
    pushed: dict[str, int]  # rows, by table

    def copy(self, to: Path) -> Path:
        shutil.rmtree(to, ignore_errors=True)
        return shutil.copytree(self.folder, to)

    def faults(self, server: Server) -> dict[str, str]:
        """The queries and tables that are not as they were written, each with what came instead."""
        found = {}
        for key, wanted in (self.owned | self.declared | self.pushed).items():
            client = server.client
            try:
                got = client.plan(f"TABLE {key}").rows if key in self.pushed else client.rows(key)
            except grpc.RpcError as error:
                got = f"{error.code().name}: {error.details()}"
            if got != wanted:
                found[key] = str(got)
        return found


@pytest.fixture(scope="module")
def current(tmp_path_factory) -> Sample:
    """The first server's writes are in a sorted file, and the second's in the log."""
    folder = tmp_path_factory.mktemp("current")
    with Server(folder) as server:
        server.script("""
            CREATE TABLE early (id serial PRIMARY KEY, n int);
            INSERT INTO early (n) SELECT n * n FROM generate_series(1, 2000) g(n);
            CREATE TABLE changed AS SELECT n FROM generate_series(1, 10) g(n);
            CREATE FOREIGN TABLE far (a int);
            CREATE VIEW small AS SELECT 3 AS n""")
        server.client.push("far", {"rows": 10})
    with Server(folder) as server:
        server.script("""
            UPDATE changed SET n = n + 100;
            CREATE TABLE late AS SELECT 'x' || n AS s FROM generate_series(1, 9) g(n);
            CREATE OR REPLACE VIEW small AS SELECT 4 AS n""")
        server.client.push("far", {"rows": 77})
    owned = {
        "SELECT max(id), sum(n) FROM early": [(2000, 2000 * 2001 * 4001 // 6)],
        "SELECT sum(n) FROM changed": [(1055,)],
        "SELECT count(*), max(s) FROM late": [(9, "x9")],
    }
    return Sample(folder, owned, {"TABLE small": [(4,)]}, {"far": 77})


@pytest.fixture(scope="module")
def first_format(tmp_path_factory) -> Sample:
    folder = tmp_path_factory.mktemp("first")
    with tarfile.open(ROOT / "tests/formats/format_1.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    owned = {"SELECT id, name FROM people ORDER BY id": [(1, "a"), (2, "b"), (4, "d")]}
    return Sample(folder / "data", owned, {"TABLE dated": [("a",)]}, {"sales": 1000, "visits": 200})


def sql(data: Path, script: str) -> list[str]:
    return sextant("sql", "--data-dir", data, "--format", "csv", "-c", script).stdout.split()


def refused(data: Path) -> str:
    """Why the directory does not open. The attempt leaves every byte as it was."""
    before = contents(data)
    line = refusal("sql", "--data-dir", data, "-c", "SELECT 1")
    assert contents(data) == before
    assert f"sextant repair --data-dir {data}" in line
    return line


def repair(data: Path) -> str:
    """The report. Whatever a data file held is still in the directory afterwards."""
    before = contents(data / "tables").values()
    report = sextant("repair", "--data-dir", data).stdout
    assert set(before) <= set(contents(data / "tables").values())
    return report


def log_of(data: Path) -> Path:
    (log,) = (data / "catalog").glob("*.log")
    return log


def check_whole_or_refused(sample: Sample, data: Path, damaged: Path) -> None:
    before = contents(data)
    try:
        server = Server(data)
    except RuntimeError as failure:
        assert "sextant repair" in str(failure)
        assert contents(data) == before
    else:
        with server:
            faults = sample.faults(server)
        assert all(got.startswith("DATA_LOSS") and str(damaged) in got for got in faults.values())
        assert {path for path in before if path.parts[0] == "tables"} <= set(contents(data))
        if not faults:
            return
    report = repair(data)
    with Server(data) as server:
        faults = sample.faults(server)
        server.client.execute("CREATE TABLE afterwards AS SELECT 1 AS n")
    assert not faults or "Lost: " in report, (faults, report)
    if damaged.parent.name != "tables" and Path("witness/version") in before:
        assert not faults.keys() & sample.owned.keys(), report


@pytest.mark.parametrize("kind", ["current", "first_format"])
@pytest.mark.parametrize(
    ("seed", "ways"),
    [(0, 1), *(pytest.param(seed, len(DAMAGES), marks=pytest.mark.slow) for seed in (1, 2, 3))],
)
def test_each_file_damaged_in_several_ways(request, tmp_path, kind, seed, ways):
    sample, rng = request.getfixturevalue(kind), random.Random(seed)
    for name in contents(sample.folder):
        for how in rng.sample(DAMAGES, ways):
            print(name, how)
            data = sample.copy(tmp_path / "data")
            damage(data / name, how, rng)
            check_whole_or_refused(sample, data, data / name)


def halve(path: Path) -> None:
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def lengthen_first_record(log: Path) -> None:
    content = bytearray(log.read_bytes())
    content[5] = 0x70
    log.write_bytes(content)


def empty_the_catalog(log: Path) -> None:
    for path in list(log.parent.iterdir()):
        path.unlink()
    (log.parent / ".placeholder").touch()


@pytest.mark.parametrize(
    ("harm", "named", "recovered"),
    [
        (Path.unlink, "*.log, is missing", 'table "t", with 1 row'),
        (halve, ".log is cut", 'table "t", with 1 row'),
        # Both statements come after that record.
        (lengthen_first_record, ".log is cut or damaged", "the catalog, up to version 2"),
        (empty_the_catalog, "catalog is missing", 'table "t", with 1 row'),
    ],
)
def test_a_lost_log_is_named_and_a_repair_brings_back_the_tables(tmp_path, harm, named, recovered):
    sql(tmp_path, "CREATE TABLE t (id serial PRIMARY KEY, n int); INSERT INTO t (n) VALUES (7)")
    harm(log_of(tmp_path))
    assert named in refused(tmp_path)
    assert f"Recovered: {recovered}" in repair(tmp_path)
    assert sql(tmp_path, "INSERT INTO t (n) VALUES (8); TABLE t") == ["id,n", "1,7", "2,8"]
    assert "Nothing is damaged" in repair(tmp_path)


@pytest.mark.parametrize(
    ("at", "value"),
    [(6, 5), (6, 0), (5, 0x70), (30, 0xFF)],
    ids=["the type of a recycled log", "no type", "the length", "the payload"],
)
def test_a_repair_reads_on_after_a_damaged_record(tmp_path, at, value):
    """The long view's write spans several blocks of the log."""
    with Server(tmp_path) as server:
        server.script("CREATE VIEW before AS SELECT 1 AS a")
        start = log_of(tmp_path).stat().st_size
        server.script(f"""
            CREATE VIEW lost AS SELECT 2 AS b;
            CREATE VIEW long AS SELECT length('{"x" * 70_000}') AS c;
            CREATE VIEW after AS SELECT 4 AS d""")
    content = bytearray(log_of(tmp_path).read_bytes())
    content[start + at] = value
    log_of(tmp_path).write_bytes(content)
    assert ".log is cut or damaged" in refused(tmp_path)
    assert "Lost: " in repair(tmp_path)
    assert sql(tmp_path, "SELECT * FROM before, long, after") == ["a,c,d", "1,70000,4"]


def test_a_lost_write_that_made_no_file_is_missed_too(tmp_path):
    with Server(tmp_path) as server:
        server.script("CREATE VIEW kept AS SELECT 1 AS n")
        earlier = log_of(tmp_path).read_bytes()
        server.script("CREATE VIEW lost AS SELECT 2 AS n")
    log_of(tmp_path).write_bytes(earlier)
    assert "at version 1, but version 2 was acknowledged" in refused(tmp_path)
    assert "Lost: the writes to the catalog after version 1, up to version 2" in repair(tmp_path)
    assert sql(tmp_path, "TABLE kept") == ["n", "1"]


@pytest.mark.parametrize("folders", [["catalog"], ["catalog", "witness"]], ids=" and ".join)
@pytest.mark.parametrize(
    "later", ["CREATE TABLE u AS SELECT 2 AS n", "UPDATE t SET n = 2"], ids=["new", "changed"]
)
def test_a_catalog_that_is_older_than_the_data_files(tmp_path, folders, later):
    data = tmp_path / "data"
    sql(data, "CREATE TABLE t AS SELECT 1 AS n")
    shutil.copytree(data, tmp_path / "old")
    sql(data, later)
    for folder in folders:
        shutil.rmtree(data / folder)
        shutil.copytree(tmp_path / "old" / folder, data / folder)
    assert "older" in refused(data)
    report = repair(data)
    table = "recovered_2" if "witness" in folders else "u" if "CREATE" in later else "t"
    assert f'table "{table}"' in report
    assert sql(data, f"TABLE {table}") == ["n", "2"]


def test_the_catalog_of_another_directory(tmp_path):
    sql(tmp_path / "ours", "CREATE TABLE t AS SELECT 1 AS n")
    sql(tmp_path / "theirs", "CREATE TABLE u AS SELECT 2 AS n; DROP TABLE u")
    shutil.rmtree(tmp_path / "ours/catalog")
    (tmp_path / "theirs/catalog").rename(tmp_path / "ours/catalog")
    assert "another data directory" in refused(tmp_path / "ours")
    repair(tmp_path / "ours")
    assert sql(tmp_path / "ours", "TABLE t") == ["n", "1"]


def test_rows_come_back_from_the_data_files_alone(tmp_path):
    values = "1.50::numeric(9, 2) AS d, date '2020-01-02' AS day, interval '3 days' AS i, 'x' AS s"
    sql(tmp_path, f"CREATE TABLE t AS SELECT n, {values} FROM generate_series(1, 524288) g(n)")
    for folder in ("catalog", "witness"):
        shutil.rmtree(tmp_path / folder)
    refused(tmp_path)
    assert "524288 rows that no table lists" in repair(tmp_path)
    query = (
        "SELECT max(n) AS n, sum(d) AS d, max(day + i)::date AS day, max(s) AS s FROM recovered_1"
    )
    assert sql(tmp_path, query) == ["n,d,day,s", "524288,786432.00,2020-01-05,x"]


def test_a_repair_keeps_what_is_left_of_a_table(tmp_path):
    sql(tmp_path, "CREATE TABLE t AS SELECT n FROM generate_series(1, 262149) g(n)")
    smaller = min((tmp_path / "tables").iterdir(), key=lambda path: path.stat().st_size)
    halve(smaller)
    assert 'Lost: 5 rows of table "t"' in repair(tmp_path)
    assert sql(tmp_path, "SELECT count(n) AS n FROM t") == ["n", "262144"]
    assert smaller.with_suffix(".damaged.parquet").exists()


def test_a_repair_needs_a_directory_that_nobody_is_using(server, tmp_path):
    assert "another process" in refusal("repair", "--data-dir", server.data_dir)
    assert "no data directory" in refusal("repair", "--data-dir", tmp_path / "absent")
    assert not (tmp_path / "absent").exists()


TEARS = {
    "a zeroed page": lambda write: bytes(PAGE),
    "zeros in its place": lambda write: bytes(len(write)),
    "cut in the header": lambda write: write[:3],
    "cut in the record": lambda write: write[: len(write) // 2],
    "its end zeroed": lambda write: write[:20].ljust(len(write), b"\0"),
    "its start zeroed": lambda write: write[-20:].rjust(len(write), b"\0"),
    "the type of a recycled log": lambda write: write[:6] + b"\5" + write[7:],
    "stale bytes": lambda write: random.Random(1).randbytes(len(write)),
}


@pytest.mark.parametrize("tear", TEARS)
def test_a_torn_write_that_was_never_acknowledged_opens_by_itself(tmp_path, tear):
    """The copy is the disk as a loss of power would leave it, amid the second table's commit."""
    data, torn = tmp_path / "data", tmp_path / "torn"
    with Server(data) as server:
        server.script("CREATE TABLE t AS SELECT 1 AS n")
        shutil.copytree(data, torn)
        server.script("CREATE TABLE u AS SELECT 2 AS n")
        server.stop(signal.SIGKILL)
    whole = log_of(torn).read_bytes()
    log_of(torn).write_bytes(whole + TEARS[tear](log_of(data).read_bytes()[len(whole) :]))
    shutil.copy(data / "tables/2.parquet", torn / "tables/2.pending.parquet")
    assert sql(torn, "TABLE t") == ["n", "1"]
    assert [path.name for path in (torn / "tables").iterdir()] == ["1.parquet"]
    sql(torn, "CREATE TABLE u AS SELECT 3 AS n")
    assert sql(torn, "TABLE u") == ["n", "3"]


@pytest.mark.parametrize("tear", TEARS)
def test_a_torn_end_of_the_manifest_opens_by_itself(current, tmp_path, tear):
    data = current.copy(tmp_path / "data")
    (manifest,) = (data / "catalog").glob("MANIFEST-*")
    whole = manifest.read_bytes()
    first_record = whole[: 7 + int.from_bytes(whole[4:6], "little")]
    manifest.write_bytes(whole + TEARS[tear](first_record))
    with Server(data) as server:
        assert not current.faults(server)


def test_a_zeroed_page_after_a_log_of_the_first_format(first_format, tmp_path):
    data = first_format.copy(tmp_path / "data")
    log_of(data).write_bytes(log_of(data).read_bytes() + bytes(PAGE))
    with Server(data) as server:
        assert not first_format.faults(server)


def test_a_write_that_the_catalog_has_and_the_witness_not_yet_is_kept(tmp_path):
    data = tmp_path / "data"
    sql(data, "CREATE TABLE t AS SELECT 1 AS n")
    shutil.copytree(data / "witness", tmp_path / "witness")
    sql(data, "CREATE TABLE u AS SELECT 2 AS n")
    shutil.rmtree(data / "witness")
    (tmp_path / "witness").rename(data / "witness")
    (data / "tables/2.parquet").rename(data / "tables/2.pending.parquet")
    assert sql(data, "TABLE u") == ["n", "2"]


def test_a_half_written_namesake_does_not_replace_a_data_file(tmp_path):
    sql(tmp_path, "CREATE TABLE t AS SELECT 1 AS n")
    (tmp_path / "tables/1.pending.parquet").write_bytes(b"PAR1")
    assert sql(tmp_path, "TABLE t") == ["n", "1"]
