"""TPC-H on two workers, beside Spark on two executors and one DuckDB, on the same files."""

import argparse
import math
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import partial
from itertools import filterfalse
from pathlib import Path
from statistics import geometric_mean

import duckdb
import pyarrow as pa
from sextant_client import Client, ParquetFolder, import_tables
from sextant_client.cluster.running import ClusterRun, run_on_cluster
from sextant_client.forms import Wishes
from sextant_client.queries import Query

from tests.cluster.compare import answer_of
from tests.same_engine.answers import difference
from tests.support import peer_engine, tpc
from tests.support.cluster import local_cluster
from tests.support.server import Server

WORKERS = 2


def best_of[T](runs: int, work: Callable[[], T]) -> tuple[float, T]:
    def timed() -> tuple[float, T]:
        start = time.perf_counter()
        result = work()
        return time.perf_counter() - start, result

    return min((timed() for _ in range(runs)), key=lambda each: each[0])


def duckdb_rows(db: duckdb.DuckDBPyConnection, sql: str) -> pa.Table:
    return db.execute(sql).to_arrow_table()


def bytes_sent(done: ClusterRun) -> tuple[float, float]:
    """What all motions really carried, and Sextant's estimate of it. Each copy counts."""
    actual = estimate = 0.0
    for fragment in done.plan.fragments:
        for node in (each for each in fragment.nodes if each.HasField("motion")):
            sender = next(
                f
                for f in done.plan.fragments
                if f.HasField("exchange") and f.exchange == node.motion.exchange
            )
            copies = (
                fragment.instances if sender.query.routing == sender.query.ROUTING_BROADCAST else 1
            )
            actual += copies * sum(
                sum(done.counts[sender.id, i].part_bytes) for i in range(sender.instances)
            )
            estimate += copies * node.rows * node.width
    return actual, estimate


def time_spark(suite: tpc.Suite, queries: Mapping[int, str], runs: int) -> dict[int, float]:
    with peer_engine.spark(WORKERS, for_speed=True) as spark:
        spark.attach(suite)
        for table in suite.files:
            spark.rows(f"ANALYZE TABLE {table} COMPUTE STATISTICS")
        spark.rows(suite.queries[14])  # starts the executors and warms their compilers
        return {
            number: best_of(runs, partial(spark.rows, sql))[0] for number, sql in queries.items()
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--runs", type=int, default=2, help="the best of these is taken")
    parser.add_argument("--queries", type=int, nargs="*", help="default: all")
    parser.add_argument("--spark-every", type=int, default=1, help="Spark runs each nth query")
    options = parser.parse_args()
    suite = tpc.tpch(options.scale)
    queries = {
        n: sql for n, sql in suite.queries.items() if n in (options.queries or suite.queries)
    }
    sparks = time_spark(suite, dict(list(queries.items())[:: options.spark_every]), options.runs)

    print("s      Cluster   DuckDB    Spark   / DuckDB   / Spark   MB moved   estimate")
    ratios, moved = [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        Client(server.address, timeout=None) as client,
        local_cluster(WORKERS, memory_limit="3GB") as cluster,
        duckdb.connect(config={"threads": WORKERS}) as db,
    ):
        db.execute("SET enable_progress_bar = false")
        import_tables(client, ParquetFolder(suite.folder), scan=False)
        for table, path in suite.files.items():
            server.cli("stats", "push", table, path)
            db.read_parquet(str(path)).create_view(table)
        wishes = Wishes(settings={"feedback": "off"})
        for number, sql in queries.items():
            ours, done = best_of(
                options.runs, partial(run_on_cluster, client, cluster, Query(sql), wishes)
            )
            duck, wanted = best_of(options.runs, partial(duckdb_rows, db, sql))
            if fault := difference(sql, answer_of(done.rows), answer_of(wanted)):
                raise SystemExit(f"Q{number}: {fault}")
            spark = sparks.get(number, math.nan)
            ratios.append((ours / duck, ours / spark))
            moved.append(bytes_sent(done))
            print(
                f"Q{number:<4}{ours:>9.2f}{duck:>9.2f}{spark:>9.2f}"
                f"{ours / duck:>11.2f}{ours / spark:>10.2f}"
                f"{moved[-1][0] / 1e6:>11.1f}{moved[-1][1] / 1e6:>11.1f}",
                flush=True,
            )
    to_duck, to_spark = (
        geometric_mean(filterfalse(math.isnan, column)) for column in zip(*ratios, strict=True)
    )
    actual, estimate = (sum(column) / 1e6 for column in zip(*moved, strict=True))
    print(
        f"{'geometric mean; sum':<32}{to_duck:>11.2f}{to_spark:>10.2f}"
        f"{actual:>11.1f}{estimate:>11.1f}"
    )


if __name__ == "__main__":
    main()
