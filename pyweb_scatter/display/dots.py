"""Points as pixels: one scatter counts them, and adds up their colours."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy

from .. import numpy as np
from .colormaps import rgba
from .colors import Scale, packed, real

_MOST_IN_UINT32 = 2**24
"""So many bytes can be added up in one word."""


def coordinates(positions: Any) -> tuple[Any, Any]:
    if isinstance(positions, tuple) and len(positions) == 2:
        x, y = (real(each, "positions") for each in positions)
        if x.shape != y.shape:
            raise ValueError(f"x and y have shapes {x.shape} and {y.shape}; expected the same")
    else:
        pairs = real(positions, "positions")
        if pairs.ndim != 2 or pairs.shape[1] != 2:
            raise ValueError(f"positions has shape {pairs.shape}; expected (n, 2), or (x, y)")
        x, y = pairs[:, 0], pairs[:, 1]
    x, y = (v.ravel().astype(numpy.result_type(v.dtype, np.float32), copy=False) for v in (x, y))
    return x, y


def extent_of(x: Any, y: Any) -> tuple[Any, ...]:
    """Left, right, bottom and top, with a margin. They stay on the GPU, so nothing waits."""
    if not x.size:
        return 0.0, 1.0, 0.0, 1.0
    ends = []
    for values in (x, y):
        low = np.where(np.isfinite(values), values, math.inf).min()
        high = np.where(np.isfinite(values), values, -math.inf).max()
        margin = np.where(high > low, (high - low) / 20, abs(low) + 1)
        ends += [low - margin, high + margin]
    return tuple(ends)


@dataclass(frozen=True)
class View:
    """How points fall on pixels."""

    extent: tuple[Any, ...]
    shape: tuple[int, int]
    size: int
    """The side of a point's square, in pixels."""

    @cached_property
    def background(self) -> Any:
        """Opaque black."""
        return np.asarray([0, 0, 0, 255], np.float32)

    def pixels_under(self, x: Any, y: Any) -> tuple[Any, Any]:
        """The rows and columns of each point, in the picture with a frame of one pixel.

        What lies outside, or is NaN, falls on the frame.
        """
        (left, right, bottom, top), (height, width) = self.extent, self.shape
        across: Any = 1
        down: Any = 1
        if self.size > 1:
            offsets = numpy.indices((self.size,) * 2, numpy.float32) + (3 - self.size) / 2
            (down, across), x, y = offsets.reshape(2, -1, 1), x[None], y[None]
        column = (x - left) * (width / (right - left)) + across
        row = (top - y) * (height / (top - bottom)) + down
        return row.clip(0, height + 1).astype(np.int32), column.clip(0, width + 1).astype(np.int32)


def splat(x: Any, y: Any, light: Any, view: View, density: Scale) -> Any:
    """With `m` points for each pixel, one that has `n` is `sqrt(n / (n + 8 m))` bright.

    `light` is from `light_of`. With None, `density` colours that brightness.
    """
    pixel, (height, width) = view.pixels_under(x, y), view.shape
    crowd = 8 * max(pixel[0].size, 1) / (height * width)
    if light is None:
        count = np.zeros((height + 2, width + 2), np.int32)
        np.add.at(count, pixel, 1)
        count = count[1:-1, 1:-1].astype(np.float32)
        return density.pixels(np.sqrt(count / (count + crowd)))

    if light.ndim == 2 and len(light) != x.size:
        raise ValueError(
            f"color is for {len(light)} points; expected a number or an RGB(A) row for each of the "
            f"{x.size} points, or one colour as a tuple or '#rrggbb'"
        )
    dtype = np.uint32 if x.size <= _MOST_IN_UINT32 else np.float32
    total = np.zeros((height + 2, width + 2, 4), dtype)
    np.add.at(total, pixel, light.astype(dtype, copy=False))
    total = total[1:-1, 1:-1].astype(np.float32)
    weight = np.maximum(total[..., 3:], 1)
    color = total * (255 / np.sqrt(weight * (weight + 255 * crowd)))
    return np.maximum(color, view.background).astype(np.uint8).view(np.uint32)[..., 0]


def light_of(color: Any, scale: Scale) -> Any:
    """The red, green, blue and alpha that each point adds. A transparent one adds nothing."""
    if color is None:
        return None
    shifts = np.arange(4, dtype=np.uint32) * 8
    word = _pixels(color, scale)[..., None]
    return (word >> shifts & 255) * np.where(shifts < 24, word >> 24, 255) // 255


def _pixels(color: Any, scale: Scale) -> Any:
    if isinstance(color, str | tuple):
        return np.asarray(numpy.array(rgba(color), numpy.uint8).view(numpy.uint32).reshape(()))
    color = real(color, "color")
    if color.ndim == 1:
        return scale.pixels(color) if color.size else np.zeros(0, np.uint32)
    if color.shape[1:] not in ((3,), (4,)):
        raise ValueError(f"color has shape {color.shape}; expected (n,), (n, 3) or (n, 4)")
    return packed(color)
