"""Draws arrays as PNG images, for the editor and the tutorial. The site has no matplotlib."""

import struct
import zlib
from base64 import b64encode
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

MOST_VALUES = 1 << 24

_HEAT = [(0, 0, 0), (45, 17, 110), (140, 45, 200), (240, 90, 130), (255, 185, 95), (255, 255, 235)]
_PALETTE = np.stack(
    [np.interp(np.arange(256), np.linspace(0, 255, len(_HEAT)), c) for c in np.transpose(_HEAT)], 1
).astype(np.uint8)
_BARS_SHAPE = (200, 512)


class Picture:
    """A 1-D array as bars, a 2-D one as a heat map, or (height, width, 3) as colours, 0 to 255.

    A notebook displays it.

    Raises:
        ValueError: If the array has another shape, is not real, or is too large.
    """

    def __init__(self, array: ArrayLike) -> None:
        values = np.asarray(array)
        if values.dtype.kind not in "biuf" or not 0 < values.size <= MOST_VALUES:
            raise ValueError(f"cannot draw {values.size} values of dtype {values.dtype}")
        if values.dtype.kind == "f":
            values = np.nan_to_num(values, posinf=0, neginf=0)
        match values.shape:
            case (_,):
                self.png = _png(_bars(values))
            case (_, _):
                self.png = _png(_enlarged(_heat(values)))
            case (_, _, 3):
                self.png = _png(_enlarged(values.clip(0, 255).astype(np.uint8)))
            case _:
                raise ValueError(f"cannot draw an array of shape {values.shape}")

    def url(self) -> str:
        return f"data:image/png;base64,{b64encode(self.png).decode()}"

    def _repr_png_(self) -> bytes:
        return self.png


def _heat(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Integers are taken for counts, which need a logarithmic scale."""
    level = values.astype(np.float32) - np.float32(values.min())
    if values.dtype.kind != "f":
        level = np.log1p(level)
    return np.asarray(level * (255 / (level.max() or 1)), np.uint8)


def _bars(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Where there are more values than columns, a column shows the largest of its own."""
    height, width = _BARS_SHAPE
    starts = np.arange(width, dtype=np.int64) * len(values) // width
    tops = np.maximum.reduceat(values.astype(float), starts.astype(np.intp))
    if len(values) <= width // 4:
        tops[np.diff(starts, prepend=0) > 0] = 0  # A gap between the bars.
    level = np.linspace(1.05 * max(tops.max(), 0), min(tops.min(), 0), height)[:, None]
    inside = (np.minimum(tops, 0) <= level) & (level <= np.maximum(tops, 0))
    return np.asarray(inside * np.linspace(220, 90, height)[:, None], np.uint8)


def _enlarged(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A browser would blur a small image as it scaled it up."""
    times = max(512 // max(pixels.shape[:2]), 1)
    return pixels.repeat(times, 0).repeat(times, 1) if times > 1 else pixels


def _png(pixels: NDArray[np.uint8]) -> bytes:
    """`pixels` holds colours, or positions in the palette."""

    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(f">I{len(body) + 4}sI", len(body), kind + body, zlib.crc32(kind + body))

    height, width = pixels.shape[:2]
    colour_type = 2 if pixels.ndim == 3 else 3
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # Each starts with filter 0.
    return b"".join(
        [
            b"\x89PNG\r\n\x1a\n",
            chunk(b"IHDR", struct.pack(">2I5B", width, height, 8, colour_type, 0, 0, 0)),
            chunk(b"PLTE", _PALETTE.tobytes()),
            chunk(b"IDAT", zlib.compress(rows.tobytes(), 1)),
            chunk(b"IEND", b""),
        ]
    )
