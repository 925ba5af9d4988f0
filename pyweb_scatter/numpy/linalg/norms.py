"""Norms of vectors and matrices. Those that need singular values are borrowed."""

import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ... import primitives
from ...array import DeviceArray
from ...dtypes import Shape
from ..arguments import Axes, axes_of, on_host


def norm(x: Any, ord: Any = None, axis: Axes = None, keepdims: bool = False) -> DeviceArray:
    x = _inexact(x)
    if axis is None and ord is None:
        return vector_norm(x, keepdims=keepdims)
    named = axis if axis is None or isinstance(axis, tuple) else (operator.index(axis),)
    axes = normalize_axis_tuple(range(x.ndim) if named is None else named, x.ndim)
    if len(axes) == 1:
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=2 if ord is None else ord)
    if len(axes) != 2:
        raise ValueError("Improper number of dimensions to norm.")
    if ord in (None, "fro", "f"):
        return vector_norm(x, axis=axes, keepdims=keepdims)
    if ord in (2, -2, "nuc"):
        raise NotImplementedError("singular values")
    if ord not in (1, -1, np.inf, -np.inf):
        raise ValueError("Invalid norm order for matrices.")
    sums = primitives.reduce("add", abs(x), (axes[0 if abs(ord) == 1 else 1],), keepdims=True)
    return _extreme(sums, tuple(sorted(axes)), keepdims, largest=ord > 0)


def matrix_norm(x: Any, /, *, keepdims: bool = False, ord: Any = "fro") -> DeviceArray:
    return norm(x, ord, (-2, -1), keepdims)


def vector_norm(
    x: Any, /, *, axis: Axes = None, keepdims: bool = False, ord: Any = 2
) -> DeviceArray:
    x, ord = _inexact(x), on_host(ord, "norm")
    axes = axes_of(axis, x.ndim)
    if isinstance(ord, str):
        raise ValueError(f"Invalid norm order '{ord}' for vectors")
    if ord is None or ord == 2:
        squares = x.real * x.real + x.imag * x.imag if x.dtype.kind == "c" else x * x
        return primitives.elementwise(np.sqrt, primitives.reduce("add", squares, axes, keepdims))
    sizes, power = abs(x), float(ord)
    if abs(power) == np.inf:
        return _extreme(sizes, axes, keepdims, largest=power > 0)
    terms = primitives.cast(x != 0, sizes.dtype) if power == 0 else sizes**power
    total = primitives.reduce("add", terms, axes, keepdims)
    return total if power in (0, 1) else total ** (1 / power)


def _inexact(x: Any) -> DeviceArray:
    array = primitives.asarray(x)
    return array if array.dtype.kind in "fc" else primitives.cast(array, np.dtype(np.float64))


def _extreme(sizes: DeviceArray, axes: Shape, keepdims: bool, largest: bool) -> DeviceArray:
    if largest and not sizes.size:
        return primitives.reduce("add", sizes, axes, keepdims)  # The largest of none is 0.
    return primitives.reduce("maximum" if largest else "minimum", sizes, axes, keepdims)
