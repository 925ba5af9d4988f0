"""The settings that choose a browser and its adapter."""

import os
from pathlib import Path

from . import HostError

BROWSER = "PYWEB_SCATTER_BROWSER"
ADAPTER = "PYWEB_SCATTER_ADAPTER"
_ADAPTERS = ("auto", "software", "hardware")


def browser() -> str:
    """Either `chromium`, `firefox`, or a program that is one of the two."""
    return os.environ.get(BROWSER) or "chromium"


def wants_firefox() -> bool:
    return "firefox" in Path(browser()).name.lower()


def adapter() -> str:
    setting = os.environ.get(ADAPTER) or "auto"
    if setting not in _ADAPTERS:
        raise HostError(f"{ADAPTER} is {setting!r}; expected one of {', '.join(_ADAPTERS)}")
    return setting
