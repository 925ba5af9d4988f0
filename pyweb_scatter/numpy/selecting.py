"""Choosing elements along an axis, and the distinct ones."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ..array import DeviceArray
from ..array.base import assigned_operand, holds_arrays
from ..array.indexing import without_leading_ones
from ..array.reductions import INTP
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
    size, stride, extents[axis] = extents[axis], strides[axis], 1
    try:
        shape = np.broadcast_shapes(tuple(extents), picks.form.shape)
    except ValueError:
        raise IndexError(
            f"indices has shape {picks.form.shape}; expected it to broadcast with {arr.shape}, "
            f"the shape of arr, except on axis {axis}"
        ) from None
    check_count("the selection", shape)
    source = views.broadcast(views.restride(x, tuple(extents), tuple(strides)), shape)
    source = views.restride(
        source, shape, tuple(0 if k == axis else s for k, s in enumerate(source.form.strides))
    )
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
    order = flat._flat_order()
    ascending = flat._rows(order).copy()
    keys = DeviceArray(sort_key(ascending._usable()))
    is_first = (keys != roll(keys, 1)) | (arange(x.size, dtype=np.int32) == 0)
    ranks = is_first.cumsum(dtype=np.int32) - 1 if return_inverse else None
    # One more than `size`, to see where the last run ends.
    starts, count = is_first._true_positions("unique", None if size is None else size + 1)
    starts = starts._padded(count, x.size)
    ends = where(arange(len(starts)) + 1 < len(starts), roll(starts, -1), x.size)
    if size is not None:
        starts, ends = starts[:size], ends[:size]

    if not x.size:
        ascending, order = full(1, 0, x.dtype), full(1, 0, np.int32)
    least = ascending[0] if fill_value is None else fill_value
    inside = starts if size is None else starts.clip(max=len(order) - 1)
    results = [ascending._rows(inside)._padded(count, least)]
    if return_index:
        results.append(order._rows(inside).astype(INTP)._padded(count, 0))
    if ranks is not None:
        inverse = empty(x.size, INTP)
        slots = Index(order[: x.size]._usable(), x.size, 1)
        everywhere = views.restride(inverse._usable(), inverse.shape, (0,))
        Selection(everywhere, [slots], 0).scatter(ranks.astype(INTP)._usable(), unique=True)
        results.append(inverse.reshape(x.shape).astype(INTP))
    if return_counts:
        results.append((ends - starts).astype(INTP))
    return results[0] if len(results) == 1 else tuple(results)
