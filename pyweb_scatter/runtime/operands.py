"""Turns what callers pass into operands."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import inputs
from ..dtypes import DType, check_cast, supported
from ..planner.address import Lookup, lookup_of
from ..planner.forms import Form, check_size, form_of
from . import rehearsal, session
from .arithmetic import cast
from .rehearsal import Rehearsal, current
from .values import Operand, Storage, scalar, whole


class Holder:
    """What the runtime knows of a DeviceArray."""

    __slots__ = ("__weakref__", "_form", "_operand")

    _operand: Operand | None
    _form: Form

    def _live(self, name: str = "the array") -> Operand:
        if self._operand is None:
            raise ValueError(f"{name} was released; expected a live DeviceArray")
        return self._operand

    def _usable(self, name: str = "the array") -> Operand:
        """The operand, if it is on the current device."""
        operand = self._operand or self._live(name)
        home = operand.storage.session
        if home is session.active or home is None or rehearsal.active:
            return operand
        if isinstance(home, Rehearsal):
            raise ValueError(f"{name} was made inside `explain`; expected an array with values")
        if home.connection.was_lost:
            raise home.connection.lost_error()
        raise ValueError(
            f"{name} is on the device from before `init(device=...)`; expected an array on the "
            "current one, which `asarray(await array.numpy())` gives"
        )


@dataclass(slots=True)
class HostData:
    array: NDArray[Any]
    name: str
    """The argument that it came in, for messages."""


def from_host(array: NDArray[Any], dtype: DType, name: str) -> Operand:
    """`array` as `dtype`. Nothing is copied yet, so that a call can refuse its sizes first."""
    if not array.ndim:
        return scalar(array, dtype)
    return whole(Storage(None, form_of(dtype, array.shape), "host", (), HostData(array, name)))


def host_array(operand: Operand) -> NDArray[Any] | None:
    """The caller's own array, if the operand has not been uploaded yet."""
    return operand.storage.detail.array if operand.storage.op == "host" else None


def data_operand(value: Any, name: str) -> Operand:
    if isinstance(value, Holder):
        return value._usable(name)
    array = inputs.to_data(value, name)
    return from_host(array, supported(array.dtype, name), name)


def update_operand(value: Any, dtype: DType, name: str) -> Operand:
    """`value` as `dtype`, under the rules for the updates of a scatter."""
    if not isinstance(value, Holder):
        return from_host(inputs.to_updates(value, dtype, name), dtype, name)
    operand = value._usable(name)
    if operand.form.dtype != dtype:
        check_cast(operand.form.dtype, dtype, name)
        return cast(operand, dtype)
    return operand


def index_operand(value: Any, name: str) -> Operand:
    """Indices from the host stay there, even a single one, until `checked` has seen them."""
    if isinstance(value, Holder):
        operand = value._usable(name)
        if operand.form.dtype.kind not in "iu":
            raise TypeError(f"{name} has dtype {operand.form.dtype}; expected an integer dtype")
        return operand
    array = inputs.to_indices(value, name)
    dtype = np.dtype(np.int64) if array.dtype == object else supported(array.dtype, name)
    return whole(Storage(None, form_of(dtype, array.shape), "host", (), HostData(array, name)))


def checked(indices: Operand, lookup: Lookup) -> Lookup:
    """Checks indices from the host, so that the call itself raises. Returns what is left to do."""
    storage = indices.storage
    if storage.op != "host":
        return lookup
    array, name = storage.detail.array, storage.detail.name
    check_size(name, storage.form, current().limits)
    if lookup.strict:
        inputs.check_range(array, lookup.layout, lookup.wraps)
    storage.detail = HostData(inputs.within_64_bits(array, lookup.layout, lookup.wraps), name)
    return lookup_of(lookup.layout, False, lookup.wraps)
