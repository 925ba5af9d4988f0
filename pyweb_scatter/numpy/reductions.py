"""Reductions and running totals along axes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from ..dtypes import DType, supported, widened
from ..primitives import asarray, elementwise, operand
from .arguments import BOOL, FLOAT64, INTP, Axes, along, axes_of, deliver, mask_for, parts_of, truth
from .ufunc_methods import accumulate, reduce

_FLOAT16 = np.dtype(np.float16)


def sum(a: Any, axis: Axes = None, dtype: Any = None, *args: Any, **options: Any) -> Any:
    """The other arguments are `out`, `keepdims`, `initial` and `where`, as for `add.reduce`."""
    return reduce(np.add, a, axis, dtype, *args, **options)


def prod(a: Any, axis: Axes = None, dtype: Any = None, *args: Any, **options: Any) -> Any:
    return reduce(np.multiply, a, axis, dtype, *args, **options)


def min(a: Any, axis: Axes = None, *args: Any, **options: Any) -> Any:
    return reduce(np.minimum, a, axis, None, *args, **options)


def max(a: Any, axis: Axes = None, *args: Any, **options: Any) -> Any:
    return reduce(np.maximum, a, axis, None, *args, **options)


def any(
    a: Any, axis: Axes = None, out: Any = None, keepdims: bool = False, *, where: Any = True
) -> Any:
    return reduce(np.logical_or, a, axis, BOOL, out, keepdims, where=where)


def all(
    a: Any, axis: Axes = None, out: Any = None, keepdims: bool = False, *, where: Any = True
) -> Any:
    return reduce(np.logical_and, a, axis, BOOL, out, keepdims, where=where)


def count_nonzero(a: Any, axis: Axes = None, *, keepdims: bool = False) -> Any:
    return reduce(np.add, truth(a), axis, INTP, keepdims=keepdims)


def argmin(a: Any, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Any:
    return deliver(_position("argmin", asarray(a), axis, keepdims), out)


def argmax(a: Any, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Any:
    return deliver(_position("argmax", asarray(a), axis, keepdims), out)


def _position(op: str, x: DeviceArray, axis: int | None, keepdims: bool) -> DeviceArray:
    if x.dtype.kind == "c" or isinstance(axis, tuple):
        raise NotImplementedError
    return primitives.reduce(op, x, axes_of(axis, x.ndim), keepdims)


def mean(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Any:
    x = asarray(a)
    axes, wanted = axes_of(axis, x.ndim), _mean_dtype(x, dtype)
    total = reduce(np.add, x, axes, widened(wanted), keepdims=keepdims, where=where)
    return deliver(_share(total, _count(x, axes, keepdims, where), wanted), out)


def var(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    ddof: Any = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: Any = None,
) -> Any:
    if correction is not None and ddof != 0:
        raise ValueError("ddof and correction can't be provided simultaneously.")
    x = asarray(a)
    axes, wanted = axes_of(axis, x.ndim), _mean_dtype(x, dtype)
    if mean is None:
        mean = _mean(x, axes, widened(wanted), keepdims=len(axes) < x.ndim, where=where)
    deviation = x - mean
    if deviation.dtype.kind == "c":
        real, imaginary = parts_of(deviation)
        squares = real * real + imaginary * imaginary
        wanted = np.finfo(wanted).dtype if dtype is None else wanted
    else:
        squares = deviation * deviation
    total = reduce(np.add, squares, axes, widened(wanted), keepdims=keepdims, where=where)
    freedom = _count(x, axes, keepdims, where) - (ddof if correction is None else correction)
    return deliver(_share(total, freedom * (freedom > 0) + 0, wanted), out)


def std(
    a: Any, axis: Axes = None, dtype: Any = None, out: Any = None, *args: Any, **options: Any
) -> Any:
    """The other arguments are those of `var`."""
    x = asarray(a)
    is_half = _mean_dtype(x, dtype) == _FLOAT16  # Its variance may overflow.
    variance = var(x, axis, np.float32 if is_half else dtype, None, *args, **options)
    root = elementwise(np.sqrt, variance)
    return deliver(operand(root, _FLOAT16 if is_half else variance.dtype), out)


def _mean_dtype(x: DeviceArray, dtype: Any) -> DType:
    if dtype is None:
        return x.dtype if x.dtype.kind in "fc" else FLOAT64
    return supported(np.dtype(dtype), "dtype")


def _count(x: DeviceArray, axes: tuple[int, ...], keepdims: bool, where: Any) -> Any:
    if where is True:
        return primitives.count(x, axes)
    return count_nonzero(mask_for(x, where), axes, keepdims=keepdims)


def _share(total: DeviceArray, count: Any, dtype: DType) -> DeviceArray:
    """`total / count` as `dtype`. A count that is an array does not widen the division."""
    if type(count) not in (int, float) and total.dtype.kind in "fc":
        count = asarray(count, np.finfo(total.dtype).dtype)
    return operand(total / count, dtype)


def cumsum(a: Any, axis: int | None = None, dtype: Any = None, out: Any = None) -> Any:
    return accumulate(np.add, *along(a, axis), dtype, out)


def cumprod(a: Any, axis: int | None = None, dtype: Any = None, out: Any = None) -> Any:
    return accumulate(np.multiply, *along(a, axis), dtype, out)


def _cumulative(ufunc: np.ufunc) -> Callable[..., DeviceArray]:
    def cumulative(
        x: Any, /, *, axis: int | None = None, dtype: Any = None, include_initial: bool = False
    ) -> DeviceArray:
        if axis is None and asarray(x).ndim > 1:
            raise ValueError("axis is None; expected one, as x has more than one dimension")
        x, axis = along(x, axis)
        totals: DeviceArray = accumulate(ufunc, x, axis, dtype)
        if not include_initial:
            return totals
        shape = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
        first = primitives.full(shape, ufunc.identity, totals.dtype)
        return primitives.concatenate([first, totals], axis)

    return cumulative


cumulative_sum, cumulative_prod = _cumulative(np.add), _cumulative(np.multiply)
amin, amax, _mean = min, max, mean
