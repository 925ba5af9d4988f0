"""The plans that factorise stacks of small matrices, and solve with the factors.

Both work in float64 or complex128, as NumPy's `linalg` does whatever it is given.
"""

from math import prod

from ..builder import Builder, ceil_div
from ..expression import Expression
from ..formula import formula

LARGEST_SIDE = 32
"""Such a complex128 matrix fills the workgroup memory that every device has."""
_LANES = 64


def factor(build: Builder, pivots: bool, matrices: Expression) -> str:
    """The results are L and U in one matrix, and the int32 row that each row was swapped with."""
    *batch, side, _ = matrices.form.shape
    cells = LARGEST_SIDE**2
    teams = min(_LANES // side, cells // (side * side))
    build.dispatch(
        "linalg/factor",
        ceil_div(prod(batch), teams) * _LANES,
        writes={"out": "Value", "out1": "u32"},
        uniforms={"count": prod(batch), "side": side, "teams": teams, "pivots": int(pivots)},
        formulas=[formula("element", matrices)],
        workgroup=_LANES,
        cells=cells,
        is_complex=matrices.form.dtype.kind == "c",
    )
    return "factor"


def substitute(
    build: Builder, _: None, factors: Expression, swaps: Expression, given: Expression
) -> str:
    """The results of `factor` and the right-hand sides have the same batch axes."""
    *batch, side, columns = given.form.shape
    rank, count = len(batch), prod(batch)
    build.dispatch(
        "linalg/substitute",
        count * columns,
        writes={"out": "Value"},
        uniforms={"count": count, "side": side, "columns": columns},
        formulas=[
            formula("factors", factors, matrix=range(rank), row=[rank], column=[rank + 1]),
            formula("swaps", swaps, matrix=range(rank), row=[rank]),
            formula("given", given, matrix=range(rank), row=[rank], column=[rank + 1]),
        ],
        workgroup=_LANES,
        is_complex=given.form.dtype.kind == "c",
    )
    return "substitute"
