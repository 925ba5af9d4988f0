"""Views of an array: under another shape, with its axes rearranged, or in pieces."""

import operator
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .. import primitives
from ..array import DeviceArray
from ..inputs import to_shape
from ..primitives import asarray
from .arguments import Axes, on_host, stand_in

_ANY = -(2**31)
"""The least that `to_shape` is to allow, where the numbers may be negative."""
_ALL, _BACKWARDS = slice(None), slice(None, None, -1)


def reshape(a: Any, /, shape: Any, order: Any = "C", *, copy: bool | None = None) -> Any:
    x, dims = asarray(a), to_shape(shape, _ANY)
    if dims and min(dims) < -1:  # NumPy takes any negative extent for the unknown one.
        dims = tuple(max(n, -1) for n in dims)
    if order != "C" and _is_fortran(x, order):
        return primitives.reshape(x.T, dims[::-1], copy).T
    return primitives.reshape(x, dims, copy)


def ravel(a: Any, order: Any = "C") -> DeviceArray:
    """A view if the elements lie in order, and else a copy."""
    x = asarray(a)
    if order == "K":
        x = transpose(x, sorted(range(x.ndim), key=lambda k: -abs(x.strides[k])))
    elif order != "C" and _is_fortran(x, order):
        x = x.T
    return primitives.reshape(x if x.flags.c_contiguous else primitives.copy(x), (x.size,))


def _is_fortran(x: DeviceArray, order: Any) -> bool:
    np.empty(0).reshape(0, order=order)  # NumPy checks it.
    return order in ("F", "f") or (order in ("A", "a") and x.flags.fnc)


def transpose(a: Any, axes: Any = None) -> DeviceArray:
    x = asarray(a)
    if axes is None:
        return primitives.transpose(x, range(x.ndim)[::-1])
    order = to_shape(axes, _ANY)
    if len(order) != x.ndim:
        raise ValueError(f"axes is {axes}; expected an order for {x.ndim} axes")
    return primitives.transpose(x, normalize_axis_tuple(order, x.ndim))


permute_dims = transpose


def matrix_transpose(x: Any, /) -> DeviceArray:
    return swapaxes(x, -1, -2)


def swapaxes(a: Any, axis1: int, axis2: int) -> DeviceArray:
    x = asarray(a)
    order = list(range(x.ndim))
    i, j = normalize_axis_index(axis1, x.ndim), normalize_axis_index(axis2, x.ndim)
    order[i], order[j] = j, i
    return primitives.transpose(x, tuple(order))


def moveaxis(a: Any, source: Any, destination: Any) -> DeviceArray:
    x = asarray(a)
    sources = normalize_axis_tuple(source, x.ndim, "source")
    places = normalize_axis_tuple(destination, x.ndim, "destination")
    order = [k for k in range(x.ndim) if k not in sources]
    for place, k in sorted(zip(places, sources, strict=True)):
        order.insert(place, k)
    return primitives.transpose(x, tuple(order))


def rollaxis(a: Any, axis: int, start: int = 0) -> DeviceArray:
    x = asarray(a)
    order = np.rollaxis(np.empty(range(x.ndim)), axis, start).shape  # Each extent is its axis.
    return primitives.transpose(x, order)


def squeeze(a: Any, axis: Axes = None) -> DeviceArray:
    x = asarray(a)
    return primitives.reshape(x, stand_in(x).squeeze(axis).shape)


def expand_dims(a: Any, axis: Any) -> DeviceArray:
    x = asarray(a)
    if type(axis) is int:
        k = normalize_axis_index(axis, x.ndim + 1)
        return x[(_ALL,) * k + (None,)]
    return primitives.reshape(x, np.expand_dims(stand_in(x), axis).shape)


def _at_least(ndim: int, arrays: tuple[Any, ...]) -> Any:
    keys = {(0, 1): None, (0, 2): (None, None), (1, 2): None, (0, 3): (None,) * 3}
    keys |= {(1, 3): (None, _ALL, None), (2, 3): (..., None)}  # type: ignore[dict-item]
    results = tuple(x if x.ndim >= ndim else x[keys[x.ndim, ndim]] for x in map(asarray, arrays))
    return results[0] if len(results) == 1 else results


def atleast_1d(*arys: Any) -> Any:
    return _at_least(1, arys)


def atleast_2d(*arys: Any) -> Any:
    return _at_least(2, arys)


def atleast_3d(*arys: Any) -> Any:
    return _at_least(3, arys)


def broadcast_to(array: Any, shape: Any, subok: bool = False) -> DeviceArray:
    """A view, which cannot be written to."""
    return primitives.broadcast_to(array, to_shape(shape))


def broadcast_arrays(*args: Any, subok: bool = False) -> tuple[DeviceArray, ...]:
    arrays = list(map(asarray, args))
    shape = np.broadcast_shapes(*(x.shape for x in arrays))
    return tuple(x if x.shape == shape else primitives.broadcast_to(x, shape) for x in arrays)


def flip(m: Any, axis: Any = None) -> DeviceArray:
    x = asarray(m)
    axes = range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim)
    return x[tuple(_BACKWARDS if k in axes else _ALL for k in range(x.ndim))]


def flipud(m: Any) -> DeviceArray:
    return flip(m, 0)


def fliplr(m: Any) -> DeviceArray:
    return flip(m, 1)


def rot90(m: Any, k: int = 1, axes: Any = (0, 1)) -> DeviceArray:
    x, turns = asarray(m), operator.index(k) % 4
    first, second = normalize_axis_tuple(axes, x.ndim)
    flipped = flip(x, [(), second, (first, second), first][turns])
    return swapaxes(flipped, first, second) if turns % 2 else flipped


def diagonal(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> DeviceArray:
    """A view, which cannot be written to."""
    x = asarray(a)
    shape = stand_in(x).diagonal(offset, axis1, axis2).shape
    *others, down, across = moveaxis(x, (axis1, axis2), (-2, -1)).strides
    offset = operator.index(offset) if shape[-1] else 0
    start = offset * across if offset > 0 else -offset * down
    return primitives.strided(x, shape, (*others, down + across), start, writeable=False)


def as_strided(
    x: Any, shape: Any = None, strides: Any = None, subok: bool = False, writeable: bool = True
) -> DeviceArray:
    array = asarray(x)
    shape = array.shape if shape is None else to_shape(shape)
    if strides is None:
        is_packed = array.flags.c_contiguous
        packed = [*accumulate(shape[::-1], operator.mul, initial=array.itemsize)][-2::-1]
        strides = packed if is_packed else array.strides
    return primitives.strided(array, shape, to_shape(strides, _ANY), 0, writeable)


def sliding_window_view(
    x: Any, window_shape: Any, axis: Any = None, *, subok: bool = False, writeable: bool = False
) -> DeviceArray:
    array = asarray(x)
    window = to_shape(window_shape)
    shape = np.lib.stride_tricks.sliding_window_view(stand_in(array), window, axis).shape
    axes = range(array.ndim) if axis is None else to_shape(axis, _ANY)
    strides = array.strides + tuple(array.strides[k] for k in axes)
    return primitives.strided(array, shape, strides, 0, writeable)


def array_split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[DeviceArray]:
    x, cuts = asarray(ary), on_host(indices_or_sections, "splitting")
    length = x.shape[axis]
    if not np.ndim(cuts):
        if cuts <= 0:
            raise ValueError("number sections must be larger than 0.")
        each, extra = divmod(length, int(cuts))
        cuts = [k * each + min(k, extra) for k in range(1, int(cuts))]
    before = (_ALL,) * normalize_axis_index(axis, x.ndim)
    return [x[(*before, slice(*ends))] for ends in pairwise([0, *cuts, length])]


def split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[DeviceArray]:
    x, cuts = asarray(ary), on_host(indices_or_sections, "splitting")
    if not np.ndim(cuts) and x.shape[axis] % cuts:
        raise ValueError("array split does not result in an equal division")
    return array_split(x, cuts, axis)


def _with_rank(ary: Any, ndim: int, name: str) -> DeviceArray:
    x = asarray(ary)
    if x.ndim < ndim:
        raise ValueError(f"{name} only works on arrays of {ndim} or more dimensions")
    return x


def hsplit(ary: Any, indices_or_sections: Any) -> list[DeviceArray]:
    x = _with_rank(ary, 1, "hsplit")
    return split(x, indices_or_sections, min(x.ndim - 1, 1))


def vsplit(ary: Any, indices_or_sections: Any) -> list[DeviceArray]:
    return split(_with_rank(ary, 2, "vsplit"), indices_or_sections, 0)


def dsplit(ary: Any, indices_or_sections: Any) -> list[DeviceArray]:
    return split(_with_rank(ary, 3, "dsplit"), indices_or_sections, 2)


def unstack(x: Any, /, *, axis: int = 0) -> tuple[DeviceArray, ...]:
    return tuple(moveaxis(_with_rank(x, 1, "unstack"), axis, 0))
