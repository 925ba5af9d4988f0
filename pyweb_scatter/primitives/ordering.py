"""Sorting along the last axis, and searching."""

import numpy as np

from ..array import DeviceArray
from ..dtypes import widened
from ..planner.strategies import ordering
from ..runtime import session
from .arithmetic import sort_key
from .checks import bounds
from .making import copy, full, operand, snapshot
from .recording import INT32, INTP, constant, in_memory, launch

_BITS_STEP = 4
"""Keys have a multiple of this many bits, so that like ranges share a program."""
_LONG_SORT = 1 << 20
"""The GPU starts on this many keys at once, while Python records what follows."""


def sort(x: DeviceArray) -> DeviceArray:
    if x.dtype.kind == "c":
        raise NotImplementedError
    if not x.size:
        return copy(x)
    if found := _above_least(x):
        keys, least, bits = found
        (keys,) = launch(ordering.sort, bits, [(x.shape, keys.dtype)], keys)
        wide = widened(x.dtype) if x.dtype.kind != "b" else keys.dtype
        keys._value().bounds = 0, bounds(x)[1] - least
        return operand(operand(keys, wide) + constant(least, wide), x.dtype)
    values = operand(x, widened(x.dtype))
    (result,) = launch(ordering.sort, 8 * values.itemsize, [(x.shape, values.dtype)], values)
    return operand(result, x.dtype)


def argsort(x: DeviceArray) -> DeviceArray:
    """It is stable."""
    if not x.size:
        return full(x.shape, 0, INTP)
    if found := _above_least(x):
        keys, _, bits = found
    else:
        keys, bits = sort_key(x), 8 * x.itemsize
        keys = operand(keys, widened(keys.dtype))
    (entries,) = launch(ordering.argsort, bits, [((*x.shape, 2), INT32)], keys)
    order = _within(snapshot(entries[..., 1]), x.shape[-1] - 1)
    if x.size >= _LONG_SORT:
        session.current().flush_soon()
    return order


def search(keys: DeviceArray, needles: DeviceArray, side: str) -> DeviceArray:
    """`searchsorted`, for arrays of one dtype."""
    if not (keys.size and needles.size):
        return full(needles.shape, 0, INTP)
    ordered = sort_key(keys)
    if keys.size <= needles.size:  # Each key is then looked at many times.
        ordered = in_memory(ordered)
    comparison, results = "less" if side == "left" else "less_equal", [(needles.shape, INT32)]
    (found,) = launch(ordering.search, comparison, results, ordered, sort_key(needles))
    return _within(found, keys.size)


def _above_least(x: DeviceArray) -> tuple[DeviceArray, int, int] | None:
    """For integers whose known range spares the sort some digits: how far each is above the least
    that it could be, that least, and the bits of the largest difference."""
    if x.dtype.kind not in "biu":
        return None
    least, most = bounds(x)
    bits = -(-(most - least).bit_length() // _BITS_STEP) * _BITS_STEP
    if bits > 8 * max(x.itemsize, 4) - 2 * _BITS_STEP:
        return None
    unsigned = np.dtype(np.uint32 if bits <= 32 else np.uint64)
    return operand(x, unsigned) - constant(least % 256**unsigned.itemsize, unsigned), least, bits


def _within(positions: DeviceArray, highest: int) -> DeviceArray:
    positions._value().bounds = 0, highest
    return operand(positions, INTP)
