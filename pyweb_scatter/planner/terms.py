"""Flattens expressions for one use. Views vanish into the arithmetic of places.

A kernel counts through a shape, and asks each expression for its element at some index. A view
passes the question on with another index, and so on down to the loads, where the index has become
a place in a buffer. That is why a slice, a transpose or a gather never ends a fusion.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple, TypeAlias

from ..dtypes import DType, Shape
from .expression import INT32, Expression, Strided
from .forms import dense_strides, is_dense


class Place(NamedTuple):
    """`offset + sum(coordinate * stride) + sum(term * step)`, over the kernel's coordinates."""

    offset: int
    strides: Shape
    extras: tuple[tuple["Term", int], ...] = ()

    def moved(self, offset: int) -> "Place":
        return Place(self.offset + offset, self.strides, self.extras)


Index: TypeAlias = Place | tuple[Place, ...]
"""One element of an array: by its position in row-major order, or by a coordinate on each axis."""


@dataclass(eq=False, slots=True)
class Term:
    """An expression at one index. Beside the ops of expressions, there are these:

    "place"                    the value of `place`
    "quotient", "rest"         of the argument and `detail`
    "choose"                   the first argument whose end, in `detail`, lies beyond `place`
    "fold"                     the second argument, combined over each value of the first
    "counter"                  such a first argument, which counts up to `detail[0]`
    """

    op: str
    dtype: DType
    args: tuple["Term", ...]
    detail: Any
    place: Place | None


class Terms:
    """The terms of some expressions, each broadcast to `shape`. Equal terms are one."""

    def __init__(self, expressions: Iterable[Expression], shape: Shape) -> None:
        self._terms: dict[tuple[Any, ...], Term] = {}
        self._seen: dict[tuple[Expression, Index], Term] = {}
        self._zero = Place(0, (0,) * len(shape))
        axes = range(len(shape))
        own = tuple(Place(0, tuple(int(k == j and shape[k] != 1) for j in axes)) for k in axes)
        self.shape = shape
        self.roots = [self._argument(x, own, shape) for x in expressions]
        self.all = list(self._terms.values())

    def _term(
        self, op: str, dtype: DType, *args: Term, detail: Any = None, place: Place | None = None
    ) -> Term:
        key = op, dtype, args, detail, place
        return self._terms.get(key) or self._terms.setdefault(key, Term(*key))

    def _argument(self, x: Expression, at: Index, shape: Shape) -> Term:
        """The element of `x` that broadcasts to index `at` of `shape`."""
        own = x.form.shape
        if x.form.size == 1:
            at = (self._zero,) * len(own)
        elif own != shape:
            last = self._coordinates(at, shape)[len(shape) - len(own) :]
            at = tuple(self._zero if n == 1 else place for n, place in zip(own, last, strict=True))
        return self._element(x, at)

    def _element(self, x: Expression, at: Index) -> Term:
        return self._seen.get((x, at)) or self._seen.setdefault((x, at), self._build(x, at))

    def _build(self, x: Expression, at: Index) -> Term:
        dtype, shape = x.form.dtype, x.form.shape
        match x.op:
            case "load":
                return self._term("load", dtype, detail=x.detail, place=self._flat(at, shape))
            case "iota":
                return self._term("place", dtype, place=self._flat(at, shape))
            case "view":
                return self._view(x, at)
            case "concatenate":
                return self._choose(x, self._coordinates(at, shape))
            case "reduce":
                return self._fold(x, self._coordinates(at, shape))
        args = [self._argument(arg, at, shape) for arg in x.args]
        return self._term(x.op, dtype, *args, detail=x.detail)

    def _view(self, x: Expression, at: Index) -> Term:
        (source, *positions), shape = x.args, x.form.shape
        offset, strides, steps = x.detail
        if not positions and type(at) is Place and is_dense(shape, strides):
            return self._element(source, at.moved(offset))
        coordinates = self._coordinates(at, shape)
        # Coordinates spare the divisions that a broadcast further down would need.
        axes = source.args and not positions and _along_axes(x.detail, shape, source.form.shape)
        if axes:
            index = tuple(self._sum(start, coordinates, factors) for start, factors in axes)
            return self._element(source, index)
        place = self._sum(offset, coordinates, strides)
        terms = (self._argument(position, at, shape) for position in positions)
        extras = (*place.extras, *zip(terms, steps, strict=True))
        return self._element(source, place._replace(extras=extras))

    def _choose(self, x: Expression, at: tuple[Place, ...]) -> Term:
        axis, end, ends, parts = x.detail, 0, [], []
        for part in x.args:
            parts.append(self._element(part, (*at[:axis], at[axis].moved(-end), *at[axis + 1 :])))
            end += part.form.shape[axis]
            ends.append(end)
        return self._term("choose", x.form.dtype, *parts, detail=tuple(ends), place=at[axis])

    def _fold(self, x: Expression, at: tuple[Place, ...]) -> Term:
        (values,), (operation, axes) = x.args, x.detail
        shape = values.form.shape
        extents = tuple(shape[k] for k in axes)
        counter = self._term("counter", INT32, detail=(prod(extents), len(self._terms)))
        inner, outer = iter(self._coordinates(self._value(counter), extents)), iter(at)
        index = tuple(next(inner if k in axes else outer) for k in range(len(shape)))
        body = self._element(values, index)
        return self._term("fold", x.form.dtype, counter, body, detail=operation)

    def _flat(self, at: Index, shape: Shape) -> Place:
        return at if isinstance(at, Place) else self._sum(0, at, dense_strides(shape))

    def _coordinates(self, at: Index, shape: Shape) -> tuple[Place, ...]:
        if not isinstance(at, Place):
            return at
        coordinates = [self._zero] * len(shape)
        first, *later = [k for k, extent in enumerate(shape) if extent != 1] or [-1]
        for axis in later[::-1]:
            flat = self._term("place", INT32, place=at)
            coordinates[axis] = self._value(self._term("rest", INT32, flat, detail=shape[axis]))
            at = self._value(self._term("quotient", INT32, flat, detail=shape[axis]))
        if first >= 0:
            coordinates[first] = at
        return tuple(coordinates)

    def _value(self, term: Term) -> Place:
        return Place(0, self._zero.strides, ((term, 1),))

    def _sum(self, offset: int, places: Sequence[Place], factors: Sequence[int]) -> Place:
        strides, extras = self._zero.strides, []
        for place, factor in zip(places, factors, strict=True):
            if place is not self._zero and factor:
                offset += place.offset * factor
                strides = tuple(a + b * factor for a, b in zip(strides, place.strides, strict=True))
                extras += [(term, step * factor) for term, step in place.extras]
        return Place(offset, strides, tuple(extras))


def _along_axes(view: Strided, shape: Shape, base: Shape) -> list[tuple[int, list[int]]] | None:
    """For each axis of `base`: where a view starts on it, and how far its own axes move along it.

    None if the view crosses from one axis into the next, as a flattening does.
    """
    if 0 in base:
        return None
    units = dense_strides(base)
    starts = [view.offset // unit % extent for unit, extent in zip(units, base, strict=True)]
    factors = [[0] * len(shape) for _ in base]
    lowest, highest = starts.copy(), starts.copy()
    for k, (extent, stride) in enumerate(zip(shape, view.strides, strict=True)):
        if extent != 1 and stride:
            axis = next(j for j, unit in enumerate(units) if unit <= abs(stride))
            factor = factors[axis][k] = stride // units[axis]
            (highest if factor > 0 else lowest)[axis] += (extent - 1) * factor
            if stride % units[axis] or lowest[axis] < 0 or highest[axis] >= base[axis]:
                return None
    return list(zip(starts, factors, strict=True))


class Dim(NamedTuple):
    """Axes that one coordinate runs through. `axis` is the last of them, if there is any."""

    extent: int
    axis: int | None

    def stride_in(self, place: Place) -> int:
        return 0 if self.axis is None else place.strides[self.axis]


def merge_axes(axes: Iterable[int], terms: Terms) -> list[Dim]:
    """Neighbouring axes that every place runs through as one save the kernel a division."""
    places = [term.place for term in terms.all if term.place]
    dims: list[Dim] = []
    for axis in axes:
        if (extent := terms.shape[axis]) == 1:
            continue
        if dims and all(dims[-1].stride_in(at) == extent * at.strides[axis] for at in places):
            extent *= dims.pop().extent
        dims.append(Dim(extent, axis))
    return dims or [Dim(1, None)]
