"""Differences between neighbours and between arrays, and sums over a sliding window."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .. import primitives
from ..array import DeviceArray
from ..inputs import choice, to_count
from .arguments import FLOAT64, Axes, common_dtype, is_on_gpu, operand, where_it_is
from .elementwise import isclose
from .joining import concatenate
from .products import sum_of_products
from .shapes import atleast_1d, ravel, swapaxes

_MOST_TERMS = 2**30
"""The products of one pass of a correlation. They are never stored, but an int32 counts them."""


def diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    x = primitives.asarray(a)
    if not to_count(n, "n"):
        return x
    if not x.ndim:
        raise ValueError("diff requires input that is at least one dimensional")
    axis = normalize_axis_index(axis, x.ndim)
    if prepend is not None or append is not None:
        slab = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
        parts = [primitives.asarray(part) for part in (prepend, x, append) if part is not None]
        x = concatenate([p if p.ndim else primitives.broadcast_to(p, slab) for p in parts], axis)
    minus = np.not_equal if x.dtype.kind == "b" else np.subtract
    for _ in range(n):
        x = primitives.elementwise(minus, _cut(x, axis, 1, None), _cut(x, axis, None, -1))
    return x


def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> DeviceArray:
    x = ravel(ary)
    parts = [ravel(part) for part in (to_begin, x[1:] - x[:-1], to_end) if part is not None]
    return concatenate(parts, dtype=x.dtype)


def unwrap(p: Any, discont: Any = None, axis: int = -1, *, period: Any = 2 * np.pi) -> DeviceArray:
    x = primitives.asarray(p)
    x = primitives.asarray(x, common_dtype(x, operand(period)))
    if x.dtype.kind != "f":
        raise NotImplementedError
    half, steps, axis = period / 2, diff(x, axis=axis), axis % x.ndim
    wrapped = (steps + half) % period - half
    wrapped = primitives.where((wrapped == -half) & (steps > 0), half, wrapped)
    jumps = primitives.where(
        abs(steps) < (half if discont is None else discont), 0, wrapped - steps
    )
    return concatenate([_cut(x, axis, 0, 1), _cut(x, axis, 1, None) + jumps.cumsum(axis)], axis)


def gradient(f: Any, *varargs: Any, axis: Axes = None, edge_order: int = 1) -> Any:
    x = primitives.asarray(f)
    axes = range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim)
    spacings = [s if type(s) in (int, float) else where_it_is(s) for s in varargs or [1.0]]
    if len(spacings) == 1 and not getattr(spacings[0], "ndim", 0):
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError("invalid number of arguments")
    if edge_order > 2:
        raise ValueError("'edge_order' greater than 2 not supported")
    x = primitives.asarray(x, FLOAT64) if x.dtype.kind in "iu" else x
    slopes = [
        swapaxes(_slopes(swapaxes(x, k, -1), spacing, edge_order), k, -1)
        for k, spacing in zip(axes, spacings, strict=True)
    ]
    return slopes[0] if len(slopes) == 1 else tuple(slopes)


def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Any:
    y = primitives.asarray(y)
    k = normalize_axis_index(axis, y.ndim)
    if x is not None:
        x = primitives.asarray(x)
        dx = diff(x).reshape(-1, *[1] * (y.ndim - 1 - k)) if x.ndim == 1 else diff(x, axis=axis)
    return (dx * (_cut(y, k, 1, None) + _cut(y, k, None, -1)) / 2.0).sum(axis)


def convolve(a: Any, v: Any, mode: str = "full") -> DeviceArray:
    a, v = atleast_1d(a), atleast_1d(v)
    longer, shorter = (v, a) if len(v) > len(a) else (a, v)
    return _slide(longer, shorter[::-1], mode)


def correlate(a: Any, v: Any, mode: str = "valid") -> Any:
    a, v = primitives.asarray(a), primitives.asarray(v).conj()
    return _slide(v, a, mode)[::-1] if v.size > a.size else _slide(a, v, mode)


def allclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> bool:
    """A Python bool, so it waits. `isclose(a, b).all()` does not."""
    if not is_on_gpu([a, b, rtol, atol]):
        return np.allclose(a, b, rtol, atol, equal_nan)
    return _all(isclose(operand(a), operand(b), rtol, atol, equal_nan), "allclose")


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    """A Python bool, so it waits. `(a1 == a2).all()` does not."""
    if not is_on_gpu([a1, a2]):
        return np.array_equal(a1, a2, equal_nan)
    a, b = primitives.asarray(a1), primitives.asarray(a2)
    if a.shape != b.shape:
        return False
    return _all((a == b) | (np.isnan(a) & np.isnan(b)) if equal_nan else a == b, "array_equal")


def _all(agrees: Any, what: str) -> bool:
    return bool(primitives.read(agrees.all(), what, "give it `await x.numpy()` in place of x"))


def _cut(x: DeviceArray, axis: int, start: int | None, stop: int | None) -> Any:
    return x[(*[slice(None)] * axis, slice(start, stop))]


def _slopes(y: DeviceArray, spacing: Any, edge_order: int) -> DeviceArray:
    """Along the last axis. `spacing` is one step, or a coordinate for each value."""
    if y.shape[-1] < edge_order + 1:
        raise ValueError(f"an axis has {y.shape[-1]} values; expected edge_order + 1 or more")
    before, here, after = y[..., :-2], y[..., 1:-1], y[..., 2:]
    if not getattr(spacing, "ndim", 0):
        first = second = last_but_one = last = spacing
        inside = (after - before) / (2.0 * spacing)
    elif spacing.shape == y.shape[-1:]:
        spacing = spacing.astype(FLOAT64) if spacing.dtype.kind in "iu" else spacing
        steps = spacing[1:] - spacing[:-1]
        first, second, last_but_one, last = steps[:1], steps[1:2], steps[-2:-1], steps[-1:]
        g, h = steps[:-1], steps[1:]
        uneven = (h - g) / (g * h) * here - h / (g * (g + h)) * before + g / (h * (g + h)) * after
        inside = primitives.where((steps == first).all(), (after - before) / (g + h), uneven)
    else:
        raise ValueError(f"a spacing has shape {spacing.shape}; expected () or {y.shape[-1:]}")
    start = _edge_slope(y, first, second, edge_order)
    end = -_edge_slope(y[..., ::-1], last, last_but_one, edge_order)
    return concatenate([start, inside, end], -1, dtype=y.dtype)


def _edge_slope(y: DeviceArray, g: Any, h: Any, order: int) -> Any:
    """At the first value, of the line or parabola through the first few, `g` and `h` apart."""
    slope = (y[..., 1:2] - y[..., :1]) / g
    if order == 1:
        return slope
    return slope - ((y[..., 2:3] - y[..., 1:2]) / h - slope) * (g / (g + h))


def _slide(x: DeviceArray, taps: DeviceArray, mode: str) -> DeviceArray:
    """The sum of products for each place of `taps` along `x`, which is no shorter."""
    if x.ndim != 1 or taps.ndim != 1 or not taps.size:
        raise ValueError(f"got shapes {x.shape} and {taps.shape}; expected vectors with values")
    if not isinstance(mode, str):
        raise NotImplementedError
    n, m = len(x), len(taps)
    overhang, length = {"valid": (0, n - m + 1), "same": (m // 2, n), "full": (m - 1, n + m - 1)}[
        choice(mode, "mode", ("valid", "same", "full"))
    ]
    sums, rows = [], max(_MOST_TERMS // m, 1)
    for start in range(0, length, rows):
        places = primitives.iota((min(rows, length - start), 1)) + (start - overhang)
        places = places + primitives.iota((m,))
        nearest = places.clip(0, n - 1)
        # Both factors are zero past the ends, lest an infinite one there make a NaN.
        values, weights = (
            primitives.where(places == nearest, factor, False)
            for factor in (primitives.take(x, nearest, 0), taps)
        )
        sums.append(sum_of_products(values, weights, (1,)))
    return concatenate(sums)
