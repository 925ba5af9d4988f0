"""Finds Chromium and starts it with WebGPU on."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from . import HostError
from .assets import run_tool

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


def adapter_setting() -> str:
    adapter = os.environ.get("PYWEB_SCATTER_ADAPTER") or "auto"
    if adapter not in ADAPTER_FLAGS:
        raise HostError(
            f"PYWEB_SCATTER_ADAPTER is {adapter!r}; expected one of {', '.join(ADAPTER_FLAGS)}"
        )
    return adapter


def find(chromium: "BrowserType") -> str:
    if setting := os.environ.get("PYWEB_SCATTER_BROWSER"):
        if found := shutil.which(setting):
            return found
        raise HostError(f"PYWEB_SCATTER_BROWSER is {setting!r}; expected a program that exists")
    for name in (*_NAMES, chromium.executable_path):
        if found := shutil.which(name):
            return found
    if Path("/etc/debian_version").exists() and os.geteuid() == 0:
        print("Installing chromium with apt", file=sys.stderr)
        run_tool(["apt-get", "update"])
        run_tool(["apt-get", "install", "--yes", "--no-install-recommends", "chromium"])
        return "/usr/bin/chromium"
    raise HostError(
        "found no Chromium or Chrome. Put one on PATH, name it in PYWEB_SCATTER_BROWSER, or run "
        f"`{sys.executable} -m playwright install chromium`"
    )


@contextmanager
def launch() -> Iterator["Browser"]:
    try:
        from playwright.sync_api import Error, sync_playwright
    except ImportError:
        raise HostError("Playwright is missing; install pyweb-scatter's `host` extra") from None
    flags = ["--enable-unsafe-webgpu", "--disable-quic", *ADAPTER_FLAGS[adapter_setting()]]
    with sync_playwright() as playwright:
        path = find(playwright.chromium)
        try:
            browser = playwright.chromium.launch(executable_path=path, args=flags)
        except Error as error:
            raise HostError(f"{path} did not start: {error.message}") from None
        with browser:
            yield browser
