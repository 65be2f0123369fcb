"""Reads join trees from an engine's plan, in the format of `SqlBundle.join_trees`."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

# A tree is a join [probe side, build side], a table's name, None for any other source of rows, or
# {"broadcast": tree}. For example: [["lineitem", "orders"], "nation"].
type JoinTree = list[JoinTree] | str | dict[str, JoinTree] | None


@dataclass
class Operator:
    """One node of an engine's EXPLAIN."""

    table: str = ""
    is_join: bool = False
    builds_first: bool = False
    is_broadcast: bool = False
    is_subplan: bool = False  # EXPLAIN lists it under its reader, but it is not an input
    inputs: list["Operator"] = field(default_factory=list)


def indented_operators(
    lines: Iterable[str], margin: str, read: Callable[[str], Operator]
) -> Operator:
    """Parses a plan with one operator on each line, indented further than its parent."""
    root = Operator()
    ancestors = [(-1, root)]
    for line in filter(str.strip, lines):
        text = re.sub(f"^{margin}", "", line)
        depth = len(line) - len(text)
        while ancestors[-1][0] >= depth:
            ancestors.pop()
        ancestors[-1][1].inputs.append(operator := read(text))
        ancestors.append((depth, operator))
    return root


def trees_of(root: Operator) -> list[JoinTree]:
    """Returns a tree for the result, each subplan and each input of a union, if it has a join."""
    trees: list[JoinTree] = []

    def set_apart(operator: Operator) -> None:
        if isinstance(tree := _unwrapped(convert(operator)), list):
            trees.append(tree)

    def convert(operator: Operator) -> JoinTree:
        inputs = [child for child in operator.inputs if not child.is_subplan]
        for child in operator.inputs:
            if child.is_subplan:
                set_apart(child)
        if operator.table:
            return operator.table
        if operator.is_join and len(inputs) == 2:
            return [convert(child) for child in (inputs[::-1] if operator.builds_first else inputs)]
        if len(inputs) == 1:
            tree = convert(inputs[0])
            return {"broadcast": _unwrapped(tree)} if operator.is_broadcast else tree
        for child in inputs:
            set_apart(child)
        return None

    set_apart(root)
    return trees


def same_joins(first: Iterable[JoinTree], second: Iterable[JoinTree]) -> bool:
    """Whether the same inputs are joined and broadcast, whichever side of each join is built."""
    return sorted(map(_canonical, first)) == sorted(map(_canonical, second))


def tree_text(tree: JoinTree) -> str:
    if isinstance(tree, list):
        return f"({', '.join(map(tree_text, tree))})"
    if isinstance(tree, dict):
        return f"broadcast {tree_text(tree['broadcast'])}"
    return tree or "other rows"


def _unwrapped(tree: JoinTree) -> JoinTree:
    return tree["broadcast"] if isinstance(tree, dict) else tree


def _canonical(tree: JoinTree) -> str:
    if isinstance(tree, list):
        return f"({','.join(sorted(map(_canonical, tree)))})"
    if isinstance(tree, dict):
        return f"broadcast {_canonical(tree['broadcast'])}"
    return json.dumps(tree).lower()
