"""Asks Sextant for the plan that suits a cluster."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from sextant.v1.planner_pb2 import PlanResponse, WhatIf
from sextant.v1.types_pb2 import QualifiedName

from sextant_client.client import Client
from sextant_client.cluster import duckdb_worker, tables
from sextant_client.cluster.instances import ENGINES
from sextant_client.cluster.tables import StoredTable
from sextant_client.errors import SextantError
from sextant_client.forms import Wishes
from sextant_client.importing import Importer
from sextant_client.queries import Query

# An instance holds all that it receives, and Dask cannot spill that while it runs.
_MOST_RECEIVED = 0.1  # as a fraction of a worker's memory
_MOST_SEGMENTS_PER_WORKER = 16


class ClusterPlanner:
    def __init__(
        self, client: Client, query: Query, wishes: Wishes, workers: Sequence[Any]
    ) -> None:
        """`workers` are as Dask's scheduler describes them."""
        self._client, self._query, self._wishes, self._workers = client, query, wishes, workers
        self._profile = profile = wishes.profile or "duckdb"
        self.engine = profile if profile in ENGINES else client.profile(profile).sql.dialect
        if self.engine not in ENGINES:
            raise SextantError(
                "INVALID_ARGUMENT", f'workers run DuckDB or DataFusion, not "{profile}"'
            )
        self.settings: dict[str, object] = {"dialect": self.engine, "exact_names": False}
        if query.values:
            self.settings |= {
                "keep_parameters": self.engine == "duckdb",
                "parameter_names": query.names,
            }
        self.settings |= wishes.settings or {}
        self.tables = [(name, tables.open_table(client, name)) for name in self._table_names()]

    def plan(self) -> PlanResponse:
        """Plans for one segment per worker, or more if the moved rows would not fit in memory."""
        placements = list(tables.placements(self.tables))
        workers = len(self._workers)
        try:
            plan = self._cheapest(placements, workers)
        except SextantError as error:
            if error.code != "UNIMPLEMENTED":
                raise
            # A query that uses something that cannot pass between workers, such as a collation, can
            # still run on a single one.
            return self._cheapest(placements[-1:], 1)
        memory = min(worker["memory_limit"] or math.inf for worker in self._workers)
        turns = math.ceil(_most_bytes_received(plan) / (_MOST_RECEIVED * memory))
        return (
            plan
            if turns <= 1
            else self._cheapest(placements, workers * min(turns, _MOST_SEGMENTS_PER_WORKER))
        )

    def table(self, name: QualifiedName) -> StoredTable:
        return next(table for known, table in self.tables if known == name)

    def _cheapest(self, placements: Sequence[Sequence[WhatIf]], segments: int) -> PlanResponse:
        render = [ENGINES[self.engine].RENDERING]
        plans = (self._ask(segments, render=render, what_if=each) for each in placements)
        return min(plans, key=lambda plan: plan.cost.total)

    def _table_names(self) -> list[QualifiedName]:
        try:
            facts = self._ask(1).facts
        except SextantError as error:
            if error.code == "NOT_FOUND":  # a table may have gained the column
                words = self._query.words()
                for name in [each for each in self._client.tables() if each.name.lower() in words]:
                    with suppress(SextantError):
                        tables.open_table(self._client, name)
            elif error.code == "UNIMPLEMENTED" and "is not known" in error.message:
                Importer(self._client, "").declare_functions(duckdb_worker.local_engine())
            else:
                raise
            facts = self._ask(1).facts
        return [each.table.name for each in facts.tables]

    def _ask(self, segments: int, **options: Any) -> PlanResponse:
        return self._client.plan(
            self._query.text,
            self._query.values_for_estimates(),
            engine=self._profile,
            settings={"segments": segments} | self.settings,
            timeout=self._wishes.timeout,
            **options,
        )


def _most_bytes_received(plan: PlanResponse) -> float:
    """The most bytes that one instance receives from hash motions.

    Only those motions count, since only they are divided further by more segments.
    """
    return max(
        float(sum(node.rows * node.width for node in fragment.nodes if node.motion.keys))
        / int(fragment.instances)
        for fragment in plan.fragments
    )
