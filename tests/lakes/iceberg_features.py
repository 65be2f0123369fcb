"""What only Iceberg has. test_iceberg.py runs this."""

import pyarrow as pa
import pyarrow.parquet
import pytest
from pyiceberg.manifest import (
    DataFile,
    DataFileContent,
    FileFormat,
    ManifestContent,
    ManifestWriterV2,
)
from pyiceberg.typedef import Record
from pyiceberg.types import LongType
from pytest import approx
from sextant_client import IcebergTables, import_tables

ROWS = pa.table({"id": range(100), "n": [7] * 100})


def test_a_catalog_by_object_uri_and_name(api, local_lake, monkeypatch):
    local_lake.append(ROWS)
    monkeypatch.setenv("PYICEBERG_CATALOG__LAKE__URI", local_lake.catalog_uri)
    for catalog in (local_lake.catalog, local_lake.catalog_uri, "lake"):
        assert import_tables(api, IcebergTables(catalog)).imported == {"sales.events": 100}
    metadata_file = local_lake.table().metadata_location
    assert import_tables(api, IcebergTables(metadata_file)).imported == {"public.events": 100}


@pytest.mark.parametrize("scan", [True, False])
def test_columns_are_found_by_their_ids(api, local_lake, scan):
    local_lake.append(ROWS)
    import_tables(api, local_lake.source(), scan=scan)
    for old, new in (("id", "other"), ("n", "id"), ("other", "n")):
        local_lake.table().update_schema().rename_column(old, new).commit()
    local_lake.append(pa.table({"n": [200], "id": [7], "shop": [1]}))
    assert not import_tables(api, local_lake.source(), scan=scan).problems
    columns = api.statistics("events").columns
    assert {name: columns[name].max.integer for name in columns} == {"n": 200, "id": 7, "shop": 1}
    assert columns["shop"].nulls == 100


def add_delete_file(lake, monkeypatch, content, rows):
    """The library cannot write these, but it can be made to list one in a manifest of deletes."""
    path = f"{lake.location}/data/deletes.parquet"
    pyarrow.parquet.write_table(rows, path)
    file = DataFile.from_args(
        content=content,
        file_path=path,
        file_format=FileFormat.PARQUET,
        partition=Record(),
        record_count=len(rows),
        file_size_in_bytes=1,
        equality_ids=[1],
    )
    file.spec_id = 0
    with monkeypatch.context() as patch:
        patch.setattr(ManifestWriterV2, "content", lambda _: ManifestContent.DELETES)
        with (
            lake.table().transaction() as transaction,
            transaction.update_snapshot().fast_append() as append,
        ):
            append.append_data_file(file)


@pytest.mark.parametrize("scan", [True, False])
def test_position_deletes(api, local_lake, monkeypatch, scan):
    local_lake.append(ROWS)
    import_tables(api, local_lake.source(), scan=scan)
    (task,) = local_lake.table().scan().plan_files()
    deleted = pa.table({"file_path": [task.file.file_path] * 30, "pos": range(10, 40)})
    add_delete_file(local_lake, monkeypatch, DataFileContent.POSITION_DELETES, deleted)
    assert import_tables(api, local_lake.source(), scan=scan).imported == {"public.events": 70}
    if scan:
        assert api.plan("SELECT * FROM events WHERE id < 50").rows == approx(20)


def test_equality_deletes_are_refused_by_name(api, local_lake, monkeypatch):
    local_lake.append(ROWS)
    add_delete_file(
        local_lake, monkeypatch, DataFileContent.EQUALITY_DELETES, pa.table({"id": [1]})
    )
    assert "equality deletes" in import_tables(api, local_lake.source()).problems["public.events"]


def test_a_key_follows_its_renamed_column(api, local_lake):
    local_lake.append(ROWS)
    import_tables(api, local_lake.source())
    api.execute("ALTER TABLE events ADD PRIMARY KEY (id)")
    local_lake.table().update_schema().rename_column("id", "k").commit()
    import_tables(api, local_lake.source())
    assert [list(key.columns) for key in api.table("events").keys] == [["k"]]


def test_a_column_that_is_dropped_and_added_is_another(api, local_lake):
    local_lake.append(ROWS)
    import_tables(api, local_lake.source())
    local_lake.table().update_schema().delete_column("n").commit()
    local_lake.table().update_schema().add_column("n", LongType()).commit()
    import_tables(api, local_lake.source())
    assert api.statistics("events").columns["n"].nulls == 100


def test_bounds_from_before_a_promotion(api, local_lake):
    local_lake.append(pa.table({"id": pa.array([3, 9], pa.int32())}))
    local_lake.table().update_schema().update_column("id", LongType()).commit()
    assert not import_tables(api, local_lake.source(), scan=False).problems
    assert api.statistics("events").columns["id"].max.integer == 9
