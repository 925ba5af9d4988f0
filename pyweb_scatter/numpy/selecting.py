"""Choosing elements along an axis, and the distinct ones."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ..array import DeviceArray
from ..array.base import assigned_operand, holds_arrays
from ..array.indexing import without_leading_ones
from ..array.reductions import INTP
from ..ops import scatter_elements
from ..planner.forms import check_count
from ..runtime import views
from ..runtime.arithmetic import sort_key
from ..runtime.lookups import Index
from ..runtime.operands import index_operand
from ..runtime.selections import Selection
from .creation import arange, empty, full
from .destinations import destination
from .elementwise import where
from .shapes import roll

__all__ = ["put_along_axis", "take_along_axis", "unique"]


def take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> DeviceArray:
    """For each line of `arr` along `axis`, the elements at that line's `indices`."""
    return DeviceArray(_along_axis(DeviceArray._of(arr, "arr"), indices, axis).gather())


def put_along_axis(arr: Any, indices: Any, values: Any, axis: int | None) -> None:
    """Sets what `take_along_axis` would take. The last duplicate wins."""
    with destination(arr, "arr") as target:
        target._writable("arr")
        whole = target.reshape(-1) if axis is None else target
        selection = _along_axis(whole, indices, axis)
        updates = assigned_operand(values, target.dtype, "values")
        selection.scatter(without_leading_ones(updates, whole.ndim))
        if whole._live().storage is not target._live().storage:  # Flattening made a copy.
            target[...] = whole.reshape(target.shape)


def _along_axis(arr: DeviceArray, indices: Any, axis: int | None) -> Selection:
    if axis is None:
        arr, axis = arr.reshape(-1), 0
    x, axis = arr._usable(), normalize_axis_index(axis, arr.ndim)
    try:
        picks = index_operand(
            DeviceArray._of(indices, "indices") if holds_arrays(indices) else indices, "indices"
        )
    except TypeError as error:
        raise IndexError(str(error)) from None
    if len(picks.form.shape) != arr.ndim:
        raise ValueError(f"indices has shape {picks.form.shape}; expected {arr.ndim} dimensions")
    extents, strides = list(x.form.shape), list(x.form.strides)
    size, stride = extents[axis], strides[axis]
    extents[axis], strides[axis] = 1, 0
    try:
        shape = np.broadcast_shapes(tuple(extents), picks.form.shape)
    except ValueError:
        raise IndexError(
            f"indices has shape {picks.form.shape}; expected it to broadcast with {arr.shape}, "
            f"the shape of arr, except on axis {axis}"
        ) from None
    check_count("the selection", shape)
    source = views.broadcast(views.restride(x, tuple(extents), tuple(strides)), shape)
    return Selection(source, [Index(picks, size, stride, axis if source.form.size else None)], 0)


def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: None = None,
    *,
    size: int | None = None,
    fill_value: Any = None,
) -> Any:
    """The distinct values of the flattened array, in order. All NaNs count as one.

    It waits for their number, unless `size` gives the result's length. Then further values are
    left out, and missing ones are `fill_value` or the least value, with an index and count of 0.
    """
    x = DeviceArray._of(ar, "ar")
    if axis is not None and not (x.ndim == 1 and axis in (0, -1)):
        raise TypeError(f"axis is {axis}; unique on the GPU takes only the flattened array")
    flat = x.reshape(-1)
    order = flat._order()
    keys = DeviceArray(sort_key(flat._rows(order)._usable())).copy()
    is_first = (keys != roll(keys, 1)) | (arange(x.size, dtype=np.int32) == 0)
    if return_inverse:  # The GPU has this to do while Python waits for the count.
        ranks = is_first.cumsum(dtype=INTP) - 1
        inverse = scatter_elements(
            empty(x.size, INTP), order, ranks, out_of_bounds="ignore", unique_indices=True
        )
    # One more than `size`, to see where the last run ends.
    bounds, count = is_first._true_positions("unique", None if size is None else size + 1)
    bounds = bounds._padded(count, x.size)
    starts = bounds if size is None else bounds[:size]

    if not x.size:  # Padding must come from somewhere.
        flat, order = full(1, 0, x.dtype), full(1, 0, np.int32)
    firsts = order._rows(starts if size is None else starts.clip(max=len(order) - 1))
    if size is not None and fill_value is None:
        fill_value = flat._rows(order[0])
    results = [flat._rows(firsts)._padded(count, fill_value)]
    if return_index:
        results.append(firsts.astype(INTP)._padded(count, 0))
    if return_inverse:
        results.append(inverse.reshape(x.shape))
    if return_counts:
        ends = where(arange(len(bounds)) + 1 < len(bounds), roll(bounds, -1), x.size)
        results.append((ends[:size] - starts).astype(INTP))
    return results[0] if len(results) == 1 else tuple(results)
