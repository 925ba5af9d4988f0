"""The functions that are a DeviceArray's methods, or nearly."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from ..array import DeviceArray
from ..array.reductions import INTP, Axes, MaybeDType
from .destinations import deliver

_METHODS = [
    "all", "any", "argmax", "argmin", "argsort", "dot", "max", "mean", "min", "nonzero",
    "prod", "ravel", "repeat", "searchsorted", "squeeze", "std", "sum", "swapaxes", "take", "var",
]  # fmt: skip


def _function(name: str) -> Callable[..., Any]:
    method = getattr(DeviceArray, name)

    @wraps(method)
    def function(a: Any, *args: Any, **kwargs: Any) -> Any:
        return method(DeviceArray._of(a, "a"), *args, **kwargs)

    return function


globals().update({name: _function(name) for name in _METHODS})
amax, amin = _function("max"), _function("min")
__all__ = ["amax", "amin", "count_nonzero", "cumsum", "flatnonzero", "matmul", "sort", *_METHODS]


def count_nonzero(a: Any, axis: Axes = None, *, keepdims: bool = False) -> DeviceArray:
    return DeviceArray._of(a, "a").astype(bool, copy=False).sum(axis, INTP, keepdims=keepdims)


def cumsum(a: Any, axis: int | None = None, dtype: MaybeDType = None, out: Any = None) -> Any:
    """Running sums along `axis`, or of the flattened array."""
    x = DeviceArray._of(a, "a")
    if out is None:
        return x.cumsum(axis, dtype)
    sums = x.cumsum(axis, np.result_type(x.dtype, out) if dtype is None else dtype)
    if sums.shape != out.shape:
        raise ValueError(f"out has shape {out.shape}; expected {sums.shape}")
    return deliver(sums.astype(out.dtype, copy=False)._usable(), out, "cumsum")


def flatnonzero(a: Any, *, size: int | None = None, fill_value: Any = None) -> DeviceArray:
    """`nonzero` of the flattened array."""
    positions, count = DeviceArray._of(a, "a")._true_positions("flatnonzero", size)
    return positions.astype(INTP, copy=False)._padded(count, fill_value)


def matmul(x1: Any, x2: Any, /) -> DeviceArray:
    return DeviceArray._of(x1, "x1")._matmul(DeviceArray._of(x2, "x2"))


def sort(
    a: Any, axis: int | None = -1, kind: str | None = None, *, stable: bool | None = None
) -> DeviceArray:
    """A sorted copy. It is stable, whatever `kind` says."""
    x = DeviceArray._of(a, "a")
    return x.reshape(-1)._sorted(0, kind, stable) if axis is None else x._sorted(axis, kind, stable)
