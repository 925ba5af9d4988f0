"""Python in a browser's worker, called from the desktop."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

from . import HostError, browser, server, settings, site
from .channel import Channel

START_TIMEOUT = 300.0
"""Seconds for the browser to start, and as many for its Python. No call's timeout counts them."""
_NO_VULKAN = "On Linux, Firefox needs a Vulkan driver, such as Debian's mesa-vulkan-drivers."


class Runtime:
    """Calls the functions of site/python/pyweb_pages, with JSON values.

    The browser and its Python start with the first call that needs them.
    """

    def __init__(self, folder: Path, url: str, routes: server.Routes) -> None:
        self.folder = folder
        """The site, which is served at `url`."""
        self.url = url
        self.listeners: dict[str, Callable[[Any], object]] = {
            "stdout": lambda text: print(text, end="", flush=True),
            "stderr": lambda text: print(text, end="", flush=True, file=sys.stderr),
        }
        """What to do with each event that Python tells of during a call."""
        self.python: object | None = None
        """Stands for the Python now running: another object after each restart."""
        self._routes = routes
        self._browser = ExitStack()
        self._channel: Channel | None = None
        self._ids = count(1)

    def call(self, target: str, *arguments: Any, timeout: float = 0) -> Any:
        """`timeout` is in seconds, 0 for none. After one, or a crash, Python starts afresh."""
        if self.python is None:
            self._request("remote.describe", (), START_TIMEOUT)
            self.python = object()
        return self._request(target, arguments, timeout or inf)

    def restart(self) -> None:
        """Gives the next call a new Python and a new device."""
        self.python = None
        if self._channel:
            self._channel.send({"stop": True})

    def describe(self) -> dict[str, Any]:
        """`info()` of the device, which must be of the kind that the settings ask for."""
        info: dict[str, Any] = self.call("remote.describe")
        if "unavailable" in info:
            hint = f" {_NO_VULKAN}" if settings.wants_firefox() else ""
            raise HostError(info["unavailable"] + hint)
        if info["is_software"] and settings.adapter() == "hardware":
            raise HostError(
                f"{settings.ADAPTER} is 'hardware', but the browser offers only a software adapter "
                f"({info['adapter']}). Install the GPU's driver (on Linux, its Vulkan driver)."
            )
        return info

    def close(self) -> None:
        self.python = self._channel = None
        self._browser.close()

    def _request(self, target: str, arguments: tuple[Any, ...], timeout: float) -> Any:
        channel = self._channel = self._channel or self._open()
        request_id = next(self._ids)
        channel.send({"id": request_id, "target": target, "json": json.dumps(arguments)})
        try:
            return json.loads(self._await_reply(channel, request_id, timeout))
        except BaseException:
            self.restart()
            raise

    def _await_reply(self, channel: Channel, request_id: int, timeout: float) -> Any:
        deadline = monotonic() + timeout
        while (left := deadline - monotonic()) > 0:
            message = channel.receive(min(left, 1))  # Windows does not interrupt a long wait.
            if "gone" in message:
                self.close()
                raise HostError("the browser's page crashed or was closed")
            if message.get("event") in self.listeners:
                self.listeners[message["event"]](message.get("value"))
            if message.get("id") == request_id:
                if "error" in message:
                    raise HostError(message["error"])
                return message["reply"]
        raise HostError(f"the browser took more than {timeout:g} s")

    def _open(self) -> Channel:
        self.close()  # An earlier browser may have failed to start.
        channel = Channel()
        self._routes[channel.path] = channel.handle
        page = f"{self.url}runner.html#{channel.path}"
        check_running = self._browser.enter_context(browser.show(page))
        deadline = monotonic() + START_TIMEOUT
        while not channel.receive(0.2):
            check_running()
            if monotonic() > deadline:
                raise HostError(f"the browser did not open its page within {START_TIMEOUT:g} s")
        return channel


@contextmanager
def start(*, peers: bool = False) -> Iterator[Runtime]:
    routes: server.Routes = {}
    with (
        TemporaryDirectory() as folder,
        server.serve(site.build(Path(folder), peers=peers), routes=routes) as url,
        closing(Runtime(Path(folder), url, routes)) as runtime,
    ):
        yield runtime
