"""SQL text that remembers its structure, so that it can be made smaller."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

# What stands in for an expression of each type.
SIMPLEST = {"int": "1", "num": "1.5", "text": "'a'", "date": "DATE '2020-01-01'", "bool": "TRUE"}


@dataclass(frozen=True)
class Node:
    """A node can be replaced by one below it of the same kind. Kinds "optional" and "list" can
    lose their text and their items."""

    kind: str
    parts: tuple["Node | str", ...]
    separator: str = ""

    def __str__(self) -> str:
        return self.separator.join(map(str, self.parts))

    def descendants(self) -> Iterator["Node"]:
        for part in self.parts:
            if isinstance(part, Node):
                yield part
                yield from part.descendants()

    def simplifications(self) -> Iterator["Node"]:
        """Trees with one change, the largest changes first. They need not be valid SQL."""
        if self.kind == "optional":
            yield node("optional", "")
        elif self.kind == "list":
            for index in range(len(self.parts) if len(self.parts) > 1 else 0):
                yield replace(self, parts=self.parts[:index] + self.parts[index + 1 :])
        else:
            if self.kind in SIMPLEST:
                yield node(self.kind, SIMPLEST[self.kind])
            yield from (below for below in self.descendants() if below.kind == self.kind)
        for index, part in enumerate(self.parts):
            if isinstance(part, Node):
                for simpler in part.simplifications():
                    parts = (*self.parts[:index], simpler, *self.parts[index + 1 :])
                    yield replace(self, parts=parts)


def node(kind: str, template: str, *children: Node | str) -> Node:
    """Each {} in the template takes a child."""
    first, *texts = template.split("{}")
    pairs = zip(children, texts, strict=True)
    return Node(kind, (first, *(part for pair in pairs for part in pair)))


def optional(template: str, *children: Node | str) -> Node:
    return node("optional", template, *children)


def listed(items: Iterable[Node | str], separator: str = ", ") -> Node:
    return Node("list", tuple(items), separator)
