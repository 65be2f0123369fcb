"""Runs a fragment's Substrait on DataFusion."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from sextant.v1 import types_pb2 as types
from sextant.v1.plan_pb2 import FragmentQuery

from sextant_client.cluster.duckdb_worker import hashed_parts
from sextant_client.cluster.pruning import without_pruned_files
from sextant_client.cluster.tables import StoredTable
from sextant_client.cluster.task import Session, Task
from sextant_client.column_types import ARROW_TYPES
from sextant_client.engines.datafusion import panics_as_errors
from sextant_client.names import quoted

RENDERING = "fragment_substrait"

_VIEWS = {pa.large_string(): "Utf8View", pa.large_binary(): "BinaryView"}


def pruned(table: StoredTable, scan: FragmentQuery.Scan, _: Session) -> StoredTable:
    def select(sql: str, partitions: pa.Table) -> pa.Table:
        return _context({"partitions": partitions}).sql(sql).to_arrow_table()

    return without_pruned_files(table, scan, select)


@panics_as_errors()
def run(task: Task, inputs: Sequence[pa.Table]) -> list[pa.Table]:
    from datafusion import substrait

    query = task.query
    tables = {
        each.name: _typed(rows, each.columns)
        for each, rows in zip(query.inputs, inputs, strict=True)
    }
    for scan, share in zip(query.scans, task.shares, strict=True):
        rows = share.reader.read(share.files, [column.name for column in scan.columns]).read_all()
        tables[scan.name] = _typed(rows, scan.columns)
    context = _context(tables)
    plan = substrait.Consumer.from_substrait_plan(
        context, substrait.Serde.deserialize_bytes(query.substrait)
    )
    frame = context.create_dataframe_from_logical_plan(plan)
    batches = frame.collect()
    rows = pa.Table.from_batches(batches) if batches else frame.schema().empty_table()
    return hashed_parts(task, _typed(rows, query.output))


def _context(tables: dict[str, pa.Table]) -> Any:
    """Returns a new session that holds the tables.

    Plans declare text and binary as Arrow's view types. DataFusion does the cast to those, since
    view arrays made by pyarrow can crash it.
    """
    from datafusion import SessionContext

    context = SessionContext()
    for name, rows in tables.items():
        batches = rows.to_batches() or [pa.RecordBatch.from_pylist([], rows.schema)]
        context.register_record_batches(f"{name}_rows", [batches])
        values = ", ".join(
            f"arrow_cast({quoted(each.name)}, '{view}') AS {quoted(each.name)}"
            if (view := _VIEWS.get(each.type))
            else quoted(each.name)
            for each in rows.schema
        )
        context.sql(f"CREATE TABLE {name} AS SELECT {values} FROM {name}_rows")
    return context


def _typed(rows: pa.Table, fields: Sequence[FragmentQuery.Field]) -> pa.Table:
    """DataFusion wants exactly the types that the plan declares."""
    columns = [
        column.cast(
            pa.decimal128(field.type.precision, field.type.scale)
            if field.type.id == types.TYPE_ID_DECIMAL
            else ARROW_TYPES.get(field.type.id, column.type)
        )
        for field, column in zip(fields, rows.columns, strict=True)
    ]
    return pa.table(columns, [field.name for field in fields])
