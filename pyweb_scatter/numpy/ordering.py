"""Sorting. Every sort is stable, whatever `kind` says."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from .arguments import INTP, along, where_it_is
from .shapes import swapaxes


def sort(
    a: Any,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
) -> DeviceArray:
    x = primitives.asarray(a)
    _check_options(kind, order, stable)
    if axis is None:
        x, axis = along(x, None)
    lines = swapaxes(x, axis, -1)
    if x.dtype.kind == "c" or descending:
        return swapaxes(in_order(lines, argsort(lines, descending=descending)), axis, -1)
    return swapaxes(primitives.sort(lines), axis, -1)


def argsort(
    a: Any,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
) -> DeviceArray:
    x, axis = along(a, axis)
    _check_options(kind, order, stable)
    if descending:  # NaN stays last.
        x = -x if x.dtype.kind in "fc" else ~x
    return swapaxes(_order_by([swapaxes(x, axis, -1)]), axis, -1)


def lexsort(keys: Any, axis: int = -1) -> DeviceArray:
    columns = [primitives.asarray(key) for key in keys]
    if not columns or not columns[0].ndim:
        raise NotImplementedError
    if any(column.shape != columns[0].shape for column in columns):
        raise ValueError("all keys need to be the same shape")
    return swapaxes(_order_by(swapaxes(column, axis, -1) for column in columns), axis, -1)


def partition(
    a: Any, kth: Any, axis: int | None = -1, kind: str = "introselect", *, descending: bool = False
) -> DeviceArray:
    """A full sort, which is one of the orders that NumPy allows."""
    return _for_partition(sort(a, axis, descending=descending), kth, axis, kind)


def argpartition(
    a: Any, kth: Any, axis: int | None = -1, kind: str = "introselect", *, descending: bool = False
) -> DeviceArray:
    """A full sort, which is one of the orders that NumPy allows."""
    return _for_partition(argsort(a, axis, descending=descending), kth, axis, kind)


def in_order(lines: DeviceArray, positions: Any) -> DeviceArray:
    """From each line along the last axis, the elements at `positions`, which are in range."""
    if lines.ndim == 1:
        return primitives.take(lines, positions, 0)
    starts = primitives.iota((*lines.shape[:-1], 1)) * lines.shape[-1]
    return primitives.take(primitives.reshape(lines, (lines.size,)), starts + positions, 0)


def _check_options(kind: Any, order: Any, stable: bool | None) -> None:
    if kind is not None or order is not None:
        np.empty(0).sort(kind=kind, order=order, stable=stable)


def _for_partition(ordered: DeviceArray, kth: Any, axis: int | None, kind: str) -> DeviceArray:
    kth, length = where_it_is(kth), ordered.shape[axis or 0]
    if kth.dtype.kind not in "iu" or kth.ndim > 1 or kind != "introselect":
        raise NotImplementedError
    if not ordered.size:
        return ordered
    is_inside = (kth >= -length) & (kth < length)
    return primitives.require(is_inside, ordered, "kth is out of bounds")


def _order_by(keys: Iterable[DeviceArray]) -> DeviceArray:
    """The positions that sort the last axis by the last key, with ties left to earlier keys."""
    first, *others = _packed([part for key in keys for part in _real_keys(key)])
    order = primitives.argsort(first)
    for key in others:
        order = in_order(order, primitives.argsort(in_order(key, order)))
    return primitives.asarray(order, INTP)


def _real_keys(key: DeviceArray) -> list[DeviceArray]:
    """Complex numbers go by their real parts first, and those with a NaN come last."""
    if key.dtype.kind != "c":
        return [key]
    return [key.imag, key.real, np.isnan(key.imag), np.isnan(key.real)]


def _packed(keys: list[DeviceArray]) -> list[DeviceArray]:
    """Joins neighbouring keys while they fit one word, so that they share one sort."""
    words, used = keys[:1], 8 * keys[0].itemsize
    for key in keys[1:]:
        bits = 8 * key.itemsize
        if used + bits > 32:
            words.append(key)
            used = bits
        else:
            low, high = (
                primitives.cast(primitives.sort_key(x), np.dtype(np.uint32))
                for x in (words[-1], key)
            )
            words[-1] = high << used | low
            used += bits
    return words
