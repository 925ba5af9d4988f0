"""Making arrays."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..array import DeviceArray
from ..array.base import holds_arrays
from ..creation import asarray as to_gpu
from ..creation import converted, filled
from ..dtypes import supported, widened
from ..planner.forms import check_count
from ..runtime.values import places
from .elementwise import where

__all__ = [
    "arange", "array", "asarray", "astype", "copy", "empty", "empty_like", "full", "full_like",
    "ones", "ones_like", "zeros", "zeros_like",
]  # fmt: skip


def asarray(a: Any, dtype: DTypeLike | None = None, *, copy: bool | None = None) -> DeviceArray:
    """`a` on the GPU. A DeviceArray of that dtype is returned as it is, unless `copy`."""
    result = to_gpu(a, dtype)
    if copy is False and result is not a:
        raise ValueError("copy is False, but this conversion makes a copy")
    return result.copy() if copy and result is a else result


def array(
    object: Any, dtype: DTypeLike | None = None, *, copy: bool | None = True, ndmin: int = 0
) -> DeviceArray:
    """A copy of `object` on the GPU, with at least `ndmin` dimensions."""
    result = asarray(object, dtype, copy=copy)
    missing = ndmin - result.ndim
    return result.reshape((1,) * missing + result.shape) if missing > 0 else result


def copy(a: Any) -> DeviceArray:
    return array(a)


def astype(x: Any, dtype: DTypeLike, /, *, copy: bool = True) -> DeviceArray:
    return to_gpu(x).astype(dtype, copy=copy)


def full(shape: Any, fill_value: Any, dtype: DTypeLike | None = None) -> DeviceArray:
    """`fill_value` may be an array that broadcasts to `shape`."""
    if isinstance(fill_value, float):  # NumPy casts it as an array, so even NaN gives an integer.
        fill_value = np.asarray(fill_value)
    return filled(shape, converted(fill_value, dtype, "fill_value"))


def zeros(shape: Any, dtype: DTypeLike | None = None) -> DeviceArray:
    return full(shape, 0, np.dtype(dtype))


def ones(shape: Any, dtype: DTypeLike | None = None) -> DeviceArray:
    return full(shape, 1, np.dtype(dtype))


def empty(shape: Any, dtype: DTypeLike | None = None) -> DeviceArray:
    """The same as `zeros`."""
    return zeros(shape, dtype)


def full_like(
    a: Any, fill_value: Any, dtype: DTypeLike | None = None, *, shape: Any = None
) -> DeviceArray:
    model = a if isinstance(a, DeviceArray) else to_gpu(a) if holds_arrays(a) else np.asarray(a)
    dtype = model.dtype if dtype is None else dtype
    return full(model.shape if shape is None else shape, fill_value, dtype)


def zeros_like(a: Any, dtype: DTypeLike | None = None, *, shape: Any = None) -> DeviceArray:
    return full_like(a, 0, dtype, shape=shape)


def ones_like(a: Any, dtype: DTypeLike | None = None, *, shape: Any = None) -> DeviceArray:
    return full_like(a, 1, dtype, shape=shape)


def empty_like(prototype: Any, dtype: DTypeLike | None = None, *, shape: Any = None) -> DeviceArray:
    """The same as `zeros_like`."""
    return full_like(prototype, 0, dtype, shape=shape)


def arange(
    start: Any = None, stop: Any = None, step: Any = None, dtype: DTypeLike | None = None
) -> DeviceArray:
    """Evenly spaced values from `start` up to `stop`. A bound on the GPU is waited for."""
    if stop is None:
        start, stop = None, start
    if stop is None:
        raise TypeError("arange() requires stop to be specified")
    given = 0 if start is None else start, stop, 1 if step is None else step
    start, stop, step = bounds = [
        x._wait("arange")[()] if isinstance(x, DeviceArray) else x for x in given
    ]
    if dtype is None:
        dtype = np.result_type(np.intp, *(np.asarray(x).dtype for x in bounds))
    dtype = supported(np.dtype(dtype), "dtype")
    steps = (stop - start) / step
    if dtype.kind == "c" or (dtype.kind == "b" and steps > 2):
        raise TypeError(f"arange got dtype {dtype}; expected an integer or float dtype")
    if not math.isfinite(steps):
        raise ValueError(f"arange from {start} to {stop} by {step} has no finite length")
    length = max(math.ceil(steps), 0)
    check_count("the result", (length,))
    numbers = DeviceArray._holding(places((length,)))
    # NumPy converts the first two values, and goes on in steps of their difference.
    head = np.zeros(2, dtype)
    head[:length] = np.array([start, start + step][:length], dtype)
    first, second = head.astype(widened(dtype))
    if (first, second) == (0, 1) and not np.signbit(first):
        return numbers.astype(dtype, copy=False)
    with np.errstate(all="ignore"):
        result: DeviceArray = first + numbers.astype(widened(dtype)) * (second - first)
        if dtype.kind == "f":
            result = where(numbers < 2, where(numbers == 0, first, second), result)
    return result.astype(dtype, copy=False)
