"""Chains of products, and the Array API's spellings of functions in the main namespace."""

import operator
from collections.abc import Sequence
from functools import cache
from typing import Any

from numpy.linalg import LinAlgError

from ... import primitives
from ...array import DeviceArray
from ..namespaces import lookup
from .solving import inv


def matmul(x1: Any, x2: Any, /) -> Any:
    return lookup("matmul")(x1, x2)


def tensordot(x1: Any, x2: Any, /, *, axes: Any = 2) -> Any:
    return lookup("tensordot")(x1, x2, axes)


def vecdot(x1: Any, x2: Any, /, *, axis: int = -1) -> Any:
    return lookup("vecdot")(x1, x2, axis=axis)


def matrix_transpose(x: Any, /) -> Any:
    return primitives.asarray(x).mT


def diagonal(x: Any, /, *, offset: int = 0) -> Any:
    return primitives.asarray(x).diagonal(offset, -2, -1)


def trace(x: Any, /, *, offset: int = 0, dtype: Any = None) -> Any:
    return diagonal(x, offset=offset).sum(-1, dtype)


def outer(x1: Any, x2: Any, /) -> Any:
    a, b = primitives.asarray(x1), primitives.asarray(x2)
    if not a.ndim == b.ndim == 1:
        raise ValueError(f"outer got shapes {a.shape} and {b.shape}; expected two vectors")
    return a[:, None] * b


def cross(x1: Any, x2: Any, /, *, axis: int = -1) -> Any:
    a, b = primitives.asarray(x1), primitives.asarray(x2)
    if not a.shape[axis] == b.shape[axis] == 3:
        raise ValueError(f"cross got shapes {a.shape} and {b.shape}; expected 3 along axis {axis}")
    return lookup("cross")(a, b, axis=axis)


def matrix_power(a: Any, n: int) -> DeviceArray:
    x, n = primitives.asarray(a), operator.index(n)
    if x.ndim < 2 or x.shape[-1] != x.shape[-2]:
        raise LinAlgError(f"a has shape {x.shape}; expected square matrices in the last two axes")
    if n < 0:
        x, n = inv(x), -n
    if n == 0:
        rows, columns = (primitives.iota(x.shape, x.ndim - k) for k in (2, 1))
        return primitives.cast(rows == columns, x.dtype)
    result = x
    for bit in f"{n:b}"[1:]:
        result = result @ result @ x if bit == "1" else result @ result
    return result


def multi_dot(arrays: Sequence[Any]) -> DeviceArray:
    """Multiplies in the order that takes the fewest steps. The ends may be vectors."""
    chain = [primitives.asarray(x) for x in arrays]
    if len(chain) < 2:
        raise ValueError("Expecting at least two arrays.")
    first, *middle, last = chain
    if not middle:
        return lookup("dot")(first, last)  # type: ignore[no-any-return]
    if {first.ndim, last.ndim} - {1, 2} or any(x.ndim != 2 for x in middle):
        raise LinAlgError(f"multi_dot got shapes {[x.shape for x in chain]}; expected matrices")
    sides = [(1, *first.shape)[-2], *(len(x) for x in chain[1:]), (*last.shape, 1)[1]]

    @cache
    def best_split(start: int, stop: int) -> tuple[int, int]:
        """The steps that this part of the chain takes, and where its last product splits it."""
        ends = sides[start] * sides[stop]
        splits = (
            (best_split(start, k)[0] + best_split(k, stop)[0] + ends * sides[k], k)
            for k in range(start + 1, stop)
        )
        return min(splits, default=(0, start))

    def product(start: int, stop: int) -> DeviceArray:
        _, k = best_split(start, stop)
        return chain[start] if k == start else product(start, k) @ product(k, stop)

    return product(0, len(chain))
