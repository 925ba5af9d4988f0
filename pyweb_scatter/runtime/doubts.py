"""Which arrays may have failed, as far as Python knows. The bridge's ledger knows for sure.

Work on arrays beyond doubt needs no guard, and fuses more freely. An epoch is the time from the
start of one read to that of the next, and each read tells whether a check has failed before it.
"""

from collections.abc import Iterable

from .nodes import Buffer


class Doubts:
    def __init__(self) -> None:
        self._epoch = 1
        self._heard_until = 0
        self._last_failed = 0
        self._failures = 0

    def remain(self, buffer: Buffer) -> bool:
        if (
            buffer.doubt
            and buffer.doubt[0] > self._last_failed
            and buffer.doubt[1] <= self._heard_until
        ):
            buffer.doubt = None
        return buffer.doubt is not None

    def are_grave(self, buffer: Buffer) -> bool:
        """Whether some check did fail in the epochs that it depends on, or after them."""
        return buffer.doubt is not None and buffer.doubt[0] <= self._last_failed

    def inherited(self, inputs: Iterable[Buffer | None]) -> tuple[int, int]:
        """The doubt of what is computed now from `inputs`."""
        firsts = (buffer.doubt[0] for buffer in inputs if buffer and buffer.doubt)
        return min(firsts, default=self._epoch), self._epoch

    def start_read(self) -> int:
        self._epoch += 1
        return self._epoch - 1

    def end_read(self, epoch: int, failures: int) -> None:
        """`failures` is how many checks are known to have failed, in all."""
        if failures != self._failures:
            self._failures, self._last_failed = failures, self._epoch
        self._heard_until = max(self._heard_until, epoch)
