"""Fits a profile's cost weights to the times that plans take on an engine."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sextant.v1 import types_pb2 as types
from sextant.v1.catalog_pb2 import Table
from sextant.v1.planner_pb2 import PlanResponse
from sextant.v1.profile_pb2 import Profile

from sextant_client.client import Client
from sextant_client.engines import engine_of
from sextant_client.engines.engine import Engine
from sextant_client.errors import SextantError
from sextant_client.forms import Wishes, plan_for
from sextant_client.names import quoted
from sextant_client.queries import Query

_KINDS = {
    "table_scan": "scan",
    "index_scan": "lookup",
    "lookup_join": "lookup",
    "join": "join",
    "aggregate": "aggregate",
    "sort": "sort",
    "top_k": "sort",
    "window": "sort",
    "spool": "spool",
    "motion": "motion",
}
_STARTUP = "startup"  # the fixed time that an engine spends on any query
_LARGEST_TABLES = 3
_NUMBERS = (types.TYPE_ID_INT32, types.TYPE_ID_INT64, types.TYPE_ID_DECIMAL)

_TEXT = types.TYPE_ID_STRING

Parts = dict[str, float]


@dataclass(frozen=True)
class Calibration:
    profile: Profile
    queries: int  # the number of queries that were timed
    # The typical factor between a plan's cost and its time, by the old weights and the new.
    error_before: float
    error_after: float


def calibrate(
    client: Client,
    connection: Any,
    name: str,
    queries: Iterable[str] = (),
    *,
    base: str | None = None,
    runs: int = 2,
) -> Calibration:
    """Returns the profile `base`, renamed to `name`, with weights fitted to measured times.

    It times the given queries, and generated ones over the largest imported tables. A query that
    fails or may write is left out. The profile is not stored on the server.
    """
    engine = engine_of(connection)
    profile = client.profile(base or engine.profile)
    refusals: tuple[type[Exception], ...] = (SextantError, *engine.refusals)
    parts, nanoseconds = [], []
    for sql in [*queries, *_synthetic_queries(client, engine)]:
        try:
            plan = plan_for(client, engine, Query(sql), Wishes(profile=profile.name))
            if plan.sql.has_side_effects:
                continue
            engine.check_guard(plan.sql)
            engine.describe_both(plan.sql, Query(sql))
            with engine.configured(plan.sql):
                nanoseconds.append(min(_nanoseconds(engine, plan.sql.query) for _ in range(runs)))
        except refusals:
            continue
        parts.append(cost_parts(plan, profile.weights))
    if len(parts) < 2 * len(set(_KINDS.values())):
        raise ValueError(f"only {len(parts)} queries ran; import more tables, or give more queries")

    alike = fit([{"all": sum(part.values())} for part in parts], nanoseconds)
    factors = fit(parts, nanoseconds, prior=alike["all"])
    before = _error(defaultdict(lambda: alike["all"], alike), parts, nanoseconds)
    profile.name = name
    _scale(profile.weights, factors, alike["all"])
    return Calibration(profile, len(parts), before, _error(factors, parts, nanoseconds))


def cost_parts(plan: PlanResponse, weights: Profile.Weights) -> Parts:
    """Splits the plan's weighted cost into CPU by kind of operator, memory, disk and network."""
    parts: Parts = defaultdict(float)
    sent = {f.exchange: f.nodes[-1] for f in plan.fragments if f.HasField("exchange")}
    for fragment in plan.fragments:
        nodes = {node.id: node for node in fragment.nodes}
        for node in fragment.nodes:
            inputs = [nodes[number] for number in node.inputs if number in nodes]
            inputs += [sent[node.motion.exchange]] if node.HasField("motion") else []
            own = node.cost.cpu - sum(below.cost.cpu for below in inputs)
            parts[_KINDS.get(node.WhichOneof("operator") or "", "compute")] += (
                max(own, 0) * weights.cpu
            )
    for resource in ("memory", "disk", "network"):
        parts[resource] = getattr(plan.cost, resource) * getattr(weights, resource)
    return dict(parts)


def fit(parts: Sequence[Parts], times: Sequence[float], prior: float | None = None) -> Parts:
    """Fits a factor for each cost part, and a startup time, to the queries' measured times.

    A query's predicted time is the startup time plus each of its parts times that part's factor.
    The fit minimizes the squared logarithm of predicted over measured time. The factor of a part
    that the plans hardly use stays near `prior`.
    """
    steps, rate, pull = 3000, 0.5, 0.01
    start = prior or sum(times) / sum(sum(part.values()) for part in parts)
    logs = {name: math.log(start) for part in parts for name in part} | {
        _STARTUP: math.log(min(times) / 2)
    }
    for _ in range(steps):
        slopes = {
            name: pull * (log - math.log(start)) if prior else 0.0 for name, log in logs.items()
        }
        slopes[_STARTUP] = 0
        for part, actual in zip(parts, times, strict=True):
            terms = {
                name: math.exp(logs[name]) * size for name, size in (part | {_STARTUP: 1}).items()
            }
            total = sum(terms.values())
            for name, term in terms.items():
                slopes[name] += math.log(total / actual) * term / total / len(times)
        logs = {name: log - rate * slopes[name] for name, log in logs.items()}
    return {name: math.exp(log) for name, log in logs.items()}


def _error(factors: Parts, parts: Sequence[Parts], times: Sequence[float]) -> float:
    totals = (
        factors[_STARTUP] + sum(factors[n] * size for n, size in part.items()) for part in parts
    )
    misses = [abs(math.log(total / actual)) for total, actual in zip(totals, times, strict=True)]
    return math.exp(sum(misses) / len(misses))


def _scale(weights: Profile.Weights, factors: Parts, overall: float) -> None:
    def rounded(value: float) -> float:
        return float(f"{value:.2g}")

    weights.cpu = rounded(weights.cpu * overall)
    for resource in ("memory", "disk", "network"):
        setattr(weights, resource, rounded(getattr(weights, resource) * factors[resource]))
    for kind, weight in weights.operators.items():
        weights.operators[kind] = rounded(weight * factors.get(kind, overall) / overall)


def _nanoseconds(engine: Engine, sql: str) -> int:
    start = time.perf_counter_ns()
    engine.execute(sql)
    return time.perf_counter_ns() - start


def _name(engine: Engine, table: Table) -> str:
    return f"{quoted(table.name.schema, engine.quote)}.{quoted(table.name.name, engine.quote)}"


def _synthetic_queries(client: Client, engine: Engine) -> Iterator[str]:
    """Generates queries that each spend their time in one kind of operator, and return one row."""

    def rows(table: Table) -> float:
        try:
            return plan_for(
                client, engine, Query(f"SELECT 1 FROM {_name(engine, table)}"), Wishes(pin=False)
            ).rows
        except SextantError:
            return 0

    tables = [table for name in client.tables() if (table := client.table(name))]
    for table in sorted(tables, key=rows, reverse=True)[:_LARGEST_TABLES]:
        source = _name(engine, table)
        numbers = [quoted(c.name, engine.quote) for c in table.columns if c.type.id in _NUMBERS]
        if not numbers:
            continue
        value = numbers[-1]
        yield f"SELECT max({value}) FROM {source}"
        yield f"SELECT count(*) FROM {source} WHERE {' AND '.join(f'{n} <> -7' for n in numbers)}"
        for key in dict.fromkeys([numbers[0], numbers[len(numbers) // 2]]):
            groups = f"SELECT {key} AS k, max({value}) AS v FROM {source} GROUP BY {key}"
            yield f"SELECT min(v) FROM ({groups}) g"
            matches = f"t.{key} = k AND t.{value} < v"
            yield f"SELECT count(*) FROM {source} t JOIN ({groups}) g ON {matches}"
            yield f"WITH g AS MATERIALIZED ({groups}) SELECT max(a.v) FROM g a JOIN g b USING (k)"
        texts = [quoted(c.name, engine.quote) for c in table.columns if c.type.id == _TEXT]
        for keys in filter(None, (texts[:1], texts[:4])):
            groups = f"SELECT max({value}) AS v FROM {source} GROUP BY {', '.join(keys)}"
            yield f"SELECT min(v) FROM ({groups}) g"
        ranks = (
            f"SELECT rank() OVER (PARTITION BY {numbers[0]} ORDER BY {value}) AS r FROM {source}"
        )
        yield f"SELECT max(r) FROM ({ranks}) w"
