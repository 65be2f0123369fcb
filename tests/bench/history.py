"""The history's size with 100,000 shapes, and how soon it gives up a baseline that loses."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sextant.v1.planner_pb2 import Measuring
from sextant_client import Client, import_tables, run

from tests.history.scripted import ORIGINAL, PLANNED, ask, declare, finished, query
from tests.support.postgres import postgres
from tests.support.server import Server

SHAPES = 100_000
SAMPLE = 200
# As written, PostgreSQL scans b for each row of a that is due. Sextant groups b once.
SETUP = """CREATE TABLE a AS SELECT i AS id, i <= 40 AS due FROM generate_series(1, 100) i;
           CREATE TABLE b AS SELECT i AS id, i % 100 AS a FROM generate_series(1, 100000) i"""
TOTALS = "SELECT id, (SELECT max(id) FROM b WHERE b.a = a.id) AS last FROM a WHERE due"
# Then one scan does, while the groups are many.
SHIFT = """UPDATE a SET due = id = 1;
           INSERT INTO b SELECT i, i FROM generate_series(1, 900000) i; ANALYZE"""


def wordy(number: int) -> str:
    """Longer than the text that a shape keeps."""
    return query().replace(
        "AS n", f"AS n{number}" + "".join(f", max(sale.name) AS m{i}" for i in range(20))
    )


def size() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        Client(server.address) as api,
    ):
        declare(server, api)

        def first_run(number: int) -> None:
            api.reports.send(ask(api, wordy(number)).advice.ticket, [finished(ORIGINAL, 0.1)])

        for number in range(SAMPLE):
            for candidate in range(1, 11):
                advice = ask(
                    api, wordy(-number - 1).replace("n-", "o"), Measuring(race=candidate)
                ).advice
                if advice.steps:
                    api.reports.send(
                        advice.ticket, [finished(ORIGINAL, 0.1), finished(PLANNED, 0.1)] * 8
                    )
        tried = server.metrics()["sextant_history_bytes"] / SAMPLE
        print(f"A shape with every candidate timed: {tried:,.0f} bytes")
        before = server.resident_bytes()
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(first_run, range(SHAPES - SAMPLE)))
        disk = sum(path.stat().st_size for path in (Path(folder) / "history").iterdir())
        print(
            f"{server.metrics()['sextant_history_shapes']:,.0f} shapes after one run each:", end=" "
        )
        grown = server.resident_bytes() - before
        print(f"{grown / 1e6:.0f} MB more resident, {disk / 1e6:.0f} MB on disk")


def reversal() -> None:
    with (
        postgres() as connection,
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        Client(server.address) as api,
    ):
        connection.execute(SETUP)
        import_tables(api, connection)
        for number in range(1, 19):
            if number == 13:
                connection.execute(SHIFT)
                print("The data shifts, and Sextant is not told.")
            start = time.perf_counter()
            run(api, connection, TOTALS)
            seconds = time.perf_counter() - start
            (chosen,) = (each.name for each in api.shapes()[0].classes[0].candidates if each.chosen)
            print(f"run {number:2} {seconds * 1000:8.1f} ms, and then the baseline is: {chosen}")


if __name__ == "__main__":
    reversal()
    size()
