"""`imshow`, `points`, and the canvas that they return."""

import asyncio
import math
import operator
from collections.abc import Callable
from typing import Any, Literal

import numpy
from numpy.typing import NDArray

from ..device import info
from ..js_bridge.screen import Screen
from ..primitives import glimpse
from ..runtime.reading import checkpoint, synchronize
from ..runtime.session import gpu_device
from . import colors, dots, outlets
from .colormaps import Colormap
from .notebooks import notebook_outlet

_LARGEST_POINT = 32


class Canvas:
    """A picture that can be drawn again. `imshow` and `points` make one."""

    def __init__(
        self,
        paint: Callable[..., Any],
        locate: Callable[[float, float, tuple[int, int]], tuple[Any, Any]],
        first: Any,
        into: Any,
    ) -> None:
        """`paint` makes pixels of what `draw` is given, and `locate` gives the pointer's place."""
        self._paint, self._locate = paint, locate
        self._screen = _screen_for(first)
        self._outlet = outlets.choose(into, notebook_outlet)
        self._told_to_stop: asyncio.Task[Any] | None = None
        self._latest = synchronize
        """Waits for the work of the last frame, while Python is a frame ahead."""
        self._show(first)

    @property
    def shape(self) -> tuple[int, int]:
        """The height and the width, in pixels."""
        height, width = self._screen.pixels.shape
        return height, width

    @property
    def pointer(self) -> tuple[Any, Any] | None:
        """The pointer's `(x, y)` in the picture's coordinates, or None while it is elsewhere."""
        shares = self._outlet.pointer
        return shares and self._locate(*shares, self.shape)

    def draw(self, *arrays: Any, **named: Any) -> None:
        """Shows the next picture: `draw(x)`, or for points `draw(positions, color)`."""
        self._show(self._paint(*arrays, **named))

    async def frame(self) -> bool:
        """Waits until the display wants another picture, and the GPU is at most this one behind.

        Returns:
            True, or False once the loop has been stopped. A loop that goes on regardless gets
            `asyncio.CancelledError` from its next call.
        """
        task = asyncio.current_task()
        if task and task is self._told_to_stop:
            raise asyncio.CancelledError("this canvas was stopped")
        earlier, self._latest = self._latest, checkpoint()
        await self._outlet.frame(earlier())
        if self._outlet.is_stopped:
            self._outlet.is_stopped, self._told_to_stop = False, task
            await synchronize()
            return False
        return True

    def stop(self) -> None:
        """Ends the loop that is drawing here, as a notebook's Stop button does."""
        self._outlet.stop()

    async def numpy(self) -> NDArray[numpy.uint8]:
        """The picture as RGBA bytes, of shape (height, width, 4)."""
        words: NDArray[numpy.uint32] = await self._screen.pixels.numpy()
        return words[..., None].view(numpy.uint8)

    async def png(self) -> bytes:
        """The picture as a PNG file."""
        await synchronize()
        return await self._screen.png()

    def __repr__(self) -> str:
        return f"Canvas(shape={self.shape})"

    def _ipython_display_(self) -> None:
        self._outlet.show_again(self._screen)

    def _repr_html_(self) -> str | None:
        return self._outlet.html()

    def _show(self, pixels: Any) -> None:
        if pixels.shape != self.shape:
            self._screen = _screen_for(pixels)
        self._screen.pixels = pixels
        self._outlet.show(self._screen)


def _screen_for(pixels: Any) -> Screen:
    _check_sides(pixels.shape)
    return Screen(gpu_device(), info()["is_software"], pixels, glimpse)


def _check_sides(shape: tuple[int, ...]) -> None:
    most = gpu_device().limits.maxTextureDimension2D
    if len(shape) != 2 or not all(0 < side <= most for side in shape):
        raise ValueError(f"the picture has shape {shape}; expected two sides from 1 to {most}")


def imshow(
    x: Any,
    cmap: Colormap | None = None,
    *,
    vmin: float | None = None,
    vmax: float | None = None,
    origin: Literal["upper", "lower"] = "upper",
    into: Any = None,
) -> Canvas:
    """Shows an array as a picture, with matplotlib's conventions.

    Args:
        x: Numbers of shape (height, width), or RGB(A) of shape (height, width, 3 or 4): floats
            from 0 to 1, or integers from 0 to 255. NaN is transparent.
        cmap: The colours of numbers: a name such as "magma" or "gray_r", a list of colours, or
            one of matplotlib's colormaps. The default is "viridis".
        vmin: The number that gets the first colour. The default is each picture's least.
        vmax: The number that gets the last colour. The default is each picture's greatest.
        origin: Whether row 0 is at the top or at the bottom.
        into: A canvas, or an element to add one to, or a CSS selector of either. The default is
            the cell's output in a notebook, and the end of the page otherwise.
    """
    if origin not in ("upper", "lower"):
        raise ValueError(f"origin is {origin!r}; expected 'upper' or 'lower'")
    scale = colors.Scale(cmap, vmin, vmax)

    def paint(x: Any) -> Any:
        pixels = colors.image(x, scale)
        return pixels if origin == "upper" else pixels[::-1].copy()

    def locate(across: float, down: float, shape: tuple[int, int]) -> tuple[float, float]:
        return across * shape[1], (down if origin == "upper" else 1 - down) * shape[0]

    return Canvas(paint, locate, paint(x), into)


def points(
    positions: Any,
    color: Any = None,
    *,
    extent: tuple[float, float, float, float] | None = None,
    shape: tuple[int, int] = (512, 512),
    size: int | None = None,
    cmap: Colormap | None = None,
    vmin: float | None = None,
    vmax: float | None = None,
    into: Any = None,
) -> Canvas:
    """Shows points on black. A pixel is brighter the more points it has.

    Args:
        positions: An array of shape (n, 2), or a tuple `(x, y)` of arrays.
        color: A number or an RGB(A) row for each point, or one colour as a tuple or "#rrggbb".
            With None, `cmap` colours the density. `draw` keeps it unless it is given another.
        extent: Left, right, bottom and top. The default fits the first positions.
        shape: The picture's height and width.
        size: The side of a point, in pixels. The default is 1, or up to 5 if there are few.
        cmap: As in `imshow`, with `vmin`, `vmax` and `into`. For the density, it is "magma".
    """
    _check_sides(shape)
    height, width = map(operator.index, shape)
    x, y = dots.coordinates(positions)
    if size is None:
        size = min(max(math.isqrt(height * width // (16 * x.size + 1)), 1), 5)
    elif not 0 < operator.index(size) <= _LARGEST_POINT:
        raise ValueError(f"size is {size}; expected 1 to {_LARGEST_POINT} pixels")
    edges = dots.extent_of(x, y) if extent is None else _checked(extent)
    view = dots.View(edges, (height, width), size)
    scale = colors.Scale(cmap, vmin, vmax)
    density = colors.Scale("magma" if cmap is None else cmap, 0, 1)
    first_light = dots.light_of(color, scale)

    def paint(positions: Any, color: Any = None) -> Any:
        light = first_light if color is None else dots.light_of(color, scale)
        return dots.splat(*dots.coordinates(positions), light, view, density)

    def locate(across: float, down: float, _: tuple[int, int]) -> tuple[Any, Any]:
        left, right, bottom, top = edges
        return left + across * (right - left), top + down * (bottom - top)

    return Canvas(paint, locate, paint((x, y)), into)


def _checked(extent: tuple[float, ...]) -> tuple[float, ...]:
    edges = tuple(map(float, extent))
    if len(edges) != 4 or not all(0 < abs(edges[k + 1] - edges[k]) < math.inf for k in (0, 2)):
        raise ValueError(f"extent is {extent}; expected (left, right, bottom, top) of some area")
    return edges
