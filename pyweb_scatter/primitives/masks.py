"""Compaction: moving together the elements that a mask selects."""

from collections.abc import Coroutine
from functools import cached_property
from typing import Any

from ..array import DeviceArray
from ..planner.strategies import scanning
from ..runtime import facts, reading
from .gathering import take
from .making import full, iota, operand, snapshot
from .recording import BOOL, INT32, launch
from .views import reshape

_PASS_SIZE = "pass size= and fill_value="


class Mask:
    """Flags as they were when it was made. Their count stays with them until they are written."""

    def __init__(self, flags: DeviceArray, what: str = "indexing by a mask") -> None:
        self.flags = snapshot(operand(flags, BOOL))
        self._count = None if flags.size else 0
        self._what = what

    @property
    def known_count(self) -> int | None:
        return facts.recall(self.flags._readable(), "count") if self._count is None else self._count

    def count(self) -> int:
        """Waits, the first time."""
        if self.known_count is None:
            instead = "use `where`, or `nonzero` with size= and fill_value="
            instead = instead if "mask" in self._what else _PASS_SIZE
            self._note(reading.wait_for(self.total()._value(), self._what, instead))
        self._count = self.known_count
        assert self._count is not None
        return self._count

    def learn_count(self) -> Coroutine[Any, Any, None]:
        """Starts to read the count, where Python may not be able to block."""
        total = self.total().numpy()

        async def rest() -> None:
            self._note(await total)

        return rest()

    def total(self) -> DeviceArray:
        """The count, on the GPU."""
        return snapshot(self._marks[1][-1]) if self.flags.size else operand(0, INT32)

    def positions(self, size: int) -> DeviceArray:
        """The flat positions of the first `size` true flags. Any beyond the count mean nothing."""
        return self._select(iota((self.flags.size,)), size)

    def compact(self, values: DeviceArray) -> DeviceArray:
        count, last_axes = self.count(), values.shape[self.flags.ndim :]
        if not last_axes and values.itemsize >= 4:
            return self._select(values, count)
        return take(reshape(values, (self.flags.size, *last_axes)), self.positions(count), 0)

    @cached_property
    def _marks(self) -> tuple[DeviceArray, DeviceArray]:
        """The flags as bits, and the running count at the end of each tile."""
        size = self.flags.size
        words, tiles = (-(-size // 32), 2), (-(-size // scanning.MARKED_TILE),)
        marks, counts = launch(scanning.mark, None, [(words, INT32), (tiles, INT32)], self.flags)
        if tiles == (1,):
            return marks, counts
        return marks, launch(scanning.scan, scanning.ScanTask("add", 0), [(tiles, INT32)], counts)[
            0
        ]

    def _select(self, values: DeviceArray, size: int) -> DeviceArray:
        if not (size and self.flags.size):
            return full((size,), 0, values.dtype)
        marks, ends = self._marks
        results = [((size,), values.dtype)]
        return launch(scanning.select, None, results, values, marks=marks, ends=ends)[0]

    def _note(self, count: Any) -> None:
        self._count = int(count)
        if (node := self.flags._readable()).home:
            facts.remember(node, "count", self._count)


def nonzero(x: DeviceArray, size: int | None = None) -> tuple[DeviceArray, Any]:
    """The flat positions of the elements that are not zero, as int32, and their number.

    With no `size` it waits, and the number is an int. Otherwise there are `size` positions, of
    which any beyond the number mean nothing.
    """
    mask = Mask(x, "nonzero")
    if size is not None:
        return mask.positions(size), mask.total()
    positions = mask.positions(mask.count())
    positions._value().bounds = 0, max(x.size - 1, 0)
    return positions, mask.count()
