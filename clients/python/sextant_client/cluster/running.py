"""Plans a query for the cluster, and hands Dask one task for each instance of each fragment."""

import sys
import uuid
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import distributed
import pyarrow as pa
from sextant.v1.planner_pb2 import PlanResponse

from sextant_client.client import Client
from sextant_client.cluster import duckdb_worker
from sextant_client.cluster.instances import ENGINES, Counts, part_for, run_instance
from sextant_client.cluster.planning import ClusterPlanner
from sextant_client.cluster.task import Session, Task
from sextant_client.errors import SextantError
from sextant_client.forms import Wishes
from sextant_client.queries import Query


@dataclass(frozen=True)
class ClusterRun:
    rows: pa.Table
    plan: PlanResponse
    counts: Counts


def run_on_cluster(client: Client, cluster: Any, query: Query, wishes: Wishes) -> ClusterRun:
    workers = cluster.scheduler_info(n_workers=-1)["workers"]
    if not workers:
        raise SextantError("UNAVAILABLE", "the cluster has no workers")
    planner = ClusterPlanner(client, query, wishes, list(workers.values()))
    plan = planner.plan()
    is_native = planner.engine == planner.settings["dialect"] == "duckdb" and not plan.facts.views
    session = Session(
        id=uuid.uuid4().hex,
        engine=planner.engine,
        now=datetime.now(UTC),
        time_zone=duckdb_worker.time_zone(),
        parameters=query.values,
        result=duckdb_worker.describe(query, planner.tables) if is_native else None,
    )
    result = _submit(cluster, session, plan, planner)
    try:
        if sys.stderr.isatty():
            with redirect_stdout(sys.stderr):
                distributed.progress(result, notebook=False)
        (rows,), counts = result.result()
    finally:
        result.cancel()  # this also cancels the tasks that only this result needs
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


def _submit(cluster: Any, session: Session, plan: PlanResponse, planner: ClusterPlanner) -> Any:
    """Submits the tasks.

    Returns only the last future, so Dask frees each output once it is read.
    """

    readers = {each.fragment: f.instances for f in plan.fragments for each in f.query.inputs}
    received: dict[int, list[list[Any]]] = {}  # by sending fragment and receiving instance
    outputs: list[Any] = []
    for fragment in plan.fragments:
        query, count = fragment.query, fragment.instances
        shares = []
        for scan in query.scans:
            table = planner.table(scan.table)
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
            outputs.append(cluster.submit(run_instance, task, *senders, key=task.key))
        if query.routing == query.ROUTING_SPOOL:
            received[fragment.id] = [[output] for output in outputs]
        elif parts == 1:
            received[fragment.id] = [outputs]
        else:
            # Each part is extracted on the worker that made it, so that only that part travels.
            received[fragment.id] = [
                [
                    cluster.submit(part_for, each, n, key=f"part{n}-{each.key}", priority=1)
                    for each in outputs
                ]
                for n in range(parts)
            ]
    return outputs[0]
