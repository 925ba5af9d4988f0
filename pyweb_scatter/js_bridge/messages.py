"""A program as program.js takes it."""

from collections.abc import Callable, Sequence
from typing import Any

from ..planner.plan import Kernel, PerCall
from ..planner.program import Program, Step


def describe(
    program: Program, words: int, temporaries: Sequence[int], handle_of: Callable[[Kernel], int]
) -> dict[str, Any]:
    given = [*range(program.inputs), *program.new_slots]
    last_use = {
        slot: step
        for step in program.steps
        for slot in (*step.inputs.values(), *(slot for slot, _ in step.outputs))
        if slot not in given
    }
    steps = [
        _step(step, handle_of) | {"frees": [slot for slot in last_use if last_use[slot] is step]}
        for step in program.steps
    ]
    return {"given": given, "handles": temporaries[: program.slots], "words": words, "steps": steps}


def _step(step: Step, handle_of: Callable[[Kernel], int]) -> dict[str, Any]:
    plan = step.plan
    names = ("faults", *plan.outputs, *plan.scratch, *step.inputs)
    return {
        "inputs": list(step.inputs.values()),
        "outputs": [slot for slot, _ in step.outputs],
        "roles": [role for _, role in step.outputs],
        "sizes": list(map(_number, plan.outputs.values())),
        "scratch": list(map(_number, plan.scratch.values())),
        "work": plan.work if isinstance(plan.work, int) else _number(plan.work),  # Not 32 bits.
        "site": _number(step.site),
        "mayFail": step.may_fail,
        "fails": step.error is not None,
        "passes": [
            {
                "kernel": handle_of(part.kernel),
                "buffers": list(map(names.index, part.buffers)),
                "grid": list(map(_number, part.grid)),
                "uniforms": list(map(_number, part.uniforms.values())),
                "watch": part.watch,
            }
            for part in plan.passes
        ],
    }


def _number(value: int | PerCall) -> int:
    return ~value.number if isinstance(value, PerCall) else value & 0xFFFFFFFF
