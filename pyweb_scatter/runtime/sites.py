"""Finds the line of the user's program that a call comes from."""

import sys
import warnings
from functools import lru_cache
from pathlib import Path
from types import FrameType
from typing import NamedTuple

import numpy as np

from ..errors import BadValueError, out_of_range

_LIBRARIES = tuple(f"{folder}/" for folder in (Path(__file__).parents[1], Path(np.__file__).parent))
_PROGRAMS = f"{Path(__file__).parents[1] / 'benchmark'}/"
_MOST_SITES = 1 << 14


class Site(NamedTuple):
    """A call that may fail on the GPU, and what it then raises. With no message, a bad index."""

    filename: str
    line: int
    error: type[Exception] = IndexError
    message: str = ""


class Sites:
    """Gives each site a number, which a kernel's failure brings back."""

    def __init__(self) -> None:
        self._numbers: dict[Site, int] = {}
        self._last = 0

    def number_of(self, site: Site) -> int:
        if site not in self._numbers:
            if len(self._numbers) >= _MOST_SITES:
                del self._numbers[next(iter(self._numbers))]
            self._last = self._numbers[site] = self._last + 1
        return self._numbers[site]

    def here(self, error: type[Exception] = IndexError, message: str = "") -> int:
        frame = users_frame()
        return self.number_of(Site(frame.f_code.co_filename, frame.f_lineno, error, message))

    def error_of(self, found: BadValueError) -> Exception:
        sites = (site for site, number in self._numbers.items() if number == found.site)
        site = next(sites, Site("", 0))
        message = site.message or str(out_of_range(found.value, found.axis, found.size))
        return site.error(
            f"{message} (at {site.filename}, line {site.line})" if site.line else message
        )


def warn(message: str, category: type[Warning]) -> None:
    """As `warnings.warn`, from the user's line."""
    frame = users_frame()
    registry = frame.f_globals.setdefault("__warningregistry__", {})
    place = frame.f_code.co_filename, frame.f_lineno, frame.f_globals.get("__name__", "<unknown>")
    warnings.warn_explicit(message, category, *place, registry)


def users_frame() -> FrameType:
    """The innermost one that is neither ours nor NumPy's."""
    frame = sys._getframe(2)
    while _is_library(frame.f_code.co_filename) and frame.f_back:
        frame = frame.f_back
    return frame


@lru_cache(1024)
def _is_library(filename: str) -> bool:
    return filename.startswith(_LIBRARIES) and not filename.startswith(_PROGRAMS)
