"""What a release wrote or promised still holds. The fixtures are never written again."""

import shutil
import subprocess
import tarfile
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from sextant.v1.catalog_pb2 import Table
from sextant_client import Client

from tests.support.failure import fails
from tests.support.loads import Loader
from tests.support.paths import ROOT
from tests.support.server import Server, refusal, sextant
from tests.support.statistics import column, write_parquet
from tools.lint import RELEASED_PROTOS


@pytest.fixture(params=[1, 2], ids="format {}".format)
def unpacked(request, tmp_path):
    with tarfile.open(Path(__file__).parent / f"format_{request.param}.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "data"


@pytest.fixture
def opened(unpacked):
    with Server(unpacked) as server:
        yield server


def test_owned_rows_keys_and_counters(opened):
    client = opened.client
    client.execute("INSERT INTO people (name) VALUES ('e')")
    assert client.rows("TABLE people ORDER BY id") == [
        (1, "a", date(1990, 1, 31), Decimal("1.50")),
        (2, "b", None, Decimal("1.50")),
        (4, "d", None, Decimal("-7.25")),
        (5, "e", None, Decimal("1.50")),
    ]
    with fails("ALREADY_EXISTS"):
        client.execute("INSERT INTO people (id, name) VALUES (1, 'again')")
    client.execute("DROP INDEX by_name")


def test_a_load_does_not_round_to_a_type_that_may_have_been_inferred(tmp_path):
    """The first release made this table by loading a CSV file that held the price 1.5."""
    with tarfile.open(Path(__file__).parent / "format_1_loaded.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    with Server(tmp_path / "data") as server:
        server.script("INSERT INTO prices VALUES (2.5)")
    with Server(tmp_path / "data") as server:
        load = Loader(server, tmp_path)
        assert "--widen" in load("price\n19.99\n", into="prices").stderr
        assert load("price\n19.99\n", "--keep-types", into="prices").rows[-1] == (20,)
        widened = load("price\n0.04\n", "--widen", into="prices")
        assert widened.rows == [(1.5,), (2.5,), (20,), (Decimal("0.04"),)]


def test_a_load_rounds_to_a_type_that_was_surely_declared(opened, tmp_path):
    loaded = Loader(opened, tmp_path)("name,balance\ne,1.005\n", into="people")
    assert loaded.rows[-1] == (5, "e", None, Decimal("1.01"))


def test_views_functions_and_profiles(opened):
    client = opened.client
    assert client.rows("TABLE dated") == [("a",)]
    assert client.plan("SELECT score(1) FROM sales", engine="mine").segments == 3
    with fails("NOT_FOUND"):
        client.plan("TABLE dropped")


def test_statistics_and_sketches(opened, tmp_path):
    client = opened.client
    assert client.plan("TABLE sales").rows == 1000
    parts = client.statistics("sales").partitions
    assert {part.name: part.rows for part in parts} == {"old": 300, "new": 700}
    assert client.plan("SELECT * FROM visits WHERE page = 3").rows == pytest.approx(20)
    more = "SELECT range AS id, range % 10 AS page FROM range(100, 300)"
    opened.cli("stats", "push", "visits", write_parquet(more, tmp_path / "f.parquet"), "--append")
    merged = client.statistics("visits").statistics
    assert (merged.rows, merged.columns["id"].distinct) == (400, pytest.approx(300, rel=0.03))


def test_old_partitions_take_new_pushes(unpacked):
    def person(rows, low, high):
        return {"rows": rows, "columns": {"person": column(low, high, high - low + 1)}}

    with Server(unpacked) as server:
        assert (
            "applied already"
            in server.cli("stats", "push", "sales", "--rows", 1, "--idempotency-key", "old").stderr
        )
        server.client.push("sales", person(50, 3, 9), partition="new", mode="MODE_APPEND")
        assert server.client.plan("TABLE sales").rows == 1050
    assert "Nothing is damaged" in sextant("repair", "--data-dir", unpacked).stdout
    with Server(unpacked) as server:
        server.client.push("sales", person(5, 1, 1), partition="old")
        statistics = server.client.statistics("sales").statistics
        assert (statistics.rows, statistics.columns["person"].max.integer) == (755, 9)
        server.client.execute("ALTER TABLE sales DROP PARTITION new")
        assert server.client.plan("TABLE sales").rows == 5


def test_it_is_restored_and_backed_up_with_its_contents_checked(unpacked, tmp_path):
    sextant("restore", unpacked, "--data-dir", tmp_path / "restored")
    sextant("backup", tmp_path / "backup", "--data-dir", tmp_path / "restored")
    with Server(tmp_path / "backup") as server:
        assert server.client.rows("SELECT name FROM people ORDER BY id") == [("a",), ("b",), ("d",)]
    for file in (unpacked / "tables").iterdir():
        file.write_bytes(file.read_bytes()[:4] + bytes(40) + file.read_bytes()[44:])
    assert "data file" in refusal("restore", unpacked, "--data-dir", tmp_path / "damaged")


def test_the_linter_would_notice_a_lost_field(tmp_path):
    protos = Path(shutil.copytree(ROOT / "proto", tmp_path / "proto"))
    file = protos / "sextant/v1/planner.proto"
    file.write_text(file.read_text().replace("double planning_micros = 2;", ""))
    command = ["buf", "breaking", protos, "--against", ROOT / RELEASED_PROTOS]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode != 0 and "planning_micros" in result.stdout


def test_an_opaque_column_as_format_1_has_it_gains_its_type(server):
    """It stored the engine's name for the type, and nothing of its equality."""
    with Client(server.address) as client:
        for name in "ab":
            key = Table.Column(name="id", type={"id": "TYPE_ID_OPAQUE"}, opaque_type="uuid")
            client.declare(Table(name={"name": name}, columns=[key], keys=[{"columns": ["id"]}]))
        plan = client.plan("SELECT id FROM a JOIN b USING (id)", engine="postgres", render=["sql"])
    assert plan.sql.join_trees in (['["a","b"]'], ['["b","a"]'])
