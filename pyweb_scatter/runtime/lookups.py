"""Indices inside expressions: checked at once, and followed by whichever kernel needs them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial, reduce
from math import gcd

import numpy as np

from ..dtypes import Shape
from ..planner import layout
from ..planner.address import Lookup
from ..planner.expression import Position
from ..planner.forms import dense_form, form_of
from ..planner.strategies.moves import check_indices
from . import views
from .arithmetic import BOOL, after, apply, cast
from .launch import store
from .memos import remembered
from .operands import checked
from .pending import defer, use
from .running import compute
from .values import INT32, Operand

_VERDICT = form_of(BOOL, (0,))
"""A check gives an array of no elements, which is only there to have failed or not."""
_LOOKUP_COST = 4
"""A load from a random place, in instructions."""


@dataclass(slots=True)
class Index:
    """Indices along an axis that has `size` elements, `stride` apart."""

    values: Operand
    size: int
    stride: int
    axis: int | None = None
    """The axis's number, for the error, if the indices have yet to be checked."""

    def checked(self) -> "Index":
        if self.axis is None:
            return self
        return Index(in_range(self.values, self.size, self.axis), self.size, self.stride)


def in_range(indices: Operand, size: int, axis: int, wraps: bool = True) -> Operand:
    """`indices`, unless one is outside an axis of that size. `axis` is its number, for the error.

    Indices from the host raise now. The others fail whatever is computed from the result.
    """
    lookup = checked(indices, _strict_lookup(indices.form.shape, size, axis, wraps))
    if not lookup.strict:
        return indices
    return after(indices, remembered(_verdict, indices, lookup))


def _verdict(indices: Operand, lookup: Lookup) -> Operand:
    use(indices)  # The check is not their last use, so costly indices are stored first.
    return compute(check_indices, lookup, _VERDICT, indices)


def unless(fault: Operand, code: int, x: Operand) -> Operand:
    """`x`, unless any element of `fault` is true. `code` names the error: see errors.py."""
    lookup = _strict_lookup(fault.form.shape, 1, code, False)
    return after(x, compute(check_indices, lookup, _VERDICT, cast(fault, INT32)))


def position(index: Index, wraps: bool = True) -> Operand:
    """How many elements along each index points, or -1 if it is out of range."""
    form = form_of(INT32, index.values.form.shape)
    return defer("position", form, (index.values,), Position(index.size, index.stride, wraps), 1)


def total_position(indices: Sequence[Index]) -> Operand:
    return reduce(partial(apply, np.add), map(position, indices))


def look_up(source: Operand, indices: Sequence[Index], last_axes: int) -> Operand:
    """A pending gather: each element of `source`, from further on by where the indices point.

    `source` has the result's shape, and a stride of 0 on the axes to which the indices broadcast.
    `last_axes` more follow those.
    """
    store(source.storage)
    args, axes, step = [source], [], 0
    for index in indices:
        args.append(index.values)
        axes.append((index.size, index.stride))
        step = gcd(step, index.stride)
    detail = tuple(axes), last_axes, step
    return defer("lookup", dense_form(source.form), tuple(args), detail, _LOOKUP_COST)


def take_rows(x: Operand, rows: Operand, axis: int = 0) -> Operand:
    """`numpy.take(x, rows, axis)`, for indices that are known to be in range."""
    shape, strides = x.form.shape, x.form.strides
    source = Operand(x.storage, views.picked(x.form, rows.form.shape, axis), x.offset)
    return look_up(source, [Index(rows, shape[axis], strides[axis])], len(shape) - axis - 1)


@lru_cache(1024)
def _strict_lookup(shape: Shape, size: int, axis: int, wraps: bool) -> Lookup:
    return Lookup(replace(layout.take((size,), shape, 0), first_axis=axis), True, wraps)
