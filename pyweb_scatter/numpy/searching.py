"""Finding where values fall among sorted ones."""

from functools import partial
from typing import Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from ..inputs import choice
from .arguments import FLOAT64, where_it_is
from .joining import concatenate
from .ordering import argsort


def searchsorted(a: Any, v: Any, side: str = "left", sorter: Any = None) -> DeviceArray:
    keys, needles = primitives.asarray(a), primitives.asarray(v)
    if keys.ndim != 1:
        raise ValueError(f"a has shape {keys.shape}; expected one dimension")
    if sorter is not None:
        sorter = primitives.asarray(sorter)
        if sorter.shape != keys.shape:
            raise ValueError(f"sorter has shape {sorter.shape}; expected {keys.shape}")
        keys = keys.take(sorter)
    dtype = np.promote_types(keys.dtype, needles.dtype)
    if dtype.kind == "c":
        raise NotImplementedError
    side = choice(side, "side", ("left", "right"))
    keys, needles = primitives.asarray(keys, dtype), primitives.asarray(needles, dtype)
    return primitives.by_rows(lambda rows: primitives.search(keys, rows, side), needles)


def digitize(x: Any, bins: Any, right: bool = False) -> DeviceArray:
    edges, side = where_it_is(bins), "left" if right else "right"
    if edges.ndim != 1:
        raise ValueError(f"bins has shape {edges.shape}; expected one dimension")
    falls, rises = (edges[:-1] > edges[1:]).any(), (edges[:-1] < edges[1:]).any()
    found = searchsorted(np.where(falls, edges[::-1], edges), x, side)
    found = primitives.where(falls, len(edges) - found, found)
    message = "bins must be monotonically increasing or decreasing"
    return primitives.require(~(falls & rises), found, message)


def interp(
    x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None, period: Any = None
) -> DeviceArray:
    x, xp, fp = map(primitives.asarray, (x, xp, fp))
    if "c" in (x.dtype.kind, xp.dtype.kind):
        raise TypeError("x and xp must be real")
    if xp.ndim != 1 or fp.shape != xp.shape or not xp.size:
        raise ValueError(f"xp and fp have shapes {xp.shape} and {fp.shape}; expected one (n,)")
    x, xp = primitives.asarray(x, FLOAT64), primitives.asarray(xp, FLOAT64)
    fp = primitives.asarray(fp, np.promote_types(fp.dtype, FLOAT64))
    if period is not None:
        x = primitives.require(period != 0, x, "period must be a non-zero value")
        period, left, right = abs(period), None, None
        x, xp = x % period, xp % period
        order = argsort(xp)
        xp, fp = primitives.take(xp, order, 0), primitives.take(fp, order, 0)
        xp = concatenate([xp[-1:] - period, xp, xp[:1] + period])
        fp = concatenate([fp[-1:], fp, fp[:1]])
    y = fp[0] if len(xp) == 1 else primitives.by_rows(partial(_piecewise_linear, xp, fp), x)
    y = primitives.where(x < xp[0], fp[0] if left is None else left, y)
    return primitives.where(x > xp[-1], fp[-1] if right is None else right, y)


def _piecewise_linear(xp: DeviceArray, fp: DeviceArray, x: DeviceArray) -> DeviceArray:
    """With NumPy's care that an infinite value spoils as few results as it can."""
    piece = primitives.search(xp[1:-1], x, "right")
    slopes = (fp[1:] - fp[:-1]) / (xp[1:] - xp[:-1])
    x0, x1, y0, y1, slope = (
        primitives.take(table, piece, 0) for table in (xp[:-1], xp[1:], fp[:-1], fp[1:], slopes)
    )
    from_right = np.isinf(y0) if fp.dtype.kind == "f" else False
    y = slope * (x - primitives.where(from_right, x1, x0)) + primitives.where(from_right, y1, y0)
    y = primitives.where((x == x0) | ((y0 == y1) & ~np.isnan(x)), y0, y)
    return primitives.where(x == x1, y1, y)
