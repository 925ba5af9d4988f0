"""`x[mask]`, for as long as nothing needs its length.

Element-wise work goes on over all of `x`, and reductions and scatters leave out the elements that
the mask does. Anything else waits for their number, and moves them together.
"""

from collections.abc import Callable, Coroutine, Sequence
from typing import Any, Protocol

from numpy.typing import NDArray

from ..array import DeviceArray
from ..dtypes import Shape
from ..runtime.nodes import Node
from ..runtime.views import View

_DEEPEST = 8
"""How far down two masks are compared."""


class Mask(Protocol):
    """See masks.py."""

    flags: DeviceArray

    @property
    def known_count(self) -> int | None: ...
    def count(self) -> int: ...
    def learn_count(self) -> Coroutine[Any, Any, None]: ...
    def compact(self, values: DeviceArray) -> DeviceArray: ...


class Selection:
    bounds: tuple[Any, Any] | None = None
    """Those of the selected values, once they have been worked out."""

    def __init__(self, mask: Mask, values: DeviceArray) -> None:
        """`values` never change. Their first axes are the mask's."""
        self.mask, self.values, self.dtype = mask, values, values.dtype
        self.last_axes = values.shape[mask.flags.ndim :]
        self.ndim = 1 + len(self.last_axes)

    @property
    def shape(self) -> Shape:
        return (self.mask.count(), *self.last_axes)

    @property
    def known_shape(self) -> tuple[int | None, ...]:
        return (self.mask.known_count, *self.last_axes)

    def resolved(self, name: str = "") -> View:
        return self.mask.compact(self.values)._view(name)

    def read(self) -> Coroutine[Any, Any, NDArray[Any]]:
        counting = self.mask.learn_count()

        async def rest() -> NDArray[Any]:
            await counting
            return await self.mask.compact(self.values).numpy()

        return rest()


def selected(mask: Mask, values: DeviceArray) -> DeviceArray:
    return DeviceArray(None, Selection(mask, values))


def selection_in(x: object) -> Selection | None:
    return x._source if type(x) is DeviceArray and type(x._source) is Selection else None


def uncompacted(arrays: Sequence[DeviceArray]) -> tuple[Mask, list[DeviceArray]] | None:
    """If the arrays broadcast together whatever one mask selects: that, and their full values."""
    first = next(filter(None, map(selection_in, arrays)), None)
    if first is None:
        return None
    values = [full_values(x, first.mask.flags, first.ndim) for x in arrays]
    return None if any(x is None for x in values) else (first.mask, values)  # type: ignore[return-value]


def full_values(x: DeviceArray, flags: DeviceArray, ndim: int) -> DeviceArray | None:
    """What stands for `x` beside an array of `ndim` axes, if that is not compacted by `flags`."""
    if selection := selection_in(x):
        is_alike = selection.ndim == ndim and _same(selection.mask.flags._value(), flags._value())
        return selection.values if is_alike else None
    return x if x.ndim < ndim or (x.ndim == ndim and x.shape[0] == 1) else None


def by_rows(function: Callable[[DeviceArray], DeviceArray], x: DeviceArray) -> DeviceArray:
    """`function(x)`, for one that never fails, and treats the rows alike in any arrangement."""
    selection = selection_in(x)
    return selected(selection.mask, function(selection.values)) if selection else function(x)


def have_one_shape(a: DeviceArray, b: DeviceArray) -> bool:
    """It waits only if they are not selected by one mask."""
    first, second = selection_in(a), selection_in(b)
    if first and second and _same(first.mask.flags._value(), second.mask.flags._value()):
        return first.last_axes == second.last_axes
    return a.shape == b.shape


def _same(a: Node, b: Node, depth: int = _DEEPEST) -> bool:
    """Whether they are computed alike, as when `x > 0` is written twice."""
    if a is b or not depth or a.buffer or b.buffer:
        return a is b
    return (a.kind, a.numbers, a.words, len(a.args)) == (
        b.kind,
        b.numbers,
        b.words,
        len(b.args),
    ) and all(_same(x, y, depth - 1) for x, y in zip(a.args, b.args, strict=True))
