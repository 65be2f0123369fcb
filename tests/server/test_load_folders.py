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
