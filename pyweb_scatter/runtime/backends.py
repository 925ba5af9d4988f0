"""The two places where programs can go: a device, and a dry run that only notes them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol

from ..js_bridge import Meter
from ..planner.plan import Limits, PerCall
from ..planner.program import Program, Step


class Backend(Protocol):
    """js_bridge.Connection is one, and says what each of these does."""

    limits: Limits
    meter: Meter

    def new_handle(self) -> int: ...
    def free(self, handle: int) -> None: ...
    def upload(self, address: int, nbytes: int) -> int: ...
    def add_program(self, program: Program, words: int) -> int: ...
    def drop_program(self, program: int) -> None: ...
    def run(
        self, program: int, handles: Sequence[int], words: Sequence[int], steps: int
    ) -> None: ...
    def send(self) -> None: ...
    def send_if_due(self, is_large: bool) -> None: ...


class DryRun:
    """Its arrays have no memory."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.meter = Meter()
        self.programs: list[Program] = []
        """Those that would have run, with the numbers of that run in them."""
        self._added: list[Program] = []

    def new_handle(self) -> int:
        return 0

    def upload(self, address: int, nbytes: int) -> int:
        return 0

    def add_program(self, program: Program, words: int) -> int:
        self._added.append(program)
        return len(self._added) - 1

    def run(self, program: int, handles: Sequence[int], words: Sequence[int], steps: int) -> None:
        general = self._added[program]
        self.programs.append(replace(general, steps=tuple(_with(words, x) for x in general.steps)))

    def free(self, handle: int) -> None:
        pass

    def drop_program(self, program: int) -> None:
        pass

    def send(self) -> None:
        pass

    def send_if_due(self, is_large: bool) -> None:
        pass


def _with(words: Sequence[int], step: Step) -> Step:
    if step.error:
        raise MemoryError(step.error)

    def resolve(value: Any) -> Any:
        return words[value.number] if isinstance(value, PerCall) else value

    return replace(step, plan=step.plan.mapped(resolve))
