"""Declares another system's tables as foreign, with their statistics."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from typing import Any

from sextant.v1.catalog_pb2 import Table, View
from sextant.v1.summary_pb2 import ColumnStatistics, TableStatistics
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.client import Client
from sextant_client.engines import engine_of
from sextant_client.errors import SextantError
from sextant_client.names import DEFAULT_CATALOG, display_name
from sextant_client.sources.source import Source, Unreadable

# With these the server turns down one table, and may take the next.
_REFUSALS = (
    "INVALID_ARGUMENT",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "FAILED_PRECONDITION",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
)


@dataclass
class ImportReport:
    """Names are written `schema.table`."""

    # With the rows, where statistics were pushed.
    imported: dict[str, float | None] = field(default_factory=dict)
    # Why something was left out, or has no new statistics.
    problems: dict[str, str] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)
    # The caller's role may not store the engine's functions, so only the common ones are known.
    functions_left_out: bool = False
    # For the setting "database", which chooses among databases that have the same tables.
    database: str = ""
    shares_names: bool = False  # with one that was imported before


def import_tables(
    client: Client,
    source: Any,
    *,
    only: Sequence[str] = (),
    scan: bool = True,
    prune: bool = False,
    trust_foreign_keys: bool = False,
    database: str | None = None,
) -> ImportReport:
    """Imports from an engine's connection, a ParquetFolder or a PgDump. It can be repeated.

    `only` has patterns such as "orders" or "sales.*". Without `scan` no row is read, and the
    statistics are those that the source keeps. With `prune`, foreign tables that the source no
    longer has are dropped from the schemas that it still has. Rows that were loaded with triggers
    off break a foreign key without a trace, so plans rely on one only with `trust_foreign_keys`.
    `database` replaces the name by which the source is told from others.
    """
    origin = source if isinstance(source, Source) else engine_of(source)
    database = database or str(client.settings.get("database", "")) or origin.database()
    importer = Importer(client, origin, database)
    report = importer.report
    relations = list(origin.relations())
    for relation in relations:
        name = display_name(relation.name)
        if not _is_chosen(relation.name, only):
            continue
        if isinstance(relation, Unreadable):
            report.problems[name] = relation.reason
            continue
        try:
            importer.add(relation, scan, trust_foreign_keys)
        except SextantError as error:
            if error.code not in _REFUSALS:
                raise
            report.problems[name] = error.message
        except Exception as error:  # each driver has classes of its own
            report.problems[name] = str(error).strip()
    importer.declare_functions()
    if prune:
        importer.prune([relation.name for relation in relations], only)
    return report


class Importer:
    def __init__(self, client: Client, source: Source, database: str) -> None:
        self._client, self._source, self.database = client, source, database
        self._catalogs: dict[str, str] = {}
        self.report = ImportReport(database=database)

    def add(self, relation: Table | View, scan: bool, trust_foreign_keys: bool) -> None:
        name, report = display_name(relation.name), self.report
        relation = deepcopy(relation)  # the source may be imported again
        if isinstance(relation, Table) and (old := self.prepare(relation, trust_foreign_keys)):
            other = display_name(old.name)
            if other != name and other in report.imported:
                report.problems[name] = f"only case tells its name from {other}"
                return
        self._client.declare(relation)
        report.imported[name] = None
        if isinstance(relation, Table):
            started = datetime.now(UTC)
            if statistics := self._source.statistics(relation, scan=scan):
                self._push(relation.name, statistics, started)
                report.imported[name] = statistics.rows

    def prepare(self, table: Table, trust_foreign_keys: bool | None) -> Table | None:
        """Makes the source's declaration fit the catalog, and gives the one that it will replace.

        With None, those foreign keys are trusted that an earlier import was told to.
        """
        table.database = self.database
        for name in (table.name, *(key.referenced_table for key in table.foreign_keys)):
            name.catalog = self._catalog_of(name)
        old = self._client.table(table.name)
        trusted = (
            [key for key in old.foreign_keys if not key.not_enforced]
            if old and old.database
            else []
        )
        for key in table.foreign_keys:
            was_trusted = trust_foreign_keys is None and key in trusted
            key.not_enforced |= not (trust_foreign_keys or was_trusted)
        if old is not None:
            _keep_local_choices(old, table)
        return old

    def _catalog_of(self, name: QualifiedName) -> str:
        """The first database that brings a name has it in the default catalog."""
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

    def _push(self, table: QualifiedName, statistics: TableStatistics, at: datetime) -> None:
        """A value that Sextant cannot hold costs its own column's values, and nothing else."""
        while True:
            try:
                self._client.push(table, statistics, observed_at=at)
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

    def declare_functions(self) -> None:
        """Plans rely on them, so only an administrator may store them."""
        if functions := self._source.functions():
            functions.database = self.database
            try:
                self._client.declare(functions)
            except SextantError as error:
                if error.code != "PERMISSION_DENIED":
                    raise
                self.report.functions_left_out = True

    def prune(self, present: list[QualifiedName], only: Sequence[str]) -> None:
        schemas = {name.schema for name in present}
        kept = {display_name(name).lower() for name in present}
        for name in list(self._client.tables()):
            is_ours = name.catalog in (DEFAULT_CATALOG, self.database) and name.schema in schemas
            if is_ours and _is_chosen(name, only) and display_name(name).lower() not in kept:
                table = self._client.table(name)
                if table is not None and not table.owned and table.database in ("", self.database):
                    self._client.drop_table(name)
                    self.report.dropped.append(display_name(name))


def _drop_values(column: ColumnStatistics) -> bool:
    """Gives whether it had any."""
    size = column.ByteSize()
    for values in ("min", "max", "frequent_values", "histogram", "sample"):
        column.ClearField(values)
    return bool(column.ByteSize() < size)


def _is_chosen(name: QualifiedName, patterns: Sequence[str]) -> bool:
    return not patterns or any(
        fnmatchcase(display_name(name) if "." in pattern else name.name, pattern)
        for pattern in patterns
    )


def _keep_local_choices(old: Table, new: Table) -> None:
    """What a user has told Sextant about a table, and no source knows, outlives an import."""
    names = {column.name for column in new.columns}
    policy = old.statistics_policy
    new.statistics_policy.no_samples = policy.no_samples
    new.statistics_policy.max_age_micros = policy.max_age_micros
    # An empty list would mean all the columns, which may have been left out on purpose.
    kept = [name for name in policy.columns if name in names]
    new.statistics_policy.columns.extend(kept)
    new.statistics_policy.no_samples |= bool(policy.columns) and not kept
    new.statistics_policy.groups.extend(g for g in policy.groups if names.issuperset(g.columns))
    if names.issuperset(old.distribution.columns):
        new.distribution.CopyFrom(old.distribution)
    if old.partitioning.column in names:
        new.partitioning.CopyFrom(old.partitioning)
    if all(key.column in names for key in old.sort_order):
        new.sort_order.extend(old.sort_order)
    new.location = old.location
