"""Row estimates on skewed, correlated data (STATS, from Stack Exchange), beside PostgreSQL's.

The filters and joins are those of STATS-CEB. The third set is drawn here: joins whose filters pick
users or posts by columns that go with their number of partners. DuckDB counts their rows.
The last set has the hard shapes in ../shared/cases/estimates, which PostgreSQL counts.
"""

import argparse
import random
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import duckdb

from tests.support.paths import CORPUS
from tests.support.postgres import Connection, postgres
from tests.support.q_error import HEADINGS, q_error, summary
from tests.support.server import Server

DATA = CORPUS / "stats"
TABLES = ("users", "posts", "postLinks", "badges", "tags")

USER_MEASURES = ("u.Reputation", "u.Views", "u.UpVotes", "u.DownVotes")
POST_MEASURES = ("p.Score", "p.ViewCount", "p.AnswerCount", "p.FavoriteCount")
FAN_OUT_JOINS = {
    "users u, posts p WHERE u.Id = p.OwnerUserId": USER_MEASURES,
    "users u, posts p WHERE u.Id = p.LastEditorUserId": USER_MEASURES,
    "users u, badges b WHERE u.Id = b.UserId": USER_MEASURES,
    "users u, posts p, badges b WHERE u.Id = p.OwnerUserId AND u.Id = b.UserId": USER_MEASURES,
    "posts p, postLinks l WHERE p.Id = l.RelatedPostId": POST_MEASURES,
    "posts p, badges b WHERE p.OwnerUserId = b.UserId": POST_MEASURES,
}
QUANTILES = (0.5, 0.75, 0.9, 0.97, 0.99, 0.997)


def corpus_queries() -> dict[str, dict[str, int]]:
    sets: dict[str, dict[str, int]] = {"filters": {}, "joins": {}}
    for line in (DATA / "true-counts.tsv").read_text().splitlines()[1:]:
        rows, query = line.split("\t")
        sets["joins" if "," in query.upper().split(" WHERE ")[0] else "filters"][query] = int(rows)
    return sets


def fan_out_queries(seed: int) -> Iterator[tuple[str, int]]:
    db = duckdb.connect()
    for table in TABLES:
        db.read_csv(str(DATA / f"{table}.csv")).create(table)
    chance = random.Random(seed)
    for join, measures in FAN_OUT_JOINS.items():
        table = "users u" if measures is USER_MEASURES else "posts p"
        for _ in range(25):
            measure, quantile = chance.choice(measures), chance.choice(QUANTILES)
            ((bound,),) = db.sql(
                f"SELECT quantile_disc({measure}, {quantile}) FROM {table}"
            ).fetchall()
            source = f"FROM {join} AND {measure} {chance.choice(('>', '<='))} {bound}"
            ((rows,),) = db.sql(f"SELECT count(*) {source}").fetchall()
            yield f"SELECT * {source}", rows


def fill_postgres(connection: Connection, schema: str) -> None:
    connection.execute(schema.encode())
    for table in TABLES:
        with connection.cursor().copy(
            f"COPY {table} FROM STDIN (FORMAT csv, HEADER)".encode()
        ) as copy:
            copy.write((DATA / f"{table}.csv").read_bytes())
    connection.execute("ANALYZE")


def postgres_rows(connection: Connection, query: str) -> float:
    ((plans,),) = connection.execute(f"EXPLAIN (FORMAT JSON) {query}".encode()).fetchall()
    return float(plans[0]["Plan"]["Plan Rows"])


def hard_shapes(server: Server, connection: Connection) -> Iterator[tuple[str, int]]:
    """Each script makes its own tables, on both sides."""
    for name in ("anti-and-outer-joins.sql", "expressions.sql"):
        script = (CORPUS.parent / "cases" / "estimates" / name).read_text()
        for statement in re.findall(r"^\w.*(?=;$)", script, re.MULTILINE):
            if statement.startswith("SELECT"):
                ((rows,),) = connection.execute(
                    f"SELECT count(*) FROM ({statement}) q".encode()
                ).fetchall()
                yield statement, rows
            else:
                server.client.execute(statement)
                connection.execute(statement.encode())
    connection.execute("ANALYZE")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the joins that are drawn here")
    parser.add_argument("--worst", type=int, default=0, help="list so many queries of each set")
    options = parser.parse_args()
    if not DATA.is_dir():
        sys.exit("This benchmark needs ../shared/corpus/stats")

    sets = corpus_queries() | {"fan-out joins": dict(fan_out_queries(options.seed))}
    schema = (DATA / "schema.sql").read_text()
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        postgres() as connection,
    ):
        fill_postgres(connection, schema)
        server.script(re.sub("CREATE TABLE", "CREATE FOREIGN TABLE", schema))
        for table in TABLES:
            server.cli("stats", "push", table, DATA / f"{table}.csv")
        sets["hard shapes"] = dict(hard_shapes(server, connection))

        print(f"{'q-error':<24}{'Sextant':>27}{'PostgreSQL':>27}\n{'':24}{HEADINGS}{HEADINGS}")
        for name, queries in sets.items():
            ours = {query: server.client.plan(query, feedback="off").rows for query in queries}
            errors = {query: q_error(ours[query], rows) for query, rows in queries.items()}
            theirs = [
                q_error(postgres_rows(connection, sql), rows) for sql, rows in queries.items()
            ]
            label = f"{len(queries)} {name}"
            print(f"{label:<24}{summary(list(errors.values()))}{summary(theirs)}")
            for query in sorted(errors, key=errors.__getitem__, reverse=True)[: options.worst]:
                print(f"  {ours[query]:.0f} for {queries[query]}: {query}")


if __name__ == "__main__":
    main()
