"""Plans a query for the cluster, and hands Dask one task for each instance of each fragment."""

import sys
import uuid
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

import distributed
import pyarrow as pa
from sextant.v1.planner_pb2 import PlanResponse

from sextant_client.client import Client
from sextant_client.cluster import duckdb_worker, tables
from sextant_client.cluster.instances import ENGINES, Counts, part_for, run_instance
from sextant_client.cluster.tables import StoredTable
from sextant_client.cluster.task import Session, Task
from sextant_client.errors import SextantError
from sextant_client.forms import Wishes
from sextant_client.importing import Importer
from sextant_client.queries import Query

Stored = dict[bytes, StoredTable]  # by serialized name


@dataclass(frozen=True)
class ClusterRun:
    rows: pa.Table
    plan: PlanResponse
    counts: Counts


def run_on_cluster(client: Client, cluster: Any, query: Query, wishes: Wishes) -> ClusterRun:
    workers = sorted(cluster.nthreads())
    if not workers:
        raise SextantError("UNAVAILABLE", "the cluster has no workers")
    profile = wishes.profile or "duckdb"
    engine = profile if profile in ENGINES else client.profile(profile).sql.dialect
    if engine not in ENGINES:
        raise SextantError("INVALID_ARGUMENT", f'workers run DuckDB or DataFusion, not "{profile}"')
    plan, stored, dialect = _plan(
        client, query, replace(wishes, profile=profile), engine, len(workers)
    )
    session = Session(
        uuid.uuid4().hex, engine, datetime.now(UTC), duckdb_worker.time_zone(), query.values
    )
    if engine == dialect == "duckdb" and not plan.facts.views:
        named = [
            (each.table.name, stored[each.table.name.SerializeToString()])
            for each in plan.facts.tables
        ]
        session = replace(session, result=duckdb_worker.describe(query, named))

    result = _submit(cluster, workers, session, plan, stored)
    try:
        if sys.stderr.isatty():
            with redirect_stdout(sys.stderr):
                distributed.progress(result, notebook=False)
        (rows,), counts = result.result()
    finally:
        result.cancel()  # and with it all that is computed for it alone
        for fragment in plan.fragments:
            for instance in range(fragment.instances if fragment.query.unrepeatable else 0):
                distributed.Event(session.key(fragment.id, instance), cluster).clear()
    actual = {
        fragment.nodes[-1].id: sum(counts[fragment.id, i].rows for i in range(fragment.instances))
        for fragment in plan.fragments
    }
    with suppress(SextantError):  # the caller's role may not allow it
        client.report_rows(plan, actual)
    return ClusterRun(rows, plan, counts)


def _plan(
    client: Client, query: Query, wishes: Wishes, engine: str, workers: int
) -> tuple[PlanResponse, Stored, object]:
    settings: dict[str, object] = {"dialect": engine, "segments": workers, "exact_names": False}
    if query.values:
        settings |= {"keep_parameters": engine == "duckdb", "parameter_names": query.names}
    settings |= wishes.settings or {}
    ask = partial(
        client.plan,
        query.text,
        query.values_for_estimates(),
        engine=wishes.profile or "",
        timeout=wishes.timeout,
    )
    try:
        facts = ask(settings=settings).facts
    except SextantError as error:
        if engine != "duckdb" or error.code == "UNAVAILABLE" or "function" not in error.message:
            raise
        Importer(client, "").declare_functions(duckdb_worker.local_engine())
        facts = ask(settings=settings).facts
    opened = [
        (each.table.name, tables.open_table(client, each.table.name)) for each in facts.tables
    ]
    render = [ENGINES[engine].RENDERING]
    try:
        plans = [
            ask(settings=settings, render=render, what_if=each)
            for each in tables.placements(opened)
        ]
    except SextantError as error:
        if error.code != "UNIMPLEMENTED":
            raise
        # What cannot pass between workers, such as a collation, can still run on one.
        whole = list(tables.placements(opened))[-1]
        plans = [ask(settings=settings | {"segments": 1}, render=render, what_if=whole)]
    stored = {name.SerializeToString(): table for name, table in opened}
    return min(plans, key=lambda plan: plan.cost.total), stored, settings["dialect"]


def _submit(
    cluster: Any, workers: list[str], session: Session, plan: PlanResponse, stored: Stored
) -> Any:
    """Gives only the last future, so that Dask drops each output once its readers are done."""

    def submit(instance: int, key: str, *call: Any, priority: int = 0) -> Any:
        preferred = workers[instance % len(workers)]
        return cluster.submit(
            *call, key=key, workers=[preferred], allow_other_workers=True, priority=priority
        )

    readers = {each.fragment: f.instances for f in plan.fragments for each in f.query.inputs}
    received: dict[int, list[list[Any]]] = {}  # by sending fragment and receiving instance
    outputs: list[Any] = []
    for fragment in plan.fragments:
        query, count = fragment.query, fragment.instances
        shares = []
        for scan in query.scans:
            table = stored[scan.table.SerializeToString()]
            table.check_readable(scan)
            table = ENGINES[session.engine].pruned(table, scan, session)
            shares.append(table.shared_out(count) if scan.is_shared_out else [table] * count)
        parts = readers[fragment.id] if query.routing == query.ROUTING_HASH else 1
        outputs = []
        for instance in range(count):
            task = Task(
                session,
                fragment.id,
                instance,
                query.SerializeToString(),
                [s[instance] for s in shares],
                parts,
            )
            inputs = [received[each.fragment] for each in query.inputs]
            senders = [each[instance % len(each)] for each in inputs]
            outputs.append(submit(instance, task.key, run_instance, task, *senders))
        if query.routing == query.ROUTING_SPOOL:
            received[fragment.id] = [[output] for output in outputs]
        elif parts == 1:
            received[fragment.id] = [outputs]
        else:
            # A part is picked out where it was made, so that only it travels.
            received[fragment.id] = [
                [
                    submit(i, f"part{part}-{each.key}", part_for, each, part, priority=1)
                    for i, each in enumerate(outputs)
                ]
                for part in range(parts)
            ]
    return outputs[0]
