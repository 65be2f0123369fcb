"""Imports a query's tables again after its plan has proved stale. No rows are read."""

import time
from functools import cache
from weakref import WeakKeyDictionary

from sextant.v1.summary_pb2 import TableStatistics

from sextant_client.client import Client
from sextant_client.engines.engine import Engine
from sextant_client.importing import Importer
from sextant_client.sources.source import Unreadable

# After a refresh that fixed nothing, as for a temporary table, the same one waits this long.
_PAUSE_SECONDS = 60
_tried_in_vain: WeakKeyDictionary[Client, dict[int, float]] = WeakKeyDictionary()


def refresh(client: Client, engine: Engine, names: set[str], cause: str, database: str) -> None:
    """`names` are in lower case, and may be those of tables or of schemas."""
    engine.forget_place()
    key, now = hash((engine.place(), cause)), time.monotonic()
    recent = {
        k: at for k, at in [*_tried_in_vain.get(client, {}).items()] if now - at < _PAUSE_SECONDS
    }
    if key in recent:
        return
    _tried_in_vain[client] = recent | {key: now}
    importer = Importer(client, database or engine.database())
    if _refresh_tables(client, engine, importer, names):
        _tried_in_vain[client] = recent
    else:
        importer.declare_functions(engine)


def _refresh_tables(client: Client, engine: Engine, importer: Importer, names: set[str]) -> bool:
    """Gives whether anything had changed."""
    known = cache(lambda: list(client.tables()))
    schemas = names | {schema.lower() for schema in engine.place().search_path}
    found = [
        table
        for table in engine.relations(names)
        if not isinstance(table, Unreadable) and table.name.schema.lower() in schemas
    ]
    has_changed = False
    for table in found:
        old = importer.prepare(table, trust_foreign_keys=None)
        # A table that was never imported is skipped, unless it may replace a known table of the
        # same name.
        if old is None and not any(name.name == table.name.name for name in known()):
            continue
        client.declare(table)
        has_changed |= client.table(table.name) != old
        if old is None and (kept := engine.kept_statistics(table)):
            client.push(table.name, TableStatistics(rows=kept.rows, source=engine.profile))
    if has_changed:
        return True
    # A table may have been dropped, so that its name now resolves further along the search path.
    present = {(table.name.schema, table.name.name) for table in found}
    for name in known():
        has_moved = (name.schema, name.name) not in present and any(
            name.name == each for _, each in present
        )
        if has_moved and name.schema.lower() in schemas:
            old = client.table(name)
            if old is not None and old.database == importer.database:
                client.drop_table(name)
                has_changed = True
    return has_changed
