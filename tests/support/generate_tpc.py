"""Writes TPC-H or TPC-DS into a folder. Runs in the environment whose DuckDB has the generators."""

import sys
from pathlib import Path

import duckdb


def generate(suite: str, scale: float, folder: Path) -> None:
    db = duckdb.connect()
    db.execute("SET enable_progress_bar = false")
    db.execute(f"CALL {'dbgen' if suite == 'tpch' else 'dsdgen'}(sf = {scale})")
    schema = []
    for (table,) in db.execute("SHOW TABLES").fetchall():
        db.table(table).write_parquet(str(folder / f"{table}.parquet"))
        columns = (f"{row[0]} {row[1]}" for row in db.execute(f"DESCRIBE {table}").fetchall())
        schema.append(f"CREATE TABLE {table} ({', '.join(columns)});\n")
    (folder / "schema.sql").write_text("".join(schema))
    for number, query in db.execute(f"SELECT query_nr, query FROM {suite}_queries()").fetchall():
        (folder / f"q{number:02}.sql").write_text(query)


if __name__ == "__main__":
    generate(sys.argv[1], float(sys.argv[2]), Path(sys.argv[3]))
