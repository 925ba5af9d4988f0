"""Python in a browser's worker, called from the desktop."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from . import HostError, browser, server, site

if TYPE_CHECKING:
    from playwright.sync_api import Browser


class Runtime:
    """Calls the functions of site/python/pyweb_pages, with JSON values."""

    def __init__(self, chromium: "Browser", folder: Path, url: str) -> None:
        self.browser = chromium
        self.folder = folder
        self.url = url
        self.listeners: dict[str, Callable[[Any], object]] = {
            "stdout": lambda text: print(text, end="", flush=True),
            "stderr": lambda text: print(text, end="", flush=True, file=sys.stderr),
        }
        self._open()

    def call(self, target: str, *arguments: Any, timeout: float = 0) -> Any:
        """After a timeout or a crash, the next call starts Python afresh."""
        from playwright.sync_api import Error

        request = [target, json.dumps(arguments), timeout]
        try:
            reply = self._page.evaluate("(request) => relay(...request)", request)
        except Error as error:
            self.restart()
            raise HostError(error.message.removeprefix("Page.evaluate: Error: ")) from None
        return json.loads(reply)

    def restart(self) -> None:
        self._page.close()
        self._open()

    def describe(self) -> dict[str, Any]:
        """`info()` of the device, which must be of the kind that the settings ask for."""
        info: dict[str, Any] = self.call("remote.describe")
        if "unavailable" in info:
            raise HostError(info["unavailable"])
        if info["is_software"] and browser.adapter_setting() == "hardware":
            raise HostError(
                f"PYWEB_SCATTER_ADAPTER is 'hardware', but the browser offers only "
                f"{info['adapter']}. Install the GPU's driver (on Linux, its Vulkan driver)."
            )
        return info

    def _open(self) -> None:
        self._page = self.browser.new_page()
        self._page.expose_function("hear", self._hear)
        self._page.goto(self.url + "runner.html")

    def _hear(self, event: str, value: Any) -> None:
        if event in self.listeners:
            self.listeners[event](value)


@contextmanager
def start(*, peers: bool = False) -> Iterator[Runtime]:
    with (
        browser.launch() as chromium,
        TemporaryDirectory() as folder,
        server.serve(site.build(Path(folder), peers=peers)) as url,
    ):
        yield Runtime(chromium, Path(folder), url)
