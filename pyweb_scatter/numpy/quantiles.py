"""Medians and quantiles, each read from a sorted line."""

from collections.abc import Callable
from functools import cache
from math import prod
from typing import Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from ..dtypes import DType, Shape, widened
from .arguments import FLOAT64, Axes, axes_of, deliver, is_on_gpu, stand_in, where_it_is
from .ordering import in_order, sort


def _plotting(alpha: float, beta: float) -> Callable[[Any, Any], Any]:
    """The continuous methods of Hyndman and Fan."""
    return lambda n, q: n * q + (alpha + q * (1 - alpha - beta)) - 1


_POSITION: dict[str, Callable[[Any, Any], Any]] = {
    "linear": lambda n, q: (n - 1) * q,
    "midpoint": lambda n, q: (np.floor((n - 1) * q) + np.ceil((n - 1) * q)) / 2,
    "averaged_inverted_cdf": lambda n, q: (np.floor(n * q) + np.ceil(n * q - 1)) / 2,
    "interpolated_inverted_cdf": _plotting(0.0, 1.0),
    "hazen": _plotting(0.5, 0.5),
    "weibull": _plotting(0.0, 0.0),
    "median_unbiased": _plotting(1 / 3, 1 / 3),
    "normal_unbiased": _plotting(3 / 8, 3 / 8),
}
"""Where quantile `q` lies among `n` sorted values, for the methods that go between two."""
_RANK: dict[str, Callable[[Any, Any], Any]] = {
    "lower": lambda n, q: np.floor((n - 1) * q),
    "higher": lambda n, q: np.ceil((n - 1) * q),
    "nearest": lambda n, q: np.rint((n - 1) * q),
    "inverted_cdf": lambda n, q: np.ceil(n * q - 1),
    "closest_observation": lambda n, q: np.rint(n * q) - 1,
}
"""The same for the methods that pick one."""


def _median_function(name: str, skips_nan: bool) -> Callable[..., Any]:
    def function(
        a: Any,
        axis: Axes = None,
        out: Any = None,
        overwrite_input: bool = False,
        keepdims: bool = False,
    ) -> Any:
        x = primitives.asarray(a)
        if not x.size:
            empty = getattr(np, name)(stand_in(x), axis, keepdims=keepdims)
            return deliver(primitives.asarray(empty), out)
        lines, shape = _sorted_lines(x, axis, keepdims)
        count = _count(lines, skips_nan)
        dtype = x.dtype if x.dtype.kind in "fc" else FLOAT64
        low, high = (
            primitives.asarray(in_order(lines, np.atleast_1d(rank)), widened(dtype))
            for rank in (np.maximum(count - 1, 0) // 2, count // 2)
        )
        middle = primitives.cast(primitives.where(count % 2 == 1, low, (low + high) / 2), dtype)
        return deliver((middle if skips_nan else _or_nan(middle, lines)).reshape(shape), out)

    return function


def _quantile_function(name: str, whole: int, skips_nan: bool) -> Callable[..., Any]:
    def function(
        a: Any,
        q: Any,
        axis: Axes = None,
        out: Any = None,
        overwrite_input: bool = False,
        method: str = "linear",
        keepdims: bool = False,
    ) -> Any:
        x, shares = primitives.asarray(a), where_it_is(q)
        if not x.size:
            q = stand_in(shares) if is_on_gpu(q) else q
            empty = getattr(np, name)(stand_in(x), q, axis, method=method, keepdims=keepdims)
            return deliver(primitives.asarray(empty), out)
        kind_of_q: Any = type(q) if type(q) in (int, float) else shares.dtype.type
        dtype = _result_dtype(name, x.dtype, kind_of_q, bool(shares.ndim), method)
        lines, shape = _sorted_lines(x, axis, keepdims)
        is_valid = (shares >= 0) & (shares <= whole)
        shares = shares.reshape(shares.shape + (1,) * lines.ndim)
        shares = shares if whole == 1 else shares / whole
        values = _at_shares(lines, _count(lines, skips_nan), shares, method, dtype)
        values = (values if skips_nan else _or_nan(values, lines)).reshape(is_valid.shape + shape)
        message = f"q must be in the range [0, {whole}]"
        return deliver(primitives.require(is_valid, values, message), out)

    return function


median = _median_function("median", skips_nan=False)
nanmedian = _median_function("nanmedian", skips_nan=True)
quantile = _quantile_function("quantile", 1, skips_nan=False)
nanquantile = _quantile_function("nanquantile", 1, skips_nan=True)
percentile = _quantile_function("percentile", 100, skips_nan=False)
nanpercentile = _quantile_function("nanpercentile", 100, skips_nan=True)


@cache
def _result_dtype(name: str, dtype: DType, kind_of_q: type, is_array: bool, method: str) -> Any:
    """NumPy is asked, as its rule differs between versions. It also refuses what is wrong."""
    q = np.zeros(1, kind_of_q) if is_array else kind_of_q(0)
    return getattr(np, name)(np.zeros(2, dtype), q, method=method).dtype


def _sorted_lines(x: DeviceArray, axis: Any, keepdims: bool) -> tuple[DeviceArray, Shape]:
    """The values of each result, in order along the last axis, and the shape of the results."""
    axes = axes_of(tuple(axis) if isinstance(axis, list) else axis, x.ndim)
    kept = tuple(k for k in range(x.ndim) if k not in axes)
    shape = tuple(x.shape[k] for k in kept)
    lines = primitives.transpose(x, kept + axes).reshape(*shape, prod(x.shape[k] for k in axes))
    if keepdims:
        shape = tuple(1 if k in axes else n for k, n in enumerate(x.shape))
    return sort(lines), shape


def _count(lines: DeviceArray, skips_nan: bool) -> Any:
    """How many values of each line take part. They are its first, as NaN sorts last."""
    if skips_nan and lines.dtype.kind in "fc":
        return (~np.isnan(lines)).sum(-1, keepdims=True)
    return lines.shape[-1]


def _or_nan(values: DeviceArray, lines: DeviceArray) -> DeviceArray:
    if lines.dtype.kind not in "fc":
        return values
    return primitives.where(np.isnan(lines[..., -1:]), lines[..., -1:], values)


def _at_shares(lines: DeviceArray, count: Any, shares: Any, method: str, dtype: DType) -> Any:
    """The positions are worked out on the host, unless `count` or `shares` is on the GPU."""

    def ranked(rank: Any) -> DeviceArray:
        return primitives.asarray(in_order(lines, rank.astype(np.int32)), dtype)

    position = (_RANK.get(method) or _POSITION[method])(count, shares)
    position = np.fmax(np.fmin(position, count - 1), 0)
    if method in _RANK or position.dtype.kind != "f":
        return ranked(position)
    floor = np.floor(position)
    low, high = ranked(floor), ranked(np.maximum(np.minimum(floor + 1, count - 1), 0))
    way, step = (position - floor).astype(dtype), high - low
    return primitives.where(way < 0.5, low + step * way, high - step * (1 - way))
