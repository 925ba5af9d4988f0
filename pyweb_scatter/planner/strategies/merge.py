"""What a scatter is asked to do, and the pass that every scatter strategy ends with."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...dtypes import DType, Format, format_of
from ..builder import Builder, Randomness, mask_of, unit_of
from .accumulators import Accumulator, accumulator_for

MOST_LANES = 4
"""The most elements in a unit that is reduced. lib/stripes keeps as many words together."""


@dataclass(frozen=True)
class Scatter:
    """`rows` rows of updates, each `width` elements, go into `slots` rows."""

    rows: int
    slots: int
    width: int
    dtype: DType
    reduction: str
    old: str
    """Where the old values are: "data", "scalar" (in "data"), "out", or "" for none."""
    scalar_updates: bool = False
    deterministic: bool = False
    unique: bool = False
    weights: str = ""
    """Whether each row is multiplied by a weight: "real" or "complex"."""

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

    def unit(self, build: Builder, row_bytes: int) -> int:
        """The bytes that one invocation takes: as many as its registers have accumulators for."""
        if not self.accumulator:
            return unit_of(row_bytes)
        lanes = min(max(build.tuning.pack_words // self.accumulator.words, 1), MOST_LANES)
        most = (1 << (lanes.bit_length() - 1)) * self.number.bits // 8
        return unit_of(row_bytes, min(max(most, self.dtype.itemsize), 16))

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
            "weights": self.weights,
        }

    def term_reads(self) -> dict[str, str]:
        return {"updates": "Unit", "weights": "Value"} if self.weights else {"updates": "Unit"}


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
    unit = scatter.unit(build, row_bytes)
    units = row_bytes // unit
    uniforms = {**uniforms, "units": units, "updates_mask": mask_of(scatter.scalar_updates, unit)}
    if source != "table":
        reads = {**reads, **scatter.term_reads()}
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
        {**uniforms, "data_mask": mask_of(scatter.old == "scalar", unit)},
        reads={**reads, "data": "Unit"} if scatter.old else reads,
        fill=True,
        has_old=bool(scatter.old),
        random=random,
        **rest,
    )
