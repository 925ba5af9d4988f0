"""Reductions that pass over NaN. Those that sort are in quantiles.py."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from .arguments import Axes, deliver
from .namespaces import lookup


def _with_nan_as(identity: int, name: str) -> Callable[..., Any]:
    def function(a: Any, *args: Any, **options: Any) -> Any:
        return lookup(name)(_filled(primitives.asarray(a), identity), *args, **options)

    return function


nansum, nancumsum = _with_nan_as(0, "sum"), _with_nan_as(0, "cumsum")
nanprod, nancumprod = _with_nan_as(1, "prod"), _with_nan_as(1, "cumprod")


def nanmin(
    a: Any, axis: Axes = None, out: Any = None, keepdims: bool = False, **options: Any
) -> Any:
    return lookup("fmin").reduce(a, axis, None, out, keepdims, **options)


def nanmax(
    a: Any, axis: Axes = None, out: Any = None, keepdims: bool = False, **options: Any
) -> Any:
    return lookup("fmax").reduce(a, axis, None, out, keepdims, **options)


def nanargmin(a: Any, axis: int | None = None, *, keepdims: bool = False) -> DeviceArray:
    x = primitives.asarray(a)
    return _unless_all_nan(_filled(x, np.inf).argmin(axis, keepdims=keepdims), x, axis)


def nanargmax(a: Any, axis: int | None = None, *, keepdims: bool = False) -> DeviceArray:
    x = primitives.asarray(a)
    return _unless_all_nan(_filled(x, -np.inf).argmax(axis, keepdims=keepdims), x, axis)


def nanmean(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Any:
    x = primitives.asarray(a)
    if x.dtype.kind not in "fc":
        return x.mean(axis, dtype, out=out, keepdims=keepdims, where=where)
    return deliver(_mean_where(_counted(x, where), x, axis, dtype, keepdims), out)


def nanvar(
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
    x = primitives.asarray(a)
    if correction is not None:
        if ddof != 0:
            raise ValueError("ddof and correction can't be provided simultaneously.")
        ddof = correction
    if x.dtype.kind not in "fc":
        options = {} if mean is None else {"mean": mean}
        return x.var(axis, dtype, out=out, ddof=ddof, keepdims=keepdims, where=where, **options)
    counted = _counted(x, where)
    centre = _mean_where(counted, x, axis, dtype, True) if mean is None else mean
    apart = (x - centre).astype(x.dtype, copy=False)
    squares = (apart * apart.conj()).real
    return deliver(_mean_where(counted, squares, axis, dtype, keepdims, ddof), out)


def nanstd(
    a: Any, axis: Axes = None, dtype: Any = None, out: Any = None, *args: Any, **options: Any
) -> Any:
    variance = nanvar(a, axis, dtype, None, *args, **options)
    return deliver(primitives.elementwise(np.sqrt, variance), out)


def _filled(x: DeviceArray, value: float) -> DeviceArray:
    return primitives.where(np.isnan(x), value, x) if x.dtype.kind in "fc" else x


def _counted(x: DeviceArray, where: Any) -> Any:
    return ~np.isnan(x) if where is True else ~np.isnan(x) & where


def _mean_where(
    counted: DeviceArray, x: DeviceArray, axis: Axes, dtype: Any, keepdims: bool, ddof: Any = 0
) -> Any:
    """NaN where no more than `ddof` are counted."""
    total = primitives.where(counted, x, 0).sum(axis, dtype, keepdims=keepdims)
    if total.dtype.kind not in "fc":
        raise TypeError("If a is inexact, then dtype must be inexact")
    terms = counted.sum(axis, keepdims=keepdims) - ddof
    mean = total / terms.astype(np.promote_types(total.real.dtype, np.float32))
    return primitives.where(terms > 0, mean, np.nan).astype(total.dtype, copy=False)


def _unless_all_nan(positions: DeviceArray, x: DeviceArray, axis: int | None) -> DeviceArray:
    if x.dtype.kind not in "fc":
        return positions
    has_number = ~np.isnan(x).all(axis)
    return primitives.require(
        has_number, primitives.operand(positions), "All-NaN slice encountered"
    )
