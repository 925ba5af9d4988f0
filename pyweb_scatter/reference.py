"""The operators in plain NumPy, on any Python: the oracle that the GPU is tested against.

Arguments are checked by the same code as on the GPU, but no addressing or arithmetic is shared.
Floats are reduced one by one in row-major order, so `deterministic` changes nothing here.
"""

import sys
from collections.abc import Mapping
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import inputs, onnx_names
from .dtypes import REDUCTIONS, Shape, check_reduction, reduced_dtype, supported
from .errors import out_of_range
from .planner import layout

Array: TypeAlias = NDArray[Any]


def scatter_nd(
    data: Any,
    indices: Any,
    updates: Any,
    *,
    reduction: str = "none",
    out_of_bounds: str = "raise",
    deterministic: bool = False,
    unique_indices: bool = False,
) -> Array:
    data = _data(data)
    indices = inputs.to_indices(inputs.to_tuples(indices, data.ndim, updates), "indices")
    checked = layout.nd(data.shape, indices.shape, 0)
    slots = _slots(data.shape, list(np.moveaxis(indices, -1, 0)), indices.shape[:-1], out_of_bounds)
    return _scatter(data, slots, updates, checked, reduction, indices.shape)


def scatter_elements(
    data: Any,
    indices: Any,
    updates: Any,
    *,
    axis: int = 0,
    reduction: str = "none",
    out_of_bounds: str = "raise",
    deterministic: bool = False,
    unique_indices: bool = False,
) -> Array:
    data, indices = _data(data), inputs.to_indices(indices, "indices")
    checked = layout.elements(data.shape, indices.shape, inputs.to_integer(axis, "axis"))
    slots = _element_slots(data.shape, indices, axis, out_of_bounds)
    return _scatter(data, slots, updates, checked, reduction)


def scatter(
    data: Any, indices: Any, updates: Any, *, axis: int = 0, out_of_bounds: str = "raise"
) -> Array:
    return scatter_elements(data, indices, updates, axis=axis, out_of_bounds=out_of_bounds)


def tensor_scatter(
    past_cache: Any,
    update: Any,
    write_indices: Any = None,
    *,
    axis: int = -2,
    mode: str = "linear",
    out_of_bounds: str = "raise",
) -> Array:
    cache = _data(past_cache)
    if write_indices is None:
        write_indices = np.zeros(cache.shape[:1], int)
    starts = inputs.to_indices(write_indices, "write_indices")
    update = inputs.to_updates(update, cache.dtype, "update")
    axis = inputs.to_integer(axis, "axis")
    inputs.choice(mode, "mode", ("linear", "circular"))
    checked = layout.window(cache.shape, starts.shape, update.shape, axis, mode)
    rows = checked.shape[: axis % cache.ndim + 1]
    *leading, steps = np.indices(rows, sparse=True)
    size, first = cache.shape[axis], starts.astype(object)[leading[0]]
    positions = first + steps.astype(object)
    if mode == "circular":
        positions %= max(size, 1)
    else:  # Only the start counts from the end.
        positions = np.where(first < -size, first, positions + (first < 0) * size)
    if out_of_bounds == "drop":
        positions = np.where(first < 0, -1, positions)
    slots = _slots(cache.shape, [*leading, positions], rows, out_of_bounds)
    return _scatter(cache, slots, update, checked, "none")


def gather_nd(
    data: Any, indices: Any, *, batch_dims: int = 0, out_of_bounds: str = "raise"
) -> Array:
    data = _data(data)
    indices = inputs.to_indices(inputs.to_tuples(indices, data.ndim), "indices")
    layout.nd(data.shape, indices.shape, inputs.to_integer(batch_dims, "batch_dims"))
    rows = indices.shape[:-1]
    coordinates = [*np.indices(rows, sparse=True)[:batch_dims], *np.moveaxis(indices, -1, 0)]
    return _gather(data, _slots(data.shape, coordinates, rows, out_of_bounds), len(coordinates))


def gather_elements(
    data: Any, indices: Any, *, axis: int = 0, out_of_bounds: str = "raise"
) -> Array:
    data, indices = _data(data), inputs.to_indices(indices, "indices")
    layout.elements(data.shape, indices.shape, inputs.to_integer(axis, "axis"))
    return _gather(data, _element_slots(data.shape, indices, axis, out_of_bounds), data.ndim)


def gather(data: Any, indices: Any, *, axis: int = 0, out_of_bounds: str = "raise") -> Array:
    data, indices = _data(data), inputs.to_indices(indices, "indices")
    layout.take(data.shape, indices.shape, inputs.to_integer(axis, "axis"))
    axis %= data.ndim
    rows = data.shape[:axis] + indices.shape
    coordinates = [*np.indices(rows, sparse=True)[:axis], indices]
    return _gather(data, _slots(data.shape, coordinates, rows, out_of_bounds), axis + 1)


def segment_reduce(
    values: Any,
    segment_ids: Any,
    num_segments: int,
    *,
    reduction: str = "add",
    deterministic: bool = False,
    out_of_bounds: str = "raise",
) -> Array:
    values, ids = _data(values), inputs.to_indices(segment_ids, "segment_ids")
    inputs.choice(reduction, "reduction", REDUCTIONS[1:])
    values = values.astype(reduced_dtype(reduction, values.dtype))
    check_reduction(reduction, values.dtype)
    tail = values.shape[ids.ndim :]
    slots = _slots((num_segments,), [ids], ids.shape, out_of_bounds, may_wrap=False).ravel()
    rows = values.reshape(slots.size, prod(tail))[slots >= 0]
    slots = slots[slots >= 0]
    result = np.zeros((num_segments, prod(tail)), values.dtype)
    if reduction != "add":  # Each segment's first value takes the place of the old one.
        filled, first = np.unique(slots, return_index=True)
        result[filled] = rows[first]
        slots, rows = np.delete(slots, first), np.delete(rows, first, axis=0)
    _reduce(result, slots, rows, reduction)
    return result.reshape(num_segments, *tail)


def bincount(
    ids: Any,
    weights: Any = None,
    *,
    length: int,
    deterministic: bool = False,
    out_of_bounds: str = "raise",
) -> Array:
    ids, values = inputs.to_indices(ids, "ids"), _data(True if weights is None else weights)
    return segment_reduce(
        np.broadcast_to(values, ids.shape), ids, length, out_of_bounds=out_of_bounds
    )


def run_op(
    op: str, inputs: onnx_names.Inputs, attrs: Mapping[str, Any] | None = None, **options: Any
) -> Array:
    result: Array = onnx_names.call(sys.modules[__name__], op, inputs, attrs, options)
    return result


def _data(value: Any) -> Array:
    array = inputs.to_data(value, "data")
    return np.asarray(array, supported(array.dtype, "data"))


def _element_slots(shape: Shape, indices: Array, axis: int, out_of_bounds: str) -> Array:
    coordinates: list[Array] = list(np.indices(indices.shape, sparse=True))
    coordinates[axis] = indices
    return _slots(shape, coordinates, indices.shape, out_of_bounds)


def _slots(
    shape: Shape, coordinates: list[Array], rows: Shape, out_of_bounds: str, may_wrap: bool = True
) -> Array:
    """For each row, its position among the leading axes of `shape`, or -1."""
    strict, wraps = inputs.bounds_rule(out_of_bounds)
    slots = np.zeros(rows, np.intp)
    valid = np.ones(rows, bool)
    for axis, (index, size) in enumerate(zip(map(np.asarray, coordinates), shape, strict=False)):
        inside = np.asarray((index >= -size * (wraps and may_wrap)) & (index < size), bool)
        if strict and slots.size and not inside.all():
            raise out_of_range(int(index[~inside][0]), axis, size)
        valid &= inside
        slots *= size
        slots += np.where(inside, index, 0).astype(np.intp) % max(size, 1)
    return np.where(valid, slots, -1)


def _gather(data: Array, slots: Array, depth: int) -> Array:
    tail = data.shape[depth:]
    result = np.zeros(slots.shape + tail, data.dtype)
    result[slots >= 0] = data.reshape(prod(data.shape[:depth]), *tail)[slots[slots >= 0]]
    return result


def _scatter(
    data: Array,
    slots: Array,
    updates: Any,
    checked: layout.Layout,
    reduction: str,
    tuples: Shape = (),
) -> Array:
    check_reduction(inputs.choice(reduction, "reduction", REDUCTIONS), data.dtype)
    updates = inputs.to_updates(updates, data.dtype, "updates").astype(data.dtype, copy=False)
    if updates.shape == (0,) and 0 in checked.shape:
        updates = updates.reshape(checked.shape)
    layout.check_updates(checked, updates.shape, tuples)
    rows = np.broadcast_to(updates, checked.shape).reshape(slots.size, checked.width)
    result = data.copy().reshape(checked.slots, checked.width)
    kept = slots.ravel() >= 0
    _reduce(result, slots.ravel()[kept], rows[kept], reduction)
    return result.reshape(data.shape)


def _reduce(result: Array, slots: Array, rows: Array, reduction: str) -> None:
    """Reduces `rows` into the rows `slots` of `result`, and leaves the others' bits alone."""
    if reduction == "none":
        last = np.full(len(result), -1, np.intp)
        np.maximum.at(last, slots, np.arange(slots.size))
        result[last >= 0] = rows[last[last >= 0]]
        return
    counts = np.bincount(slots, minlength=len(result))[:, None] + 1
    integer_mean = reduction == "mean" and result.dtype.kind != "f"
    work: Any = object if integer_mean else np.float32 if result.dtype == np.float16 else None
    with np.errstate(all="ignore"):
        total, rows = np.array(result, work), np.asarray(rows, work)
        ufunc = {"mul": np.multiply, "min": np.minimum, "max": np.maximum}.get(reduction, np.add)
        ufunc.at(total, slots, rows)
        if reduction == "mean":
            total = total // counts.astype(object) if integer_mean else total / counts
        elif reduction in ("min", "max") and result.dtype.kind == "f":
            # NumPy does not order the zeros. Here one with the winning sign beats the other.
            wins = reduction == "min"
            found = (result == 0) & (np.signbit(result) == wins)
            np.logical_or.at(found, slots, (rows == 0) & (np.signbit(rows) == wins))
            total = np.where(total == 0, np.where(found == wins, -0.0, 0.0), total)
        touched = counts[:, 0] > 1
        result[touched] = total[touched]
