"""Arrays as pixels. A pixel is a uint32, with red in its lowest byte and alpha in its highest."""

import math
from functools import lru_cache
from typing import Any

import numpy

from .. import numpy as np
from .colormaps import LEVELS, Colormap, table_of

_OPAQUE = numpy.uint32(0xFF000000)
_EXACT_IN_FLOAT32 = 2**24


class Scale:
    """Gives numbers colours. An end that is None follows each array's finite values."""

    def __init__(self, cmap: Colormap | None, vmin: float | None, vmax: float | None) -> None:
        self._ends = low, high = [None if end is None else float(end) for end in (vmin, vmax)]
        if not all(end is None or math.isfinite(end) for end in self._ends):
            raise ValueError(f"vmin and vmax are {vmin} and {vmax}; expected finite numbers")
        if low is not None and high is not None and low > high:
            raise ValueError(f"vmin is {vmin}; expected at most vmax, which is {vmax}")
        table = _table_named(cmap or "viridis") if isinstance(cmap, str | None) else table_of(cmap)
        self._table = np.asarray(numpy.ascontiguousarray(table).view(numpy.uint32).ravel())

    def pixels(self, x: Any) -> Any:
        """NaN and the infinities are transparent."""
        x = x.astype(self._precision(x.dtype), copy=False)
        finite = np.isfinite(x)
        low, high = self._ends
        low = np.where(finite, x, math.inf).min() if low is None else low
        high = np.where(finite, x, -math.inf).max() if high is None else high
        span = high / 2 - low / 2  # Of halves, which cannot overflow.
        span = (span or math.inf) if isinstance(span, float) else np.where(span > 0, span, math.inf)
        level = (x / 2 - low / 2) / span * LEVELS
        return np.where(finite, self._table[level.astype(np.int32).clip(0, LEVELS - 1)], 0)

    def _precision(self, dtype: numpy.dtype[Any]) -> numpy.dtype[Any]:
        """float32 is quicker, and serves wherever it tells the levels apart."""
        is_small = all(end is not None and abs(end) < _EXACT_IN_FLOAT32 for end in self._ends)
        if dtype.kind != "f" and is_small:
            return numpy.dtype(numpy.float32)
        return numpy.result_type(dtype, numpy.float32)


_table_named = lru_cache(table_of)


def real(x: Any, name: str) -> Any:
    """`x` on the GPU. What a masked array hides becomes NaN."""
    if isinstance(x, numpy.ndarray) and hasattr(x, "filled"):
        x = numpy.ma.filled(x.astype(numpy.result_type(x.dtype, numpy.float32)), math.nan)
    x = np.asarray(x)
    if x.dtype.kind not in "biuf":
        raise TypeError(f"{name} has dtype {x.dtype}; expected real numbers")
    return x


def packed(colors: Any) -> Any:
    """RGB or RGBA along the last axis: floats from 0 to 1, or integers from 0 to 255."""
    channels = [colors[..., k] for k in range(colors.shape[-1])]
    word = _OPAQUE if len(channels) == 3 else numpy.uint32(0)
    for k, channel in enumerate(channels):
        word = word | _byte(channel) << 8 * k
    if colors.dtype.kind == "f":
        for channel in channels:
            word = np.where(np.isnan(channel), 0, word)
    return word


def _byte(channel: Any) -> Any:
    if channel.dtype.kind in "bf":
        channel = channel.astype(numpy.result_type(channel.dtype, numpy.float32)) * 255
    elif channel.dtype.itemsize == 1:
        channel = channel.astype(np.int32)  # 255 is no int8.
    return channel.clip(0, 255).astype(np.uint32)


def image(x: Any, scale: Scale) -> Any:
    x = real(x, "x")
    if x.ndim == 3 and x.shape[2] == 1:
        x = x[..., 0]
    if not x.size or not (x.ndim == 2 or (x.ndim == 3 and x.shape[2] in (3, 4))):
        raise ValueError(
            f"x has shape {x.shape}; expected (height, width), or with 3 or 4 channels after that"
        )
    return scale.pixels(x) if x.ndim == 2 else packed(x)
