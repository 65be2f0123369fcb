"""What folders mean to a load, a push and a LOCATION."""

import pytest

from tests.support.failure import fails
from tests.support.loads import Loader
from tests.support.server import Server, refusal
from tests.support.statistics import write_parquet
from tests.support.table_formats import LAYOUTS, write_table_format


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "data", "--allow-root", tmp_path, "--refresh-seconds", 0) as running:
        yield running


@pytest.fixture
def sales(tmp_path):
    folder = tmp_path / "run=7" / "sales"
    for number, shop in enumerate(["007", "NULL", "__HIVE_DEFAULT_PARTITION__"]):
        write_parquet(f"SELECT {number} AS a", folder / f"shop={shop}" / "0.parquet")
    return folder


def test_only_folders_below_the_path_are_columns_and_null_is_text(server, sales, tmp_path):
    load = Loader(server, tmp_path)
    assert sorted(load(sales).rows) == [(0, "007"), (1, "NULL"), (2, None)]
    assert load(sales / "shop=007" / "0.parquet").rows == [(0,)]


@pytest.mark.parametrize(
    ("key", "value", "agrees"),
    [
        ("day=2024-01-31", "DATE '2024-01-31'", True),
        ("day=07", "7", True),
        ("day=NULL", "NULL::int", True),
        ("day=__HIVE_DEFAULT_PARTITION__", "NULL::int", True),
        ("day=1/day=1", "1", True),
        ("day=2024-02-01", "DATE '2024-01-31'", False),
        ("Day=monday", "1", False),
        ("day=1", "NULL::int", False),
        ("shop=1/shop=2", "1", False),
    ],
)
def test_a_folder_that_repeats_a_column_must_agree_with_it(server, tmp_path, key, value, agrees):
    load, folder = Loader(server, tmp_path), tmp_path / "sales"
    write_parquet(f"SELECT {value} AS day", folder / key / "0.parquet")
    outcome = load(folder)
    assert (outcome.rows is not None) == agrees, outcome.stderr
    assert ("--skip-extra-columns" in outcome.stderr) != agrees
    assert len(load(folder, "--skip-extra-columns").rows) == 1
    server.cli("stats", "push", "pushed", folder)


def test_statistics_read_folders_alike(server, sales):
    server.cli("stats", "push", "pushed", sales)
    server.script(f"CREATE FOREIGN TABLE located (a int, shop text) LOCATION '{sales}'; ANALYZE")
    for table in ("pushed", "located"):
        columns = server.client.statistics(table).statistics.columns
        assert set(columns) == {"a", "shop"}
        assert (columns["shop"].nulls, columns["shop"].max.text) == (1, "NULL")


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_table_format_is_refused_by_name(server, tmp_path, name):
    folder = tmp_path / "lake" / "t"
    file = write_table_format(name, folder)
    for number, path in enumerate((folder, folder.parent, file.parent, file)):
        assert name in refusal("load", "t", path, "--server", server.address)
        assert name in refusal("stats", "push", "t", path, "--server", server.address)
        server.script(f"CREATE FOREIGN TABLE f{number} (a int) LOCATION '{path}'")
        with fails("FAILED_PRECONDITION", name):
            server.client.execute(f"ANALYZE f{number}")
        assert name in " ".join(server.client.plan(f"TABLE f{number}").warnings)
