"""The command `sextant-client import`, which runs once or, with --every, repeatedly."""

import argparse
import os
import random
import signal
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from sextant.v1.catalog_pb2 import Table

from sextant_client.client import Client
from sextant_client.connections import OPENERS
from sextant_client.engines import engine_of
from sextant_client.errors import one_line
from sextant_client.importing import ImportReport, import_tables
from sextant_client.sources.delta import DeltaTables
from sextant_client.sources.iceberg import IcebergTables
from sextant_client.sources.parquet import ParquetFolder
from sextant_client.sources.pg_dump import PgDump
from sextant_client.sources.snapshots import FileSource
from sextant_client.sources.source import ChangeMark
from sextant_client.terminal import erase_progress, read_text, show, show_progress

FILE_SOURCES: dict[str, Callable[[str], FileSource]] = {
    "parquet": ParquetFolder,
    "delta": DeltaTables,
    "iceberg": IcebergTables,
}
_LONGEST_BACKOFF_SECONDS = 900


def import_command(client: Client, arguments: argparse.Namespace) -> bool:
    """Returns True if the import failed."""
    if arguments.every is not None:
        return _keep_importing(client, arguments)
    report = _import(client, arguments)
    _show_report(report, shown_before=None)
    if not report.imported and not report.problems:
        show("error: no table was imported", file=sys.stderr)
    return not report.imported


def _keep_importing(client: Client, arguments: argparse.Namespace) -> bool:
    """Imports until interrupted. That is safe at any time, since the server holds the progress."""
    if arguments.target == "-":
        raise ValueError("--every cannot read standard input again")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    pause, previous = arguments.every, None
    try:
        while True:
            started = time.monotonic()
            try:
                report = _import(client, arguments)
                _show_report(report, shown_before=previous)
                has_failed, previous = bool(report.problems) and not report.imported, report
            except ModuleNotFoundError:
                raise
            except Exception as error:  # each driver has its own exception classes
                show(f"error: {one_line(error)}", file=sys.stderr)
                has_failed, previous = True, None
            longest = max(arguments.every, min(64 * arguments.every, _LONGEST_BACKOFF_SECONDS))
            pause = min(2 * pause, longest) if has_failed else arguments.every
            # Jitter keeps imports that started together from reading at the same time.
            spent = 0 if has_failed else time.monotonic() - started
            time.sleep(max(0, pause * random.uniform(0.9, 1.1) - spent))
    except KeyboardInterrupt:
        return False


def _open(kind: str, target: str) -> AbstractContextManager[Any]:
    if kind in FILE_SOURCES:
        return nullcontext(FILE_SOURCES[kind](target))
    return nullcontext(PgDump(read_text(target))) if kind == "pg-dump" else OPENERS[kind](target)


def _import(client: Client, arguments: argparse.Namespace) -> ImportReport:
    """Runs one round on a new connection, so that no lock is held between rounds."""
    try:
        with _open(arguments.kind, arguments.target) as source:
            if arguments.kind in OPENERS and os.path.isdir(arguments.target):  # noqa: PTH112
                source = _marked_by_files(source, ParquetFolder(arguments.target))
            return import_tables(
                client,
                source,
                only=arguments.only,
                scan=not arguments.no_scan,
                prune=arguments.prune,
                trust_foreign_keys=arguments.trust_foreign_keys,
                database=arguments.database,
                changed_only=arguments.every is not None,
                progress=show_progress,
            )
    except Exception:
        client.source_calls.report_failure()
        raise
    finally:
        erase_progress()


def _marked_by_files(connection: Any, folder: ParquetFolder) -> Any:
    """Returns the connection's Engine, made to detect changes from the folder's files.

    The engine itself sees the folder's tables as views, and cannot tell when they change.
    """

    def change_mark(table: Table) -> ChangeMark:
        return ChangeMark(folder.snapshot(table.name).version)

    engine = engine_of(connection)
    engine.change_mark = change_mark  # type: ignore[method-assign]
    return engine


def _show_report(report: ImportReport, shown_before: ImportReport | None) -> None:
    """Prints the report. After the first round, it prints only what is new."""
    before = shown_before or ImportReport()
    for name, rows in report.imported.items():
        is_news = rows is not None and name not in report.unchanged
        if is_news or name not in before.imported:
            show(name if rows is None else f"{name}: {rows:,.0f} rows")
    for name in report.dropped:
        show(f"{name}: dropped")
    for name, problem in report.problems.items():
        if not report.imported or before.problems.get(name) != problem:
            show(f"{'warning' if report.imported else 'error'}: {name}: {problem}", file=sys.stderr)
    if report.shares_names and not before.shares_names:
        show(
            f"note: another database has these names; plan with --set database={report.database}",
            file=sys.stderr,
        )
    if report.functions_left_out and not before.functions_left_out:
        show("warning: only an administrator can import the engine's functions", file=sys.stderr)
