"""A part of the demo: the same query on stale statistics, with and without time prediction.

Twelve days of visits are summarised, and a thirteenth arrives. To the old statistics that day is
empty, so its visits are broadcast to every segment. Time prediction expects those visits, so the
plan moves the pages instead.
"""

import time
from typing import Any

from tests.support.server import Server

SEGMENTS = 8
DAYS = 12
PAGES = 8000
LAST_NIGHT = "2025-03-13 00:00:00"
TONIGHT = "2025-03-14 00:00:00"
QUERY = """SELECT p.topic, count(*) AS visits, sum(v.seconds) AS seconds
FROM visits v JOIN pages p ON v.page = p.id
WHERE v.seen_at >= now() - INTERVAL '1' DAY
GROUP BY p.topic"""


def prepare(server: Server, visits_a_day: int) -> None:
    def visits(first_day: int, days: int) -> str:
        return f"""INSERT INTO visits
            SELECT i, i * 7919 % {PAGES} + 1, i % 300,
                   TIMESTAMPTZ '2025-03-01' + i * INTERVAL '{86_400 / visits_a_day} seconds'
            FROM generate_series(CAST({first_day * visits_a_day} AS bigint),
                                 {(first_day + days) * visits_a_day - 1}) AS s(i)"""

    server.script(f"""
        CREATE TABLE pages (id bigint, topic int) DISTRIBUTED RANDOMLY;
        CREATE TABLE visits (id bigint, page bigint, seconds int, seen_at timestamptz)
            DISTRIBUTED BY (id);
        SET now = '{LAST_NIGHT}';
        INSERT INTO pages SELECT i, i % 20 FROM generate_series(1, {PAGES}) AS s(i);
        {visits(0, DAYS)};
        SET now = '{TONIGHT}';
        {visits(DAYS, 1)};""")


def settings(time_prediction: str) -> dict[str, Any]:
    return {"now": TONIGHT, "segments": SEGMENTS, "time_prediction": time_prediction}


def best_milliseconds(server: Server, time_prediction: str) -> float:
    times = []
    for _ in range(7):
        start = time.perf_counter()
        server.client.execute(QUERY, **settings(time_prediction))
        times.append(time.perf_counter() - start)
    return min(times) * 1000


def show(server: Server, visits_a_day: int = 400_000) -> None:
    prepare(server, visits_a_day)
    print(
        f"Statistics know {DAYS} days of visits. {visits_a_day:,} more have come since.\n\n{QUERY}"
    )
    for time_prediction in ("off", "adaptive"):
        plan = server.client.plan(QUERY, text=True, **settings(time_prediction))
        print(f"\nWith time_prediction = {time_prediction}:\n\n{plan.text}")
        print(f"It runs in {best_milliseconds(server, time_prediction):.1f} ms.")
