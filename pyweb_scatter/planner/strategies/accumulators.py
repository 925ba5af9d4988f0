"""Which template in shaders/scatter/accumulators serves a dtype and a reduction."""

from typing import NamedTuple

from ...dtypes import Format


class Accumulator(NamedTuple):
    template: str
    reduction: str
    words: int
    """The size of its `Acc` type."""
    atomic: str = ""
    """The WGSL atomic that does what its `combine` does, if there is one."""

    @property
    def cell_kind(self) -> str:
        """The template in shaders/scatter/cells that keeps it in a table, if there is one."""
        if self.words == 1:
            return "word"
        return "" if self.reduction == "mul" else self.template

    @property
    def announces(self) -> bool:
        """Whether that template has `announce`."""
        return self.cell_kind in ("extreme", "exact_sum")


def accumulator_for(number: Format, reduction: str, deterministic: bool) -> Accumulator:
    words = number.widened.bits // 32
    if number.kind == "b":
        reduction = {"add": "max", "mul": "min"}.get(reduction, reduction)
    if reduction in ("min", "max"):
        return Accumulator("extreme", reduction, words, "atomicMax")
    if number.kind != "f":
        if reduction == "mul":
            return Accumulator("integer_product", reduction, words)
        return Accumulator("integer_sum", reduction, words + (reduction == "mean"), "atomicAdd")
    if number.bits < 64 and not deterministic:
        return Accumulator("float_product" if reduction == "mul" else "float_sum", reduction, 1)
    if reduction == "mul":
        return Accumulator("exact_product", reduction, 4)
    # Enough bins that the sum of two terms is correctly rounded, and that 2**31 terms lose less
    # than an ulp of the largest.
    bins = 5 if number.bits == 64 else 3
    return Accumulator("exact_sum", reduction, 2 + 2 * bins)
