"""`pad`, one axis after another."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from ..primitives import asarray, elementwise, iota
from .arguments import on_host


def _zigzag(i: DeviceArray, period: int, turn: int) -> DeviceArray:
    phase = i % period
    return elementwise(np.minimum, phase, turn - phase)


_SOURCES: dict[str, Callable[[DeviceArray, int], DeviceArray]] = {
    "edge": lambda i, n: i.clip(0, n - 1),
    "wrap": lambda i, n: i % n,
    "reflect": lambda i, n: _zigzag(i, max(2 * n - 2, 1), 2 * n - 2),
    "symmetric": lambda i, n: _zigzag(i, 2 * n, 2 * n - 1),
}
"""For the modes that copy elements: which of `n` stands at position `i`, inside or outside."""
_STATISTICS = {"minimum": "min", "maximum": "max", "mean": "mean"}


def pad(array: Any, pad_width: Any, mode: Any = "constant", **options: Any) -> DeviceArray:
    x = asarray(array)
    values = options.pop("constant_values", 0) if mode == "constant" else 0
    if options == {"reflect_type": "even"} and mode in ("reflect", "symmetric"):
        options = {}
    is_known = mode in ("constant", "empty") or (x.size and mode in (*_SOURCES, *_STATISTICS))
    if options or not is_known:
        raise NotImplementedError

    values = primitives.operand(values, x.dtype)
    pairs = primitives.broadcast_to(values, (x.ndim, 2)) if values.ndim else None
    x = primitives.copy(x)
    for axis, (before, after) in enumerate(_widths(pad_width, x.ndim)):
        length = x.shape[axis]
        if not before + after:
            continue
        if mode in _SOURCES:
            positions = iota((before + length + after,)) - before
            x = primitives.take(x, _SOURCES[mode](positions, length), axis)
            continue
        if mode in _STATISTICS:
            values = getattr(x, _STATISTICS[mode])(axis, keepdims=True)
            values = values.round() if x.dtype.kind in "iu" else values
        fills = (values, values) if pairs is None else pairs[axis]
        first, last = (
            primitives.full((*x.shape[:axis], width, *x.shape[axis + 1 :]), fill, x.dtype)
            for width, fill in zip((before, after), fills, strict=True)
        )
        x = primitives.concatenate([first, x, last], axis)
    return x


def _widths(given: Any, ndim: int) -> Any:
    """For each axis, how many elements to add before it and after it."""
    if type(given) is int and given >= 0:
        return [(given, given)] * ndim
    widths = np.asarray(on_host(given, "pad"))
    if widths.dtype.kind != "i":
        raise NotImplementedError
    if (widths < 0).any():
        raise ValueError("index can't contain negative values")
    return np.broadcast_to(widths, (ndim, 2)).tolist()
