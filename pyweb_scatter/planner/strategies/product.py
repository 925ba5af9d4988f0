"""The plan of a matrix product."""

from math import prod

from ..builder import Builder, ceil_div
from ..elementwise import wgsl_of
from ..expression import Expression
from ..formula import formula, type_of
from ..render import WORKGROUP

_SIDE = 16
"""Lanes along each side of a tile."""
_FEW_RESULTS = 4096


def suits_tiles(batch: int, rows: int, depth: int, columns: int) -> bool:
    """If not, a sum over the products uses the GPU better: tiles would be mostly empty, or few."""
    few_and_deep = batch * rows * columns <= _FEW_RESULTS and depth > _SIDE * _SIDE
    return min(rows, columns) >= _SIDE // 2 and not few_and_deep


def product(build: Builder, _: None, left: Expression, right: Expression) -> str:
    """Both operands have the same batch axes, and the same dtype of 32 or 64 bits."""
    *batch, rows, depth = left.form.shape
    columns, dtype, rank = right.form.shape[-1], left.form.dtype, len(batch)
    block = 4 if dtype.itemsize == 4 else 2
    tiles = ceil_div(rows, _SIDE * block) * ceil_div(columns, _SIDE * block)
    build.dispatch(
        "compute/product",
        prod(batch) * tiles * WORKGROUP,
        writes={"out": type_of(dtype.itemsize)},
        uniforms={"rows": rows, "depth": depth, "columns": columns},
        formulas=[
            formula("left", left, batch=range(rank), row=[rank], k=[rank + 1]),
            formula("right", right, batch=range(rank), k=[rank], column=[rank + 1]),
        ],
        type=type_of(dtype.itemsize),
        block=block,
        product=wgsl_of("multiply", (dtype, dtype), "ab"),
        sum=wgsl_of("add", (dtype, dtype), "ab"),
    )
    return "product"
