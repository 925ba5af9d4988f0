"""Gathers. One is a view whose places depend on other arrays, and fuses like any view."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..array import DeviceArray
from ..dtypes import Shape
from ..planner.forms import check_count
from ..runtime.bounds import bounds
from ..runtime.nodes import Node, kind_of
from ..runtime.views import View
from .making import iota, operand
from .recording import INT32, broadcast_shape, record

_MOST_INDICES = 4
"""More are added up first, a few at a time, so that the compiler can split their kernel."""


@dataclass(slots=True)
class Index:
    """Indices along an axis that has `size` elements, `stride` apart."""

    values: DeviceArray
    size: int
    stride: int


@dataclass(slots=True)
class Choice:
    """The elements of a view's memory that `strides` give, each moved on by the indices."""

    view: View
    shape: Shape
    strides: Shape
    indices: Sequence[Index]
    last_axes: int
    """The indices broadcast against the axes before these."""


def take(x: DeviceArray, indices: Any, axis: int) -> DeviceArray:
    """`numpy.take`, for indices that are known to be in range."""
    view, picks = x._view(), operand(indices)
    shape, strides = view.shape, view.strides
    index = Index(picks, shape[axis], strides[axis])
    rest = shape[:axis] + picks.shape + shape[axis + 1 :]
    steps = strides[:axis] + (0,) * picks.ndim + strides[axis + 1 :]
    return gather(Choice(view, rest, steps, [index], len(shape) - axis - 1))


def gather(choice: Choice) -> DeviceArray:
    view, shape = choice.view, choice.shape
    check_count("the selection", shape)
    args, numbers = [view.source()], [view.offset, *shape, *choice.strides]
    for positions, step in moves_of(choice):
        args.append(positions)
        numbers.append(step)
    kind = kind_of("view", view.dtype, (len(shape), len(args), choice.last_axes))
    return DeviceArray(args[0].home.record(kind, shape, tuple(args), tuple(numbers)))


def moves_of(choice: Choice) -> list[tuple[Node, int]]:
    """A few arrays of positions, and how many elements along one position moves."""
    moves = [(position(index)._value(), index.stride) for index in choice.indices]
    for shift, step in choice.view.shifts:
        moves.append((shift.value(), step))
    while len(moves) > _MOST_INDICES:
        some = moves[:_MOST_INDICES]
        shape = broadcast_shape(*(node.shape for node, _ in some))
        moves[:_MOST_INDICES] = [(places(shape, (0,) * len(shape), 0, some)._value(), 1)]
    return moves


def position(index: Index, wraps: bool = True) -> DeviceArray:
    """The indices as int32, from 0 on. One that is out of range gives -1."""
    node = index.values._value()
    if node.dtype == INT32:
        low, high = bounds(node)
        if low >= 0 and high < index.size:
            return DeviceArray(node)
    values = DeviceArray(node)
    return record("position", INT32, node.shape, values, detail=(wraps, 0), numbers=(index.size,))


def places(
    shape: Shape, strides: Shape, offset: int, moves: Sequence[tuple[Node, int]]
) -> DeviceArray:
    """`offset + sum(coordinate * stride) + sum(position * step)` for each element of `shape`."""
    positions = [DeviceArray(node) for node, _ in moves]
    numbers = (offset, *shape, *strides, *[step for _, step in moves])
    detail = len(shape), 1 + len(moves), 0
    return record("view", INT32, shape, iota(()), *positions, detail=detail, numbers=numbers)
