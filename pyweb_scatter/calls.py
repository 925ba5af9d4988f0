"""What the operators share: reading their arguments, and the two families of calls.

Arrays from the host stay there until a call has been checked, so that a bad one uploads nothing.
"""

from collections.abc import Mapping
from math import prod
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import inputs
from .array import DeviceArray
from .dtypes import REDUCTIONS, DType, Shape, check_cast, check_reduction, supported
from .planner.address import lookup_of
from .planner.forms import check_size
from .planner.layout import Layout, check_updates
from .primitives import gathering, where
from .primitives.checks import are_in_range, checked
from .primitives.gathering import Choice, Index, position
from .primitives.making import operand, upload
from .primitives.recording import constant, record
from .primitives.scattering import scatter_rows
from .primitives.views import with_last_axes
from .runtime import session

Given: TypeAlias = DeviceArray | NDArray[Any]

_INT64 = np.dtype(np.int64)
_LARGE_SIZE = 1 << 18


def given_data(value: Any, name: str) -> Given:
    if type(value) is DeviceArray:
        return value
    array = inputs.to_data(value, name)
    return array if array.dtype.isnative else array.astype(supported(array.dtype, name))


def given_indices(value: Any, name: str) -> Given:
    if type(value) is not DeviceArray:
        return inputs.to_indices(value, name)
    if value.dtype.kind not in "iu":
        raise TypeError(f"{name} has dtype {value.dtype}; expected an integer dtype")
    return value


def given_updates(value: Any, dtype: DType, name: str) -> Given:
    if type(value) is not DeviceArray:
        return inputs.to_updates(value, dtype, name)
    if value.dtype != dtype:
        check_cast(value.dtype, dtype, name)
    return value


def fit_updates(rows: Layout, updates: Given, tuples: Shape = ()) -> Given:
    """`updates`, if it has the shape that `rows` needs."""
    if updates.shape == (0,) and 0 in rows.shape:  # An empty list shows no further axes.
        return updates.reshape(rows.shape)
    check_updates(rows, updates.shape, tuples)
    return updates


def dtype_for(out: DeviceArray | None, natural: DType) -> DType:
    """That of `out`, if a result of the `natural` one casts to it."""
    fits = isinstance(out, DeviceArray) and np.can_cast(natural, out.dtype, "same_kind")
    return out.dtype if out is not None and fits else natural


def check_call(
    shape: Shape,
    dtype: DType,
    arguments: Mapping[str, Given],
    out: DeviceArray | None,
    old: Given | None = None,
) -> None:
    """All must fit the device. `out` may be none of the `arguments`, except once as `old`."""
    context = session.current()
    for name, x in arguments.items():
        if type(x) is not DeviceArray:
            check_size(name, x.dtype if x.dtype != object else _INT64, x.shape, context.limits)
            check_size("the result", dtype, shape, context.limits)
        elif not (x._node and x._node.home is context):
            x._view(name).source(name)
    if out is None:
        return
    if not isinstance(out, DeviceArray):
        raise TypeError(f"out is a {type(out).__name__}; expected a DeviceArray")
    target = out._view("out", writes=True)
    if target.dtype != dtype:
        raise TypeError(f"out has dtype {out.dtype}; expected {dtype}")
    if target.shape != shape:
        raise ValueError(f"out has shape {out.shape}; expected {shape}")
    for name, x in arguments.items():
        if type(x) is DeviceArray and x._source and (view := x._view()).memory is target.memory:
            if x is old and (x is out or view.coincides(target)):
                old = None
            elif view.is_whole and target.is_whole:
                raise ValueError(f"out shares its memory with {name}; expected a separate array")


def indices_on_gpu(
    indices: Given, name: str, rows: Layout, strict: bool, wraps: bool
) -> tuple[DeviceArray, bool]:
    """And whether they are yet to be checked. Those from the host raise now."""
    if isinstance(indices, DeviceArray):
        return indices, strict
    if strict:
        inputs.check_range(indices, rows, wraps)
    indices = inputs.within_64_bits(indices, rows, wraps)
    return upload(indices, supported(indices.dtype, name), name, find_bounds=False), False


def queued(result: DeviceArray) -> DeviceArray:
    """An operator's work runs whether or not its result is ever used. Large ones do not pile up."""
    if node := result._node:  # An `out` that is owed could not be written to in place again.
        context = session.current()
        context.owe(node)
        if prod(node.shape) >= _LARGE_SIZE:
            context.flush_soon()
    return result


def scatter(
    rows: Layout,
    arguments: Mapping[str, Given],
    out: DeviceArray | None,
    out_of_bounds: str,
    reduction: str = "none",
    deterministic: bool = False,
    unique: bool = False,
) -> DeviceArray:
    """`arguments` are the data, indices and updates, by the names that the caller knows."""
    (data_name, data), (indices_name, indices), (updates_name, updates) = arguments.items()
    strict, wraps = inputs.bounds_rule(out_of_bounds)
    dtype = data.dtype
    check_reduction(inputs.choice(reduction, "reduction", REDUCTIONS), dtype)
    check_call(data.shape, dtype, arguments, out, old=data)
    indices, strict = indices_on_gpu(indices, indices_name, rows, strict, wraps)
    old, lookup = operand(data, None, data_name), lookup_of(rows, strict, wraps)
    terms, options = operand(updates, dtype, updates_name), (bool(deterministic), bool(unique))
    return queued(scatter_rows(lookup, indices, terms, reduction, old, out, *options))


def gather(
    rows: Layout,
    style: Literal["rows", "elements", "tuples"],
    data: Given,
    indices: Given,
    out: DeviceArray | None,
    out_of_bounds: str,
) -> DeviceArray:
    """As brackets do. An index picks whole "rows" or single "elements", or is one of "tuples"."""
    strict, wraps = inputs.bounds_rule(out_of_bounds)
    check_call(rows.shape, data.dtype, {"data": data, "indices": indices}, out)
    indices, is_unchecked = indices_on_gpu(indices, "indices", rows, strict, wraps)
    view, first = operand(data, None, "data")._view("data"), rows.first_axis
    end = first + len(rows.axes)
    columns = [indices]
    if style == "tuples":
        columns = [indices[..., k] for k in range(end - first)]
    picks = []
    for axis, column in enumerate(columns, first):
        size = view.shape[axis]
        sound = checked(column, size, axis) if is_unchecked and rows.rows else column
        picks.append(Index(sound, size, view.strides[axis]))

    before, after = view.strides[:first], view.strides[end:]
    strides = before + (0,) * (len(rows.shape) - first - len(after)) + after
    last_axes = 0 if style == "elements" else len(after)
    result = gathering.gather(Choice(view, rows.shape, strides, picks, last_axes))
    for pick in () if strict else picks:
        if not are_in_range(pick.values, pick.size, wraps):
            is_inside = with_last_axes(position(pick, wraps) >= 0, last_axes)
            result = where(is_inside, result, constant(0, data.dtype))
    if out is None:
        check_size("the result", view.dtype, rows.shape, session.current().limits)
        return queued(record("store", data.dtype, rows.shape, result))
    out._view("out").write(result._value(), "out", in_place=True)
    return out
