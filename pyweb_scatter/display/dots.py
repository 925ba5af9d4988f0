"""Points as pixels: one scatter counts them, and adds up their colours."""

import math
from dataclasses import dataclass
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

    def pixels_under(self, x: Any, y: Any) -> Any:
        """A row of flat indices for each point. Those outside are one past the last pixel."""
        (left, right, bottom, top), (height, width) = self.extent, self.shape
        column = ((x - left) * (width / (right - left)))[:, None]
        row = ((top - y) * (height / (top - bottom)))[:, None]
        if self.size > 1:
            offsets = numpy.indices((self.size, self.size), numpy.float32) - (self.size - 1) / 2
            row, column = row + offsets[0].ravel(), column + offsets[1].ravel()
        inside = (column >= 0) & (column < width) & (row >= 0) & (row < height)
        flat = row.astype(np.int32) * width + column.astype(np.int32)
        return np.where(inside, flat, height * width).clip(0, height * width)


def splat(x: Any, y: Any, color: Any, view: View, scale: Scale) -> Any:
    """With `m` points for each pixel, one that has `n` is `sqrt(n / (n + 8 m))` bright."""
    pixel, area = view.pixels_under(x, y), math.prod(view.shape)
    crowd = 8 * max(pixel.size, 1) / area
    if color is None:
        count = np.zeros(area + 1, np.int32)
        np.add.at(count, pixel, 1)
        count = count[:area].reshape(view.shape).astype(np.float32)
        return scale.pixels(np.sqrt(count / (count + crowd)))

    # Each point adds its red, green, blue and alpha, so a transparent one adds nothing.
    shifts = np.arange(4, dtype=np.uint32) * 8
    word = _pixels(color, x.size, scale)[:, None, None]
    part = (word >> shifts & 255) * np.where(shifts < 24, word >> 24, 255) // 255
    total = np.zeros((area + 1, 4), np.uint32 if x.size <= _MOST_IN_UINT32 else np.float32)
    np.add.at(total, pixel, part.astype(total.dtype, copy=False))
    total = total[:area].reshape(*view.shape, 4).astype(np.float32)
    weight = np.maximum(total[..., 3:], 1)
    return packed(total[..., :3] / np.sqrt(weight * (weight + 255 * crowd)))


def _pixels(color: Any, count: int, scale: Scale) -> Any:
    if isinstance(color, str | tuple):
        return np.asarray(numpy.array(rgba(color), numpy.uint8).view(numpy.uint32))
    color = real(color, "color")
    if color.shape == (count,):
        return scale.pixels(color) if count else np.zeros(0, np.uint32)
    if color.shape not in ((count, 3), (count, 4)):
        raise ValueError(
            f"color has shape {color.shape}; expected a number or an RGB(A) row for each of the "
            f"{count} points, or one colour as a tuple or '#rrggbb'"
        )
    return packed(color)
