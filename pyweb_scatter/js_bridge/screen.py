"""Python's side of screen.js, and the few other things that pictures need from the browser."""

import math
from base64 import b64decode
from collections.abc import Callable
from typing import Any

from .loader import load

_LEAST_WIDTH = 256
"""A smaller picture is enlarged on a page."""

_loaded: list[Any] = []


async def _module() -> Any:
    if not _loaded:
        _loaded.append((await load()).screen)
    return _loaded[0]


class Screen:
    """Makes pictures of `pixels`, an array of RGBA words. Another of its shape may replace it."""

    def __init__(
        self, device: Any, is_software: bool, pixels: Any, buffer_of: Callable[[Any], Any]
    ) -> None:
        self.pixels = pixels
        self._buffer_of = buffer_of
        self._device = device
        self._is_software = is_software
        self._screen: Any = None

    async def bitmap(self) -> Any:
        """A JavaScript `ImageBitmap`."""
        screen, buffer = await self._started(), self._buffer_of(self.pixels)
        # Chromium destroys a software device that draws on a canvas.
        return await screen.readBitmap(buffer) if self._is_software else screen.bitmap(buffer)

    async def png(self, zoom: int = 1) -> bytes:
        url: str = await (await self._started()).png(self._buffer_of(self.pixels), zoom)
        return b64decode(url.partition(",")[2])

    async def _started(self) -> Any:
        if self._screen is None:
            height, width = self.pixels.shape
            module = await _module()
            self._screen = module.Screen.new(self._device, width, height)
        return self._screen


class Surface:
    """A canvas of the page, or an `OffscreenCanvas`.

    Args:
        into: That canvas, or an element to add one to, or a CSS selector of either.
    """

    def __init__(self, into: Any) -> None:
        import js

        if isinstance(into, str):
            if not is_on_page():
                raise ValueError("into is a selector, and a worker has no page to look in")
            selector, into = into, js.document.querySelector(into)
            if not into:
                raise ValueError(f"into is {selector!r}, which matches nothing on this page")
        if hasattr(into, "getContext"):
            self._canvas = into
        elif hasattr(into, "appendChild"):
            self._canvas = into.appendChild(js.document.createElement("canvas"))
            self._canvas.style.cssText = (
                f"min-width: min({_LEAST_WIDTH}px, 100%); max-width: 100%; "
                "image-rendering: pixelated"
            )
        else:
            raise TypeError(
                f"into is a {type(into).__name__}; expected a canvas, an element or a selector"
            )
        self._surface: Any = None

    @property
    def pointer(self) -> tuple[float, float] | None:
        """As shares of the width and the height, from the top left."""
        if self._surface is None or math.isnan(self._surface.x):
            return None
        return self._surface.x, self._surface.y

    async def paint(self, screen: Screen) -> None:
        if self._surface is None:
            self._surface = (await _module()).Surface.new(self._canvas)
        self._surface.paint(await screen.bitmap())


def is_on_page() -> bool:
    """Whether Python is on a page's main thread, not in a worker."""
    import js

    return hasattr(js, "document")


async def next_frame() -> None:
    await (await _module()).nextFrame()


def listen(name: str, hear: Callable[[], object]) -> Callable[[], None]:
    """Calls `hear` at each message on a `BroadcastChannel`. The result ends that."""
    import js
    from pyodide.ffi import create_proxy

    channel = js.BroadcastChannel.new(name)
    channel.onmessage = handler = create_proxy(lambda _: hear())

    def close() -> None:
        channel.close()
        handler.destroy()

    return close
