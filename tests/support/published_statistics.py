"""Pushes statistics that other projects have published, of data too large to generate."""

import json
import math
from pathlib import Path
from typing import Any

from tests.support.server import Server
from tests.support.statistics import value
from tests.support.tpc import Suite


def push_presto(server: Server, suite: Suite, folder: Path) -> None:
    """Declares the suite's tables as foreign, with the counts and bounds in TABLE.json."""
    server.script(suite.schema(foreign=True))
    for table in suite.files:
        published = json.loads((folder / f"{table}.json").read_text())
        rows = published["rowCount"]
        columns: dict[str, dict[str, Any]] = {}
        for name, known in published["columns"].items():
            column = columns[name] = {"distinct": known["distinctValuesCount"]}
            column |= {end: value(known[end]) for end in ("min", "max") if end in known}
            if "dataSize" in known:
                column["width"] = known["dataSize"] / rows
        server.client.push(table, {"rows": rows, "columns": columns})


def _imdb_column(known: dict[str, Any], rows: float) -> dict[str, Any]:
    column: dict[str, Any] = {"nulls": rows * known["nan_ratio"]}
    if known.get("num_unique"):
        column["distinct"] = known["num_unique"]
    if "percentiles" in known and all(map(math.isfinite, known["percentiles"])):
        least, *deciles = (round(bound) for bound in known["percentiles"])
        share = (rows - column["nulls"]) / len(deciles)
        column |= {"min": value(least), "max": value(deciles[-1])}
        column["histogram"] = [
            {"upper": value(upper), "rows": share * deciles.count(upper)}
            for upper in sorted(set(deciles))
        ]
    return column


def push_imdb(server: Server, job: Path) -> None:
    """Declares the tables of the Join Order Benchmark as foreign, with IMDb's statistics."""
    server.script((job / "schema.sql").read_text().replace("CREATE TABLE", "CREATE FOREIGN TABLE"))
    published = json.loads((job / "statistics" / "column_statistics.json").read_text())
    for table, known in published.items():
        rows = known["id"]["num_unique"]
        columns = {name: _imdb_column(column, rows) for name, column in known.items()}
        server.client.push(table, {"rows": rows, "columns": columns})
