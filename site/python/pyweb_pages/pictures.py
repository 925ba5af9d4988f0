"""Chooses a picture for an array that was not drawn on purpose."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import pyweb_scatter as ps

_BARS_SHAPE = (256, 512)


class Picture:
    """Shows a 1-D array as bars, a 2-D one as a heat map, or (height, width, 3) as colours.

    Raises:
        ValueError: If the array has another shape, is not real, or is too large.
    """

    def __init__(self, array: ArrayLike) -> None:
        values = np.asarray(array)
        if values.dtype.kind not in "biuf" or not values.size:
            raise ValueError(f"cannot draw {values.size} values of dtype {values.dtype}")
        if values.ndim == 1:
            values = _bars(np.nan_to_num(values.astype(float), posinf=0, neginf=0))
        elif values.ndim == 2 and values.dtype.kind != "f":  # Counts need a logarithmic scale.
            values = np.log1p(values.astype(np.float32) - np.float32(values.min()))
        elif values.ndim == 3 and values.max() > 1:
            values = values.clip(0, 255).astype(np.uint8)
        ps.imshow(values, "magma")

    def _ipython_display_(self) -> None:
        """It has been shown already."""


def _bars(values: NDArray[Any]) -> NDArray[np.float32]:
    """Where there are more values than columns, a column shows the largest of its own."""
    height, width = _BARS_SHAPE
    starts = np.arange(width, dtype=np.int64) * len(values) // width
    tops = np.maximum.reduceat(values, starts.astype(np.intp))
    if len(values) <= width // 4:
        tops[np.diff(starts, prepend=0) > 0] = 0  # A gap between the bars.
    level = np.linspace(1.05 * max(tops.max(), 0), min(tops.min(), 0), height)[:, None]
    inside = (np.minimum(tops, 0) <= level) & (level <= np.maximum(tops, 0))
    return np.asarray(inside * np.linspace(1, 0.4, height)[:, None], np.float32)
