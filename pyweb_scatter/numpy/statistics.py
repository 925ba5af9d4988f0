"""Weighted averages, ranges and covariances."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .. import primitives
from ..array import DeviceArray
from .arguments import FLOAT64, Axes, deliver, where_it_is
from .joining import concatenate
from .products import matmul
from .shapes import atleast_2d


def ptp(a: Any, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
    x = primitives.asarray(a)
    return deliver(
        primitives.operand(x.max(axis, None, keepdims) - x.min(axis, None, keepdims)), out
    )


def average(
    a: Any, axis: Any = None, weights: Any = None, returned: bool = False, *, keepdims: bool = False
) -> Any:
    x = primitives.asarray(a)
    axes = None if axis is None else normalize_axis_tuple(axis, x.ndim)
    if weights is None:
        mean = x.mean(axes, keepdims=keepdims)
        total = x.size / mean.size if returned else None
    else:
        weights = _lined_up(where_it_is(weights), x, axes)
        dtype = np.result_type(x.dtype, weights.dtype, 1.0 if x.dtype.kind in "fc" else FLOAT64)
        weights = weights.astype(dtype, copy=False)
        total = weights.sum(axes, keepdims=keepdims)
        mean = (x * weights).sum(axes, keepdims=keepdims) / total
        message = "Weights sum to zero, can't be normalized"
        mean = primitives.require(total != 0, mean, message, ZeroDivisionError)
    return (mean, primitives.full(mean.shape, total, mean.dtype)) if returned else mean


def cov(
    m: Any,
    y: Any = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: Any = None,
    fweights: Any = None,
    aweights: Any = None,
    *,
    dtype: Any = None,
) -> Any:
    ddof = int(not bias) if ddof is None else ddof
    if ddof != int(ddof):
        raise ValueError("ddof must be integer")
    x = _variables(m, y, rowvar, dtype)
    if not len(x):
        return primitives.full((0, 0), 0.0)
    if fweights is None and aweights is None:
        x = x - x.mean(1, keepdims=True)
        weighted, freedom = x, max(x.shape[1] - ddof, 0)
    else:
        repeats, trust = (_weights(each, x.shape[1]) for each in (fweights, aweights))
        weights = repeats * trust
        weights = primitives.require(
            repeats % 1 == 0, weights, "fweights must be integer", TypeError
        )
        x = (x - average(x, 1, weights, keepdims=True)).astype(x.dtype)
        total = weights.sum()
        weighted, freedom = x * weights, (total - ddof * (weights * trust).sum() / total).clip(0)
    return (matmul(x, weighted.T.conj()) / freedom).squeeze()


def corrcoef(x: Any, y: Any = None, rowvar: bool = True, *, dtype: Any = None) -> Any:
    covariance = cov(x, y, rowvar, dtype=dtype)
    if not covariance.ndim:
        return covariance / covariance
    spread = np.sqrt(covariance.diagonal().real)
    r = covariance / spread[:, None] / spread
    if r.dtype.kind == "c":
        return primitives.make_complex(r.real.clip(-1, 1), r.imag.clip(-1, 1))
    return r.clip(-1, 1)


def _lined_up(weights: Any, x: DeviceArray, axes: tuple[int, ...] | None) -> Any:
    """Weights that have only the `axes` of `x` get its others, of length 1."""
    if primitives.have_one_shape(weights, x):
        return weights
    if axes is None:
        raise TypeError("Axis must be specified when shapes of a and weights differ.")
    if weights.shape != tuple(x.shape[k] for k in axes):
        raise ValueError(f"weights has shape {weights.shape}; expected that of a along {axes}")
    in_order = weights.transpose([axes.index(k) for k in sorted(axes)])
    return in_order.reshape([n if k in axes else 1 for k, n in enumerate(x.shape)])


def _variables(m: Any, y: Any, rowvar: bool, dtype: Any) -> DeviceArray:
    """A row for each variable, and a column for each observation."""
    given = [primitives.asarray(x) for x in (m, y) if x is not None]
    if any(x.ndim > 2 for x in given):
        raise ValueError("m and y must have at most 2 dimensions")
    dtype = np.result_type(*[x.dtype for x in given], FLOAT64) if dtype is None else dtype
    rows = [atleast_2d(primitives.asarray(x, dtype)) for x in given]
    if not rowvar and given[0].ndim != 1:
        rows[0] = rows[0].T
    if y is None:
        return primitives.asarray(rows[0])
    return concatenate([rows[0], rows[1] if rowvar or len(rows[1]) == 1 else rows[1].T])


def _weights(given: Any, length: int) -> DeviceArray:
    weights = primitives.full((length,), 1.0) if given is None else where_it_is(given)
    if weights.shape != (length,):
        raise RuntimeError(f"the weights have shape {weights.shape}; expected ({length},)")
    as_floats = primitives.asarray(weights, FLOAT64)
    return primitives.require(~(weights < 0), as_floats, "the weights cannot be negative")
