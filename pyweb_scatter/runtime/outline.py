"""Takes the pending nodes apart: into the structure that decides the program, and its arguments.

This runs on every flush, so it is one pass with no calls for an ordinary node.
"""

from collections import Counter
from collections.abc import Sequence
from sys import getrefcount
from typing import Any

from .doubts import Doubts
from .nodes import Node

_OWN_REFERENCES = next(map(getrefcount, [object()])) + 1
"""What `getrefcount` says of a node that only `positions`, and `pending` or `inputs`, hold."""


class Outline:
    __slots__ = ("doubtful", "inputs", "key", "numbers", "old", "pending", "positions", "words")

    def __init__(self, pending: list[Node], wanted: Node | None, doubts: Doubts) -> None:
        """`pending` has each node after its arguments."""
        self.pending = pending
        self.positions: dict[Node, int] = {}
        """Those, and the inputs and scalars that they take."""
        self.key: list[Any] = []
        self.numbers: list[int] = []
        self.words: list[int] = []
        self.inputs: list[Node] = []
        self.doubtful: list[Node] = []
        """The inputs that may have failed."""
        self.old: list[Node] = []
        """The nodes that an earlier flush left pending."""
        self._enter(pending, doubts)
        if wanted and wanted not in self.positions:
            self.old.append(wanted)
            self._enter((wanted,), doubts)
        pending += self.old

    def _enter(self, nodes: Sequence[Node], doubts: Doubts) -> None:
        positions, key, numbers = self.positions, self.key, self.numbers
        for node in nodes:
            for arg in node.args:
                if (position := positions.get(arg)) is not None:
                    key.append(position)
                    continue
                if buffer := arg.buffer:
                    self.inputs.append(arg)
                    numbers += arg.numbers
                    if buffer.doubt and doubts.remain(buffer):
                        self.doubtful.append(arg)
                        key.append("doubtful")
                elif arg.words:
                    self.words += arg.words
                else:
                    self.old.append(arg)
                    key.append("(")
                    self._enter((arg,), doubts)
                    key.append(")")
                    continue
                positions[arg] = len(positions)
                key.append(arg.kind)
            key.append(node.kind)
            numbers += node.numbers
            positions[node] = len(positions)

    def held(self, references: Sequence[int]) -> set[Node]:
        """The nodes that an array, or anything else outside the graph, refers to."""
        inside = Counter(arg for node in self.pending for arg in node.args)
        inside.update(self.old)
        inside.update(filter(is_check, self.pending))  # The context holds on to these.
        counts = zip(self.pending + self.inputs, references, strict=True)
        inside.update(self.pending + self.inputs)  # So does the list that was counted.
        return {node for node, count in counts if count > _OWN_REFERENCES + inside[node]}


def is_check(node: Node) -> bool:
    return node.kind.op == "check" or (node.kind.op == "kernel" and node.kind.detail.checks)
