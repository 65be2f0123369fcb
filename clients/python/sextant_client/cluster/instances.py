"""The functions that Dask runs on the workers."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import distributed
import pyarrow as pa

from sextant_client.cluster import datafusion_worker, duckdb_worker
from sextant_client.cluster.task import Task
from sextant_client.errors import SextantError

# Buffers that have crossed the network may be unaligned, and Arrow would warn about each one.
os.environ.setdefault("ACERO_ALIGNMENT_HANDLING", "reallocate")

ENGINES: dict[str, Any] = {"duckdb": duckdb_worker, "datafusion": datafusion_worker}


class Count(NamedTuple):
    rows: int
    part_bytes: list[int]


# The output counts, by fragment and instance. They travel with the rows, so the last task has all
# of them.
Counts = dict[tuple[int, int], Count]
Output = tuple[list[pa.Table], Counts]


def run_instance(task: Task, *inputs: Sequence[Output]) -> Output:
    """Runs one instance of a fragment. Each of `inputs` lists what its senders have routed here."""
    if reason := task.query.unrepeatable:
        started = distributed.Event(task.key)
        if started.is_set():
            message = (
                f"fragment {task.fragment} has {reason}, so its lost rows cannot be made again"
            )
            raise SextantError("ABORTED", message)
        started.set()
    tables = [pa.concat_tables(rows for (rows,), _ in senders) for senders in inputs]
    try:
        parts = ENGINES[task.session.engine].run(task, tables)
    except Exception as error:  # each engine has its own exception classes
        raise SextantError("UNKNOWN", f"fragment {task.fragment}: {error}") from error
    finally:
        pa.default_memory_pool().release_unused()  # or Dask would pause the worker for good
    counts = {
        key: count for senders in inputs for _, sent in senders for key, count in sent.items()
    }
    counts[task.fragment, task.instance] = Count(
        sum(map(len, parts)), [part.nbytes for part in parts]
    )
    return parts, counts


def part_for(output: Output, receiver: int) -> Output:
    parts, counts = output
    return [parts[receiver]], counts
