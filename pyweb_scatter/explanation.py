"""What a call would do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from . import ops, segments
from .array import DeviceArray
from .dtypes import DType, Shape, supported
from .markup import folded_code, table
from .onnx_names import OPERATORS, find
from .planner.plan import Pass, Plan
from .planner.program import Program
from .runtime import session
from .runtime.nodes import Buffer, stored
from .runtime.views import View

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{op.function: getattr(ops, op.function) for op in OPERATORS.values()},
    "segment_reduce": segments.segment_reduce,
    "bincount": segments.bincount,
}


@dataclass(frozen=True, repr=False)
class Explanation:
    programs: tuple[Program, ...]

    @property
    def program(self) -> str:
        """A line for each step: what it makes, from what, and which operations it fuses."""
        return "\n\n".join(filter(None, map(str, self.programs)))

    @property
    def plans(self) -> tuple[Plan, ...]:
        """In the order in which they would run. An operator's own plan comes last."""
        return tuple(step.plan for program in self.programs for step in program.steps)

    @property
    def strategy(self) -> str:
        return self.plans[-1].strategy

    @property
    def passes(self) -> tuple[Pass, ...]:
        return tuple(step for plan in self.plans for step in plan.passes)

    @property
    def scratch_bytes(self) -> int:
        return max(sum(plan.scratch.values()) for plan in self.plans)

    @property
    def wgsl(self) -> str:
        """Each distinct shader, one after another."""
        return "\n".join(dict.fromkeys(step.kernel.wgsl for step in self.passes))

    def __repr__(self) -> str:
        lines = [
            f"  {n}. {name}: {groups} workgroups on {buffers}"
            for n, name, groups, buffers in self._rows()
        ]
        return "\n".join([self._title(), *lines])

    def _repr_html_(self) -> str:
        kernels = dict.fromkeys(step.kernel for step in self.passes)
        return (
            f"<p><b>{self._title()}</b></p>"
            + table(("pass", "kernel", "workgroups", "buffers"), self._rows())
            + "".join(folded_code(f"WGSL of {kernel.name}", kernel.wgsl) for kernel in kernels)
        )

    def _title(self) -> str:
        return f"strategy {self.strategy}, with {self.scratch_bytes:,} bytes of scratch"

    def _rows(self) -> list[tuple[int, str, int, str]]:
        return [
            (n, step.kernel.name, cast(int, step.uniforms["groups"]), ", ".join(step.buffers))
            for n, step in enumerate(self.passes, 1)
        ]


def placeholder(shape: Shape, dtype: DType) -> DeviceArray:
    """An array with no memory behind it, good only as an argument of `explain`."""
    with session.rehearse() as rehearsal:
        node = stored(
            supported(np.dtype(dtype), "dtype"), shape, Buffer(rehearsal.backend, 0), rehearsal
        )
    return DeviceArray(None, View.of(node))


def explain(op: str | Callable[..., Any], /, *args: Any, **kwargs: Any) -> Explanation:
    """The strategy, passes and WGSL of `op(*args, **kwargs)`, without running it.

    With no device started, the plan is for WebGPU's default limits, so this also works on desktop
    Python.

    Args:
        op: An operator's name, ours or ONNX's, or any function that works on the GPU and does
            not wait for it.

    Raises:
        ValueError: If `op` runs no kernel, or reads a result.
    """
    function = op if callable(op) else _FUNCTIONS.get(op) or _FUNCTIONS[find(op).function]
    with session.rehearse() as rehearsal:
        result = function(*args, **kwargs)
        rehearsal.flush(finish=True)
        del result
    explanation = Explanation(tuple(rehearsal.dry_run.programs))
    if not explanation.plans:
        raise ValueError(f"op is {op!r}, which runs no kernel; expected an operator")
    return explanation
