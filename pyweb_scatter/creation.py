"""Making arrays that have their memory from the start."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import calls, primitives
from .array import DeviceArray
from .dtypes import supported
from .inputs import to_shape
from .primitives.recording import record
from .runtime import sharing


def full(shape: Any, value: Any, dtype: DTypeLike | None = None) -> DeviceArray:
    """An array filled on the GPU.

    Args:
        shape: An integer or a sequence of them.
        value: A scalar or an array that broadcasts to `shape`, on the host or the GPU.
        dtype: By default, that of `value`.

    Raises:
        MemoryError: If the array is larger than the device's limit for one.
    """
    x = primitives.full(shape, value, dtype)
    result = calls.queued(record("store", x.dtype, x.shape, x))
    return result if x.ndim else result[...]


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
    return DeviceArray(None, sharing.borrow(buffer, native, dims))
