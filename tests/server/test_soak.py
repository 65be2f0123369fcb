"""Ten minutes of mixed load leave memory and descriptors where they were."""

import itertools
import os
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import pytest

from tests.support.client import Client
from tests.support.failure import fails
from tests.support.server import Server

SECONDS = float(os.environ.get("SEXTANT_SOAK_SECONDS", 600))


def plan(server, suite, turn):
    query = suite.queries[1 + turn % 22]
    server.client.plan(query, segments=1 + turn % 8, text=True)
    server.client.render(query, ("html", "dump", "reasons", "dot", "text")[turn % 5])
    with fails("INVALID_ARGUMENT"):
        server.client.plan(query + ")")


def execute(server, suite, turn):
    spill = {"operator_memory": 1 << 20} if turn % 7 == 0 else {}
    server.client.execute(suite.queries[1 + turn % 22], segments=1 + turn % 3, **spill)


def write(server, suite, turn):
    server.script(f"""
        CREATE TABLE t{turn} AS SELECT * FROM nation; DELETE FROM t{turn} WHERE n_regionkey = 1;
        ANALYZE t{turn}; DROP TABLE t{turn}""")
    server.cli("stats", "push", "pushed", suite.files["supplier"], "--partition", turn % 5)


def leave(server, suite, turn):
    client = Client(server.address)
    with client.channel:
        next(client.stream("SELECT * FROM lineitem, nation"))
    server.metrics()


@pytest.mark.slow
def test_a_mixed_load_leaks_nothing(tmp_path, tpch):
    flags = ("--refresh-seconds", 1, "--memory-limit", "256MB")
    with Server(tmp_path, *flags) as server, ThreadPoolExecutor(4) as pool:
        server.load(tpch)
        end = time.monotonic() + SECONDS

        def repeat(task):
            for turn in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
                task(server, tpch, turn)

        running = [pool.submit(repeat, task) for task in (plan, execute, write, leave)]
        memory, descriptors = [], []
        while not any(future.done() for future in running):
            memory.append(server.resident_bytes() >> 20)
            descriptors.append(server.open_descriptors())
            time.sleep(0.2)
        for future in running:
            future.result()

    def thirds(samples):
        return [median(part) for part in itertools.batched(samples, -(-len(samples) // 3))]

    print("Resident MB:", thirds(memory), "descriptors:", thirds(descriptors))
    assert thirds(memory)[2] < 1.15 * thirds(memory)[1]
    assert thirds(descriptors)[2] < thirds(descriptors)[1] + 8
