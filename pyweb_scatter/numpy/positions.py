"""Functions that give indices."""

from typing import Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from ..inputs import choice, to_count, to_shape
from ..primitives import asarray, iota
from .arguments import INTP, padded, truth
from .creation import diagonal_numbers

_MODES = ("raise", "wrap", "clip")


def flatnonzero(a: Any, *, size: int | None = None, fill_value: Any = None) -> DeviceArray:
    """`nonzero` of the flattened array."""
    flat, count = primitives.nonzero(truth(a), None if size is None else to_count(size, "size"))
    return padded(asarray(flat, INTP), count, fill_value)


def nonzero(a: Any, *, size: int | None = None, fill_value: Any = None) -> tuple[DeviceArray, ...]:
    """For each axis, the positions of the elements that are not zero.

    It waits for their number, unless `size` gives the result's length. Then further ones are
    left out, and missing ones are `fill_value`: 0 by default, or a tuple of one for each axis.
    """
    x = truth(a)
    if not x.ndim:
        raise ValueError("nonzero got shape (); expected rank 1 or more")
    fills = fill_value if isinstance(fill_value, tuple) else (fill_value,) * x.ndim
    if len(fills) != x.ndim:
        raise ValueError(f"fill_value is {fill_value}; expected {x.ndim} values, or one")
    flat, count = primitives.nonzero(x, None if size is None else to_count(size, "size"))
    pairs = zip(_unraveled(flat, x.shape), fills, strict=True)
    return tuple(padded(at, count, fill) for at, fill in pairs)


def argwhere(a: Any, *, size: int | None = None, fill_value: Any = None) -> DeviceArray:
    x = asarray(a)
    columns = nonzero(x if x.ndim else x[None], size=size, fill_value=fill_value)
    return primitives.concatenate([column[:, None] for column in columns], 1)[:, : x.ndim]


def _unraveled(flat: DeviceArray, shape: tuple[int, ...]) -> list[DeviceArray]:
    coordinates = []
    for extent in shape[:0:-1]:
        coordinates.append(flat % (extent or 1))
        flat = flat // (extent or 1)
    return [primitives.cast(at, INTP) for at in (flat, *coordinates[::-1])]


def integers(indices: Any, name: str) -> DeviceArray:
    """`indices` in a signed dtype that can hold the extent of any axis."""
    x = asarray(indices)
    if x.dtype.kind not in "biu":
        raise TypeError(f"{name} has dtype {x.dtype}; expected an integer dtype")
    return asarray(x, np.int32 if np.can_cast(x.dtype, np.int32) else np.int64)


def within(indices: DeviceArray, length: int, mode: str, message: str) -> DeviceArray:
    """Brings `integers` into `range(length)`. The mode "raise" gives ValueError(message)."""
    if choice(mode, "mode", _MODES) == "raise":
        indices = primitives.require((indices >= 0) & (indices < length), indices, message)
    return indices % length if mode == "wrap" else indices.clip(0, length - 1)


def unravel_index(indices: Any, shape: Any, order: str = "C") -> tuple[DeviceArray, ...]:
    dims = to_shape(shape)
    size, step = np.prod(dims, dtype=np.int64).item(), _direction(order)
    if not (dims and 0 < size < 2**31):
        raise NotImplementedError
    message = f"an index is out of bounds for an array with size {size}"
    flat = within(integers(indices, "indices"), size, "raise", message)
    return tuple(_unraveled(flat, dims[::step])[::step])


def ravel_multi_index(
    multi_index: Any, dims: Any, mode: Any = "raise", order: str = "C"
) -> DeviceArray:
    shape = to_shape(dims)
    if not (shape and 0 < np.prod(shape, dtype=np.float64) < 2**31):
        raise NotImplementedError
    modes = [mode] * len(shape) if isinstance(mode, str) else mode
    flat: Any = 0
    for at, extent, rule in list(zip(multi_index, shape, modes, strict=True))[:: _direction(order)]:
        at = within(integers(at, "multi_index"), extent, rule, "invalid entry in coordinates array")
        flat = flat * extent + at
    return asarray(flat, INTP)


def _direction(order: str) -> int:
    return 1 if choice(order, "order", ("C", "F")) == "C" else -1


def diag_indices(n: int, ndim: int = 2) -> tuple[DeviceArray, ...]:
    return (asarray(iota(to_shape(n)), np.int_),) * ndim


def diag_indices_from(arr: Any) -> tuple[DeviceArray, ...]:
    shape = np.shape(arr)
    if len(shape) < 2 or len(set(shape)) > 1:
        raise ValueError(f"arr has shape {shape}; expected two or more equal dimensions")
    return diag_indices(shape[0], len(shape))


def _triangle(is_inside: DeviceArray, count: int) -> tuple[DeviceArray, ...]:
    return tuple(_unraveled(primitives.nonzero(is_inside, count)[0], is_inside.shape))


def _count_up_to(k: int, rows: int, columns: int) -> int:
    """How many elements are on diagonal `k` or under it."""
    return int(np.clip(np.arange(rows) + int(k) + 1, 0, columns).sum(dtype=np.int64))


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[DeviceArray, ...]:
    numbers = diagonal_numbers(n, m)
    return _triangle(numbers <= k, _count_up_to(k, *numbers.shape))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[DeviceArray, ...]:
    numbers = diagonal_numbers(n, m)
    return _triangle(numbers >= k, numbers.size - _count_up_to(k - 1, *numbers.shape))


def tril_indices_from(arr: Any, k: int = 0) -> tuple[DeviceArray, ...]:
    rows, columns = np.shape(arr)
    return tril_indices(rows, k, columns)


def triu_indices_from(arr: Any, k: int = 0) -> tuple[DeviceArray, ...]:
    rows, columns = np.shape(arr)
    return triu_indices(rows, k, columns)
