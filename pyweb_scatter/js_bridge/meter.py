"""How the profiler hears of what goes to the device."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ..planner.program import Program


class Meter:
    """This one ignores all. profiler/recording.py has the one that does not."""

    def count(self, column: str, amount: float = 1) -> None:
        """`column` is a field of the profiler's `Line`."""

    def launched(self, program: Program, nodes: Sequence[Any]) -> None:
        """`nodes` are the ones that the program's steps refer to."""

    def waiting(self) -> AbstractContextManager[None]:
        """Python waits for the GPU inside this block."""
        return nullcontext()
