"""Counting by id and by bin."""

import operator
from typing import Any

import numpy as np

from .. import calls, inputs
from ..array import DeviceArray
from ..array.base import holds_arrays, operand_of
from ..array.reductions import INTP
from ..errors import INFINITE_RANGE, UNSORTED_BINS
from ..planner.address import lookup_of
from ..planner.layout import take
from ..runtime.arithmetic import cast
from ..runtime.lookups import unless
from ..runtime.operands import host_array
from ..runtime.values import INT32, Operand, scalar
from .creation import arange, array, asarray
from .elementwise import where

__all__ = ["bincount", "histogram", "histogram2d"]

_FLOAT64 = np.dtype(np.float64)


def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> DeviceArray:
    """How often each id occurs, or the sum of its `weights` in float64.

    With ids on the GPU, `minlength` is the result's length, and an id that is negative or not
    under it is an IndexError. Without `minlength`, it waits for the largest id.
    """
    ids = operand_of(np.empty(0, INTP) if isinstance(x, (list, tuple)) and not x else x, "x")
    if len(ids.form.shape) != 1:
        raise ValueError(f"x has shape {ids.form.shape}; expected one dimension")
    if ids.form.dtype.kind not in "biu":
        raise TypeError(f"x has dtype {ids.form.dtype}; expected an integer dtype")
    values = None if weights is None else operand_of(weights, "weights")
    if values and values.form.shape != ids.form.shape:
        raise ValueError(f"weights has shape {values.form.shape}; expected {ids.form.shape}")
    if not ids.form.size and np.bincount(np.empty(0, INTP), np.empty(0)).dtype == INTP:
        values = None  # Some versions of NumPy give integers then.
    length = inputs.to_count(minlength, "minlength")
    known = host_array(ids)
    if ids.form.size and (known is not None or not length):
        if known is None:
            ends = array([DeviceArray(ids).min(), DeviceArray(ids).max()])
            known = ends._wait("bincount", "pass minlength=, the result's length")
        if known.min() < 0:
            raise ValueError(f"x has the id {known.min()}; expected none that is negative")
        length = max(length, int(known.max()) + 1)
    return _count(cast(ids, INTP) if ids.form.dtype.kind == "b" else ids, values, length, True)


def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[DeviceArray, DeviceArray]:
    """How many of `a` fall in each bin, and the bins' edges. It never waits.

    `bins` is their number or their edges.
    """
    x = _real(a, "a")
    x = x.astype(np.uint8) if x.dtype.kind == "b" else x
    if weights is not None:
        weights = _real(weights, "weights")
        if weights.shape != x.shape:
            raise ValueError(f"weights has shape {weights.shape}; expected {x.shape}, as a has")
    if _is_count(bins) and (range is not None or not x.size) and not holds_arrays(range):
        edges = asarray(np.histogram_bin_edges(np.empty(0, x.dtype), bins, range))
    else:
        edges = _edges(x, bins, range)
    values = None if weights is None else weights._usable()
    counts = _count(_bin_of(x, edges)._usable(), values, len(edges) - 1)
    if weights is not None:
        counts = counts.astype(weights.dtype, copy=False)
    if density:
        return counts / _widths(edges).astype(_FLOAT64) / counts.sum(), edges
    return counts, edges


def histogram2d(
    x: Any,
    y: Any,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: Any = None,
) -> tuple[DeviceArray, DeviceArray, DeviceArray]:
    """How many points fall in each cell, in float64, and the edges on each axis. It never waits.

    `bins` is a number or edges for both axes, or a pair of those.
    """
    x, y = _real(x, "x"), _real(y, "y")
    weights = None if weights is None else _real(weights, "weights")
    if x.ndim != 1 or y.shape != x.shape or (weights is not None and weights.shape != x.shape):
        raise ValueError("x, y and weights must have one dimension, and the same length")
    dtype = np.promote_types(x.dtype, y.dtype)
    x, y = x.astype(dtype, copy=False), y.astype(dtype, copy=False)
    x_bins, y_bins = (bins, bins) if _is_count(bins) or len(bins) != 2 else bins
    x_range, y_range = (None, None) if range is None else range
    x_edges, y_edges = _edges_2d(x, x_bins, x_range), _edges_2d(y, y_bins, y_range)
    shape = len(x_edges) - 1, len(y_edges) - 1
    i, j = _bin_of(x, x_edges), _bin_of(y, y_edges)
    cells = where((i < 0) | (j < 0), -1, i * shape[1] + j)
    counts = _count(
        cells._usable(), None if weights is None else weights._usable(), shape[0] * shape[1]
    )
    counts = counts.astype(_FLOAT64).reshape(shape)
    if density:
        counts = counts / _widths(x_edges)[:, None] / _widths(y_edges) / counts.sum()
    return counts, x_edges, y_edges


def _count(ids: Operand, weights: Operand | None, length: int, strict: bool = False) -> DeviceArray:
    """Unless `strict`, ids out of range are left out."""
    if weights and weights.form.dtype.kind == "c":
        raise TypeError(f"weights has dtype {weights.form.dtype}; expected a real dtype")
    values = cast(weights, _FLOAT64) if weights else scalar(1, INT32)
    lookup = lookup_of(take((length,), ids.form.shape, 0), strict, False)
    totals = calls.reduce_by_id((length,), lookup, {"x": ids, "weights": values}, None)
    return totals if weights else totals.astype(INTP, copy=False)


def _real(value: Any, name: str) -> DeviceArray:
    x = DeviceArray._of(value, name)
    if x.dtype.kind == "c":
        raise TypeError(f"{name} has dtype {x.dtype}; expected a real dtype")
    return x


def _is_count(bins: Any) -> bool:
    if isinstance(bins, str):
        raise TypeError(f"bins is {bins!r}; on the GPU, expected a number of bins or their edges")
    return not isinstance(bins, list | tuple) and np.ndim(bins) == 0


def _edges_2d(x: DeviceArray, bins: Any, ends: Any) -> DeviceArray:
    if _is_count(bins) and (ends is not None or not x.size) and not holds_arrays(ends):
        return asarray(np.histogramdd(np.empty((0, 1)), [bins], [ends])[1][0])
    return _edges(x, bins, ends)


def _edges(x: DeviceArray, bins: Any, ends: Any) -> DeviceArray:
    """The edges that are given, or else those of equal bins between `ends` or the extremes."""
    if not _is_count(bins):
        edges = _real(bins, "bins")
        if edges.ndim != 1 or not edges.size:
            raise ValueError(f"bins has shape {edges.shape}; expected edges in one dimension")
        if not (isinstance(bins, DeviceArray) or holds_arrays(bins)):
            return asarray(np.histogram_bin_edges([], bins))
        return _failing(edges[:-1] > edges[1:], UNSORTED_BINS, edges)
    count = operator.index(bins)
    if count < 1:
        raise ValueError(f"bins is {count}; expected 1 or more")
    dtype = x.dtype if x.dtype.kind == "f" else _FLOAT64
    low, high = (asarray(end, dtype) for end in ((x.min(), x.max()) if ends is None else ends))
    low, high = where(low == high, low - 0.5, low), where(low == high, high + 0.5, high)
    # As `numpy.linspace` computes them.
    steps = arange(count + 1)
    edges = where(steps == count, high, steps.astype(dtype) * ((high - low) / count) + low)
    is_sound = (abs(low) < np.inf) & (abs(high) < np.inf) & (low < high)
    return _failing(~is_sound, INFINITE_RANGE, edges).copy()


def _failing(fault: DeviceArray, code: int, x: DeviceArray) -> DeviceArray:
    return DeviceArray(unless(fault._usable(), code, x._usable()))


def _bin_of(x: DeviceArray, edges: DeviceArray) -> DeviceArray:
    """-1 outside the edges. The last bin includes its right edge."""
    bins = edges[:-1].searchsorted(x, "right") - 1
    inside: DeviceArray = where(x <= edges[-1], bins, -1)
    return inside


def _widths(edges: DeviceArray) -> DeviceArray:
    widths: DeviceArray = edges[1:] - edges[:-1]
    return widths
