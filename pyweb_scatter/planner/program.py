"""Programs: the plans that a graph compiles to, in order, and how arrays pass between them.

An array is known by its slot. The first slots are the program's inputs.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from .plan import PerCall, Plan

Role: TypeAlias = Literal["makes", "overwrites", "updates", "continues"]
"""Whether a step makes a new array, replaces all of one, changes a part of one, or moves its one
input to a new buffer, as the same array."""


@dataclass(frozen=True)
class Step:
    plan: Plan
    inputs: dict[str, int]
    """Slots, by the plan's names. An input that no pass binds still passes on its failure."""
    outputs: tuple[tuple[int, Role], ...]
    node: int = 0
    """The recorded node that it ends with."""
    ops: tuple[str, ...] = ()
    """What its kernels compute on the way, for people to read."""
    forms: tuple[str, ...] = ()
    """Its outputs' dtypes and shapes, likewise."""
    site: PerCall | int = 0
    """If it can fail by itself: the number of its place in the user's program."""
    may_fail: bool = False
    """Whether it does, or an input may have failed."""
    error: str | None = None
    """Why the device cannot run it. Its outputs then fail with a MemoryError."""

    def __str__(self) -> str:
        outputs = ", ".join(
            f"v{slot}: {form}" for (slot, _), form in zip(self.outputs, self.forms, strict=True)
        )
        changed = [slot for slot, role in self.outputs if role in ("updates", "overwrites")]
        inputs = ", ".join(f"v{slot}" for slot in (*changed, *self.inputs.values()))
        text = f"{outputs}{' = ' if outputs else ''}{self.plan.strategy}({inputs})"
        return f"{text}  # {' '.join(self.ops)}" if self.ops else text


@dataclass(frozen=True, eq=False)
class Program:
    steps: tuple[Step, ...]
    inputs: int
    results: dict[int, int]
    """For each recorded node that it leaves in a buffer, the slot."""

    @property
    def slots(self) -> int:
        return max([self.inputs, *(slot + 1 for step in self.steps for slot, _ in step.outputs)])

    @property
    def new_slots(self) -> list[int]:
        """Those of the results that are not in an input's buffer."""
        return [slot for slot in self.results.values() if slot >= self.inputs]

    def __str__(self) -> str:
        return "\n".join(map(str, self.steps))
