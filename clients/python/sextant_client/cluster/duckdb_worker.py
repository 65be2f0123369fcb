"""Runs a fragment's SQL on DuckDB."""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import distributed
import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from sextant.v1 import types_pb2 as types
from sextant.v1.plan_pb2 import FragmentQuery

from sextant_client.cluster.duckdb_scans import attach_rows, attach_share
from sextant_client.cluster.pruning import without_pruned_files
from sextant_client.cluster.tables import StoredTable
from sextant_client.cluster.task import Session, Task
from sextant_client.engines.duckdb import DuckDb
from sextant_client.engines.engine import text_literal
from sextant_client.names import quoted
from sextant_client.queries import Description, Parameters, Query

RENDERING = "fragment_sql"
Connection = duckdb.DuckDBPyConnection

# The rest of a worker's memory holds the rows that it has received and those that it sends.
_MEMORY_FRACTION = 0.45
_CANCEL_POLL_SECONDS = 0.1
# The key in a schema's metadata for a select list that casts the rows back to the sender's types.
_RESTORING = b"restoring"
# Equal values of different widths or scales hash differently, until they are cast to one type.
_HASHED_AS = {
    **dict.fromkeys((types.TYPE_ID_INT16, types.TYPE_ID_INT32, types.TYPE_ID_INT64), "BIGINT"),
    types.TYPE_ID_BOOL: "BOOLEAN",
    types.TYPE_ID_DECIMAL: "DECIMAL(38, 4)",
    types.TYPE_ID_FLOAT32: "FLOAT",
    types.TYPE_ID_FLOAT64: "DOUBLE",
    types.TYPE_ID_STRING: "VARCHAR",
    types.TYPE_ID_BINARY: "BLOB",
    types.TYPE_ID_DATE: "DATE",
    types.TYPE_ID_TIME: "TIME",
    types.TYPE_ID_TIMESTAMP: "TIMESTAMP",
    types.TYPE_ID_TIMESTAMP_TZ: "TIMESTAMPTZ",
}
_CLOCKS = {
    **dict.fromkeys(("now", "get_current_timestamp", "transaction_timestamp"), "TIMESTAMPTZ"),
    **dict.fromkeys(("current_date", "today"), "TIMESTAMP::DATE"),
    "current_localtimestamp": "TIMESTAMP",
    "current_localtime": "TIMESTAMP::TIME",
    "get_current_time": "TIMETZ",
}
# These optimizers read a table twice, and a stream can be read only once.
_WITHOUT_RESCANS = """SET disabled_optimizers = current_setting('disabled_optimizers')
    || ',window_self_join,top_n_window_elimination,late_materialization'"""
_CLOCK_WORDS = ("now", "current_", "today", "localtime", "transaction_timestamp")


def local_engine() -> DuckDb:
    return DuckDb(duckdb.connect())


@cache
def time_zone() -> str:
    return local_engine().setting("TimeZone")


def describe(
    query: Query, tables: Sequence[tuple[types.QualifiedName, StoredTable]]
) -> Description:
    """The names and types that one DuckDB would give the result."""
    with duckdb.connect(config={"threads": 1}) as db:
        for name, table in tables:
            db.execute(f"CREATE SCHEMA IF NOT EXISTS {quoted(name.schema)}")
            first = StoredTable(table.reader, table.files[:1] if table.is_local_parquet else [])
            attach_share(
                db, f"{quoted(name.schema)}.{quoted(name.name)}", first, table.reader.schema.names
            )
        schemas = ",".join({quoted(name.schema) for name, _ in tables} | {"main"})
        db.execute(f"SET search_path = {text_literal(schemas)}")
        return DuckDb(db).describe(query.text, query.parameters)


def pruned(table: StoredTable, scan: FragmentQuery.Scan, session: Session) -> StoredTable:
    def select(sql: str, partitions: pa.Table) -> pa.Table:
        with duckdb.connect(config={"threads": 1}) as db:
            _enter(db, session, sql)
            attach_rows(db, "partitions", partitions, is_copied=False)
            return _execute(db, session, sql).to_arrow_table()

    return without_pruned_files(table, scan, select)


def run(task: Task, inputs: Sequence[pa.Table]) -> list[pa.Table]:
    query = task.query
    with _worker_database(task) as db:
        _enter(db, task.session, query.sql)
        is_reread = "WITH RECURSIVE" in query.sql
        for scan, share in zip(query.scans, task.shares, strict=True):
            attach_share(
                db, scan.name, share, [each.name for each in scan.columns], is_reread=is_reread
            )
        # DuckDB has to know the sizes of the inputs if it is left to choose the sides of joins.
        needs_sizes = not query.settings and len(query.inputs) + len(query.scans) > 1
        for received, rows in zip(query.inputs, inputs, strict=True):
            values = rows.schema.metadata[_RESTORING].decode()
            attach_rows(db, received.name, rows, is_copied=is_reread or needs_sizes, values=values)
        for setting in query.settings:
            db.execute(setting)
        db.execute(_WITHOUT_RESCANS)
        given = DuckDb(db).describe(query.sql, _parameters(db, task.session, query.sql))
        if query.routing != query.ROUTING_RESULT:
            db.execute("SET arrow_lossless_conversion = true")  # or a HUGEINT would be a DECIMAL
            # Arrow keeps an enum's values, but not their order.
            restoring = ", ".join(
                f"{name}::{kind} AS {name}" if "ENUM(" in kind else name
                for name, kind in zip(given.names, given.types, strict=True)
            )
            return [
                part.replace_schema_metadata({_RESTORING: restoring})
                for part in _hashed(db, task, query.sql)
            ]
        wanted = task.session.result or Description([f.name for f in query.output], given.types)
        casts = ", ".join(
            f"#{n}" if kind == own else f"#{n}::{kind}"
            for n, (kind, own) in enumerate(zip(wanted.types, given.types, strict=True), 1)
        )
        rows = _execute(db, task.session, f"SELECT {casts} FROM ({query.sql})").to_arrow_table()
        return [rows.rename_columns(wanted.names)]


def hashed_parts(task: Task, rows: pa.Table) -> list[pa.Table]:
    """Routes the rows that another engine has computed."""
    if task.parts == 1:
        return [rows]
    with _worker_database(task) as db:
        db.register("computed", rows)
        numbers = db.execute(f"SELECT {_part_number(task)} FROM computed").to_arrow_table()[0]
    return _split(rows, numbers, task.parts)


def _hashed(db: Connection, task: Task, sql: str) -> list[pa.Table]:
    if task.parts == 1:
        return [_execute(db, task.session, sql).to_arrow_table()]
    reader = _execute(
        db, task.session, f"SELECT {_part_number(task)}, * FROM ({sql})"
    ).to_arrow_reader()
    parts = [[pa.Table.from_batches([], reader.schema).remove_column(0)] for _ in range(task.parts)]
    for batch in reader:
        rows = pa.table(batch)
        for part, piece in zip(
            parts, _split(rows.remove_column(0), rows[0], task.parts), strict=True
        ):
            part.append(piece)
    return [pa.concat_tables(part) for part in parts]


def _part_number(task: Task) -> str:
    fields = [task.query.output[position] for position in task.query.hash_keys]
    keys = [f"TRY_CAST({f.name} AS {kind})" for f in fields if (kind := _HASHED_AS.get(f.type.id))]
    number = f"hash({', '.join(keys)})" if keys else 0 if fields else task.instance
    return f"({number} % {task.parts})::SMALLINT"


def _split(rows: pa.Table, numbers: pa.ChunkedArray, parts: int) -> list[pa.Table]:
    return [rows.filter(pc.equal(numbers, pa.scalar(n, pa.int16()))) for n in range(parts)]


def _parameters(db: Connection, session: Session, sql: str) -> Parameters:
    return DuckDb(db).parameters_for(sql, Query(sql, list(session.parameters)))


def _execute(db: Connection, session: Session, sql: str) -> Connection:
    return db.execute(sql, _parameters(db, session, sql))


def _enter(db: Connection, session: Session, sql: str) -> None:
    """Every fragment sees the caller's time zone, and the same time."""
    if session.time_zone != time_zone():
        db.execute(f"SET TimeZone = {text_literal(session.time_zone)}")
    if any(word in sql.lower() for word in _CLOCK_WORDS):
        for name, kind in _CLOCKS.items():
            db.execute(f"CREATE MACRO \"{name}\"() AS '{session.now}'::TIMESTAMPTZ::{kind}")


@contextmanager
def _worker_database(task: Task) -> Iterator[Connection]:
    """Opens a DuckDB within the worker's threads and memory. Cancelling the task interrupts it."""
    worker, done = distributed.get_worker(), threading.Event()

    def interrupt_if_cancelled(db: Connection) -> None:
        while not done.wait(_CANCEL_POLL_SECONDS):
            if getattr(worker.state.tasks.get(task.key), "state", "") == "cancelled":
                db.interrupt()

    with tempfile.TemporaryDirectory(dir=worker.local_directory) as spills:
        config = {"threads": worker.state.nthreads, "temp_directory": spills}
        if limit := worker.memory_manager.memory_limit:
            config["memory_limit"] = f"{limit * _MEMORY_FRACTION / worker.state.nthreads:.0f}B"
        with duckdb.connect(config=config) as db:
            db.execute("SET enable_progress_bar = false")
            watcher = threading.Thread(target=interrupt_if_cancelled, args=[db])
            watcher.start()
            try:
                yield db
            finally:
                done.set()
                watcher.join()
