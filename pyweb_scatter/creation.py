"""Making and converting arrays."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .array import DeviceArray
from .array.base import assigned_operand, convert, operand_of
from .dtypes import supported
from .inputs import to_shape
from .planner.forms import check_size, form_of
from .runtime import sharing, views
from .runtime.rehearsal import current
from .runtime.running import copy
from .runtime.values import Operand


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
    if isinstance(x, DeviceArray):
        given = x._live("x")
        if dtype is None or (wanted := supported(np.dtype(dtype), "dtype")) == x.dtype:
            return x
        x._usable("x")
        return DeviceArray(convert(given, wanted, "x"), "array")
    return DeviceArray._holding(converted(x, dtype, "x"))


def full(shape: Any, value: Any, dtype: DTypeLike | None = None) -> DeviceArray:
    """An array filled on the GPU.

    Args:
        shape: An integer or a sequence of them.
        value: A scalar, on the host or the GPU.
        dtype: By default, that of `value`.

    Raises:
        MemoryError: If the array is larger than the device's limit for one.
    """
    scalar = converted(value, dtype, "value")
    if scalar.form.shape:
        raise ValueError(f"value has shape {scalar.form.shape}; expected a scalar")
    return filled(shape, scalar)


def zeros(shape: Any, dtype: DTypeLike = np.float64) -> DeviceArray:
    """An array filled with zeros on the GPU. The arguments are those of `full`."""
    return full(shape, 0, np.dtype(dtype))


def from_gpu_buffer(buffer: Any, shape: Any, dtype: DTypeLike) -> DeviceArray:
    """Wraps the start of a JavaScript `GPUBuffer` on the current device, without a copy.

    The caller still owns the buffer: it is never destroyed or pooled here, and must outlive the
    array. Submit your own work on it before using the array.

    Args:
        buffer: It needs the usages STORAGE and COPY_SRC.
        shape: An integer or a sequence of them.
        dtype: A little-endian one.

    Raises:
        TypeError: If `buffer` is no `GPUBuffer`.
        ValueError: If it is too short, or lacks a usage.
    """
    dims, native = to_shape(shape), supported(np.dtype(dtype), "dtype")
    if np.dtype(dtype) != native:
        raise TypeError(f"dtype is {np.dtype(dtype)}; expected a little-endian one")
    return DeviceArray(sharing.borrow(buffer, form_of(native, dims)), "array")


def converted(value: Any, dtype: DTypeLike | None, name: str) -> Operand:
    if dtype is None:
        return operand_of(value, name)
    return assigned_operand(value, supported(np.dtype(dtype), "dtype"), name)


def filled(shape: Any, value: Operand) -> DeviceArray:
    """A new array of `value`, broadcast."""
    dims = to_shape(shape)
    check_size("the result", form_of(value.form.dtype, dims), current().limits)
    return DeviceArray(copy(views.broadcast(value, dims)), "array")
