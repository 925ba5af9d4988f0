"""What a scatter is asked to do, and the pass that every scatter strategy ends with."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any

from ...dtypes import DType, Format, Shape, format_of
from ..builder import Builder, Randomness, unit_of
from ..expression import Expression
from ..formula import Formula, formula, last_run
from .accumulators import Accumulator, accumulator_for

MOST_LANES = 4
"""The most elements in a unit that is reduced. lib/stripes keeps as many words together."""


@dataclass(frozen=True)
class Scatter:
    """`rows` rows of updates, each `width` elements, go into `slots` rows."""

    rows: int
    slots: int
    width: int
    updates: Expression
    shape: Shape
    """What `updates` broadcasts to: the axes of the rows, then those of their width."""
    reduction: str
    old: str
    """Where the old values are: "data", "out", or "" for none."""
    deterministic: bool = False
    unique: bool = False

    @property
    def dtype(self) -> DType:
        return self.updates.form.dtype

    @cached_property
    def number(self) -> Format:
        return format_of(self.dtype)

    @cached_property
    def accumulator(self) -> Accumulator | None:
        if self.reduction == "none":
            return None
        return accumulator_for(self.number, self.reduction, self.deterministic)

    @property
    def row_bytes(self) -> int:
        return self.width * self.dtype.itemsize

    @property
    def row_numbers(self) -> int:
        return self.row_bytes * 8 // self.number.bits

    def unit(self, build: Builder, run_bytes: int) -> int:
        """The bytes of a run that one invocation takes: as many as it has accumulators for."""
        if not self.accumulator:
            return unit_of(run_bytes)
        lanes = min(max(build.tuning.pack_words // self.accumulator.words, 1), MOST_LANES)
        most = (1 << (lanes.bit_length() - 1)) * self.number.bits // 8
        return unit_of(run_bytes, min(max(most, self.dtype.itemsize), 16))

    def update_unit(self, build: Builder) -> int:
        """The largest unit that `update_at` can give."""
        run = last_run(self.updates, self.shape, self._axes()["column"])
        return self.unit(build, run * self.dtype.itemsize)

    def update_at(self, unit: int) -> Formula:
        """`update_at(row, column)`, where `column` counts units."""
        return formula("update_at", self.updates, self.shape, unit=unit, **self._axes())

    def _axes(self) -> dict[str, range]:
        rank = len(self.shape)
        first = max(k for k in range(rank + 1) if prod(self.shape[k:]) == self.width)
        return {"row": range(first), "column": range(first, rank)}

    def context(self, unit: int) -> dict[str, Any]:
        """What lib/values and lib/terms need to know."""
        if not self.accumulator:
            return {"accumulator": ""}
        return {
            "accumulator": self.accumulator.template,
            "reduction": self.accumulator.reduction,
            "words": self.accumulator.words,
            "format": self.number,
            "lanes": unit * 8 // self.number.bits,
        }


def merge(
    build: Builder,
    scatter: Scatter,
    source: str,
    *,
    cells: int | None,
    reads: Mapping[str, str],
    uniforms: Mapping[str, int] = {},
    random: Randomness | None = None,
    **rest: Any,
) -> None:
    """Writes the result from the groups that shaders/groups/`source` finds.

    `cells` is None where each slot is its own cell.
    """
    sparse = cells is not None
    row_bytes = scatter.row_bytes
    if cells is None:
        cells = scatter.slots
        if source == "table":  # It mirrors the output, so rows need not limit the unit.
            cells, row_bytes = 1, build.out_bytes
    if source == "table":
        unit = scatter.unit(build, row_bytes)
    else:
        unit = scatter.update_unit(build)
        rest["formulas"] = [scatter.update_at(unit)]
    units = row_bytes // unit
    uniforms = {**uniforms, "units": units}
    rest |= scatter.context(unit) | {"source": source, "sparse": sparse}

    if sparse or scatter.old == "out":
        if scatter.old != "out":
            build.copy()
        build.dispatch(
            "scatter/merge",
            cells * units,
            reads=reads,
            writes={"out": "atomic<u32>" if unit < 4 else "Unit"},
            uniforms={**uniforms, "count": cells * units},
            unit=unit,
            fill=False,
            has_old=True,
            **rest,
        )
        return
    items = 1
    if source == "winners":
        items = build.tuning.merge_items if unit == 16 else build.tuning.point_items
    build.fill(
        "scatter/merge",
        cells * units,
        unit,
        items,
        uniforms,
        reads={**reads, "data": "Unit"} if scatter.old else reads,
        fill=True,
        has_old=bool(scatter.old),
        random=random,
        **rest,
    )
