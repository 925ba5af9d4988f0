"""Collects what a run of a program shows, and compares two runs."""

from collections.abc import Awaitable
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import pyweb_scatter as ps

TOLERANCE = 1e-4
"""Two floats agree if they differ by less than this share of NumPy's."""
_MOST_RESULTS = 200
_MOST_ITEMS = 20
"""A longer list is taken for one array."""


class Result(NamedTuple):
    name: str
    values: NDArray[Any]
    from_gpu: bool


class Collector:
    """Keeps each value as it is when it is added."""

    def __init__(self, ignores_floats: bool) -> None:
        """A program that reads the clock prints floats that are no results."""
        self._ignores_floats = ignores_floats
        self._added: list[tuple[str, NDArray[Any] | Awaitable[NDArray[Any]]]] = []

    def __len__(self) -> int:
        return len(self._added)

    def add(self, name: str, value: Any) -> None:
        if len(self) == _MOST_RESULTS or (self._ignores_floats and type(value) is float):
            return
        match value:
            case ps.DeviceArray():
                self._added.append((name, value.numpy()))
            case np.ndarray() | np.generic() | Number():
                self._added.append((name, np.array(value)))
            case dict():
                for key, item in value.items():
                    self.add(f"{name}[{key!r}]", item)
            case list() if len(value) > _MOST_ITEMS and isinstance(value[0], int | float):
                self.add(name, np.array(value, object if len({*map(type, value)}) > 1 else None))
            case tuple() | list():
                for k, item in enumerate(value):
                    self.add(f"{name}[{k}]", item)

    async def results(self) -> list[Result]:
        return [
            Result(name, x, False) if isinstance(x, np.ndarray) else Result(name, await x, True)
            for name, x in self._added
        ]


class Difference(NamedTuple):
    size: float
    """The largest rounding error, or infinity if the results disagree."""
    text: str


def compare(ours: list[Result], theirs: list[Result]) -> Difference:
    """The GPU's results with NumPy's, element by element."""
    if len(ours) != len(theirs):
        return Difference(np.inf, f"The GPU gave {len(ours)} results, and NumPy {len(theirs)}.")
    pairs = zip(ours, theirs, strict=True)
    differences = (_compare(got.name, got.values, wanted.values) for got, wanted in pairs)
    return max(differences, key=lambda difference: difference.size)


def _compare(name: str, got: NDArray[Any], wanted: NDArray[Any]) -> Difference:
    ours, theirs = (f"{x.dtype}{list(x.shape)}" for x in (got, wanted))
    if ours != theirs:
        return Difference(np.inf, f"The results differ: {name} is {ours}, and {theirs} in NumPy.")
    wrong = np.asarray((got != wanted) & ((got == got) | (wanted == wanted)))
    if not wrong.any():
        return Difference(0, "The results are identical.")
    if got.dtype.kind in "fc":
        with np.errstate(all="ignore"):
            error = float(abs(got[wrong] - wanted[wrong]).max())
            wrong = ~np.isclose(got, wanted, *_tolerances(wanted), equal_nan=True)
        if not wrong.any():
            return Difference(error, f"The results agree, but for rounding of up to {error:.2g}.")
    first = np.unravel_index(wrong.argmax(), wrong.shape)
    place = f"{name}{[int(k) for k in first] or ''}"
    return Difference(
        np.inf,
        f"The results differ in {wrong.sum():,} of {got.size:,} values: "
        f"{place} is {got[first]!s}, and {wanted[first]!s} in NumPy.",
    )


def _tolerances(wanted: NDArray[Any]) -> tuple[float, float]:
    """Relative, and absolute: what cancels to nearly 0 keeps the rounding of a typical value."""
    sizes = abs(wanted[np.isfinite(wanted)]).astype(float)
    if not sizes.size:
        return 0, 0
    relative = max(TOLERANCE, 4 * float(np.finfo(wanted.dtype).eps))
    typical = float(np.quantile(sizes, 0.5, method="lower"))
    noise = min(1000 * float(np.finfo(wanted.dtype).eps), relative)
    return relative, max(noise * typical, 1e-13 * float(sizes.max()))
