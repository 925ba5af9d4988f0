"""Finds Chromium, and starts it through Playwright with WebGPU on."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from . import HostError, programs, settings

if TYPE_CHECKING:
    from playwright.sync_api import Browser, BrowserType

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge")
_VULKAN = (
    "--use-angle=vulkan",
    "--enable-features=Vulkan",
    "--disable-vulkan-surface",
    "--ignore-gpu-blocklist",
)
# With this extension SwiftShader spends a second compiling the zeroing of each 4 KiB of workgroup
# memory. Without it, the browser adds a loop.
_QUICK_COMPILE = "--disable-dawn-features=use_vulkan_zero_initialize_workgroup_memory_extension"
ADAPTER_FLAGS = {
    "auto": ("--enable-gpu",) if sys.platform != "linux" else (_QUICK_COMPILE,),
    "software": ("--use-webgpu-adapter=swiftshader", _QUICK_COMPILE),
    "hardware": ("--enable-gpu", *(_VULKAN if sys.platform == "linux" else ())),
}


def find(chromium: "BrowserType") -> str:
    if settings.browser() != "chromium" and not settings.wants_firefox():
        return programs.named_browser()
    if found := programs.find_or_install((*_NAMES, chromium.executable_path), ["chromium"]):
        return found
    raise HostError(
        f"found no Chromium or Chrome. Put one on PATH, name it in {settings.BROWSER}, or run "
        f"`{sys.executable} -m playwright install chromium`"
    )


@contextmanager
def launch() -> Iterator["Browser"]:
    """Chromium for Playwright to drive, even where the settings ask for Firefox."""
    try:
        from playwright.sync_api import Error, sync_playwright
    except ImportError:
        raise HostError("Playwright is missing; install pyweb-scatter's `host` extra") from None
    flags = ["--enable-unsafe-webgpu", "--disable-quic", *ADAPTER_FLAGS[settings.adapter()]]
    # A Chromium that is killed leaves a folder behind. Its path must be short, for a socket's sake.
    temporary = TemporaryDirectory(prefix="", ignore_cleanup_errors=True)
    with temporary as scratch, sync_playwright() as playwright:
        path = find(playwright.chromium)
        try:
            # Ctrl+C reaches Playwright's driver too, which must live until we have closed it.
            browser = playwright.chromium.launch(
                executable_path=path,
                args=flags,
                handle_sigint=False,
                env={**os.environ, "TMPDIR": scratch},
            )
        except Error as error:
            raise HostError(f"{path} did not start: {error.message}") from None
        with browser:
            yield browser


@contextmanager
def show(url: str) -> Iterator[Callable[[], None]]:
    """Playwright gets a thread of its own, because it takes over its thread's event loop."""
    stack = ExitStack()

    def open_page() -> None:
        stack.enter_context(launch()).new_page().goto(url, timeout=0, wait_until="commit")

    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(open_page).result()
            yield lambda: None  # Playwright has already raised if it did not start.
        finally:
            thread.submit(stack.close).result()
