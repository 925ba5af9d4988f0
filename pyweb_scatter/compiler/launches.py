"""Calls of the planner's strategies. Their sizes travel apart, so that one program serves many."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

from ..dtypes import Shape
from ..planner.call import Strategy
from ..planner.forms import Form, form_of
from ..planner.layout import Layout
from ..tuning import Tuning


class Launch(NamedTuple):
    """Its node's arguments are the operands, the buffers, and then those below."""

    strategy: Strategy
    task: Hashable
    results: tuple[Form, ...]
    operands: int
    buffers: tuple[str, ...]
    tuning: Tuning
    checks: bool = False
    """Whether it may find a bad index. If so, the next argument is the site of its call."""
    target: str = ""
    """Whether it "updates" or "overwrites" its last argument, instead of making a new array."""


def without_sizes(launch: Launch) -> tuple[Launch, Shape]:
    """The launch with 0 for each size of its results and its layout, and those sizes."""
    sizes: list[int] = []

    def take(size: int) -> int:
        sizes.append(size)
        return 0

    return _resized(launch, take), tuple(sizes)


def with_sizes(launch: Launch, sizes: Iterable[int]) -> Launch:
    """Puts them back, or symbols for them."""
    remaining = iter(sizes)
    filled: Launch = _resized(launch, lambda _: next(remaining))
    return filled


def _resized(part: Any, change: Callable[[int], int]) -> Any:
    if isinstance(part, Form):
        return form_of(part.dtype, tuple(map(change, part.shape)))
    if isinstance(part, Layout):
        return part.resized(change)
    if isinstance(part, tuple):
        return getattr(part, "_make", tuple)([_resized(item, change) for item in part])
    return part
