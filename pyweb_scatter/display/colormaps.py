"""Colour maps, as tables of 256 colours."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

LEVELS = 256

Colormap: TypeAlias = str | Sequence[Any] | NDArray[Any] | Callable[[Any], Any]


def table_of(cmap: Colormap) -> NDArray[np.uint8]:
    """The map's colours, as rows of red, green, blue and alpha."""
    if isinstance(cmap, str):
        name = cmap.removesuffix("_r")
        if name not in _named():
            raise ValueError(f"cmap is {cmap!r}; expected one of {', '.join(_named())}")
        return table_of(_named()[name])[:: 1 if name == cmap else -1]
    levels = np.linspace(0, 1, LEVELS)
    stops = np.array([rgba(color) for color in (cmap(levels) if callable(cmap) else cmap)])
    if not len(stops):
        raise ValueError("cmap is empty; expected at least one colour")
    places = np.linspace(0, 1, len(stops))
    channels = [np.interp(levels, places, channel) for channel in stops.T]
    return np.stack(channels, axis=1).round().astype(np.uint8)


def rgba(color: Any) -> list[int]:
    """The four bytes of `"#rrggbb"`, `"#rrggbbaa"`, or three or four numbers from 0 to 1."""
    if isinstance(color, str):
        if re.fullmatch(r"#([0-9a-fA-F]{2}){3,4}", color):
            return [*bytes.fromhex(color[1:]), 255][:4]
    elif np.shape(color) in ((3,), (4,)) and all(0 <= part <= 1 for part in color):
        return [*(int(255 * part) for part in color), 255][:4]
    raise ValueError(f"a colour is {color!r}; expected '#rrggbb', or RGB(A) from 0 to 1")


@cache
def _named() -> dict[str, list[str]]:
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()[1:]
    return {name: [f"#{stop}" for stop in stops] for name, *stops in map(str.split, lines)}
