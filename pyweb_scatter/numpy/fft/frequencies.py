"""The frequencies of a transform's results, and their order."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import primitives
from ...array import DeviceArray
from ..arguments import check_layout
from ..joining import roll


def fftfreq(n: int, d: Any = 1.0, device: str | None = None) -> DeviceArray:
    n = _length(n, device)
    k = primitives.iota((n,))
    return _in_cycles(primitives.where(k < (n + 1) // 2, k, k - n), n, d)


def rfftfreq(n: int, d: Any = 1.0, device: str | None = None) -> DeviceArray:
    n = _length(n, device)
    return _in_cycles(primitives.iota((n // 2 + 1,)), n, d)


def fftshift(x: Any, axes: int | Sequence[int] | None = None) -> DeviceArray:
    return _rolled_by_half(primitives.asarray(x), axes, 1)


def ifftshift(x: Any, axes: int | Sequence[int] | None = None) -> DeviceArray:
    return _rolled_by_half(primitives.asarray(x), axes, -1)


def _length(n: Any, device: str | None) -> int:
    check_layout(None, device)
    if not hasattr(n, "__index__") or n < 0:
        raise ValueError(f"n is {n!r}; expected an integer that is not negative")
    return operator.index(n)


def _in_cycles(k: DeviceArray, n: int, spacing: Any) -> DeviceArray:
    return primitives.elementwise(np.multiply, k, 1.0 / (n * spacing))


def _rolled_by_half(x: DeviceArray, axes: Any, direction: int) -> DeviceArray:
    axes = tuple(range(x.ndim) if axes is None else axes if np.ndim(axes) else [axes])
    return roll(x, tuple(direction * (x.shape[axis] // 2) for axis in axes), axes)
