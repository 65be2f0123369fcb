"""Declares another system's tables as foreign, with their statistics."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from typing import Any

from sextant.v1.catalog_pb2 import Table, View
from sextant.v1.statistics_pb2 import CheckSourceResponse, PushPartsRequest
from sextant.v1.summary_pb2 import ColumnStatistics, TableStatistics
from sextant.v1.types_pb2 import QualifiedName
from xxhash import xxh3_64_hexdigest

from sextant_client.client import Client
from sextant_client.column_types import table_of
from sextant_client.engine_versions import EngineVersions
from sextant_client.engines import engine_of
from sextant_client.engines.engine import database_name
from sextant_client.errors import SextantError, one_line
from sextant_client.file_runs import push_changed_files
from sextant_client.local_choices import (
    keep_keys,
    keep_local_choices,
    rename_columns,
    renamed_columns,
)
from sextant_client.names import DEFAULT_CATALOG, display_name
from sextant_client.sources.origins import remember
from sextant_client.sources.snapshots import FileSource
from sextant_client.sources.source import Source, Unreadable

# The status codes with which the server rejects one table. The import goes on with the next.
_REFUSALS = (
    "INVALID_ARGUMENT",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "FAILED_PRECONDITION",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "ABORTED",
)


@dataclass
class ImportReport:
    """The outcome of an import. Tables are named as `schema.table`."""

    # The imported tables and views, each with its row count, or None if it got no statistics.
    imported: dict[str, float | None] = field(default_factory=dict)
    # Why something was left out, or has no new statistics.
    problems: dict[str, str] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)
    # Those of the imported tables whose statistics were current already.
    unchanged: list[str] = field(default_factory=list)
    files_read: int = 0
    # The caller's role may not store the engine's functions, so only the common ones are known.
    functions_left_out: bool = False
    # The value of the setting "database" that selects this source among databases with the same
    # tables.
    database: str = ""
    shares_names: bool = False  # a database that was imported earlier has some of the same names


def import_tables(
    client: Client,
    source: Any,
    *,
    only: Sequence[str] = (),
    scan: bool = True,
    prune: bool = False,
    trust_foreign_keys: bool = False,
    database: str | None = None,
    changed_only: bool = False,
    progress: Callable[[float], None] = lambda _: None,
) -> ImportReport:
    """Imports from an engine's connection, a ParquetFolder, DeltaTables, IcebergTables or a PgDump.

    `only` has patterns such as "orders" or "sales.*". Without `scan` no row is read, and the
    statistics are those that the source keeps. With `prune`, foreign tables that the source no
    longer has are dropped from the schemas that it still has; a source of files drops only what was
    imported from it. Rows that were loaded with triggers off break a foreign key without a trace,
    so plans rely on foreign keys only with `trust_foreign_keys`. `database` overrides the name that
    distinguishes this source from others.

    An import can be repeated, and then reads only the files that have changed. With `changed_only`
    it also skips an engine's tables that seem unchanged. `progress` is called with the fraction of
    a table that has been read.
    """
    origin = source if isinstance(source, Source | FileSource) else engine_of(source)
    database = database or str(client.settings.get("database", ""))
    if isinstance(origin, FileSource):
        names = origin.names()
        chosen = [name for name in names if _is_chosen(name, only)]
        importer = Importer(client, database or _database_of_files(client, origin, chosen))
        remember(client, origin)
        for name in chosen:
            with importer.noting_failure(name):
                importer.add_files(origin, name, scan, progress)
    else:
        importer = Importer(client, database or origin.database())
        relations = list(origin.relations())
        names = [relation.name for relation in relations]
        for relation in relations:
            if _is_chosen(relation.name, only):
                with importer.noting_failure(relation.name):
                    importer.add(origin, relation, scan, trust_foreign_keys, changed_only)
        importer.declare_functions(origin)
    if prune:
        importer.prune(names, only, origin.origin if isinstance(origin, FileSource) else "")
    return importer.report


def _database_of_files(client: Client, source: FileSource, names: list[QualifiedName]) -> str:
    """Files belong to no database, unless a database already has a table of one of their names.

    They then count as a database of their own, so that they neither replace that table nor inherit
    its keys.
    """
    is_taken = any((table := client.table(name)) and table.database for name in names)
    return database_name("files", source.origin) if is_taken else ""


class Importer:
    def __init__(self, client: Client, database: str) -> None:
        self._client, self._calls, self.database = client, client.source_calls, database
        self._catalogs: dict[str, str] = {}
        self.report = ImportReport(database=database)

    @contextmanager
    def noting_failure(self, name: QualifiedName) -> Iterator[None]:
        """One table's failure does not stop the others."""
        try:
            yield
        except ModuleNotFoundError:
            raise
        except Exception as error:  # each driver has its own exception classes
            if isinstance(error, SextantError) and error.code not in _REFUSALS:
                raise
            self.report.problems[display_name(name)] = one_line(error)
            self._calls.report_failure()

    def add(
        self,
        source: Source,
        relation: Table | View | Unreadable,
        scan: bool,
        trust_foreign_keys: bool,
        changed_only: bool,
    ) -> None:
        name, report = display_name(relation.name), self.report
        if isinstance(relation, Unreadable):
            report.problems[name] = relation.reason
            return
        relation = deepcopy(relation)  # the source may be imported again
        if isinstance(relation, Table):
            self._check_spelling(relation, self.prepare(relation, trust_foreign_keys))
        self._client.declare(relation)
        report.imported[name] = None
        if not isinstance(relation, Table):
            return
        version = ""
        if changed_only and (mark := source.change_mark(relation)):
            versions = EngineVersions(self._calls, relation.name, _method(relation, scan), mark)
            if (rows := versions.catch_up()) is not None:
                report.imported[name] = rows
                report.unchanged += [name] if versions.is_unchanged else []
                return
            version = versions.after_reading()
        started = datetime.now(UTC)
        if statistics := source.statistics(relation, scan=scan):
            statistics.observed_at.FromDatetime(started)
            self._push(relation.name, statistics, version)
            report.imported[name] = statistics.rows

    def add_files(
        self, source: FileSource, name: QualifiedName, scan: bool, progress: Callable[[float], None]
    ) -> None:
        snapshot, shown = source.snapshot(name), display_name(name)
        name = QualifiedName(catalog=self._catalog_of(name), schema=name.schema, name=name.name)
        stored = CheckSourceResponse()
        if (old := self._client.table(name)) and not old.owned:
            version = f"{_method(old, scan)} {snapshot.version}"
            stored = self._calls.check(name, version)
            if stored.source_version == version and (
                old.provisional or old.imported_from == source.origin
            ):
                self.report.imported[shown] = stored.rows
                self.report.unchanged.append(shown)
                return

        files = snapshot.files()  # listed first, so that a damaged list changes nothing
        table = table_of(name, snapshot.reader().schema)
        table.imported_from = source.origin
        self._check_spelling(table, old)
        is_same_shape = old is not None and _columns(old) == _columns(table)
        column_ids = snapshot.column_ids(snapshot.version)
        if old:
            earlier = snapshot.column_ids(stored.source_version.partition(" ")[2])
            rename_columns(old, renamed_columns(earlier, column_ids))
        self._fit(table, old, trust_foreign_keys=None)
        if old:
            keep_keys(old, table)
        self._client.declare(table)
        table = self._client.table(name) or table
        method = _method(table, scan)
        version = f"{method} {snapshot.version}"
        if scan:
            ending = PushPartsRequest.Ending(source_version=version)
            self.report.files_read += push_changed_files(
                self._calls,
                table,
                snapshot,
                ending,
                self._calls.check(name).stamps if is_same_shape else {},
                method=f"{method}{column_ids or ''}",
                source=source.format_name,
                progress=progress,
            )
            self.report.imported[shown] = self._calls.check(name, version).rows
        else:
            statistics = snapshot.kept_statistics(table)
            statistics.bytes, statistics.source = (
                sum(file.size for file in files),
                source.format_name,
            )
            self._push(name, statistics, version)
            self.report.imported[shown] = statistics.rows

    def _check_spelling(self, table: Table, old: Table | None) -> None:
        other = old and display_name(old.name)
        if other != display_name(table.name) and other in self.report.imported:
            raise ValueError(f"only case tells its name from {other}")

    def prepare(self, table: Table, trust_foreign_keys: bool | None) -> Table | None:
        """Adapts the source's declaration to the catalog, and returns the one that it will replace.

        If `trust_foreign_keys` is None, a foreign key is trusted only if an earlier import trusted
        it.
        """
        for name in (table.name, *(key.referenced_table for key in table.foreign_keys)):
            name.catalog = self._catalog_of(name)
        old = self._client.table(table.name)
        self._fit(table, old, trust_foreign_keys)
        return old

    def _fit(self, table: Table, old: Table | None, trust_foreign_keys: bool | None) -> None:
        table.database = self.database
        trusted = (
            [key for key in old.foreign_keys if not key.not_enforced]
            if old and old.database
            else []
        )
        for key in table.foreign_keys:
            was_trusted = trust_foreign_keys is None and key in trusted
            key.not_enforced |= not (trust_foreign_keys or was_trusted)
        if old is not None:
            keep_local_choices(old, table)

    def _catalog_of(self, name: QualifiedName) -> str:
        """Chooses a table's catalog: the default, unless another database has the name there."""
        if not self.database:
            return name.catalog or DEFAULT_CATALOG
        if (key := display_name(name)) not in self._catalogs:
            holder = self._client.table(name)
            own = QualifiedName(catalog=self.database, schema=name.schema, name=name.name)
            is_taken = (
                holder.database not in ("", self.database) if holder else self._client.table(own)
            )
            self.report.shares_names |= bool(is_taken)
            self._catalogs[key] = self.database if is_taken else DEFAULT_CATALOG
        return self._catalogs[key]

    def _push(self, table: QualifiedName, statistics: TableStatistics, version: str) -> None:
        """If the server rejects a value, the push is repeated without the values of that column."""
        while True:
            try:
                self._calls.push(table, statistics, version)
                return
            except SextantError as error:
                named = (name for name in statistics.columns if f'column "{name}"' in error.message)
                name = next(named, None)
                if (
                    error.code not in _REFUSALS
                    or not name
                    or not _drop_values(statistics.columns[name])
                ):
                    raise
                self.report.problems[f"{display_name(table)}.{name}"] = error.message

    def declare_functions(self, source: Source) -> None:
        """Declares the engine's functions.

        Plans rely on them, so only an administrator may do so.
        """
        if functions := source.functions():
            functions.database = self.database
            try:
                self._client.declare(functions)
            except SextantError as error:
                if error.code != "PERMISSION_DENIED":
                    raise
                self.report.functions_left_out = True

    def prune(self, present: list[QualifiedName], only: Sequence[str], origin: str) -> None:
        schemas = {name.schema for name in present}
        kept = {display_name(name).lower() for name in present}
        for name in list(self._client.tables()):
            is_ours = name.catalog in (DEFAULT_CATALOG, self.database) and name.schema in schemas
            if is_ours and _is_chosen(name, only) and display_name(name).lower() not in kept:
                table = self._client.table(name)
                if table is None or table.owned or table.imported_from != origin:
                    continue
                if table.database in ("", self.database):
                    self._client.drop_table(name)
                    self.report.dropped.append(display_name(name))


def _columns(table: Table) -> list[tuple[str, bytes]]:
    return [(column.name, column.type.SerializeToString()) for column in table.columns]


def _method(table: Table, scan: bool) -> str:
    """A hash of the columns and options that decide which statistics are collected."""
    columns, policy = _columns(table), table.statistics_policy
    groups = [list(group.columns) for group in policy.groups]
    return str(
        xxh3_64_hexdigest(repr((columns, list(policy.columns), groups, policy.no_samples, scan)))
    )


def _drop_values(column: ColumnStatistics) -> bool:
    """Clears every field that holds the column's values. Returns whether there were any."""
    size = column.ByteSize()
    for values in ("min", "max", "frequent_values", "histogram", "sample", "rare_rows"):
        column.ClearField(values)
    return bool(column.ByteSize() < size)


def _is_chosen(name: QualifiedName, patterns: Sequence[str]) -> bool:
    return not patterns or any(
        fnmatchcase(display_name(name) if "." in pattern else name.name, pattern)
        for pattern in patterns
    )
