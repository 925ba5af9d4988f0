"""The one description of a call, from which its plan follows."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from ..tuning import Tuning
from .builder import Builder
from .expression import Expression, iota, load, node
from .forms import Form, check_size
from .formula import PREVIOUS
from .plan import Limits, Plan
from .strategies.fused import Fusion, Store, fused

Strategy: TypeAlias = Callable[..., str]
"""`strategy(build, task, *expressions)` adds a plan's passes, and returns a name for its method."""


class Call(NamedTuple):
    """All that a plan depends on. It holds no data, so it is the key of the cache of plans."""

    strategy: Strategy
    task: Hashable
    expressions: tuple[Expression, ...]
    results: tuple[Form, ...]
    """Kernels know them as "out", "out1" and so on."""
    in_place: bool = False
    """Whether a result exists already, so that a failed call must leave it as it is."""
    epilogue: Expression | None = None
    """What to store in place of each element of the result, which it loads from `PREVIOUS`."""


def output_name(number: int) -> str:
    return f"out{number or ''}"


@lru_cache(1024)
def plan_of(call: Call, limits: Limits, tuning: Tuning) -> Plan:
    for form in call.results:
        check_size("the result", form.dtype, form.shape, limits)
    outputs = {output_name(k): form.nbytes for k, form in enumerate(call.results)}
    build = Builder(limits, tuning, outputs, call.in_place, call.epilogue)
    name = call.strategy(build, call.task, *call.expressions)
    if epilogue := build.epilogue:
        shape = epilogue.form.shape
        fused(build, Fusion(shape, (Store("out", _on_result(epilogue), iota(shape)),)))
    return build.finish(name)


@lru_cache(256)
def _on_result(x: Expression) -> Expression:
    if x.op == "load" and x.detail == PREVIOUS:
        return load("out", x.form)
    return node(x.op, x.form, tuple(map(_on_result, x.args)), x.detail)
