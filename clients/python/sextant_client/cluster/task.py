"""The description of a task that is sent to a worker."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from sextant.v1.plan_pb2 import FragmentQuery

from sextant_client.cluster.tables import StoredTable
from sextant_client.queries import Description


@dataclass(frozen=True)
class Session:
    """What all the fragments of one query must agree on."""

    id: str
    engine: str
    now: datetime
    time_zone: str
    parameters: Sequence[Any]
    result: Description | None = None  # the column names and types that a single engine would give

    def key(self, fragment: int, instance: int) -> str:
        return f"fragment{fragment}-{self.id}-{instance}"


@dataclass(frozen=True)
class Task:
    """One instance of a fragment."""

    session: Session
    fragment: int
    instance: int
    serialized_query: bytes
    shares: Sequence[StoredTable]  # this instance's files for each of the query's scans
    parts: int  # the number of parts that the output is hashed into

    @cached_property
    def query(self) -> FragmentQuery:
        query: FragmentQuery = FragmentQuery.FromString(self.serialized_query)
        return query

    @property
    def key(self) -> str:
        return self.session.key(self.fragment, self.instance)
