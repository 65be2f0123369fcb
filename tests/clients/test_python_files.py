"""The Python client reads files by the rules of `sextant load`."""

import pytest
from sextant_client import ParquetFolder, import_tables
from sextant_client.connections import OPENERS

from tests.support.statistics import write_parquet
from tests.support.table_formats import LAYOUTS, write_table_format


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_table_format_is_refused_by_name(api, tmp_path, name):
    folder = tmp_path / "lake" / "t"
    file = write_table_format(name, folder)
    for path in (folder, folder.parent, file.parent, file):
        with pytest.raises(ValueError, match=name):
            api.push("t", path)
    with pytest.raises(ValueError, match=name):
        ParquetFolder(folder)
    with pytest.raises(ValueError, match=name), OPENERS["duckdb"](str(folder.parent)):
        pass
    write_parquet("SELECT 1 AS a", folder.parent / "plain.parquet")
    report = import_tables(api, ParquetFolder(folder.parent))
    assert list(report.imported) == ["public.plain"]
    assert name in report.problems["public.t"]


def test_only_folders_below_the_path_are_columns_and_null_is_text(api, client, tmp_path):
    folder = tmp_path / "run=7" / "sales"
    for shop in ("NULL", "__HIVE_DEFAULT_PARTITION__"):
        write_parquet("SELECT 1 AS a", folder / "zip=02134" / f"shop={shop}" / "0.parquet")
    api.push("t", folder)
    columns = client.statistics("t").statistics.columns
    assert set(columns) == {"a", "zip", "shop"}
    assert (columns["shop"].nulls, columns["shop"].max.text) == (1, "NULL")
    assert columns["zip"].max.text == "02134"
    with OPENERS["duckdb"](str(folder.parent)) as connection:
        assert set(connection.sql("FROM sales").columns) == {"a", "zip", "shop"}


def test_codes_and_blank_lines_in_csv(api, client, tmp_path):
    (path := tmp_path / "zips.csv").write_text("zip\n90210\n\n02134\n")
    api.push("t", path)
    statistics = client.statistics("t").statistics
    assert (statistics.rows, statistics.columns["zip"].nulls) == (3, 1)
    assert statistics.columns["zip"].min.text == "02134"
    path.write_text("zip\n1.10\n")
    api.push("t", path)
    assert client.statistics("t").statistics.columns["zip"].min.text == "1.10"


def test_an_infinite_date_does_not_stop_a_push(api, tmp_path):
    query = "SELECT d::date AS d, d::timestamp AS t FROM (VALUES ('2024-01-31'), ('infinity')) v(d)"
    api.push("t", write_parquet(query, tmp_path / "days.parquet"))
    assert api.plan("TABLE t").rows == pytest.approx(2)
