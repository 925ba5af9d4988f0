"""Single elements, taken from a copy on the host that serves their neighbours too.

So a loop over `x[i]`, or over a condition such as `abs(x[i] - y[i]) > 1`, waits once for each array
and not once for each element.
"""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import facts
from .nodes import Node, value_of_scalar

NEIGHBOURHOOD_BYTES = 256 << 10
"""Reading one element brings this many around it, which takes no longer."""
_MOST_COPIED_BYTES = 64 << 20
"""Reading one beyond those brings this many."""
_MOST_STEPS = 32
_EXACT = frozenset({
    "less", "less_equal", "greater", "greater_equal", "equal", "not_equal", "isnan", "isfinite",
    "logical_and", "logical_or", "logical_not", "bitwise_and", "bitwise_or", "bitwise_xor",
    "invert", "left_shift", "right_shift", "add", "subtract", "multiply", "divide", "floor_divide",
    "remainder", "negative", "absolute", "square", "sqrt", "floor", "ceil", "minimum", "maximum",
})  # fmt: skip
"""The ufuncs for which NumPy and the kernels give the same real numbers."""

Download = Callable[[Node, int, NDArray[np.uint8]], None]
"""Waits until it has filled a host array with an array's bytes, from a given one on."""


def value_of(node: Node, download: Download) -> Any:
    """The value of a node of shape (), or None if it is better read by itself."""
    reader = _Reader(download)
    compute = reader.plan(node)
    if not reader.is_worthwhile():
        return None
    try:
        with np.errstate(all="ignore"):
            return compute()
    except _BadIndexError:
        return None


class _BadIndexError(Exception):
    """The GPU's check is left to report it."""


class _Reader:
    """Plans all before it reads any, since a read may run pending nodes and so change them."""

    def __init__(self, download: Download) -> None:
        self._download = download
        self._sources: set[Node] = set()
        self._steps = 0

    def plan(self, node: Node) -> Callable[[], Any]:
        """A function that gives the value of `node`."""
        if node.kind.op == "scalar":
            return lambda: value_of_scalar(node)
        compute = self._recipe(node)

        def compute_and_keep() -> Any:
            """For when the node has a buffer, and no longer knows where it came from."""
            value = compute()
            node.facts = {"copy": (0, np.frombuffer(value.tobytes(), np.uint8))}
            return value

        return compute if node.buffer else compute_and_keep

    def _recipe(self, node: Node) -> Callable[[], Any]:
        op, args, dtype = node.kind.op, node.args, node.dtype
        self._steps += 1
        if self._steps > _MOST_STEPS or any(x.dtype.kind == "c" for x in args if op != "view"):
            return self._element(node, dtype, lambda: 0)
        if op == "view" and _can_copy(args[0]):
            (offset, *steps), positions = node.numbers, list(map(self.plan, args[1:]))
            moves = list(zip(positions, steps, strict=True))
            return self._element(
                args[0], dtype, lambda: offset + sum(int(at()) * step for at, step in moves)
            )
        if node.origin and (source := node.origin[0]()) and _can_copy(source):
            place = node.origin[1]
            if not any(x.buffer and x.buffer.is_shared for x in (node, source)):
                return self._element(source, dtype, lambda: place)
        if op == "position":
            return self._position(args[0], node.numbers[0])
        if op == "cast" and np.can_cast(args[0].dtype, dtype, "same_kind"):
            given = self.plan(args[0])
            return lambda: given().astype(dtype)
        if op in _EXACT:
            ufunc, loop = getattr(np, op), node.kind.detail
            operands = list(zip(map(self.plan, args), loop, strict=True))
            return lambda: ufunc(*[operand().astype(wanted) for operand, wanted in operands])
        return self._element(node, dtype, lambda: 0)

    def is_worthwhile(self) -> bool:
        """Arrays that were asked for before have not changed since, so a copy will serve again."""
        new = [
            x for x in self._sources if not (facts.recall(x, "copy") or facts.recall(x, "asked"))
        ]
        for source in new:
            facts.remember(source, "asked", True)
        return len(new) < 2 and not any(map(_is_costly, new))

    def _position(self, index: Node, size: int) -> Callable[[], np.int32]:
        if index.kind.op == "after" and index.args[0] in index.args[1].args:
            index = index.args[0]  # Its check is made below as well.
        given = self.plan(index)

        def position() -> np.int32:
            if not -size <= (at := int(given())) < size:
                raise _BadIndexError
            return np.int32(at % size)

        return position

    def _element(self, source: Node, dtype: Any, place: Callable[[], int]) -> Callable[[], Any]:
        self._sources.add(source)

        def element() -> Any:
            start = place() * dtype.itemsize
            if not 0 <= start < _size_of(source):
                raise _BadIndexError
            first, copy = facts.recall(source, "copy") or (0, b"")
            if not first <= start < first + len(copy):
                size = _MOST_COPIED_BYTES if len(copy) else NEIGHBOURHOOD_BYTES
                first = start - start % size
                copy = np.empty(min(size, _size_of(source) - first), np.uint8)
                self._download(source, first, copy)
                facts.remember(source, "copy", (first, copy))
            return np.frombuffer(copy, dtype, 1, start - first)[0]

        return element


def _size_of(node: Node) -> int:
    return prod(node.shape) * node.dtype.itemsize


def _can_copy(source: Node) -> bool:
    return bool(source.shape and (source.buffer or _size_of(source) <= _MOST_COPIED_BYTES))


def _is_costly(source: Node) -> bool:
    """Whether it is large, and would not be stored otherwise."""
    gets_buffer = source.buffer or source.kind.op in ("write", "overwrite", "kernel")
    return not gets_buffer and _size_of(source) > NEIGHBOURHOOD_BYTES
