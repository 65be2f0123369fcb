"""Reads the join trees out of each engine's EXPLAIN, in the form of SqlBundle.join_trees."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tests.engines.engines import Engine


@dataclass
class Node:
    """The inputs of a join are the probing one, then the built one."""

    table: str | None = None
    is_join: bool = False
    broadcast: bool = False
    inputs: list["Node"] = field(default_factory=list)


def _trees(roots: list[Node]) -> list[Any]:
    found: list[Any] = []

    def add(root: Node) -> None:
        if isinstance(tree := describe(root), list):
            found.append(tree)

    def describe(node: Node) -> Any:
        if node.is_join:
            return [describe(side) for side in node.inputs]
        if len(node.inputs) == 1:
            tree = describe(node.inputs[0])
            return {"broadcast": tree} if node.broadcast else tree
        for branch in node.inputs:
            add(branch)
        return node.table

    for root in roots:
        add(root)
    return found


def _duckdb(engine: Engine, query: str) -> list[Node]:
    roots: list[Node] = []

    def read(plan: dict[str, Any]) -> Node:
        name = plan["name"].strip()
        inputs = [read(child) for child in plan["children"]]
        if name == "CTE":
            roots.append(inputs.pop(0))
        table = plan["extra_info"].get("Table", "").split(".")[-1] or None
        return Node(table, name.endswith(("JOIN", "CROSS_PRODUCT")), inputs=inputs)

    # These order no joins, but make one of a list, drop an empty input and share equal ones.
    [(disabled,)] = engine.rows("SELECT current_setting('disabled_optimizers')")
    hiding = "in_clause,statistics_propagation,common_subplan"
    engine.rows(f"SET disabled_optimizers = '{hiding},{disabled}'")
    [(_, text)] = engine.rows(f"EXPLAIN (FORMAT json) {query}")
    engine.rows(f"SET disabled_optimizers = '{disabled}'")
    roots.append(read(json.loads(text)[0]))
    return roots


def _postgres(engine: Engine, query: str) -> list[Node]:
    roots: list[Node] = []

    def read(plan: dict[str, Any]) -> Node:
        node = Node(plan.get("Relation Name"), "Join Type" in plan)
        for child in [] if node.table else plan.get("Plans", []):
            (roots if "Subplan Name" in child else node.inputs).append(read(child))
        return node

    [(plans,)] = engine.rows(f"EXPLAIN (FORMAT json) {query}")
    roots.append(read(plans[0]["Plan"]))
    return roots


def _outline(lines: list[tuple[int, str]], read: Callable[[str, list[Node]], Node]) -> Node:
    """Consumes the first line and those indented under it."""
    depth, text = lines.pop(0)
    inputs = []
    while lines and lines[0][0] > depth:
        inputs.append(_outline(lines, read))
    return read(text, inputs)


def _datafusion_outline(plan: str) -> Node:
    def read(text: str, inputs: list[Node]) -> Node:
        file = re.search(r"(\w+)\.parquet", text)
        is_join = "JoinExec" in text.split(":")[0]
        return Node(file[1] if file else None, is_join, inputs=inputs[::-1] if is_join else inputs)

    lines = [(len(line) - len(line.lstrip()), line.strip()) for line in plan.splitlines()]
    return _outline(lines, read)


def _datafusion(engine: Engine, query: str) -> list[Node]:
    rows = engine.rows(f"EXPLAIN {query}")
    return [_datafusion_outline(str(row[1])) for row in rows if row[0] == "physical_plan"]


def datafusion_trees(physical_plan: str) -> list[Any]:
    return _trees([_datafusion_outline(physical_plan)])


def _spark(engine: Engine, query: str) -> list[Node]:
    def read(text: str, inputs: list[Node]) -> Node:
        name = text.split()[0]
        table = re.match(r"FileScan parquet [\w.]*?(\w+)\[", text)
        return Node(
            table[1] if table else None,
            name.endswith(("Join", "CartesianProduct")),
            name == "BroadcastExchange",
            inputs[::-1] if "BuildLeft" in text else inputs,
        )

    # A reused exchange would hide its subtree.
    engine.rows("SET spark.sql.exchange.reuse = false")
    [(plan,)] = engine.rows(f"EXPLAIN {query}")
    engine.rows("RESET spark.sql.exchange.reuse")
    texts = [(line, line.lstrip(" :+-")) for line in plan.splitlines()[1:] if line]
    return [_outline([(len(line) - len(text), text) for line, text in texts], read)]


def explained_trees(engine: Engine, bundle: Any) -> list[Any]:
    readers = {
        "duckdb": _duckdb,
        "postgres": _postgres,
        "datafusion": _datafusion,
        "spark": _spark,
    }
    with engine.under(bundle):
        return _trees(readers[engine.name](engine, bundle.query))


def without_sides(tree: Any) -> Any:
    """The same for any choice of build sides."""
    return sorted(map(without_sides, tree), key=json.dumps) if isinstance(tree, list) else tree
