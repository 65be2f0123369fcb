"""Declares another system's tables as foreign, with their statistics."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from typing import Any

from sextant.v1.catalog_pb2 import EngineCatalog, Table, View
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.client import Client
from sextant_client.engines import engine_of
from sextant_client.errors import SextantError
from sextant_client.names import display_name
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


def import_tables(
    client: Client,
    source: Any,
    *,
    only: Sequence[str] = (),
    scan: bool = True,
    prune: bool = False,
) -> ImportReport:
    """Imports from an engine's connection, a ParquetFolder or a PgDump. It can be repeated.

    `only` has patterns such as "orders" or "sales.*". Without `scan` no row is read, and the
    statistics are those that the source keeps. With `prune`, foreign tables that the source no
    longer has are dropped from the schemas that it still has.
    """
    origin = source if isinstance(source, Source) else engine_of(source)
    report = ImportReport()
    relations = list(origin.relations())
    for relation in relations:
        name = display_name(relation.name)
        if not _is_chosen(relation.name, only):
            continue
        if isinstance(relation, Unreadable):
            report.problems[name] = relation.reason
            continue
        try:
            _import_one(client, origin, relation, scan, report)
        except SextantError as error:
            if error.code not in _REFUSALS:
                raise
            report.problems[name] = error.message
        except origin.table_errors as error:
            report.problems[name] = str(error).strip()
    if functions := origin.functions():
        _import_functions(client, functions, report)
    if prune:
        report.dropped = _prune(client, [relation.name for relation in relations], only)
    return report


def _import_functions(client: Client, functions: EngineCatalog, report: ImportReport) -> None:
    """Plans rely on them, so only an administrator may store them."""
    try:
        client.declare(functions)
    except SextantError as error:
        if error.code != "PERMISSION_DENIED":
            raise
        report.functions_left_out = True


def _is_chosen(name: QualifiedName, patterns: Sequence[str]) -> bool:
    return not patterns or any(
        fnmatchcase(display_name(name) if "." in pattern else name.name, pattern)
        for pattern in patterns
    )


def _import_one(
    client: Client, source: Source, relation: Table | View, scan: bool, report: ImportReport
) -> None:
    name = display_name(relation.name)
    if isinstance(relation, Table) and (old := client.table(relation.name)):
        if display_name(old.name) != name and display_name(old.name) in report.imported:
            report.problems[name] = f"only case tells its name from {display_name(old.name)}"
            return
        _keep_local_choices(old, relation)
    client.declare(relation)
    report.imported[name] = None
    if isinstance(relation, Table):
        started = datetime.now(UTC)
        if statistics := source.statistics(relation, scan=scan):
            client.push(relation.name, statistics, observed_at=started)
            report.imported[name] = statistics.rows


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


def _prune(client: Client, present: list[QualifiedName], only: Sequence[str]) -> list[str]:
    schemas = {name.schema for name in present}
    kept = {display_name(name).lower() for name in present}
    dropped = []
    for name in list(client.tables()):
        covered = name.catalog == "sextant" and name.schema in schemas and _is_chosen(name, only)
        if covered and display_name(name).lower() not in kept:
            table = client.table(name)
            if table is not None and not table.owned:
                client.drop_table(name)
                dropped.append(display_name(name))
    return dropped
