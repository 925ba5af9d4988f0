"""Where a canvas's pictures go."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from ..js_bridge.screen import Screen, Surface, is_on_page, next_frame


class Outlet:
    """Sends pictures one at a time, and skips those that a newer one has overtaken.

    This one sends them nowhere, for a worker that has no display.
    """

    def __init__(self) -> None:
        self.is_stopped = False
        self._newest: Screen | None = None
        self._sending: asyncio.Future[None] | None = None

    @property
    def pointer(self) -> tuple[float, float] | None:
        """As shares of the width and the height, from the top left."""
        return None

    def show(self, screen: Screen) -> None:
        """Returns at once."""
        self._newest = screen
        if self._sending is None or self._sending.done():
            self._sending = asyncio.ensure_future(self._send_all())

    def show_again(self, screen: Screen) -> None:
        """The canvas is the value of a notebook's cell."""

    def html(self) -> str | None:
        return None

    def stop(self) -> None:
        self.is_stopped = True

    async def frame(self, work: Awaitable[None]) -> None:
        """Waits for the GPU's `work`, and until the next picture is wanted."""
        await work
        await self.sent()

    async def sent(self) -> None:
        if self._sending:
            await asyncio.shield(self._sending)

    async def send(self, screen: Screen) -> None:
        pass

    async def _send_all(self) -> None:
        while screen := self._newest:
            self._newest = None
            await self.send(screen)


class OnCanvas(Outlet):
    def __init__(self, into: Any) -> None:
        super().__init__()
        self._surface = Surface(into)

    @property
    def pointer(self) -> tuple[float, float] | None:
        return self._surface.pointer

    async def frame(self, work: Awaitable[None]) -> None:
        await super().frame(work)
        await next_frame()

    async def send(self, screen: Screen) -> None:
        await self._surface.paint(screen)


host: Callable[[], Outlet] | None = None
"""A host with a display of its own, such as the site's editor, sets this."""


def choose(into: Any, notebook: Callable[[], Outlet | None]) -> Outlet:
    if into is not None:
        return OnCanvas(into)
    if host:
        return host()
    return notebook() or (OnCanvas("body") if is_on_page() else Outlet())
