"""Counting by id and by bin."""

import operator
from math import prod
from typing import Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from ..inputs import to_count
from .arguments import FLOAT64, INTP, flattened, is_on_gpu
from .searching import searchsorted


def bincount(
    x: Any, /, weights: Any = None, minlength: int = 0, *, length: int | None = None
) -> DeviceArray:
    """How often each id occurs, or the sum of its `weights` in float64.

    It waits for the range of the ids, unless that is known. With `length` it never waits: that is
    the result's length, and ids outside it are left out.
    """
    ids = primitives.asarray(np.empty(0, INTP) if isinstance(x, list | tuple) and not x else x)
    if ids.ndim != 1:
        raise ValueError(f"x has shape {ids.shape}; expected one dimension")
    if ids.dtype.kind not in "biu":
        raise TypeError(f"x has dtype {ids.dtype}; expected an integer dtype")
    if ids.dtype.kind == "b":
        ids = primitives.cast(ids, INTP)
    if weights is not None:
        weights = primitives.asarray(_real(weights, "weights"), FLOAT64)
        count = primitives.count(ids, (0,))
        if isinstance(count, int) and not count:  # NumPy may give integers then.
            weights = weights.astype(np.bincount(np.empty(0, INTP), np.empty(0)).dtype)
    if length is not None:
        return primitives.bincount(ids, weights, to_count(length, "length"), drop=True)
    return primitives.bincount(ids, weights, _length_for(ids, to_count(minlength, "minlength")))


def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[DeviceArray, DeviceArray]:
    x = _real(a, "a")
    edges = histogram_bin_edges(x, bins, range)
    if weights is None:
        counts = _count(_bin_of(x, edges), None, len(edges) - 1)
    else:
        weights = primitives.asarray(weights)
        counts = _count(_bin_of(x, edges), weights, len(edges) - 1).astype(weights.dtype)
    if density:
        counts = counts / (edges[1:] - edges[:-1]).astype(FLOAT64) / counts.sum()
    return counts, edges


def histogram_bin_edges(
    a: Any, bins: Any = 10, range: Any = None, weights: Any = None
) -> DeviceArray:
    x = _real(a, "a")
    if _needs_gpu(x, bins, range):
        return _edges(x, bins, range)
    return primitives.asarray(np.histogram_bin_edges(np.empty(0, x.dtype), bins, range))


def histogram2d(
    x: Any,
    y: Any,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: Any = None,
) -> tuple[DeviceArray, ...]:
    if _is_sequence(bins) and len(bins) not in (1, 2):
        bins = [bins, bins]
    counts, edges = histogramdd([x, y], bins, range, density, weights)
    return counts, *edges


def histogramdd(
    sample: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[DeviceArray, list[DeviceArray]]:
    columns = _coordinates(sample)
    bins = bins if _is_sequence(bins) else [bins] * len(columns)
    ranges = [None] * len(columns) if range is None else range
    if not len(bins) == len(ranges) == len(columns):
        raise ValueError(f"bins and range must have one entry for each of {len(columns)} axes")
    edges = list(map(_axis_edges, columns, bins, ranges))
    shape = tuple(len(each) - 1 for each in edges)
    cell = _bin_of(columns[0], edges[0])
    for x, each in zip(columns[1:], edges[1:], strict=True):
        place = _bin_of(x, each)
        cell = primitives.where((cell < 0) | (place < 0), -1, cell * (len(each) - 1) + place)
    weights = None if weights is None else _real(weights, "weights")
    counts = _count(cell, weights, prod(shape)).astype(FLOAT64, copy=False).reshape(shape)
    if density:
        total = counts.sum()
        for axis, each in enumerate(edges):
            counts = counts / (each[1:] - each[:-1])[(..., *[None] * (len(shape) - 1 - axis))]
        counts = counts / total
    return counts, edges


def _length_for(ids: DeviceArray, least: int) -> int:
    known = primitives.bounds(ids)
    if least and (not primitives.can_wait() or (known and known[0] >= 0 and known[1] < least)):
        return least
    low, high = primitives.extremes(ids, "bincount", "pass length=, the result's length") or (0, -1)
    if low < 0:
        raise ValueError(f"x has the id {low}; expected none that is negative")
    return max(least, high + 1)


def _count(bins: DeviceArray, weights: DeviceArray | None, length: int) -> DeviceArray:
    if weights is not None:
        if not primitives.have_one_shape(weights, bins):
            raise ValueError(f"weights has shape {weights.shape}; expected {bins.shape}")
        if weights.dtype.kind not in "iu":
            weights = primitives.asarray(weights, np.promote_types(weights.dtype, FLOAT64))
        weights = flattened(weights)
    return primitives.bincount(flattened(bins), weights, length, drop=True)


def _bin_of(x: DeviceArray, edges: DeviceArray) -> DeviceArray:
    """-1 outside the edges. The last bin includes its right edge."""
    return primitives.where(x <= edges[-1], searchsorted(edges[:-1], x, "right") - 1, -1)


def _real(value: Any, name: str) -> DeviceArray:
    x = primitives.asarray(value)
    if x.dtype.kind == "c":
        raise TypeError(f"{name} has dtype {x.dtype}; expected a real dtype")
    return primitives.cast(x, np.dtype(np.uint8)) if x.dtype.kind == "b" else x


def _coordinates(sample: Any) -> list[DeviceArray]:
    """An array for each axis, of one dtype. A matrix has a point in each row, a list an axis."""
    if isinstance(sample, list | tuple) and sample and _is_sequence(sample[0]):
        columns = [_real(column, "sample") for column in sample]
    else:
        points = _real(sample, "sample")
        columns = list(points.T) if points.ndim == 2 else [points]
    if not all(x.ndim == 1 and primitives.have_one_shape(x, columns[0]) for x in columns):
        raise ValueError("the coordinates must have one dimension, and the same length")
    dtype = np.result_type(*[column.dtype for column in columns])
    return [primitives.asarray(column, dtype) for column in columns]


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0


def _needs_gpu(x: DeviceArray, bins: Any, ends: Any) -> bool:
    """Whether the edges depend on values that are on the GPU."""
    if isinstance(bins, str):
        raise NotImplementedError
    if _is_sequence(bins):
        return is_on_gpu(bins)
    return bool(x.size) if ends is None else is_on_gpu(ends)


def _axis_edges(x: DeviceArray, bins: Any, ends: Any) -> DeviceArray:
    if _needs_gpu(x, bins, ends):
        return _edges(x, bins, ends)
    ends = None if _is_sequence(bins) else ends
    return primitives.asarray(np.histogramdd(np.empty((0, 1)), [bins], [ends])[1][0])


def _edges(x: DeviceArray, bins: Any, ends: Any) -> DeviceArray:
    """The edges that are given, or else those of equal bins between `ends` or the extremes."""
    if _is_sequence(bins):
        edges = _real(bins, "bins")
        if edges.ndim != 1 or not edges.size:
            raise ValueError(f"bins has shape {edges.shape}; expected edges in one dimension")
        message = "`bins` must increase monotonically, when an array"
        return primitives.require(~(edges[:-1] > edges[1:]), edges, message)
    count = operator.index(bins)
    if count < 1:
        raise ValueError(f"bins is {count}; expected 1 or more")
    ends = (x.min(), x.max()) if ends is None else ends
    dtype = np.result_type(x.dtype, *[getattr(end, "dtype", end) for end in ends], 1.0)
    low, high = (primitives.asarray(end, dtype) for end in ends)
    margin = primitives.cast(low == high, dtype) / 2
    low, high = low - margin, high + margin
    steps = primitives.iota((count + 1,))
    edges = primitives.cast(steps, dtype) * ((high - low) / count) + low  # As `linspace` does.
    edges = primitives.where(steps == count, high, edges)
    is_sound = np.isfinite(low) & np.isfinite(high) & (low < high)
    return primitives.require(
        is_sound, edges, "the histogram's range is not finite, or is reversed"
    )
