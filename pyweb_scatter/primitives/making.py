"""Making arrays: from the host's values, from nothing, and from other arrays."""

import warnings
from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import inputs
from ..array import DeviceArray
from ..dtypes import DType, Shape, supported
from ..planner.forms import check_count, check_size
from ..runtime import session
from ..runtime.bounds import bounds_on_host
from ..runtime.nodes import COMMON_SCALARS, constant_in, kind_of
from ..runtime.sites import warn
from .recording import INT32, constant, record, record_elementwise
from .selections import selected, selection_in
from .views import broadcast_strides, reshape, spread

_MOST_PARTS = 4
"""More are joined as a tree, so that an element is found in few steps and a kernel can be split."""
_MOST_FUSED_PARTS = 32
"""More are written one by one, since each number of them would take shaders of its own."""


def asarray(x: Any, dtype: DTypeLike | None = None) -> DeviceArray:
    """Puts `x` on the GPU, converted to `dtype` as by `numpy.asarray`.

    Args:
        x: An array, a scalar or nested lists. A DeviceArray of the right dtype is returned as it
            is; another is converted on the GPU.
        dtype: By default, that of `x`.

    Raises:
        TypeError: If the dtype is not bool or a number's, or `x` has masked entries.
        MemoryError: If `x` is larger than the device's limit for one array.
    """
    if type(x) is DeviceArray and (dtype is None or x.dtype == dtype):
        return x
    return _as_array(
        operand(x, None if dtype is None else supported(np.dtype(dtype), "dtype"), "x")
    )


def operand(value: Any, dtype: DType | None = None, name: str = "the operand") -> DeviceArray:
    """As `asarray`, but a scalar stays on the host, to travel with the kernels that use it."""
    if type(value) is DeviceArray:
        return value if dtype is None or value.dtype == dtype else cast(value, dtype)
    if dtype is not None and type(value) in (int, float):
        return constant(value, dtype)
    if dtype is None and type(value) in COMMON_SCALARS:
        return constant(value, supported(value.dtype, name))
    if holds_arrays(value) and holds_arrays(value := _with_known_values(value)):
        return _stacked([operand(item, dtype, name) for item in value], name)
    is_numeric = isinstance(value, np.ndarray) and value.dtype.kind in "biufc"
    array = inputs.to_array(value, None if is_numeric else dtype, name)
    return upload(array, dtype or supported(array.dtype, name), name)


def upload(array: NDArray[Any], dtype: DType, name: str, find_bounds: bool = True) -> DeviceArray:
    """The range of integers is noted, so that they need no check as indices."""
    if not array.ndim:
        return constant(array, dtype)
    context = session.current()
    check_size(name, dtype, array.shape, context.limits)
    array = np.ascontiguousarray(array, dtype)
    node = context.upload(array.view(dtype))
    if find_bounds and dtype.kind in "iu":
        node.bounds = bounds_on_host(array)
        node.facts = {"extremes": node.bounds}
    return DeviceArray(node)


def holds_arrays(value: Any) -> bool:
    """Whether `value` is a list or tuple with a DeviceArray somewhere in it."""
    if not isinstance(value, (list, tuple)):
        return False
    kinds = set(map(type, value))
    nested = any(issubclass(kind, list | tuple) for kind in kinds)
    return DeviceArray in kinds or (nested and any(map(holds_arrays, value)))


def full(shape: Any, value: Any, dtype: DTypeLike | None = None) -> DeviceArray:
    """`value` may be an array that broadcasts. The result takes no memory until it is written."""
    dims = inputs.to_shape(shape)
    x = operand(value, None if dtype is None else supported(np.dtype(dtype), "dtype"), "value")
    check_size("the result", x.dtype, dims, session.current().limits)
    return _as_array(spread(x, dims))


def iota(shape: Shape, axis: int | None = None) -> DeviceArray:
    """Each element's position along `axis`, or in row-major order, as int32."""
    check_count("the result", shape)
    if axis is None or len(shape) == 1:
        return record("iota", INT32, shape, detail=len(shape), numbers=shape)
    return spread(iota((shape[axis],) + (1,) * (len(shape) - 1 - axis % len(shape))), shape)


def broadcast_to(value: Any, shape: Shape) -> DeviceArray:
    """A read-only view."""
    view = operand(value)._view()
    view = view.restrided(shape, broadcast_strides(view.shape, view.strides, shape))
    view.writeable = False
    return DeviceArray(None, view)


def snapshot(x: DeviceArray) -> DeviceArray:
    """The values as they are now. A value never changes, so nothing has to move yet."""
    if selection := selection_in(x):
        return selected(selection.mask, selection.values)
    node = x._value()
    if node.buffer and node.buffer.is_shared:
        return record("copy", x.dtype, x.shape, x)
    return DeviceArray(node)


def copy(x: DeviceArray) -> DeviceArray:
    """A new array with the values that `x` has now."""
    if x.ndim and not selection_in(x):  # Recorded, so that a write to either can be in place.
        return record("copy", x.dtype, x.shape, x)
    return snapshot(x) if x._node else _as_array(snapshot(x))


def cast(x: DeviceArray, dtype: DType) -> DeviceArray:
    """`astype`. The result is always a new array."""
    dtype = supported(dtype, "dtype")
    if dtype == x.dtype:
        return copy(x)
    if x.dtype.kind == "c" and dtype.kind not in "cb":
        warn(
            "Casting complex values to real discards the imaginary part",
            np.exceptions.ComplexWarning,
        )
    if x.ndim or (known := constant_in(x._value())) is None:
        result = record_elementwise(kind_of("cast", dtype), x)
    else:
        with warnings.catch_warnings(action="ignore"):
            result = constant(known.astype(dtype), dtype)
    return result if x._node else _as_array(result)


def concatenate(parts: Sequence[DeviceArray], axis: int) -> DeviceArray:
    """The parts have one shape, but for their extent on `axis`."""
    dtype, first = np.result_type(*{x.dtype for x in parts}), parts[0].shape
    parts = [operand(x, dtype) for x in parts if x.shape[axis]] or [operand(parts[0], dtype)]
    if len(parts) == 1:
        return copy(parts[0])
    shape = (*first[:axis], sum(x.shape[axis] for x in parts), *first[axis + 1 :])
    check_count("the result", shape)
    if len(parts) > _MOST_FUSED_PARTS or not prod(shape):
        result, end = full(shape, 0, dtype), 0
        for x in parts:
            start, end = end, end + x.shape[axis]
            result[(*[slice(None)] * axis, slice(start, end))] = x
        return result
    if len(parts) > _MOST_PARTS:
        step = -(-len(parts) // _MOST_PARTS)
        parts = [concatenate(parts[k : k + step], axis) for k in range(0, len(parts), step)]
    return record("concatenate", dtype, shape, *parts, detail=(axis, len(parts)))


def _with_known_values(item: Any) -> Any:
    """Scalars that the host has, such as `np.cos(0.5)`, are uploaded with the rest of a list."""
    if isinstance(item, list | tuple):
        return list(map(_with_known_values, item))
    known = constant_in(item._node) if type(item) is DeviceArray and item._node else None
    return item if known is None or item.ndim else known


def _stacked(items: list[DeviceArray], name: str) -> DeviceArray:
    if len(shapes := {x.shape for x in items}) > 1:
        raise ValueError(f"{name} has items of shapes {sorted(shapes)}; expected one shape")
    return concatenate([reshape(x, (1, *x.shape)) for x in items], 0)


def _as_array(x: DeviceArray) -> DeviceArray:
    """For a new result. With shape (), it is then a 0-d array and not a scalar."""
    if not x.ndim:
        x._view(writes=True)
    return x
