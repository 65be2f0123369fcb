"""Leaves out the files whose partition values fail a scan's conditions."""

from collections.abc import Callable

import pyarrow as pa
from sextant.v1.plan_pb2 import FragmentQuery

from sextant_client.cluster.tables import StoredTable

_POSITION = "sextant_file_position"


def without_pruned_files(
    table: StoredTable, scan: FragmentQuery.Scan, select: Callable[[str, pa.Table], pa.Table]
) -> StoredTable:
    """`select` runs the engine's SQL over a table called partitions."""
    files, schema = table.files, table.reader.schema
    for condition in scan.conditions:
        names = list(condition.columns)
        known = [n for n, file in enumerate(files) if all(name in file.partition for name in names)]
        if not known:
            continue
        values = {
            name: pa.array([files[n].partition[name] for n in known], schema.field(name).type)
            for name in names
        }
        try:
            sql = f"SELECT {_POSITION} FROM partitions WHERE {condition.sql}"
            passing = select(sql, pa.table({_POSITION: known, **values}))[0].to_pylist()
        except Exception:  # keep the files; the query raises the error itself if it reads them
            continue
        failing = set(known) - set(passing)
        files = [file for n, file in enumerate(files) if n not in failing]
    return StoredTable(table.reader, files)
