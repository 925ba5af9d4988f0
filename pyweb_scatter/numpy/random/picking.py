"""`shuffle`, `permutation` and `choice` for either kind of generator: positions are drawn, and
the rows move on the GPU."""

from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ... import primitives
from ...array import DeviceArray
from .borrowed import from_numpy

Host: TypeAlias = np.random.Generator | np.random.RandomState


def has_rows(x: Any) -> bool:
    """Whether it is on the GPU, and is not a count."""
    return x.ndim > 0 if isinstance(x, DeviceArray) else primitives.holds_arrays(x)


def permuted_rows(host: Host, rows: Any, axis: int) -> DeviceArray:
    x = primitives.asarray(rows)
    axis = normalize_axis_index(axis, x.ndim)
    return primitives.take(x, host.permutation(x.shape[axis]), axis)


def shuffle_rows(host: Host, x: DeviceArray, axis: int) -> None:
    if not x.ndim:
        raise TypeError("shuffle got shape (); expected an array with an axis")
    if not x.writeable:
        raise ValueError("array is read-only")
    if x.size:
        primitives.assign(x, permuted_rows(host, x, axis))


def choose(
    generator: Any, a: Any, size: Any, replace: bool, p: Any, axis: int, **options: Any
) -> Any:
    """`choice` for one of our generators."""
    if has_rows(a) or (has_rows(p) and np.ndim(a) and np.asarray(a).dtype.kind in "biufc"):
        x = primitives.asarray(a)
        axis = normalize_axis_index(axis, x.ndim)
        positions = choose(generator, x.shape[axis], size, replace, p, 0, **options)
        return primitives.take(x, positions, axis)
    is_legacy = isinstance(generator, np.random.RandomState)
    if replace and isinstance(a, int | np.integer) and a > 0:
        if has_rows(p):
            found = _by_weight(generator, int(a), size, primitives.asarray(p))
            if size is None and primitives.can_wait():
                return int(found)
            return primitives.asarray(found, np.dtype(np.long if is_legacy else np.int64))
        if p is None and size is not None and not is_legacy:
            return generator.integers(a, size=size)
    options |= {} if is_legacy else {"axis": axis}
    return from_numpy(generator._host().choice, a, size, replace, p, **options)


def _by_weight(generator: Any, count: int, size: Any, p: DeviceArray) -> DeviceArray:
    if p.shape != (count,):
        raise ValueError(f"p has shape {p.shape}; expected ({count},), a weight for each choice")
    tolerance = float(np.finfo(p.dtype if p.dtype.kind == "f" else np.float64).eps) ** 0.5
    totals = primitives.scan("add", primitives.asarray(p, np.dtype(np.float64)), 0)
    shares = primitives.require(p >= 0, totals / totals[-1], "Probabilities are not non-negative")
    sums_to_one = abs(totals[-1] - 1) <= tolerance
    shares = primitives.require(sums_to_one, shares, "Probabilities do not sum to 1")
    found = primitives.search(shares, primitives.asarray(generator.random(size)), "right")
    return primitives.elementwise(np.minimum, found, count - 1)
