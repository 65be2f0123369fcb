"""Preserves across imports what a user has set on a table in Sextant, such as its distribution."""

from collections.abc import Iterable, Mapping

from sextant.v1.catalog_pb2 import Table


def keep_local_choices(old: Table, new: Table) -> None:
    names = {column.name for column in new.columns}
    policy = old.statistics_policy
    new.statistics_policy.no_samples = policy.no_samples
    new.statistics_policy.max_age_micros = policy.max_age_micros
    kept = [name for name in policy.columns if name in names]
    new.statistics_policy.columns.extend(kept)
    # An empty list would mean every column, including those that the user left out on purpose.
    if not kept and (policy.columns or policy.no_columns):
        new.statistics_policy.no_columns = new.statistics_policy.no_samples = True
    new.statistics_policy.groups.extend(g for g in policy.groups if names.issuperset(g.columns))
    if names.issuperset(old.distribution.columns):
        new.distribution.CopyFrom(old.distribution)
    if names.issuperset([old.partitioning.column, *old.partitioning.further_columns]):
        new.partitioning.CopyFrom(old.partitioning)
    if all(key.column in names for key in old.sort_order):
        new.sort_order.extend(old.sort_order)
    new.location = old.location


def keep_keys(old: Table, new: Table) -> None:
    """Files have no keys, so any that the table has were declared in Sextant."""
    types = {column.name: column.type for column in new.columns}
    same = {column.name for column in old.columns if types.get(column.name) == column.type}
    new.keys.extend(key for key in old.keys if same.issuperset(key.columns))
    new.foreign_keys.extend(key for key in old.foreign_keys if same.issuperset(key.columns))


def renamed_columns(before: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
    """Maps the old name of each renamed or dropped column to its new name.

    The arguments map column names to ids. {"a": "1"} and {"b": "1"} give {"a": "b"}. The new name
    is "" for a dropped column. It is also "" where two columns have swapped names, since an import
    that failed halfway may have swapped them already.
    """
    name_of = {identity: name for name, identity in now.items()}
    new_names = {name: name_of.get(identity, "") for name, identity in before.items()}
    return {old: "" if new in before else new for old, new in new_names.items() if new != old}


def rename_columns(table: Table, new_names: Mapping[str, str]) -> None:
    def renamed(names: Iterable[str]) -> list[str]:
        return [new_names.get(name, name) for name in names]

    policy, partitioning = table.statistics_policy, table.partitioning
    for holder in (*table.keys, *table.foreign_keys, table.distribution, policy, *policy.groups):
        if holder.columns:
            holder.columns[:] = renamed(holder.columns)
    if partitioning.column:
        partitioning.column, *further = renamed(
            [partitioning.column, *partitioning.further_columns]
        )
        partitioning.further_columns[:] = further
    for key in table.sort_order:
        key.column = new_names.get(key.column, key.column)
    for column in table.columns:
        column.name = new_names.get(column.name, column.name)
