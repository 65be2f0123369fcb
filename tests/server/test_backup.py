"""Backup and restore; export and import."""

import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.client import admin_pb
from tests.support.damage import DAMAGES, contents, damage
from tests.support.failure import fails
from tests.support.server import Server, refusal, sextant


@pytest.fixture
def backups(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups"


@pytest.fixture
def source(tmp_path, backups):
    with Server(tmp_path / "data", "--backup-root", backups) as server:
        yield server


def plans(server, suite):
    settings = {"segments": 8, "now": "2030-01-01", "text": True}
    return [server.client.plan(query, **settings).text for query in suite.queries.values()]


def test_a_restored_backup_gives_equal_plans_and_answers(source, backups, tmp_path, tpch):
    source.load(tpch)
    source.cli("backup", "monday")
    sextant("restore", backups / "monday", "--data-dir", tmp_path / "restored")
    with Server(tmp_path / "restored") as restored:
        assert plans(restored, tpch) == plans(source, tpch)
        for query in tpch.queries.values():
            assert restored.client.rows(query) == source.client.rows(query)


def test_a_backup_amid_writes_is_of_one_moment(source, backups, tmp_path):
    """Each update replaces the table's file, and makes the catalog's next version."""
    source.script("CREATE TABLE t AS SELECT 0 AS step FROM generate_series(1, 1000)")
    first = source.client.plan("TABLE t").catalog_version
    versions = []
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(source.script, "UPDATE t SET step = step + 1;" * 100)
        while not writing.done():
            request = admin_pb.BackupRequest(path=str(len(versions)))
            versions.append(source.client.admin.Backup(request).catalog_version)
        writing.result()
    for number in range(0, len(versions), 1 + len(versions) // 4):
        sextant("restore", backups / str(number), "--data-dir", tmp_path / str(number))
        with Server(tmp_path / str(number)) as restored:
            found = restored.client.rows("SELECT step, count(*) FROM t GROUP BY step")
        assert found == [(versions[number] - first, 1000)]


def test_no_path_leaves_its_root(source, backups, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (backups / "link").symlink_to(outside)
    for path in ("../outside/x", str(outside / "x"), "link/x", "absent/../link/x", "x\0y"):
        with fails("INVALID_ARGUMENT", "--backup-root"):
            source.client.admin.Backup(admin_pb.BackupRequest(path=path))
    source.script('CREATE TABLE "../../outside/t" AS SELECT 1 AS "../x"')
    source.cli("backup", "inside")
    assert not list(outside.iterdir())


def test_nothing_is_overwritten_and_damage_is_named(source, backups, tmp_path):
    source.script("CREATE TABLE t AS SELECT 1 AS n")
    source.cli("backup", "monday")
    assert "exists" in source.cli("backup", "monday", check=False).stderr
    assert "not empty" in refusal("restore", backups / "monday", "--data-dir", source.data_dir)
    assert "not a backup" in refusal("restore", backups, "--data-dir", tmp_path / "new")
    (file,) = (backups / "monday" / "tables").iterdir()
    file.unlink()
    assert str(file) in refusal("restore", backups / "monday", "--data-dir", tmp_path / "new")
    assert not list((tmp_path / "new").iterdir())
    assert source.client.rows("TABLE t") == [(1,)]


TEXTS = "CREATE TABLE t AS SELECT md5(n::text) AS s FROM generate_series(1, 500) g(n)"


@pytest.mark.parametrize("at", [0, 3000, -30], ids=["first bytes", "a page", "the footer"])
def test_a_changed_byte_fails_a_backup_and_a_restore(source, backups, tmp_path, at):
    source.script(TEXTS)
    source.cli("backup", "sound")
    live, copy = (folder / "tables/1.parquet" for folder in (source.data_dir, backups / "sound"))
    for file in (live, copy):
        content = bytearray(file.read_bytes())
        content[at] ^= 1
        file.write_bytes(content)
    with fails("DATA_LOSS", str(live)):
        source.client.admin.Backup(admin_pb.BackupRequest(path="unsound"))
    assert [path.name for path in backups.iterdir()] == ["sound"]
    assert str(copy) in refusal("restore", backups / "sound", "--data-dir", tmp_path / "new")
    assert not list((tmp_path / "new").iterdir())


@pytest.mark.parametrize("ways", [2, pytest.param(len(DAMAGES), marks=pytest.mark.slow)])
def test_a_damaged_backup_is_restored_whole_or_not_at_all(source, backups, tmp_path, ways):
    source.script(f"{TEXTS}; CREATE VIEW v AS SELECT count(DISTINCT s) AS n FROM t")
    source.cli("backup", "sound")
    rng = random.Random(ways)
    for name in contents(backups / "sound"):
        for how in rng.sample(DAMAGES, ways):
            backup = shutil.copytree(
                backups / "sound", tmp_path / f"{name.parent} {name.name} {how}"
            )
            damage(backup / name, how, rng)
            before, restored = contents(backup), tmp_path / f"{backup.name} restored"
            outcome = sextant("restore", backup, "--data-dir", restored, check=False)
            assert contents(backup) == before
            if outcome.returncode == 0:
                assert "500" in sextant("sql", "--data-dir", restored, "-c", "TABLE v").stdout
            else:
                assert outcome.returncode == 1 and not contents(restored), outcome.stderr


def test_a_backup_shares_no_file_with_its_source(source, backups):
    source.script(TEXTS)
    source.cli("backup", "monday")
    assert {(backups / name).stat().st_nlink for name in contents(backups)} == {1}


def test_an_imported_catalog_gives_equal_plans(source, tmp_path, tpch):
    source.push(tpch)
    source.script("""
        CREATE FUNCTION score(int) RETURNS int IMMUTABLE;
        CREATE VIEW z AS SELECT score(n_nationkey) AS s FROM nation;
        CREATE VIEW a AS SELECT * FROM z""")
    exported = source.cli("catalog", "export", "--with-samples").stdout
    assert len(json.loads(exported)["tables"]) == 8
    (tmp_path / "catalog.json").write_text(exported, encoding="utf-8-sig", newline="\r\n")
    with Server(tmp_path / "copy") as copy:
        for _ in range(2):
            copy.cli("catalog", "import", tmp_path / "catalog.json")
        assert plans(copy, tpch) == plans(source, tpch)
        assert copy.client.plan("TABLE a").rows == 25
        damaged = copy.cli("catalog", "import", "-", stdin=exported[:500], check=False)
        assert "not an exported catalog" in damaged.stderr
