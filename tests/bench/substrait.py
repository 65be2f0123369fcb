"""The time to import a Substrait plan, beside the time to parse and bind its SQL."""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from statistics import geometric_mean, median

from tests.support import tpc
from tests.support.paths import CORPUS
from tests.support.peer_engine import EngineError, datafusion
from tests.support.server import Server
from tests.support.substrait import exported, from_json, tpch_sql

SCALE = 0.01
Pairs = list[tuple[str, bytes]]


def stage_micros(server: Server, query: str | bytes, runs: int) -> float:
    """From the request to the logical plan, by the server's clock: the median of three means."""
    stage = "sql" if isinstance(query, str) else "substrait"
    series = f'sextant_planning_seconds_sum{{stage="{stage}"}}'
    totals = [server.metrics().get(series, 0)]
    for _ in range(3):
        for _ in range(runs):
            server.client.plan(query, plan_cache="false")
        totals.append(server.metrics()[series])
    return median(after - before for before, after in pairwise(totals)) * 1e6 / runs


def producers(name: str, suite: tpc.Suite, server: Server) -> Iterator[tuple[str, Pairs]]:
    queries = list(suite.queries.values())
    pairs: Pairs = []
    with datafusion() as engine:
        engine.attach(suite)
        for sql in queries:
            with suppress(EngineError):
                pairs.append((sql, engine.call("produce_substrait", sql)))
    yield "DataFusion", pairs
    if name == "tpch" and CORPUS.is_dir():
        for producer in ("Isthmus", "DuckDB"):
            paths = sorted((CORPUS / "substrait" / f"tpch-{producer.lower()}").glob("*.json"))
            texts = [(tpch_sql(path), path.read_bytes()) for path in paths]
            yield producer, [(sql, from_json(text).SerializeToString()) for sql, text in texts]
            yield f"{producer}, JSON", texts
    yield "Sextant", [(sql, exported(server.client, sql)) for sql in queries]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="in each mean")
    runs = parser.parse_args().runs
    print("Geometric means          plans    bytes   SQL, us   import, us   ratio   worst")
    for name, suite in (("tpch", tpc.tpch(SCALE)), ("tpcds", tpc.tpcds(SCALE))):
        with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
            server.push(suite)
            for producer, pairs in producers(name, suite, server):
                times = [[stage_micros(server, form, runs) for form in pair] for pair in pairs]
                sql, imported = map(geometric_mean, zip(*times, strict=True))
                size = geometric_mean(len(plan) for _, plan in pairs)
                worst = max(plan_time / sql_time for sql_time, plan_time in times)
                print(
                    f"{name + ', ' + producer:<24}{len(pairs):>6}{size:>9.0f}{sql:>10.1f}"
                    f"{imported:>13.1f}{imported / sql:>8.2f}{worst:>8.2f}"
                )


if __name__ == "__main__":
    main()
