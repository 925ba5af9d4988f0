"""The one description of a call, from which its plan follows."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

from .. import tuning
from .builder import Builder
from .expression import Expression, input_name
from .forms import Form, check_size
from .plan import Limits, Plan

Strategy: TypeAlias = Callable[..., str]
"""`strategy(build, task, *expressions)` adds a plan's passes, and returns a name for its method."""

Writing: TypeAlias = Literal["new", "overwrite", "update"]
"""Whether a call makes its results, replaces all of an existing array, or changes a part of one."""


@dataclass(frozen=True, eq=False, slots=True)
class Call:
    """All that a plan depends on. It holds no data, so it is the key of the cache of plans."""

    strategy: Strategy
    task: Hashable
    expressions: tuple[Expression, ...]
    fused_inputs: int
    """How many arrays the expressions read or depend on."""
    buffers: tuple[str, ...]
    """The names of the further inputs, which kernels bind as they are."""
    results: tuple[Form, ...]
    """Kernels know them as "out", "out1" and so on."""
    writing: Writing

    def plan(self, limits: Limits) -> Plan:
        return _plan(self, limits, tuning.current)


@lru_cache(1)
def _plan(call: Call, limits: Limits, tunables: tuning.Tuning) -> Plan:
    """The last is kept, since a launch first asks whether a plan fits and then for the plan."""
    for form in call.results:
        check_size("the result", form, limits)
    outputs = {f"out{k or ''}": form.nbytes for k, form in enumerate(call.results)}
    build = Builder(limits, tunables, outputs, guarded=call.writing != "new")
    name = call.strategy(build, call.task, *call.expressions)
    inputs = (*map(input_name, range(call.fused_inputs)), *call.buffers)
    return build.finish(name, inputs, overwrites=call.writing != "update")


call_of = lru_cache(2048)(Call)
"""Makes a call. Equal ones are shared, so that the caches after this one hash it in one step."""
