"""Sorting along the last axis, and searching."""

from ..array import DeviceArray
from ..dtypes import widened
from ..planner.strategies import ordering
from .arithmetic import sort_key
from .making import copy, full, operand, snapshot
from .recording import INT32, INTP, in_memory, launch


def sort(x: DeviceArray) -> DeviceArray:
    if x.dtype.kind == "c":
        raise NotImplementedError
    if not x.size:
        return copy(x)
    values = operand(x, widened(x.dtype))
    (result,) = launch(ordering.sort, 8 * values.itemsize, [(x.shape, values.dtype)], values)
    return operand(result, x.dtype)


def argsort(x: DeviceArray) -> DeviceArray:
    """It is stable."""
    if not x.size:
        return full(x.shape, 0, INTP)
    keys = sort_key(x)
    keys = operand(keys, widened(keys.dtype))
    (entries,) = launch(ordering.argsort, 8 * x.itemsize, [((*x.shape, 2), INT32)], keys)
    return _within(snapshot(entries[..., 1]), x.shape[-1] - 1)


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


def _within(positions: DeviceArray, highest: int) -> DeviceArray:
    positions._value().bounds = 0, highest
    return operand(positions, INTP)
