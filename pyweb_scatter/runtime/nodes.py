"""Nodes: the values that a program has asked for. None ever changes, and a write makes a new one.

Beside the ops of compiler/graph.py there is "overwrite": the second argument, in place of the
first. What may change from one step of a loop to the next is in a node's `numbers`:

    op                     numbers                             detail
    "input", "iota"        the shape                           its rank
    "view"                 offset, shape, strides, steps       rank, arguments, axes after the picks
    "write"                offset, shape, strides, steps       rank
    "position", "check"    the size of the axis                the rest of an Axis
    "kernel"               the sizes in its Launch             the rest of that
    "overwrite"                                                whether it must keep the buffer
"""

import struct
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import copysign
from typing import Any, Protocol
from weakref import ref

import numpy as np

from ..dtypes import DType, Shape
from ..planner.registers import words_of

COMMON_SCALARS = frozenset([np.bool_, np.float32, np.float64, np.int32, np.int64, np.intp])
"""Those of NumPy's scalars that programs meet most. A Python number holds each exactly."""
_PLAIN = frozenset([bool, int, float])
_PACKERS = {np.dtype(code): struct.Struct(code).pack for code in "dfiq"}
_UNPACKERS = {4: struct.Struct("I").unpack, 8: struct.Struct("II").unpack}


@dataclass(frozen=True, eq=False, slots=True)
class Kind:
    """All of a node that is compiled in."""

    op: str
    dtype: DType
    detail: Any = None


kind_of = lru_cache(8192)(Kind)
"""Equal kinds are shared, so that they hash quickly, by identity."""


class Owner(Protocol):
    def free(self, handle: int) -> None: ...


class Buffer:
    """A GPU buffer, which is freed with this object."""

    def __init__(self, owner: Owner, handle: int) -> None:
        self.owner = owner
        self.handle = handle
        self.doubt: tuple[int, int] | None = None
        """If a failed check could have reached it: the first and last epoch of those checks."""
        self.is_shared = False
        """Whether JavaScript holds it too, and could write to it at any time."""

    def __del__(self) -> None:
        self.owner.free(self.handle)


class Node:
    """It is pending until it has a `buffer`. Then it is an "input", and forgets its arguments."""

    __slots__ = (
        "__weakref__", "args", "bounds", "buffer", "dtype", "facts", "home", "kind", "numbers",
        "origin", "shape", "words",
    )  # fmt: skip

    def __init__(
        self, kind: Kind, shape: Shape, args: tuple["Node", ...], numbers: Shape, home: Any
    ) -> None:
        """`home` is the context that it belongs to. A scalar has none."""
        self.kind = kind
        self.dtype = kind.dtype
        self.shape = shape
        self.args = args
        self.numbers = numbers
        self.home = home
        self.buffer: Buffer | None = None
        self.words: Sequence[int] = ()
        """A scalar's value."""
        self.bounds: tuple[Any, Any] | None = None
        """The least and the greatest that its elements can be, once that has been worked out."""
        self.facts: dict[Hashable, Any] | None = None
        """See facts.py."""
        self.origin: tuple[ref[Node], int] | None = None
        """For a single element that has a buffer: the array that it was taken from, and where."""

    def settle(self, kind: Kind, buffer: Buffer) -> None:
        if not self.shape and self.kind.op == "view" and len(self.args) == 1:
            self.origin = ref(self.args[0]), self.numbers[0]
        self.kind = kind
        self.buffer = buffer
        self.args = ()
        self.numbers = self.shape


def stored(dtype: DType, shape: Shape, buffer: Buffer, home: Any) -> Node:
    node = Node(kind_of("input", dtype, len(shape)), shape, (), shape, home)
    node.buffer = buffer
    return node


def scalar(value: Any, dtype: DType) -> Node:
    """A Python or NumPy scalar, converted as in NumPy's arithmetic. It travels as a uniform."""
    if type(value) in _PLAIN:  # The cache would take one zero for the other.
        return _shared_scalar(value, dtype, value or copysign(1, value))
    if type(value) in COMMON_SCALARS and value.dtype == dtype and value == value:
        return scalar(value.item(), dtype)
    return _scalar(value, dtype, 0)


def _scalar(value: Any, dtype: DType, _sign: float) -> Node:
    node = Node(kind_of("scalar", dtype), (), (), (), None)
    # NumPy takes ten times as long as `struct`, which does for ordinary numbers.
    is_plain = isinstance(value, int if dtype.kind == "i" else (int, float)) and abs(value) < 2**31
    if is_plain and (pack := _PACKERS.get(dtype)):
        node.words = _UNPACKERS[dtype.itemsize](pack(value))
        node.bounds = (value, value) if dtype.kind == "i" else None
    else:
        node.words = words_of(value, dtype)
    return node


_shared_scalar = lru_cache(1024, typed=True)(_scalar)


def constant_in(node: Node) -> Any:
    """The value of a single element that came from the host as a scalar, or else None."""
    while node.kind.op == "copy":
        node = node.args[0]
    return value_of_scalar(node) if node.words else None


def value_of_scalar(node: Node) -> Any:
    """As a NumPy scalar."""
    return np.array(node.words, np.uint32).view(node.dtype)[0]
