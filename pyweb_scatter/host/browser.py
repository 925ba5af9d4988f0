"""Starts the browser that the settings ask for."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from . import chromium, firefox, settings
from .chromium import find, launch

__all__ = ["find", "launch", "show"]


def show(url: str) -> AbstractContextManager[Callable[[], None]]:
    """Keeps `url` open in a headless browser. Yields a check that raises if it failed to start."""
    return firefox.show(url) if settings.wants_firefox() else chromium.show(url)
