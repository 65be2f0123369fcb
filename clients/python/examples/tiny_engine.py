"""A distributed engine in one file, which runs Sextant's fragments. See docs/guides/integrating.md.

Its segments are lists in one process. A row is a dict from the plan's column numbers to values.
It knows integers, text and booleans, and raises NotImplementedError for all else that it lacks.

    python tiny_engine.py 127.0.0.1:7470
"""

import operator
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from sextant.v1 import plan_pb2 as pb
from sextant.v1 import types_pb2 as types
from sextant.v1.catalog_pb2 import Distribution
from sextant.v1.planner_pb2 import PlanResponse
from sextant.v1.profile_pb2 import Profile
from sextant_client import Client, table_of

Row = dict[int, Any]

PROFILE = Profile(
    name="tiny",
    segments=3,
    integers_hash_alike=True,
    compares_strings_by_bytes=True,
    capabilities=["CAPABILITY_HASH_JOIN", "CAPABILITY_HASH_AGGREGATE"],
)

# The scalar functions. Each returns NULL if any argument is NULL.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
}
# Each aggregate takes a group's non-NULL values. The last two merge the results of a partial phase.
AGGREGATES: dict[str, Callable[[list[Any]], Any]] = {
    "count": len,
    "min": lambda values: min(values, default=None),
    "max": lambda values: max(values, default=None),
    "any_value": lambda values: values[0] if values else None,
    "sum": lambda values: sum(values) if values else None,
    "sum_of_sums": lambda values: sum(values) if values else None,
    "sum_of_counts": sum,
}


def segment_of(key: Iterable[Any], segments: int) -> int:
    """The engine's hash function. Stored tables and motions must map a key to the same segment."""
    return zlib.crc32(repr(tuple(key)).encode()) % segments


@dataclass
class StoredTable:
    rows: pa.Table
    hashed_by: Sequence[str] = ()  # without a key, every segment has all the rows


class Engine:
    def __init__(self, client: Client, tables: dict[str, StoredTable]) -> None:
        self.client = client
        self.tables = tables
        client.declare(PROFILE)
        for name, stored in tables.items():
            table = table_of(name, stored.rows.schema)
            kind = "KIND_HASH" if stored.hashed_by else "KIND_REPLICATED"
            table.distribution.CopyFrom(Distribution(kind=kind, columns=stored.hashed_by))
            client.declare(table)
            client.push(name, stored.rows)

    def query(self, sql: str, **settings: object) -> list[tuple[Any, ...]]:
        plan = self.client.plan(sql, engine=PROFILE.name, settings=settings)
        run = Run(plan, self.tables)
        rows = run.result()
        self.client.report_rows(plan, run.counts)
        return rows


class Run:
    def __init__(self, plan: PlanResponse, tables: dict[str, StoredTable]) -> None:
        self.plan = plan
        self.tables = tables
        self.sent: dict[int, list[Row]] = defaultdict(list)  # the rows sent to each exchange
        self.counts: Counter[int] = Counter()  # the output rows of each node
        self.instance, self.instances = 0, 1

    def result(self) -> list[tuple[Any, ...]]:
        rows: list[Row] = []
        for fragment in self.plan.fragments:
            for instance in range(fragment.instances):
                self.instance, self.instances = instance, fragment.instances
                rows = self.run_instance(fragment)
                if fragment.HasField("exchange"):
                    self.sent[fragment.exchange] += rows
        return [tuple(row[result.column] for result in self.plan.result) for row in rows]

    def run_instance(self, fragment: pb.Fragment) -> list[Row]:
        done: dict[int, list[Row]] = {}
        for node in fragment.nodes:
            kind = str(node.WhichOneof("operator"))
            if not hasattr(self, kind):
                raise NotImplementedError(kind)
            inputs = [] if kind == "motion" else [done[source] for source in node.inputs]
            rows = getattr(self, kind)(getattr(node, kind), *inputs)
            done[node.id] = [{column: row[column] for column in node.columns} for row in rows]
            partitioned = (pb.Locus.KIND_HASHED, pb.Locus.KIND_HASHED_OJ, pb.Locus.KIND_STREWN)
            if self.instance == 0 or node.locus.kind in partitioned:
                self.counts[node.id] += len(done[node.id])
        return done[fragment.nodes[-1].id]

    def motion(self, op: pb.Motion) -> list[Row]:
        """A real sender would route each row. Here each receiver picks its own."""
        rows = self.sent[op.exchange]
        if op.kind != pb.Motion.KIND_REDISTRIBUTE:
            return ordered(rows, op.merge)
        if not op.keys:
            return rows[self.instance :: self.instances]
        return [row for row in rows if self.is_mine(self.value(key, row) for key in op.keys)]

    def table_scan(self, op: pb.TableScan) -> Iterator[Row]:
        stored = self.tables[op.source.table.name]
        for record in stored.rows.to_pylist():
            if not stored.hashed_by or self.is_mine(record[name] for name in stored.hashed_by):
                row = {bound.column: record[bound.name] for bound in op.source.columns}
                if self.holds(op.filters, row):
                    yield row

    def filter(self, op: pb.Filter, rows: list[Row]) -> list[Row]:
        return [row for row in rows if self.holds(op.conditions, row)]

    def project(self, op: pb.Project, rows: list[Row]) -> list[Row]:
        return [
            row | {c.column: self.value(c.expression, row) for c in op.computed} for row in rows
        ]

    def join(self, op: pb.Join, left: list[Row], right: list[Row]) -> Iterator[Row]:
        """Always builds the right input. A nested loop is a hash join without keys."""
        built = defaultdict(list)
        for row in right:
            built[tuple(self.value(key.right, row) for key in op.keys)].append(row)
        for row in left:
            values = tuple(self.value(key.left, row) for key in op.keys)
            known = all(
                v is not None or k.nulls_match for v, k in zip(values, op.keys, strict=True)
            )
            pairs = [row | other for other in built[values]] if known else []
            matches = [pair for pair in pairs if self.holds(op.residual, pair)]
            if op.kind in (pb.JOIN_KIND_INNER, pb.JOIN_KIND_LEFT):
                yield from matches
            if op.kind == pb.JOIN_KIND_LEFT and not matches:
                yield defaultdict(lambda: None, row)
            if op.kind == (pb.JOIN_KIND_SEMI if matches else pb.JOIN_KIND_ANTI):
                yield row

    def aggregate(self, op: pb.Aggregate, rows: list[Row]) -> Iterator[Row]:
        """The phases need no code of their own: each is an aggregate with its own functions."""
        if op.grouping_sets:
            raise NotImplementedError("grouping sets")
        groups: dict[tuple[Any, ...], list[Row]] = {} if op.keys else {(): []}
        for row in rows:
            groups.setdefault(tuple(row[key] for key in op.keys), []).append(row)
        for key, members in groups.items():
            results = {call.column: self.aggregated(call, members) for call in op.calls}
            yield dict(zip(op.keys, key, strict=True)) | results

    def sort(self, op: pb.Sort, rows: list[Row]) -> list[Row]:
        return ordered(rows, op.order)

    def limit(self, op: pb.Limit, rows: list[Row]) -> list[Row]:
        offset = self.value(op.offset, {}) if op.HasField("offset") else None
        return rows[offset:][: self.value(op.count, {}) if op.HasField("count") else None]

    def top_k(self, op: pb.TopK, rows: list[Row]) -> list[Row]:
        return self.limit(op.limit, ordered(rows, op.order))

    def aggregated(self, call: pb.AggregateCall, rows: list[Row]) -> Any:
        if call.function not in AGGREGATES:
            raise NotImplementedError(call.function)
        if call.HasField("filter"):
            rows = [row for row in rows if self.value(call.filter, row)]
        values = [self.value(call.arguments[0], row) if call.arguments else 1 for row in rows]
        values = [value for value in values if value is not None]
        return AGGREGATES[call.function](list(set(values)) if call.distinct else values)

    def is_mine(self, key: Iterable[Any]) -> bool:
        return segment_of(key, self.instances) == self.instance

    def holds(self, conditions: Iterable[int], row: Row) -> bool:
        return all(self.value(condition, row) for condition in conditions)

    def value(self, position: int, row: Row) -> Any:
        expr, kinds = self.plan.expressions[position], pb.Expression
        args = [self.value(argument, row) for argument in expr.arguments]
        match expr.kind:
            case kinds.KIND_COLUMN:
                return row[expr.column]
            case kinds.KIND_LITERAL if expr.type.id != types.TYPE_ID_DECIMAL:
                content = expr.literal.WhichOneof("content")
                return getattr(expr.literal, content) if content else None
            case kinds.KIND_CALL | kinds.KIND_COMPARE if expr.function in FUNCTIONS:
                return None if None in args else FUNCTIONS[expr.function](*args)
            case kinds.KIND_CAST if expr.type.id == types.TYPE_ID_INT64:
                return None if args[0] is None else int(args[0])
            case kinds.KIND_IS_NULL:
                return args[0] is None
            case kinds.KIND_NOT:
                return None if args[0] is None else not args[0]
            case kinds.KIND_AND:
                return False if False in args else None if None in args else True
            case kinds.KIND_OR:
                return True if True in args else None if None in args else False
            case kinds.KIND_CASE:
                chosen = (args[i + 1] for i in range(0, len(args) - 1, 2) if args[i])
                return next(chosen, args[-1])
            case kinds.KIND_COALESCE:
                return next((arg for arg in args if arg is not None), None)
        raise NotImplementedError(expr.function or kinds.Kind.Name(expr.kind))


def ordered(rows: list[Row], order: Sequence[pb.SortKey]) -> list[Row]:
    for key in reversed(order):
        nulls = [row for row in rows if row[key.column] is None]
        others = [row for row in rows if row[key.column] is not None]
        others.sort(
            key=operator.itemgetter(key.column), reverse=key.direction == types.DIRECTION_DESCENDING
        )
        rows = nulls + others if key.nulls_first else others + nulls
    return rows


def shop() -> dict[str, StoredTable]:
    regions = {"id": [0, 1, 2], "name": ["north", "south", "west"]}
    customers = {"id": range(600), "region": [n % 4 if n % 4 < 3 else None for n in range(600)]}
    orders = {
        "id": range(3000),
        "customer": [n * 7 % 550 if n % 50 else None for n in range(3000)],
        "total": [n * 37 % 101 for n in range(3000)],
    }
    return {
        "regions": StoredTable(pa.table(regions)),
        "customers": StoredTable(pa.table(customers), ["id"]),
        "orders": StoredTable(pa.table(orders), ["id"]),
    }


SALES_BY_REGION = """
SELECT r.name, count(*), sum(o.total)
FROM orders AS o JOIN customers AS c ON c.id = o.customer JOIN regions AS r ON r.id = c.region
GROUP BY r.name ORDER BY r.name"""

if __name__ == "__main__":
    with Client(sys.argv[1]) as sextant:
        print(*Engine(sextant, shop()).query(SALES_BY_REGION), sep="\n")
