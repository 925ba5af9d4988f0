"""Plans of running totals and of compaction. Values have at least 32 bits."""

from math import prod
from typing import NamedTuple

import numpy as np

from ...dtypes import DType
from ..builder import Builder, ceil_div, power_of_two_within
from ..elementwise import wgsl_of
from ..expression import Expression
from ..formula import Formula, formula, is_costly, type_of
from ..registers import wgsl_of_constant, wgsl_of_identity
from ..render import WORKGROUP

MARKED_TILE = 32 * WORKGROUP
"""The flags that one workgroup of scan/mark counts."""
_LEAST_ITEMS = 8
"""The fewest elements that are worth a lane of its own."""
_LANE_BYTES = 32
"""What a lane of scan/scan takes at once."""
_ENOUGH_GROUPS = 2048
"""Lines are cut into parts until there are this many workgroups, which fills the largest GPUs."""


class ScanTask(NamedTuple):
    ufunc: str
    axis: int


def scan(build: Builder, task: ScanTask, values: Expression) -> str:
    """Inclusive. Long lines take three passes: their parts' totals, a scan of those, the rest."""
    shape, dtype, axis = values.form.shape, values.form.dtype, task.axis
    others = [k for k in range(len(shape)) if k != axis]
    lines, inner = prod(shape[k] for k in others), prod(shape[axis + 1 :])
    value_type = type_of(dtype.itemsize)

    def add_pass(value: Formula, teams: dict[str, int], into: str, carried: bool = False) -> None:
        build.dispatch(
            "scan/scan",
            ceil_div(lines * teams["team"], WORKGROUP) * teams["parts"] * WORKGROUP,
            reads={"carries": value_type} if carried else {},
            writes={"out": value_type},
            buffers={"out": into},
            uniforms=teams,
            formulas=[value],
            type=value_type,
            combination=wgsl_of(task.ufunc, (dtype, dtype), "ab"),
            identity=_identity(task.ufunc, dtype),
            only_totals=into == "part_totals",
            carried=carried,
            items=_LANE_BYTES // dtype.itemsize,
        )

    value = formula("value", values, line=others, position=[axis])
    teams = _teams(lines, shape[axis], inner, _ENOUGH_GROUPS)
    parts = teams["parts"]
    if parts > 1:
        build.scratch("part_totals", lines * parts * dtype.itemsize)
        build.scratch("carries", lines * parts * dtype.itemsize)
        add_pass(value, teams, "part_totals")
        wgsl = (
            f"fn value(i: u32, k: u32) -> {value_type} {{ return part_totals[i * p.length + k]; }}"
        )
        part_total = Formula(wgsl, {"part_totals": value_type}, {}, {})
        add_pass(part_total, _teams(lines, parts, inner=1, groups=1), "carries")
    add_pass(value, teams, "out", carried=parts > 1)
    return "scan"


def mark(build: Builder, _: None, flags: Expression) -> str:
    """Gives two words for each 32 of the bool `flags`, and the count in each `MARKED_TILE`."""
    build.dispatch(
        "scan/mark",
        ceil_div(flags.form.size, MARKED_TILE) * WORKGROUP,
        writes={"out": "vec2u", "out1": "u32"},
        uniforms={"count": flags.form.size},
        formulas=[formula("flag", flags)],
        costly=is_costly(flags),
    )
    return "mark"


def select(build: Builder, _: None, values: Expression) -> str:
    """Takes the buffers "marks" of `mark`, and "ends", the running totals of its counts."""
    form, items = values.form, 1 if is_costly(values) else 4
    build.dispatch(
        "scan/select",
        ceil_div(form.size, items * WORKGROUP) * WORKGROUP,
        reads={"marks": "vec2u", "ends": "u32"},
        writes={"out": type_of(form.dtype.itemsize)},
        uniforms={"count": form.size, "room": build.out_bytes // form.dtype.itemsize},
        formulas=[formula("value", values)],
        type=type_of(form.dtype.itemsize),
        items=items,
    )
    return "select"


def _teams(lines: int, length: int, inner: int, groups: int) -> dict[str, int]:
    """The uniforms of scan/scan, for about that many `groups`. A line's elements are `inner` apart.

    With 2^19 lanes for fewer than 2^31 elements, no lane has more than a few thousand.
    """
    team = min(power_of_two_within(length // _LEAST_ITEMS), WORKGROUP)
    if inner > 1:  # Leave room for the neighbouring lines.
        team = min(team, WORKGROUP // min(power_of_two_within(2 * lines - 1), 32))
    step = team * _LEAST_ITEMS
    most_parts = ceil_div(groups, max(ceil_div(lines * team, WORKGROUP), 1))
    if length <= 4 * step:  # Further passes would take longer.
        most_parts = 1
    part_length = max(ceil_div(length, most_parts * step), 1) * step
    return {
        "lines": lines,
        "length": length,
        "inner": inner,
        "parts": ceil_div(length, part_length),
        "part_length": part_length,
        "team": team,
        "mate_gap": WORKGROUP // team if inner > 1 else 1,
        "team_gap": 1 if inner > 1 else team,
    }


def _identity(ufunc: str, dtype: DType) -> str:
    """As WGSL. A running sum starts from its first term, so for floats that is -0."""
    if ufunc == "add":
        return wgsl_of_constant(-np.zeros((), dtype), dtype)
    return wgsl_of_identity(ufunc, dtype)
