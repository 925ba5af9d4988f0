"""Evenly spaced values, and grids of them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from ..dtypes import supported, widened
from ..inputs import choice, to_count, to_shape
from ..primitives import asarray, elementwise, iota
from .arguments import INTP, PYTHON_SCALARS, check_layout, common_dtype, on_host, operand
from .borrowing import or_borrowed
from .joining import column_stack, concatenate, hstack, stack
from .positions import nonzero
from .shapes import broadcast_arrays, moveaxis


def arange(
    start: Any = None, stop: Any = None, step: Any = None, dtype: Any = None, *, device: Any = None
) -> DeviceArray:
    """Evenly spaced values from `start` up to `stop`. A bound on the GPU is waited for."""
    check_layout(None, device)
    if stop is None:
        start, stop = None, start
    if stop is None:
        raise TypeError("arange() requires stop to be specified")
    if type(stop) is int and 0 <= stop < 2**31 and start is step is dtype is None:
        return asarray(iota((stop,)), INTP)
    given = [0 if start is None else start, stop, 1 if step is None else step]
    start, stop, step = bounds = on_host(given, "arange")
    if dtype is None:
        dtype = np.result_type(np.intp, *(np.asarray(x).dtype for x in bounds))
    dtype = supported(np.dtype(dtype), "dtype")
    steps = (stop - start) / step
    if dtype.kind == "c" or (dtype.kind == "b" and steps > 2):
        raise NotImplementedError
    if not math.isfinite(steps):
        raise ValueError(f"arange from {start} to {stop} by {step} has no finite length")
    length = max(math.ceil(steps), 0)
    numbers = iota((length,))
    # NumPy converts the first two values, and goes on in steps of their difference.
    head = np.zeros(2, dtype)
    head[:length] = np.array([start, start + step][:length], dtype)
    first, second = head.astype(widened(dtype))
    if (first, second) == (0, 1) and not np.signbit(first):
        return asarray(numbers, dtype)
    with np.errstate(all="ignore"):
        result = asarray(numbers, widened(dtype)) * (second - first) + first
    if dtype.kind == "f":
        result = primitives.where(
            numbers < 2, primitives.where(numbers == 0, first, second), result
        )
    return asarray(result, dtype)


def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
    *,
    device: Any = None,
) -> Any:
    check_layout(None, device)
    num = to_count(num, "num")
    ends = [x if np.isscalar(x) else asarray(x) for x in (start, stop)]
    inexact = common_dtype(*ends, 1.0)
    start, stop = (inexact.type(x) if np.isscalar(x) else asarray(x, inexact) for x in ends)
    span, steps = stop - start, num - 1 if endpoint else num
    step = span / steps if steps > 0 else np.nan
    numbers = iota((num,) + (1,) * span.ndim)
    result = asarray(numbers, inexact) * (step if steps > 0 else span) + start
    if endpoint and num > 1:
        result = primitives.where(numbers == steps, stop, result)
    if dtype is not None:
        result = elementwise(np.floor, result) if np.dtype(dtype).kind in "iu" else result
        result = result.astype(dtype, copy=False)
    result = moveaxis(result, 0, axis) if axis else result
    return (result, step) if retstep else result


def logspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    base: Any = 10.0,
    dtype: Any = None,
    axis: int = 0,
) -> DeviceArray:
    if np.ndim(base):
        raise NotImplementedError
    powers = elementwise(np.power, base, linspace(start, stop, num, endpoint, axis=axis))
    return asarray(powers, dtype)


def _on_axes(vectors: list[DeviceArray]) -> list[DeviceArray]:
    """Each vector as a view along an axis of its own."""
    ones = (1,) * len(vectors)
    return [x.reshape(*ones[:k], x.size, *ones[k + 1 :]) for k, x in enumerate(vectors)]


def meshgrid(
    *xi: Any, copy: bool = True, sparse: bool = False, indexing: str = "xy"
) -> tuple[DeviceArray, ...]:
    grids = _on_axes(list(map(asarray, xi)))
    if choice(indexing, "indexing", ("xy", "ij")) == "xy" and len(xi) > 1:
        grids = [grid.swapaxes(0, 1) for grid in grids]
    spread = grids if sparse else broadcast_arrays(*grids)
    return tuple(map(primitives.copy, spread) if copy else spread)


def indices(dimensions: Any, dtype: Any = int, sparse: bool = False) -> Any:
    shape = to_shape(dimensions)
    if sparse:
        return tuple(_on_axes([iota((n,)).astype(dtype) for n in shape]))
    if not shape:
        return primitives.full((0,), 0, np.dtype(dtype))
    return stack([iota(shape, k).astype(dtype) for k in range(len(shape))])


def fromfunction(
    function: Callable[..., Any], shape: Any, *, dtype: Any = float, **kwargs: Any
) -> Any:
    shape = to_shape(shape)
    return function(*(iota(shape, k).astype(dtype) for k in range(len(shape))), **kwargs)


def apply_along_axis(
    func1d: Callable[..., Any], axis: int, arr: Any, *args: Any, **kwargs: Any
) -> DeviceArray:
    """The first line's result gives the dtype and the shape, which takes the place of `axis`."""
    lines = moveaxis(arr, axis, -1)
    outer, axis = lines.shape[:-1], axis % lines.ndim
    if 0 in outer:
        raise ValueError("Cannot apply_along_axis when any iteration dimensions are 0")
    for position in np.ndindex(outer):
        value = func1d(lines[position], *args, **kwargs)
        if not any(position):
            value = asarray(value)
            results = primitives.full(outer + value.shape, 0, value.dtype)
        results[position] = value
    inner = range(len(outer), results.ndim)
    return moveaxis(results, inner, range(axis, axis + len(inner)))


def ix_(*args: Any) -> tuple[DeviceArray, ...]:
    vectors = [asarray(x, np.intp if isinstance(x, list | tuple) and not x else None) for x in args]
    if any(x.ndim != 1 for x in vectors):
        raise ValueError("Cross index must be 1 dimensional")
    return tuple(_on_axes([nonzero(x)[0] if x.dtype.kind == "b" else x for x in vectors]))


class _Indexed:
    """A function that takes its argument in brackets."""

    def __init__(self, name: str, function: Callable[[Any], Any]) -> None:
        self._function = or_borrowed(name, function, getattr(np, name).__getitem__)

    def __getitem__(self, key: Any) -> Any:
        return self._function(key)


def _grid_vectors(slices: tuple[slice, ...]) -> list[DeviceArray]:
    """A slice whose step is imaginary has that many values, and includes its stop."""
    dtype, axes = np.result_type(0), []
    for piece in slices:
        start, stop, step = on_host([piece.start or 0, piece.stop, piece.step or 1], "a grid")
        if np.iscomplexobj(step):
            length = int(abs(step))
            step = (stop - start) / max(length - 1.0, 1.0)
        else:
            length = max(math.ceil((stop - start) / step), 0)
        dtype = np.result_type(dtype, start, stop, step)
        axes.append((length, start, step))
    return [asarray(iota((length,)), dtype) * step + start for length, start, step in axes]


def _ogrid(key: Any) -> Any:
    if not isinstance(key, slice):
        return tuple(_on_axes(_grid_vectors(key)))
    if np.iscomplexobj(key.step):
        return _grid_vectors((key,))[0]
    return arange(key.start or 0, key.stop, key.step)


def _mgrid(key: Any) -> Any:
    return _ogrid(key) if isinstance(key, slice) else stack(broadcast_arrays(*_ogrid(key)))


def _pieces(key: Any) -> list[DeviceArray]:
    """What `r_` and `c_` join. Their directives, which are strings, are left to NumPy."""
    pieces = []
    for item in key if isinstance(key, tuple) else (key,):
        if isinstance(item, slice) and np.iscomplexobj(item.step):
            pieces.append(linspace(item.start or 0, item.stop, int(abs(item.step))))
        else:
            pieces.append(_ogrid(item) if isinstance(item, slice) else operand(item))
    dtype = common_dtype(*pieces)
    return [asarray([x] if type(x) in PYTHON_SCALARS else x, dtype) for x in pieces]


def _rows_joined(key: Any) -> DeviceArray:
    pieces = _pieces(key)
    return hstack(pieces) if pieces[0].ndim < 2 else concatenate(pieces)


def _columns_joined(key: Any) -> DeviceArray:
    pieces = _pieces(key)
    return column_stack(pieces) if pieces[0].ndim < 3 else concatenate(pieces, -1)


ogrid, mgrid = _Indexed("ogrid", _ogrid), _Indexed("mgrid", _mgrid)
r_, c_ = _Indexed("r_", _rows_joined), _Indexed("c_", _columns_joined)
