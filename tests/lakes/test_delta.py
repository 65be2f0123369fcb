"""Features of Delta Lake that its library reads but cannot write, as its protocol spells them."""

import base64
import json
import struct
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet
import pytest
from pytest import approx
from sextant_client import import_tables, run

from tests.support.cluster import local_cluster
from tests.support.lakes import DeltaLake

BASE_85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"


def protocol(*features):
    return {
        "protocol": {
            "minReaderVersion": 3,
            "minWriterVersion": 7,
            "readerFeatures": features,
            "writerFeatures": features,
        }
    }


def metadata(names):
    """The files call the columns col-1, col-2 and col-3, which partitions them."""
    fields = [
        {
            "name": name,
            "type": "long",
            "nullable": True,
            "metadata": {
                "delta.columnMapping.id": number,
                "delta.columnMapping.physicalName": f"col-{number}",
            },
        }
        for number, name in enumerate(names, 1)
    ]
    return {
        "metaData": {
            "id": "8f0a2c1e-0000-4000-8000-000000000001",
            "format": {"provider": "parquet", "options": {}},
            "schemaString": json.dumps({"type": "struct", "fields": fields}),
            "partitionColumns": [names[2]],
            "configuration": {
                "delta.columnMapping.mode": "name",
                "delta.columnMapping.maxColumnId": "3",
            },
        }
    }


def inline_deletion_vector(rows):
    """One Roaring bitmap of one array container."""
    bitmap = struct.pack(
        f"<IQIIIHHI{len(rows)}H", 1681511377, 1, 0, 12346, 1, 0, len(rows) - 1, 16, *rows
    )
    text = base64.b85encode(bitmap, pad=True).decode().translate(str.maketrans(BASE_85, Z85))
    return {
        "storageType": "i",
        "pathOrInlineDv": text,
        "sizeInBytes": len(bitmap),
        "cardinality": len(rows),
    }


@pytest.fixture
def mapped(tmp_path):
    """With the action that has added its one file, of the ids 0 to 99."""
    lake = DeltaLake(str(tmp_path / "events"), tmp_path)
    (file := Path(lake.location, "a b", "0.parquet")).parent.mkdir(parents=True)
    pyarrow.parquet.write_table(pa.table({"col-1": range(100), "col-2": [7] * 100}), file)
    bounds = {
        "numRecords": 100,
        "minValues": {"col-1": 0, "col-2": 7},
        "maxValues": {"col-1": 99, "col-2": 7},
    }
    add = {
        "path": "a%20b/0.parquet",
        "partitionValues": {"col-3": "5"},
        "size": file.stat().st_size,
        "modificationTime": 1,
        "dataChange": True,
        "stats": json.dumps(bounds),
    }
    lake.commit(
        protocol("columnMapping", "deletionVectors"), metadata(["id", "n", "part"]), {"add": add}
    )
    return lake, add


@pytest.mark.parametrize("scan", [True, False])
def test_renamed_columns_and_deletion_vectors(api, mapped, scan):
    lake, add = mapped
    import_tables(api, lake.source(), scan=scan)
    lake.commit(metadata(["n", "id", "shop"]))
    assert not import_tables(api, lake.source(), scan=scan).problems
    columns = api.statistics("events").columns
    assert {name: columns[name].max.integer for name in columns} == {"n": 99, "id": 7, "shop": 5}

    deleted = {**add, "deletionVector": inline_deletion_vector(range(10, 40))}
    lake.commit({"remove": {"path": add["path"], "dataChange": True}}, {"add": deleted})
    assert import_tables(api, lake.source(), scan=scan).imported == {"public.events": 70}
    if scan:
        assert api.plan("SELECT * FROM events WHERE n < 50").rows == approx(20)


def test_an_unknown_feature_is_refused_by_name(api, mapped):
    lake, _ = mapped
    lake.commit(protocol("columnMapping", "deletionVectors", "futureFeature"))
    assert "futurefeature" in import_tables(api, lake.source()).problems["public.events"].lower()


def test_an_update_is_followed(api, local_lake):
    local_lake.append(pa.table({"id": range(1000), "state": ["new"] * 1000}))
    import_tables(api, local_lake.source())
    local_lake.table().update({"state": "'done'"}, predicate="id < 300")
    import_tables(api, local_lake.source())
    assert api.plan("SELECT * FROM events WHERE state = 'done'").rows == approx(300)


def test_a_cluster_applies_column_mappings_and_deletion_vectors(api, mapped):
    lake, add = mapped
    import_tables(api, lake.source())
    api.execute("ALTER TABLE events ADD PRIMARY KEY (id)")
    lake.commit(metadata(["n", "id", "part"]))
    with local_cluster(2) as cluster:
        sql = (
            "SELECT count(DISTINCT id) AS ids, sum(n)::int AS total, max(part) AS part FROM events"
        )
        assert run(api, cluster, sql).to_pylist() == [{"ids": 1, "total": 4950, "part": 5}]
        deleted = {**add, "deletionVector": inline_deletion_vector(range(10, 100))}
        lake.commit({"remove": {"path": add["path"], "dataChange": True}}, {"add": deleted})
        assert run(api, cluster, sql).to_pylist() == [{"ids": 1, "total": 45, "part": 5}]
