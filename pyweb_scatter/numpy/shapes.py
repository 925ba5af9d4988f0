"""Rearranging and joining arrays."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import DTypeLike

from ..array import DeviceArray
from ..dtypes import check_cast, supported
from ..inputs import to_shape
from ..runtime.joining import join
from ..runtime.values import places

__all__ = [
    "broadcast_to", "concat", "concatenate", "expand_dims", "permute_dims", "reshape", "roll",
    "stack", "transpose",
]  # fmt: skip


def reshape(a: Any, /, shape: Any) -> DeviceArray:
    return DeviceArray._of(a, "a").reshape(shape)


def transpose(a: Any, axes: Any = None) -> DeviceArray:
    return DeviceArray._of(a, "a").transpose(axes)


def expand_dims(a: Any, axis: int | tuple[int, ...]) -> DeviceArray:
    x = DeviceArray._of(a, "a")
    return x.reshape(np.expand_dims(x._stand_in(), axis).shape)


def broadcast_to(array: Any, shape: Any) -> DeviceArray:
    """A view, which cannot be written to."""
    return DeviceArray._of(array, "array")._spread(to_shape(shape))


def concatenate(
    arrays: Any, axis: int | None = 0, *, dtype: DTypeLike | None = None
) -> DeviceArray:
    parts = _parts(arrays)
    if axis is None:
        parts, axis = [part.reshape(-1) for part in parts], 0
    if not all(part.ndim for part in parts):
        raise ValueError("zero-dimensional arrays cannot be concatenated")
    axis = normalize_axis_index(axis, parts[0].ndim)
    if len({(x.ndim, x.shape[:axis], x.shape[axis + 1 :]) for x in parts}) > 1:
        shapes = list(dict.fromkeys(part.shape for part in parts))
        raise ValueError(f"arrays has shapes {shapes}; expected them to differ only on axis {axis}")
    dtypes = {part.dtype for part in parts}
    wanted = np.result_type(*dtypes) if dtype is None else supported(np.dtype(dtype), "dtype")
    for given in dtypes:
        check_cast(given, wanted, "one of the arrays")
    return DeviceArray(join([part._usable() for part in parts], axis, wanted), "array")


def stack(arrays: Any, axis: int = 0, *, dtype: DTypeLike | None = None) -> DeviceArray:
    parts = _parts(arrays)
    if len(shapes := list(dict.fromkeys(part.shape for part in parts))) > 1:
        raise ValueError(f"arrays has shapes {shapes}; expected one shape")
    axis = normalize_axis_index(axis, parts[0].ndim + 1)
    shape = (*shapes[0][:axis], 1, *shapes[0][axis:])
    return concatenate([part.reshape(shape) for part in parts], axis, dtype=dtype)


def roll(a: Any, shift: Any, axis: int | tuple[int, ...] | None = None) -> DeviceArray:
    """Moves the elements along by `shift`, and those that fall off the end to the start."""
    x = DeviceArray._of(a, "a")
    if x.ndim == 1 and x.size and type(shift) is int and axis in (None, 0):
        return _rolled(x, shift, 0)
    if axis is None:
        return roll(x.reshape(-1), shift, 0).reshape(x.shape)
    axes = normalize_axis_tuple(axis, x.ndim, allow_duplicate=True)
    pairs = np.broadcast(shift, axes)
    if pairs.ndim > 1:
        raise ValueError("'shift' and 'axis' should be scalars or 1D sequences")
    rolled = x
    for by, along in pairs if x.size else ():
        rolled = _rolled(rolled, operator.index(by), int(along))
    return x.copy() if rolled is x else rolled


def _rolled(x: DeviceArray, shift: int, axis: int) -> DeviceArray:
    length = x.shape[axis]
    # Negative positions count from the end.
    return x._rows(DeviceArray(places((length,), offset=-(shift % length))), axis)


def _parts(arrays: Iterable[Any]) -> list[DeviceArray]:
    if not hasattr(arrays, "__getitem__"):
        raise TypeError(f"arrays is a {type(arrays).__name__}; expected a sequence of arrays")
    parts = [DeviceArray._of(part, "one of the arrays") for part in arrays]
    if not parts:
        raise ValueError("arrays is empty; expected at least one array")
    return parts


concat, permute_dims = concatenate, transpose
