"""Each query 20 times through `run`, with changing literals, beside its time as written."""

import argparse
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from statistics import geometric_mean, mean

import pyarrow as pa
from sextant.v1.planner_pb2 import SqlBundle
from sextant_client import run
from sextant_client.answers import Answer, difference
from sextant_client.engines import engine_of
from sextant_client.engines.caps import Cap, CapError
from sextant_client.queries import Description, Query

from tests.bench._users import User, options, user
from tests.bench._workloads import VARIANTS

RUNS = 20
LONG = 0.15  # seconds; as written, such a query runs only twice with each set of literals


@dataclass
class Shape:
    """Its times, in seconds. A time-out as written counts as the time that was allowed."""

    as_written: list[list[float]] = field(default_factory=lambda: [[] for _ in range(VARIANTS)])
    through_run: list[float] = field(default_factory=list)
    times_out: bool = False
    notes: set[str] = field(default_factory=set)

    def written(self, runs: range) -> float:
        return sum(mean(self.as_written[number % VARIANTS]) for number in runs)

    def gain(self, runs: range) -> float:
        return self.written(runs) / sum(self.through_run[number] for number in runs)

    @property
    def settled_gain(self) -> float:
        return self.gain(range(RUNS - VARIANTS, RUNS))

    @property
    def loses_in_all(self) -> bool:
        return sum(self.through_run) > 1.15 * self.written(range(RUNS)) + 0.002 * RUNS

    def first_is_slower(self, factor: float) -> bool:
        return self.through_run[0] > factor * self.written(range(1)) + 0.005


def timed(execute: Callable[[], pa.Table]) -> tuple[pa.Table | None, float]:
    """No table if PostgreSQL's time-out has stopped it."""
    start = time.perf_counter()
    try:
        table = execute()
    except Exception as error:
        if "statement timeout" not in str(error):
            raise
        table = None
    return table, time.perf_counter() - start


def differs(got: pa.Table, wanted: pa.Table) -> bool:
    got_answer, wanted_answer = (
        Answer.of(Description(table.column_names, [*map(str, table.schema.types)]), table)
        for table in (got, wanted)
    )
    return difference(got_answer, wanted_answer, [], sums=True) is not None


def measure(me: User, variants: list[str], arguments: argparse.Namespace) -> Shape:
    """The two take turns, so that a change in the machine's load falls on both."""
    engine, shape = engine_of(me.connection), Shape()
    # It warms the caches for both.
    cap = None if arguments.engine == "postgres" else Cap(arguments.time_out)
    query = Query(variants[0])
    warmed, seconds = timed(
        partial(
            engine.execute_guarded, SqlBundle(query=query.text), query, Description([], []), cap
        )
    )
    shape.times_out = warmed is None

    def run_as_written(number: int) -> pa.Table | None:
        sql, written = variants[number % VARIANTS], shape.as_written[number % VARIANTS]
        if shape.times_out:
            written.append(seconds)
        elif seconds < LONG or number < VARIANTS or number >= RUNS - VARIANTS:
            table, elapsed = timed(
                partial(engine.execute_original, sql, None, has_side_effects=False)
            )
            written.append(elapsed)
            return table
        return None

    def run_through(number: int) -> pa.Table | None:
        sql = variants[number % VARIANTS]
        with warnings.catch_warnings(record=True, action="always") as caught:
            warnings.simplefilter("ignore", ResourceWarning)  # PySpark leaves its sockets open
            table, elapsed = timed(partial(run, me.client, me.connection, sql, pin=arguments.pin))
        shape.through_run.append(elapsed)
        shape.notes |= {str(warning.message)[:90] for warning in caught}
        if table is None:
            if shape.times_out:
                raise CapError
            shape.notes.add("timed out through run")
        return table

    for number in range(RUNS):
        # The second finds its rows in the processor's caches.
        if number % 2:
            wanted, answer = run_as_written(number), run_through(number)
        else:
            answer, wanted = run_through(number), run_as_written(number)
    if answer and wanted and differs(answer, wanted):
        is_as_long = answer.num_rows == wanted.num_rows
        shape.notes.add("other rows, as ties allow" if is_as_long else "OTHER ROW COUNT")
    return shape


def summarise(shapes: dict[int, Shape]) -> None:
    def listed(test: Callable[[Shape], bool]) -> str:
        numbers = [f"Q{number}" for number, shape in shapes.items() if test(shape)]
        return f"{len(numbers)} {' '.join(numbers)}"

    settled = geometric_mean(shape.settled_gain for shape in shapes.values())
    totals = [shape.gain(range(RUNS)) for shape in shapes.values()]
    print(f"Settled gain, geometric mean of {len(shapes)}: {settled:.2f}")
    print(f"All {RUNS} runs: {geometric_mean(totals):.2f}, and at worst {min(totals):.2f}")
    print(
        "Over 1.15 times as long in all, plus 2 ms a run:", listed(lambda each: each.loses_in_all)
    )
    for factor in (2, 4):
        print(
            f"First run over {factor} times as long, plus 5 ms:",
            listed(partial(Shape.first_is_slower, factor=factor)),
        )
    print("Time out as written, and finish through run:", listed(lambda each: each.times_out))


def main() -> None:
    arguments = options(__doc__).parse_args()
    with user(arguments) as me:
        print(f"{arguments.engine}, {arguments.workload}{', pin=True' if arguments.pin else ''}")
        print("query  written, ms     first   settled   gain: in all  settled")
        shapes = {}
        for number, variants in me.queries.items():
            try:
                shape = shapes[number] = measure(me, variants, arguments)
            except Exception as error:  # each driver has classes of its own
                cause = (
                    "it times out"
                    if isinstance(error, CapError)
                    else " ".join(str(error).split())[:80]
                )
                print(f"Q{number:<5} is left out: {cause}", flush=True)
                continue
            times = (
                shape.written(range(VARIANTS)) / VARIANTS,
                shape.through_run[0],
                mean(shape.through_run[-VARIANTS:]),
            )
            print(
                f"Q{number:<6}",
                *(f"{seconds * 1000:9.1f}" for seconds in times),
                f"{shape.gain(range(RUNS)):14.2f}{shape.settled_gain:9.2f}",
                "; ".join(sorted(shape.notes)),
                flush=True,
            )
        summarise(shapes)


if __name__ == "__main__":
    main()
