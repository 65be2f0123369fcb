"""Rows through motions on TPC-DS, with order and motions chosen together, and in two steps."""

import argparse
import re
import tempfile
from pathlib import Path
from statistics import geometric_mean

from tests.support import tpc
from tests.support.actual_rows import actual_rows
from tests.support.server import Server

# As warehouses place them: sales and their returns by item, and the rest by their own key.
ITEM_KEY = r"\b((?:[scw][sr]|inv)_item_sk)\b"


def distributed(schema: str) -> str:
    def place(table: re.Match[str]) -> str:
        key = re.search(ITEM_KEY, table[0]) or re.search(r"\(\s*\"?(\w+)", table[0])
        return f"{table[0]} DISTRIBUTED BY ({key[1]})" if key else table[0]

    return re.sub(r"CREATE TABLE [^;]*", place, schema)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    suite = tpc.tpcds(parser.parse_args().scale)
    with tempfile.TemporaryDirectory() as name, Server(Path(name)) as server:
        schema = Path(name) / "schema.sql"
        schema.write_text(distributed(suite.schema()))
        server.load(tpc.Suite(suite.folder, schema))
        print("query    together  order first   ratio")
        counts = []
        for number, sql in suite.queries.items():
            together, apart = (
                actual_rows(server.client, sql, segments="8", disabled_rules=rules).moved + 1
                for rules in ("", "joint_order_and_motion")
            )
            counts.append((together, apart))
            print(f"Q{number:<4}{together:>12,}{apart:>13,}{together / apart:>8.2f}", flush=True)
    together, apart = map(sum, zip(*counts, strict=True))
    print(f"In all: {together:,} against {apart:,}, or {together / apart:.2f}")
    print(f"Geometric mean: {geometric_mean(ours / theirs for ours, theirs in counts):.2f}")


if __name__ == "__main__":
    main()
