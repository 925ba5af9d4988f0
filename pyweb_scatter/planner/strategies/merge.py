"""What a scatter is asked to do, and the pass that writes the result from buffers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any

from ...dtypes import DType, Format, Shape, format_of
from ..builder import Builder, power_of_two_within, unit_of
from ..expression import Expression
from ..formula import Formula, formula, last_run
from .accumulators import Accumulator, accumulator_for

MOST_LANES = 4
"""The most elements in a unit that is reduced. scatter/stripes keeps as many words together."""


@dataclass(frozen=True)
class Problem:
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
    def number_bytes(self) -> int:
        return self.number.bits // 8

    @property
    def row_cells(self) -> int:
        """The accumulators of a row: one for each number, or one for its winner."""
        return self.row_bytes // self.number_bytes if self.accumulator else 1

    @property
    def cells(self) -> int:
        return self.slots * self.row_cells

    @property
    def terms(self) -> int:
        """The accumulators of all the updates."""
        return self.rows * self.row_cells

    @property
    def cell_words(self) -> int:
        """The size of a cell in a table."""
        return (self.accumulator.words if self.accumulator else 1) + self.needs_counts

    @property
    def exchanges(self) -> bool:
        """Whether its one word has no atomic of its own, and takes scatter/exchange's loop."""
        accumulator = self.accumulator
        return bool(accumulator and accumulator.words == 1 and not accumulator.atomic)

    @property
    def needs_counts(self) -> bool:
        """Whether an accumulator alone says too little.

        It cannot tell an untouched slot from one that reduced to the identity. With no old value,
        that is harmless only if the identity is 0 or cannot occur.
        """
        if self.old or self.reduction in ("none", "add", "mean"):
            return self.reduction == "mean"
        return self.reduction == "mul" or self.number.kind != "f"

    @property
    def longest_run(self) -> int:
        """How many elements of a row `update_at` can give at once."""
        return last_run(self.updates, self.shape, self._axes()["column"])

    def unit(self, build: Builder, run_bytes: int) -> int:
        """The bytes of a run that one invocation takes: as many as it has accumulators for."""
        if not self.accumulator:
            return unit_of(run_bytes)
        lanes = min(max(build.tuning.pack_words // self.accumulator.words, 1), MOST_LANES)
        most = power_of_two_within(lanes) * self.number_bytes
        return unit_of(run_bytes, min(max(most, self.dtype.itemsize), 16))

    def update_unit(self, build: Builder) -> int:
        """The largest unit that `update_at` can give."""
        return self.unit(build, self.longest_run * self.dtype.itemsize)

    def update_at(self, unit: int) -> Formula:
        """`update_at(row, column)`, where `column` counts units."""
        return formula("update_at", self.updates, self.shape, unit=unit, **self._axes())

    def _axes(self) -> dict[str, range]:
        rank = len(self.shape)
        first = max(k for k in range(rank + 1) if prod(self.shape[k:]) == self.width)
        return {"row": range(first), "column": range(first, rank)}

    def context(self, unit: int) -> dict[str, Any]:
        """What scatter/values and scatter/terms need to know."""
        if not self.accumulator:
            return {"accumulator": "", "words": 1, "atomic": "atomicMax"}
        return {
            "accumulator": self.accumulator.template,
            "reduction": self.accumulator.reduction,
            "words": self.accumulator.words,
            "atomic": self.accumulator.atomic,
            "format": self.number,
            "lanes": unit // self.number_bytes,
        }


def start_result(build: Builder, problem: Problem) -> None:
    """Makes "out" what it would be with no updates."""
    if problem.old == "data":
        build.copy()
    elif not problem.old:
        build.clear("out")


def merge(
    build: Builder,
    problem: Problem,
    source: str,
    *,
    places: int | None,
    reads: Mapping[str, str],
    uniforms: Mapping[str, int] = {},
    **rest: Any,
) -> None:
    """Writes the result from the groups that shaders/scatter/groups/`source` finds.

    `places` is how many there are to look in, or None if there is one for each slot.
    """
    sparse = places is not None
    row_bytes = problem.row_bytes
    if places is None:
        places = problem.slots
        if source == "table":  # It mirrors the output, so rows need not limit the unit.
            places, row_bytes = 1, build.out_bytes
    if source == "table":
        unit = problem.unit(build, row_bytes)
    else:
        unit = problem.update_unit(build)
        rest["formulas"] = [] if "tails" in reads else [problem.update_at(unit)]
    units = row_bytes // unit
    uniforms = {**uniforms, "units": units}
    rest |= problem.context(unit) | {"source": source, "sparse": sparse}
    rest["has_old"] = bool(problem.old)

    if sparse or problem.old == "out":
        start_result(build, problem)
        build.dispatch(
            "scatter/merge",
            places * units,
            reads=reads,
            writes={"out": "atomic<u32>" if unit < 4 else "Unit"},
            uniforms={**uniforms, "count": places * units},
            unit=unit,
            fill=False,
            **rest,
        )
        return
    items = 1
    if epilogue := build.take_epilogue(unit):
        rest["formulas"] = [*rest.get("formulas", ()), epilogue]
    elif source == "winners":
        items = build.tuning.merge_items if unit == 16 else build.tuning.point_items
    build.fill(
        "scatter/merge",
        places * units,
        unit,
        items,
        uniforms,
        reads={**reads, "data": "Unit"} if problem.old else reads,
        fill=True,
        finishes=bool(epilogue),
        **rest,
    )
