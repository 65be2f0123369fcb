"""What a plan really does, counted without a clock."""

import re
from dataclasses import dataclass

from tests.support.client import Client

_NODE = re.compile(r"^[│├└ ]*(?:build: )?(.*?) +rows=.* actual rows=(\d+)", re.MULTILINE)


@dataclass(frozen=True)
class ActualRows:
    joined: int
    moved: int  # a broadcast row counts for each segment


def actual_rows(client: Client, sql: str, **settings: str) -> ActualRows:
    settings["text_width"] = "10000"
    text = "\n".join(str(line) for (line,) in client.rows(f"EXPLAIN ANALYZE {sql}", **settings))
    nodes = [(heading, int(rows)) for heading, rows in _NODE.findall(text)]
    return ActualRows(
        joined=sum(rows for heading, rows in nodes if " Join" in heading),
        moved=sum(rows for heading, rows in nodes if " from fragment " in heading),
    )
