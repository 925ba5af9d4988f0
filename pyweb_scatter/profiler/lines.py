"""The rows of a profile."""

import linecache
from dataclasses import dataclass
from typing import TypeAlias

Place: TypeAlias = tuple[str, int]
"""A file's name, and the number of a line in it."""


@dataclass
class Line:
    """What one line cost in all, without the user's own functions that it called."""

    filename: str
    line: int
    source: str
    kernels: int = 0
    """A kernel that fuses several lines counts for the last of them."""
    gpu_ms: float | None = None
    """None where the device has no timestamp queries, and until the profile has finished."""
    python_ms: float = 0
    waits: int = 0
    wait_ms: float = 0
    bytes_up: int = 0
    bytes_down: int = 0
    compilations: int = 0
    """Of shaders."""
    fallbacks: int = 0
    """Calls that read arrays back, to run in NumPy."""

    def add(self, column: str, amount: float) -> None:
        setattr(self, column, (getattr(self, column) or 0) + amount)


class Lines(dict[Place, Line]):
    def __missing__(self, place: Place) -> Line:
        line = self[place] = Line(*place, linecache.getline(*place).strip())
        return line
