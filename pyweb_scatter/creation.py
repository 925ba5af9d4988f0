"""Making, copying and converting arrays."""

from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import inputs
from .array import DeviceArray, Storage, shared, to_shape
from .dtypes import DType, Format, Shape, check_cast, supported
from .launch import Operand, Upload, data_operand, launch, placeholder, rehearsing, upload
from .planner.builder import Address
from .planner.layout import take
from .planner.strategies import moves
from .runtime import session
from .runtime.session import MOST_PLANS, Job, check_size


def asarray(x: Any, dtype: DTypeLike | None = None) -> DeviceArray:
    """Puts `x` on the GPU, converted to `dtype` as by `numpy.asarray`.

    A DeviceArray of the right dtype is returned as it is; another is converted on the GPU.
    """
    wanted = None if dtype is None else supported(np.dtype(dtype), "dtype")
    if isinstance(x, DeviceArray):
        x._live("x")
        return x if wanted is None or wanted == x.dtype else _cast(x, wanted)
    if wanted is None or isinstance(x, np.ndarray):
        operand = data_operand(x, "x")
        operand._dtype = operand._dtype if wanted is None else wanted
    else:
        operand = Upload(np.asarray(x, wanted), wanted, "x")
    if rehearsing():
        return placeholder(operand._shape, operand._dtype)
    return upload(session.current(), operand)[0]


def full(shape: Any, value: Any, dtype: DTypeLike | None = None) -> DeviceArray:
    """An array filled, on the GPU, with the scalar `value`, whose dtype is the default."""
    if dtype is not None and not isinstance(value, DeviceArray):
        value = np.asarray(value, supported(np.dtype(dtype), "dtype"))
    elif dtype is not None:
        value = asarray(value, dtype)
    scalar = data_operand(value, "value")
    if scalar._shape:
        raise ValueError(f"value has shape {scalar._shape}; expected a scalar")
    return launch(_copy_job(to_shape(shape), scalar._dtype, True), None, spread(scalar))


def zeros(shape: Any, dtype: DTypeLike = np.float64) -> DeviceArray:
    """An array filled with zeros on the GPU."""
    return full(shape, 0, np.dtype(dtype))


def from_gpu_buffer(buffer: Any, shape: Any, dtype: DTypeLike) -> DeviceArray:
    """Wraps the start of a JavaScript `GPUBuffer` on the current device, without a copy.

    The caller still owns the buffer: it is never destroyed or pooled here, and must outlive the
    array. It needs the usages STORAGE and COPY_SRC. Submit your own work on it before using it.
    """
    current = session.current()
    dims, native = to_shape(shape), supported(np.dtype(dtype), "dtype")
    if np.dtype(dtype) != native:
        raise TypeError(f"dtype is {np.dtype(dtype)}; expected a little-endian one")
    nbytes = check_size("buffer", dims, native, current.limits)
    key = current.connection, current.connection.borrow(buffer, nbytes)
    storage = shared.get(key)
    if storage is None:
        storage = shared[key] = Storage(*key)
    return DeviceArray(storage, dims, native)


def copy(array: DeviceArray) -> DeviceArray:
    return launch(_copy_job(array.shape, array.dtype, False), None, array)


def update_operand(value: Any, dtype: DType, name: str) -> Operand:
    """`value` as `dtype`, under the rules for updates."""
    if not isinstance(value, DeviceArray):
        return Upload(inputs.to_updates(value, dtype, name), dtype, name)
    if value._dtype != dtype:
        check_cast(value._dtype, dtype, name)
        return _cast(value, dtype)
    return value


def spread(operand: Operand) -> Operand:
    """Gives a scalar the 16 bytes of copies that kernels expect. Uploads see to it themselves."""
    if operand._shape or isinstance(operand, Upload):
        return operand
    return launch(_spread_job(operand._dtype), None, operand, _FIRST)


_FIRST = Upload(np.zeros(16, np.int8), np.dtype(np.int8), "indices")


@lru_cache
def _spread_job(dtype: DType) -> Job:
    address = Address(take((1,), (16 // dtype.itemsize,), 0), Format("i", 8), strict=False)
    strategy = partial(moves.gather, address=address, dtype=dtype)
    return Job(address.layout.shape, dtype, ("data", "indices"), strategy)


@lru_cache(MOST_PLANS)
def _copy_job(shape: Shape, dtype: DType, scalar: bool) -> Job:
    return Job(shape, dtype, ("data",), partial(moves.copy, scalar=scalar))


def _cast(array: DeviceArray, dtype: DType) -> DeviceArray:
    if array.dtype.kind == "c" and dtype.kind != "c":
        raise TypeError(f"dtype is {dtype}; expected a complex one, since x is {array.dtype}")
    return launch(_cast_job(array.shape, array.dtype, dtype), None, array)


@lru_cache(MOST_PLANS)
def _cast_job(shape: Shape, given: DType, wanted: DType) -> Job:
    return Job(shape, wanted, ("data",), partial(moves.cast, given=given, wanted=wanted))
