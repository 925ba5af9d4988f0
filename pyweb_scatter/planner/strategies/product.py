"""The plan of a matrix product. shaders/product/tiles says how the work is shared out."""

from math import prod
from typing import Any

from ..builder import Builder, ceil_div
from ..elementwise import wgsl_of
from ..expression import Expression
from ..formula import formula
from ..render import WORKGROUP

_STRIP = 16
_LEAST_SIDE = 8
_LEAST_DEPTH = 128
"""The least that is worth a part of its own."""
_MOST_DEPTH = 4096
"""The most that one invocation goes through. Drivers cut longer loops short, or reset the GPU."""


def suits_tiles(rows: int, depth: int, columns: int) -> bool:
    """If not, tiles would be mostly empty, and a sum over the products uses the GPU better."""
    return min(rows, columns) >= _LEAST_SIDE and depth > 1


def product(build: Builder, _: None, left: Expression, right: Expression) -> str:
    """Both operands have elements, the same batch axes, and one real dtype of 32 or 64 bits."""
    *batch, rows, depth = left.form.shape
    columns, dtype, rank = right.form.shape[-1], left.form.dtype, len(batch)
    batches, wanted_groups = prod(batch), build.tuning.product_groups

    def tiles_of(side: int) -> int:
        return batches * ceil_div(rows, side) * ceil_div(columns, side)

    if dtype.itemsize == 8:
        template, tile, left_unit, unit = "product/wide", 32, 8, 8
        number = "float64" if dtype.kind == "f" else "int64"
    else:
        is_large = min(rows, columns) > 64 and tiles_of(128) >= wanted_groups
        template, tile = "product/narrow", 128 if is_large else 64
        left_unit, unit = (4 if length % 4 else 16 for length in (depth, columns))
        number = "f32" if dtype.kind == "f" else "u32"
    values: dict[str, Any] = {"unit": unit, "sum": wgsl_of("add", (dtype, dtype), "ab")}
    formulas = [
        formula("left", left, unit=left_unit, batch=range(rank), row=[rank], k=[rank + 1]),
        formula("right", right, unit=unit, batch=range(rank), k=[rank], column=[rank + 1]),
    ]

    # Parts of the depth run side by side where tiles are few. What is left takes further passes.
    parts = max(min(wanted_groups // tiles_of(tile), depth // _LEAST_DEPTH), 1)
    part_depth = min(ceil_div(depth, parts * _STRIP) * _STRIP, _MOST_DEPTH)
    parts = min(parts, ceil_div(depth, part_depth))
    if parts > 1:
        build.scratch("parts", parts * build.out_bytes)
    sizes = {"batches": batches, "rows": rows, "depth": depth, "columns": columns}
    for start in range(0, depth, parts * part_depth):
        build.dispatch(
            template,
            min(parts, ceil_div(depth - start, part_depth)) * tiles_of(tile) * WORKGROUP,
            writes={"out": "Unit"},
            buffers={"out": "parts" if parts > 1 else "out"},
            uniforms=sizes | {"start": start, "part_depth": part_depth},
            formulas=formulas,
            tile=tile,
            number=number,
            left_quads=left_unit == 16,
            right_quads=unit == 16,
            continues=start > 0,
            **values,
        )
    if parts > 1:
        build.fill(
            "product/parts",
            build.out_bytes // unit,
            items=1,
            uniforms={"parts": parts},
            reads={"parts": "Unit"},
            **values,
        )
    return "product"
