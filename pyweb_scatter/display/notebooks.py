"""Pictures in a notebook's cell. Python is in a worker there, so they travel as PNG files."""

import asyncio
import sys
from base64 import b64encode
from collections.abc import Awaitable
from html import escape
from typing import Any
from uuid import uuid4

from ..js_bridge import block_on, can_block
from ..js_bridge.screen import Screen, listen, next_frame
from ..runtime.reading import synchronize
from .outlets import Outlet

_LEAST_SIDE = 384
"""A smaller picture is enlarged, since the browser would blur it."""
_LEAST_PAUSE = 1 / 30
_BYTES_A_SECOND = 10e6
"""No more is sent, or pictures would pile up in the notebook's page."""

# A notebook passes on no widget's message, and no interrupt, while a cell runs. A channel does.
_STOP_BUTTON = """<!doctype html>
<button style="position: fixed; inset: 0; width: 100%; border: 0; background: #6236e0;
  color: white; font: 600 13px system-ui; cursor: pointer">Stop</button>
<script>
  const stop = () => new BroadcastChannel("{channel}").postMessage("stop");
  onclick = stop;
  parent.addEventListener("click", (event) => {{
    if (event.target.closest("[data-command*=interrupt]")) stop();
  }}, true);
</script>"""


def notebook_outlet() -> Outlet | None:
    """None outside a notebook. Neither library is imported for the asking."""
    if (marimo := sys.modules.get("marimo")) and marimo.running_in_notebook():
        return _Marimo(marimo)
    if not ((ipython := sys.modules.get("IPython")) and ipython.get_ipython()):
        return None
    if (widgets := sys.modules.get("ipywidgets")) and not can_block():
        return _Widget(ipython, widgets.Image())
    return _Jupyter(ipython)


async def _png(screen: Screen) -> bytes:
    return await screen.png(max(_LEAST_SIDE // max(screen.pixels.shape), 1))


def _png_now(screen: Screen) -> bytes:
    """Raises what went wrong on the GPU, which is better than a picture of it."""
    block_on(synchronize())
    return block_on(_png(screen))


class _Cell(Outlet):
    """Offers a Stop button for as long as a loop asks for frames."""

    def __init__(self) -> None:
        super().__init__()
        self._loop: asyncio.Task[Any] | None = None
        self._button = ""

    async def frame(self, work: Awaitable[None]) -> None:
        if (task := asyncio.current_task()) and task is not self._loop:
            self._offer_stop(task)
        await work
        await next_frame()

    def _offer_stop(self, loop: asyncio.Task[Any]) -> None:
        channel = f"pyweb-scatter-{uuid4()}"
        close = listen(channel, self.stop)
        page = escape(_STOP_BUTTON.format(channel=channel))
        style = "width: 64px; height: 28px; border: 0; border-radius: 6px"
        self._loop = loop
        self._button = f'<iframe title="Stop" style="{style}" srcdoc="{page}"></iframe>'
        self._button_changed()

        def withdraw(_: object) -> None:
            close()
            if self._loop is loop:
                self._loop, self._button, self.is_stopped = None, "", False
                self._button_changed()

        loop.add_done_callback(withdraw)

    def _button_changed(self) -> None:
        pass


class _Jupyter(_Cell):
    """The picture is an output that is updated, so a saved notebook has the last one."""

    def __init__(self, ipython: Any) -> None:
        super().__init__()
        self._ipython = ipython
        self._id = str(uuid4())
        self._button_id = ""
        self._is_open = False
        self._made_in: object = self._this_run()

    def show(self, screen: Screen) -> None:
        if self._is_open:
            super().show(screen)
        else:
            self._is_open = True
            self._open(screen)

    def show_again(self, screen: Screen) -> None:
        """A cell that ends in `imshow(x)` has shown it already."""
        made_in, self._made_in = self._made_in, None
        if made_in != self._this_run():
            self._open(screen)

    def _this_run(self) -> object:
        return self._ipython.get_ipython().last_execution_result, asyncio.current_task()

    async def send(self, screen: Screen) -> None:
        png = await _png(screen)
        self._update(png)
        await asyncio.sleep(max(len(png) / _BYTES_A_SECOND, _LEAST_PAUSE))

    def _open(self, screen: Screen) -> None:
        if can_block():
            self._publish(self._id, _bundle(_png_now(screen)))
        else:
            self._publish(self._id, {"text/plain": ""})
            super().show(screen)

    def _update(self, png: bytes) -> None:
        self._publish(self._id, _bundle(png), update=True)

    def _button_changed(self) -> None:
        if self._button:
            self._button_id = str(uuid4())
            self._publish(self._button_id, {"text/html": self._button})
        else:
            self._publish(self._button_id, {"text/plain": ""}, update=True)

    def _publish(self, name: str, data: dict[str, str], update: bool = False) -> None:
        self._ipython.display.display(data, raw=True, display_id=name, update=update)


def _bundle(png: bytes) -> dict[str, str]:
    return {"image/png": b64encode(png).decode(), "text/plain": "<Canvas>"}


class _Widget(_Jupyter):
    """A widget's callback cannot wait for the picture, nor update an output later."""

    def __init__(self, ipython: Any, image: Any) -> None:
        super().__init__(ipython)
        self._image = image

    def _open(self, screen: Screen) -> None:
        self._ipython.display.display(self._image)
        Outlet.show(self, screen)

    def _update(self, png: bytes) -> None:
        self._image.value = png


class _Marimo(_Cell):
    """Only a running cell can change its output, so nothing is sent in the background."""

    def __init__(self, marimo: Any) -> None:
        super().__init__()
        self._marimo = marimo
        self._png = b""
        self._unsent: Screen | None = None

    def show(self, screen: Screen) -> None:
        if can_block():
            self._replace(_png_now(screen))
        else:
            self._unsent = screen

    def html(self) -> str:
        if not self._png:
            return "Python cannot wait in this browser: <code>await canvas.frame()</code> shows it."
        url = f"data:image/png;base64,{b64encode(self._png).decode()}"
        return f'<img alt="A picture" style="max-width: 100%" src="{url}">'

    async def frame(self, work: Awaitable[None]) -> None:
        await super().frame(work)
        if self.is_stopped:
            self._button = ""
            self._replace(self._png)
        if self._unsent:
            self._replace(await _png(self._unsent))

    def _replace(self, png: bytes) -> None:
        self._png, self._unsent = png, None
        self._marimo.output.replace(self._marimo.Html(f"<div>{self.html()}{self._button}</div>"))
