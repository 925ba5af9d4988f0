"""Plans that go along lines of an expression: reduce, scan and compact.

Values have at least 32 bits. shaders/compute/teams says how the work is shared out.
"""

from math import prod
from typing import Any, NamedTuple

import numpy as np

from ...dtypes import DType, Shape
from ..builder import Builder, ceil_div
from ..elementwise import wgsl_of
from ..expression import Expression, Load, node
from ..forms import form_of
from ..formula import Formula, formula, type_of
from ..render import WORKGROUP

_LEAST_ITEMS = 8
"""The fewest elements that are worth a lane of its own."""
_ENOUGH_GROUPS = 2048
"""Lines are cut into parts until there are this many workgroups, which fills the largest GPUs."""
_RANK = np.dtype(np.uint32)


class ReduceTask(NamedTuple):
    axes: Shape
    operation: str
    """The name of a ufunc, or "least": the position of the first least of some sort keys."""


class _Lines(NamedTuple):
    """An array seen as lines that run along `axes`. A scratch buffer may stand for its input."""

    values: Expression
    axes: Shape
    scratch: str = ""

    @property
    def dtype(self) -> DType:
        return self.values.form.dtype

    @property
    def other_axes(self) -> list[int]:
        return [k for k in range(len(self.values.form.shape)) if k not in self.axes]

    def formula(self, name: str) -> Formula:
        made = formula(name, self.values, line=self.other_axes, position=self.axes)
        if self.scratch:
            return made._replace(buffers=dict.fromkeys(made.buffers, self.scratch))
        return made

    def teams(self, may_split: bool = True) -> dict[str, int]:
        """The uniforms of shaders/compute/teams."""
        shape = self.values.form.shape
        lines, length = (prod(shape[k] for k in axes) for axes in (self.other_axes, self.axes))
        last_axis = max((k for k, extent in enumerate(shape) if extent != 1), default=None)
        along_memory = last_axis in self.axes
        team = min(_power_of_two_within(length // _LEAST_ITEMS), WORKGROUP)
        if not along_memory:  # Leave room for the neighbouring lines.
            team = min(team, WORKGROUP // min(_power_of_two_within(2 * lines - 1), 32))
        groups = ceil_div(lines * team, WORKGROUP)
        step = team * _LEAST_ITEMS
        most_parts = ceil_div(_ENOUGH_GROUPS, max(groups, 1)) if may_split else 1
        part_length = max(ceil_div(length, most_parts * step), 1) * step
        if length <= 4 * step:  # A second pass would take longer.
            part_length = ceil_div(max(length, 1), step) * step
        return {
            "lines": lines,
            "length": length,
            "parts": max(ceil_div(length, part_length), 1),
            "part_length": part_length,
            "team": team,
            "mate_gap": 1 if along_memory else WORKGROUP // team,
            "team_gap": team if along_memory else 1,
        }


def reduce(build: Builder, task: ReduceTask, values: Expression) -> str:
    lines = _Lines(values, task.axes)
    teams = lines.teams()
    if task.operation == "least":
        _find_least(build, lines, teams)
    elif teams["parts"] == 1:
        _reduce_parts(build, lines, teams, task.operation, "out")
    else:
        parts = _scratch_parts(build, "parts", teams, lines.dtype)
        _reduce_parts(build, lines, teams, task.operation, "parts")
        _reduce_parts(build, parts, parts.teams(may_split=False), task.operation, "out")
    return "reduce"


def _reduce_parts(
    build: Builder, lines: _Lines, teams: dict[str, int], operation: str, into: str, **rest: Any
) -> None:
    context: dict[str, Any] = {"ranks": "", "identity": _identity(operation, lines.dtype)} | rest
    _dispatch(build, "compute/reduce", lines, teams, operation, {"out": into}, **context)


def _find_least(build: Builder, lines: _Lines, teams: dict[str, int]) -> None:
    context: dict[str, Any] = {"ranks": "first"}
    if teams["parts"] > 1:
        parts = _scratch_parts(build, "parts", teams, lines.dtype)
        ranks = _scratch_parts(build, "ranks", teams, _RANK, number=1)
        into = {"out": "parts", "out_ranks": "ranks"}
        _dispatch(build, "compute/reduce", lines, teams, "less", into, keeps_values=True, **context)
        lines, teams = parts, parts.teams(may_split=False)
        context = {"ranks": "later", "formulas": [ranks.formula("rank")]}
    into = {"out_ranks": "out"}
    _dispatch(build, "compute/reduce", lines, teams, "less", into, keeps_values=False, **context)


def _dispatch(
    build: Builder,
    template: str,
    lines: _Lines,
    uniforms: dict[str, int],
    operation: str,
    into: dict[str, str],
    formulas: list[Formula] | None = None,
    **rest: Any,
) -> None:
    value_type = type_of(lines.dtype.itemsize)
    groups = ceil_div(uniforms["lines"] * uniforms["team"], WORKGROUP) * uniforms["parts"]
    build.dispatch(
        template,
        groups * WORKGROUP,
        writes={name: value_type if name == "out" else "u32" for name in into},
        buffers=into,
        uniforms=uniforms,
        formulas=[lines.formula("value"), *(formulas or ())],
        type=value_type,
        combination=wgsl_of(operation, (lines.dtype,) * 2, "ab"),
        **rest,
    )


def _scratch_parts(
    build: Builder, name: str, teams: dict[str, int], dtype: DType, number: int = 0
) -> _Lines:
    """Makes room for a value from each part of each line. `number` keeps bindings apart."""
    form = form_of(dtype, (teams["lines"], teams["parts"]))
    build.scratch(name, form.nbytes)
    return _Lines(node("load", form, (), Load(number, None, 1)), (1,), name)


def _identity(operation: str, dtype: DType) -> str:
    """As WGSL. NumPy starts a sum from +0, but a running sum from its first term."""
    if operation in ("minimum", "maximum"):
        ends = (
            (-np.inf, np.inf) if dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        )
        value: Any = ends[operation == "minimum"]
    elif operation == "running sum":
        value = -np.zeros((), dtype)
    else:
        value = operation == "multiply"
    words = np.array([value], dtype).view(np.uint32)
    return f"{type_of(dtype.itemsize)}({', '.join(f'{word:#x}u' for word in words)})"


def _power_of_two_within(n: int) -> int:
    return 1 << (max(n, 1).bit_length() - 1)
