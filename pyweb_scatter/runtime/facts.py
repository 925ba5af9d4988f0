"""What has been found out about an array. A node never changes, so it holds until a write."""

from collections.abc import Hashable
from typing import Any
from weakref import WeakKeyDictionary, finalize

from .nodes import Node

_MOST_FACTS = 8
"""As many are kept with one node."""


def recall(node: Node, question: Hashable) -> Any:
    """None if it is not known."""
    owner, key = _place_of(node, question)
    return owner.facts.get(key) if owner.facts else None


def remember(node: Node, question: Hashable, answer: Any) -> None:
    owner, key = _place_of(node, question)
    if not (owner.buffer and owner.buffer.is_shared):
        known = owner.facts = owner.facts or {}
        known[key] = answer
        if len(known) > _MOST_FACTS:
            del known[next(iter(known))]


def _place_of(node: Node, question: Hashable) -> tuple[Node, Hashable]:
    """Each use of a view is a new node, so its facts stay with the array under it."""
    if node.kind.op == "view" and len(node.args) == 1:
        return node.args[0], (question, node.kind, node.numbers)
    return node, question


class Kept:
    """A fact that takes GPU memory. Its `nodes` are None once that was needed for other things."""

    def __init__(self, nodes: list[Node]) -> None:
        self.nodes: list[Node] | None = nodes


class KeptMemory:
    """Tells the back end how much is kept, which counts against the cap of its pool."""

    def __init__(self, backend: Any) -> None:
        self._backend = backend
        self._releases: WeakKeyDictionary[Kept, finalize[..., Kept]] = WeakKeyDictionary()
        backend.kept_bytes, backend.on_crowded = 0, self.drop

    def keep(self, nodes: list[Node], nbytes: int) -> Kept:
        kept = Kept(nodes)
        self._count(nbytes)
        self._releases[kept] = finalize(kept, self._count, -nbytes)
        return kept

    def drop(self) -> None:
        for kept, release in list(self._releases.items()):
            kept.nodes = None
            release()

    def _count(self, nbytes: int) -> None:
        self._backend.kept_bytes += nbytes
