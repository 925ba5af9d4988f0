"""Runs a job on its operands: the one path from every operator to the device."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from . import inputs
from .array import DeviceArray, Storage, address_of
from .dtypes import DType, supported
from .js_bridge import Connection
from .planner.layout import Layout
from .planner.plan import Limits, Plan
from .runtime import session
from .runtime.session import Job, Session, check_size


class Upload:
    """A host array on its way to the GPU as `dtype`. It has DeviceArray's private names."""

    __slots__ = ("_dtype", "_shape", "array", "bounds", "name")

    def __init__(self, array: NDArray[Any], dtype: DType, name: str) -> None:
        self.array = array
        self.name = name
        self._shape = array.shape
        self._dtype = dtype
        self.bounds: tuple[Layout, bool] | None = None
        """For indices: what they address, and whether to raise if they are out of range."""

    def stage(self) -> NDArray[Any]:
        """The bytes to send."""
        array = self.array
        if self.bounds:
            layout, strict = self.bounds
            if strict:
                inputs.check_range(array, layout)
            array = inputs.within_64_bits(array, layout)
        if not self._shape:  # Kernels may read a scalar as a 16-byte unit.
            return np.asarray(array, self._dtype).repeat(16 // self._dtype.itemsize)
        return np.ascontiguousarray(array, self._dtype)


Operand: TypeAlias = DeviceArray | Upload


def data_operand(value: Any, name: str) -> Operand:
    if isinstance(value, DeviceArray):
        return value
    array = inputs.to_data(value, name)
    return Upload(array, supported(array.dtype, name), name)


def index_operand(value: Any, name: str) -> Operand:
    if isinstance(value, DeviceArray):
        if value._dtype.kind not in "iu":
            raise TypeError(f"{name} has dtype {value._dtype}; expected an integer dtype")
        return value
    array = inputs.to_indices(value, name)
    dtype = np.dtype(np.int64) if array.dtype == object else supported(array.dtype, name)
    return Upload(array, dtype, name)


def launch(job: Job, out: DeviceArray | None, *operands: Operand) -> DeviceArray:
    """Queues `job`. If it does not overwrite `out`, it changes it in place."""
    if _rehearsal is not None:
        return _rehearse(_rehearsal, job, out, operands)
    current = session.active or session.current()
    connection = current.connection
    target = None if out is None else _check_out(job, out, operands, connection)
    if Upload in map(type, operands):
        current.prepare(job)  # A plan that cannot fit is refused before anything is copied.
        operands = upload(current, *operands)
    handles = []
    for name, operand in zip(job.inputs, operands, strict=False):
        storage = operand._storage  # type: ignore[union-attr]
        if storage is None or storage.connection is not connection:
            _check_usable(cast(DeviceArray, operand), name, connection)
        handles.append(storage.handle)  # type: ignore[union-attr]
    (handle,) = connection.run(current.prepare(job), (target.handle if target else 0,), handles, ())
    return DeviceArray(Storage(connection, handle), job.shape, job.dtype) if out is None else out


def upload(current: Session, *operands: Operand) -> tuple[DeviceArray, ...]:
    """Puts host operands on the GPU, once all of them are known to be sound."""
    connection = current.connection
    staged = _stage(operands, current.limits)

    def send(operand: Upload) -> DeviceArray:
        array = staged.pop(operand)
        handle = connection.upload(address_of(array), array.nbytes)
        return DeviceArray(Storage(connection, handle), operand._shape, operand._dtype)

    return tuple(send(x) if isinstance(x, Upload) else x for x in operands)


def _stage(operands: tuple[Operand, ...], limits: Limits) -> dict[Upload, NDArray[Any]]:
    uploads = [operand for operand in operands if isinstance(operand, Upload)]
    for operand in uploads:
        check_size(operand.name, operand._shape, operand._dtype, limits)
    return {operand: operand.stage() for operand in uploads}


def _check_usable(array: DeviceArray, name: str, connection: Connection) -> Storage:
    storage = array._live(name)
    if storage.connection is not connection:
        if storage.connection.was_lost:
            raise storage.connection.lost_error()
        raise ValueError(
            f"{name} is on the device from before `init(device=...)`; expected an array on the "
            "current one, which `asarray(await array.numpy())` gives"
        )
    return storage


def _check_out(
    job: Job, out: DeviceArray, operands: tuple[Operand, ...], connection: Connection | None
) -> Storage:
    if not isinstance(out, DeviceArray):
        raise TypeError(f"out is a {type(out).__name__}; expected a DeviceArray")
    if out._dtype != job.dtype:
        raise TypeError(f"out has dtype {out._dtype}; expected {job.dtype}")
    if out._shape != job.shape:
        raise ValueError(f"out has shape {out._shape}; expected {job.shape}")
    storage = _check_usable(out, "out", connection) if connection else out._live("out")
    for name, operand in zip(job.inputs, operands, strict=False):
        if isinstance(operand, DeviceArray) and operand._storage is storage:
            raise ValueError(f"out shares its memory with {name}; expected a separate array")
    return storage


def is_in_place(out: object, data: Operand) -> bool:
    return (
        isinstance(out, DeviceArray)
        and isinstance(data, DeviceArray)
        and out._storage is data._storage
        and out._shape == data._shape
        and out._dtype == data._dtype
    )


_rehearsal: list[Plan] | None = None


@contextmanager
def rehearsal() -> Iterator[list[Plan]]:
    """Inside the block, jobs are checked and planned but not run. It needs no device."""
    global _rehearsal
    previous, _rehearsal = _rehearsal, []
    try:
        yield _rehearsal
    finally:
        _rehearsal = previous


def rehearsing() -> bool:
    return _rehearsal is not None


def _rehearse(
    plans: list[Plan], job: Job, out: DeviceArray | None, operands: tuple[Operand, ...]
) -> DeviceArray:
    limits = session.active.limits if session.active else Limits()
    if out is not None:
        _check_out(job, out, operands, None)
    plans.append(job.plan(limits))
    _stage(operands, limits)
    return placeholder(job.shape, job.dtype)


def placeholder(shape: tuple[int, ...], dtype: DType) -> DeviceArray:
    """An array with no memory behind it, good only for a rehearsal."""
    return DeviceArray(cast(Storage, object()), shape, dtype)
