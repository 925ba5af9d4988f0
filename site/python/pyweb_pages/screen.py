"""The editor's screen, which is where `ps.imshow` and `ps.points` draw in this worker."""

from collections.abc import Awaitable, Callable

import js

from pyweb_scatter.display import outlets
from pyweb_scatter.js_bridge.screen import Screen

_PLACES = 4
"""So many pictures are shown at once. A further one replaces the oldest."""


class Display:
    """Takes the pictures of one run.

    Attributes:
        pointer: The place of the picture under the pointer, and the pointer's shares of its width
            and height.
        rest: What `canvas.frame()` awaits once the GPU has done its work.
    """

    def __init__(self, is_shown: bool = True) -> None:
        self.is_shown = is_shown
        self.pointer: list[float] | None = None
        self.rest: Callable[[], Awaitable[None]] = self.sent
        self.count = 0
        self._outlets: dict[int, _OnPage] = {}
        outlets.host = self._new_outlet

    async def sent(self) -> None:
        for outlet in list(self._outlets.values()):
            await outlet.sent()

    def _new_outlet(self) -> outlets.Outlet:
        place = self.count % _PLACES
        self.count += 1
        self._outlets[place] = _OnPage(self, place)
        return self._outlets[place]


class _OnPage(outlets.Outlet):
    def __init__(self, display: Display, place: int) -> None:
        super().__init__()
        self._display = display
        self._place = place

    @property
    def pointer(self) -> tuple[float, float] | None:
        place, across, down = self._display.pointer or (None, 0, 0)
        return (across, down) if place == self._place else None

    async def frame(self, work: Awaitable[None]) -> None:
        await work
        await self._display.rest()

    async def send(self, screen: Screen) -> None:
        if self._display.is_shown:
            js.showPicture(self._place, await screen.bitmap())
