"""One stream of random bits, from which NumPy and the GPU draw in turn."""

from collections.abc import Callable
from math import isqrt
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ... import primitives
from ...array import DeviceArray
from ...dtypes import DType, Shape
from ...planner.strategies.drawing import Draw, as_quads, draw, mark

HostDraw: TypeAlias = Callable[[np.random.Generator], Any]

FEWEST_ON_GPU = 1 << 15
"""NumPy draws fewer numbers in less time than it takes to hand the stream to the GPU."""
_MOST_OWED = 1024
_WORD = np.dtype(np.uint32)
_STREAM_FORM = (12,), _WORD


class Stream:
    """A draw that rejects some words leaves the stream's new position on the GPU. The next draw
    there goes on from it, so Python waits for it only when NumPy is to draw again.
    """

    def __init__(self, bit_generator: np.random.BitGenerator) -> None:
        self.is_shared = True
        """Whether other code holds the bit generator, which then must never lag behind."""
        self._host = np.random.Generator(bit_generator)
        self._ahead: DeviceArray | None = None
        """The stream as random/pcg has it, if the GPU is ahead of NumPy."""
        self._owed: list[HostDraw] = []
        """The draws by which it is ahead. NumPy repeats them if that cannot be read."""
        self._tables: dict[int, DeviceArray] = {}
        """Those that draws have uploaded, by the identity of the host's."""

    def host(self) -> np.random.Generator:
        """NumPy's generator, at the stream's position."""
        if self._ahead is None:
            return self._host
        if primitives.can_wait() and primitives.has_values(self._ahead):
            words = primitives.read(self._ahead, "a random draw")
            state = self._state()
            state["state"]["state"] = int.from_bytes(words[:4].tobytes(), "little")
            state["has_uint32"], state["uinteger"] = words[8:10].tolist()
            self._host.bit_generator.state = state
        else:
            for repeat in self._owed:
                repeat(self._host)
        self._ahead, self._owed = None, []
        return self._host

    def suits_gpu(self, count: int) -> bool:
        if self._ahead is not None:
            return count > 0
        return count >= FEWEST_ON_GPU and type(self._host.bit_generator) is np.random.PCG64

    def draw(
        self, task: Draw, result: tuple[Shape, DType], on_host: HostDraw, *parameters: DeviceArray
    ) -> DeviceArray:
        """Draws on the GPU. `on_host` would move the stream as far."""
        primitives.full(result[0], 0, result[1])  # Refuses too large a result before any work.
        buffers = {name: self._uploaded(table) for name, table in task.tables.items()}
        buffers["stream"] = self._on_gpu()
        if task.marked_words:
            forms = [((task.marked_words // 32,), _WORD)] * 2
            marks, counts = primitives.launch(mark, task, forms, *parameters, **buffers)
            buffers |= {"marks": marks, "totals": primitives.scan("add", counts, 0)}
        numbers, after = primitives.launch(
            draw, task, [result, _STREAM_FORM], *parameters, **buffers
        )
        if self._ahead is None and not task.marked_words:
            self._skip(task.size * task.bits, whole_steps=task.bits == 64)
            return numbers
        self._ahead = after
        self._owed.append(on_host)
        if self.is_shared or (len(self._owed) > _MOST_OWED and primitives.can_wait()):
            self.host()
        return numbers

    def _state(self) -> dict[str, Any]:
        return dict(self._host.bit_generator.state)

    def _uploaded(self, table: NDArray[np.uint32]) -> DeviceArray:
        if id(table) not in self._tables or not primitives.is_current(self._tables[id(table)]):
            self._tables[id(table)] = primitives.asarray(table)
        return self._tables[id(table)]

    def _on_gpu(self) -> DeviceArray:
        if self._ahead is not None and primitives.is_current(self._ahead):
            return self._ahead
        self.host()
        state = self._state()
        kept = state["uinteger"] << 32 | state["has_uint32"]
        return primitives.asarray(as_quads(state["state"]["state"], state["state"]["inc"], kept))

    def _skip(self, bits: int, whole_steps: bool) -> None:
        """Moves NumPy's generator past many bits. `advance` drops the half step that it keeps."""
        source: Any = self._host.bit_generator
        before = self._state()
        if whole_steps:
            source.advance(bits // 64)
            source.state = before | {"state": source.state["state"]}
        else:
            halves = -(-bits // 32) - before["has_uint32"]
            source.advance((halves - 1) // 2)
            self._host.random(2 - halves % 2, np.float32)


def words_for(count: int, words_each: float) -> int:
    """Enough words for `count` numbers, by over eleven standard deviations, in whole 32s."""
    return (int(count * words_each) + 16 * isqrt(count) + 256) // 32 * 32
