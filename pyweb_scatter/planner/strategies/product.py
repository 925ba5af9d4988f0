"""The plan of a matrix product. shaders/product/tiles says how the work is shared out."""

from math import prod
from typing import Any, NamedTuple

from ...dtypes import DType
from ..builder import Builder, ceil_div
from ..elementwise import wgsl_of
from ..expression import Expression
from ..formula import formula

_DEPTH_STEP = 16
"""Every kernel's strip divides this."""
_LARGE_TILE = 64, 128
_LEAST_SIDE = 8
_LEAST_DEPTH = 128
"""The least that is worth a part of its own."""
_LEAST_SCALED_DEPTH = 32
"""With fewer terms to a sum, product/scaled saves little, and declines most tiles."""


class _Kernel(NamedTuple):
    template: str
    tile: tuple[int, int]
    lanes: int
    strip: int
    context: dict[str, Any]
    most_depth: int = 4096
    """The most that one invocation goes through. Drivers cut longer loops short."""


def suits_tiles(rows: int, depth: int, columns: int) -> bool:
    """If not, tiles would be mostly empty, and a sum over the products uses the GPU better."""
    return min(rows, columns) >= _LEAST_SIDE and depth > 1


def work_of(terms: int, dtype: DType) -> int:
    """About as many bytes as a GPU moves in the time that it takes over so many terms."""
    return terms * 4 if dtype.itemsize == 8 else terms // 4


def product(build: Builder, _: None, left: Expression, right: Expression) -> str:
    """Both operands have elements, the same batch axes, and one real dtype of 32 or 64 bits."""
    *batch, rows, depth = left.form.shape
    columns, dtype, rank = right.form.shape[-1], left.form.dtype, len(batch)
    batches, wanted_groups = prod(batch), build.tuning.product_groups
    build.work = work_of(batches * rows * depth * columns, dtype)

    def tiles_of(tile: tuple[int, int]) -> int:
        return batches * ceil_div(rows, tile[0]) * ceil_div(columns, tile[1])

    if dtype.itemsize == 8:
        left_unit, unit, kernels = 8, 8, _wide_kernels(dtype, depth)
    else:
        left_unit, unit = (4 if length % 4 else 16 for length in (depth, columns))
        is_large = rows > 32 and columns > 64 and 2 * tiles_of(_LARGE_TILE) >= wanted_groups
        kernels = [_narrow_kernel(dtype, is_large, left_unit, unit)]
    values: dict[str, Any] = {"unit": unit, "sum": wgsl_of("add", (dtype, dtype), "ab")}
    formulas = [
        formula("left", left, unit=left_unit, batch=range(rank), row=[rank], k=[rank + 1]),
        formula("right", right, unit=unit, batch=range(rank), k=[rank], column=[rank + 1]),
    ]

    # Parts of the depth run side by side where tiles are few. What is left takes further passes.
    tiles = tiles_of(kernels[0].tile)
    parts = max(min(wanted_groups // tiles, depth // _LEAST_DEPTH), 1)
    part_depth = min(ceil_div(depth, parts * _DEPTH_STEP) * _DEPTH_STEP, kernels[0].most_depth)
    parts = min(parts, ceil_div(depth, part_depth))
    if parts > 1:
        build.scratch("parts", parts * build.out_bytes)
    if len(kernels) > 1:
        build.scratch("declined", 4 * parts * tiles)
    sizes = {"batches": batches, "rows": rows, "depth": depth, "columns": columns}
    declined = {"declined": "u32"}
    epilogue = [*filter(None, [build.take_epilogue(unit)])]
    # Counted, since a `range` up to the depth would tie the program to this very depth.
    for start in (k * parts * part_depth for k in range(ceil_div(depth, parts * part_depth))):
        finishes = bool(epilogue) and parts == 1 and start + part_depth >= depth
        for kernel in kernels:
            build.dispatch(
                kernel.template,
                min(parts, ceil_div(depth - start, part_depth)) * tiles * kernel.lanes,
                reads=declined if kernel is not kernels[0] else {},
                writes={"out": "Unit"} | (declined if kernel is not kernels[-1] else {}),
                buffers={"out": "parts" if parts > 1 else "out"},
                uniforms=sizes | {"start": start, "part_depth": part_depth},
                formulas=formulas + epilogue if finishes else formulas,
                finishes=finishes,
                workgroup=kernel.lanes,
                tile=kernel.tile,
                strip=kernel.strip,
                continues=start > 0,
                **kernel.context,
                **values,
            )
    if parts > 1:
        build.fill(
            "product/parts",
            build.out_bytes // unit,
            items=1,
            uniforms={"parts": parts},
            reads={"parts": "Unit"},
            formulas=epilogue,
            finishes=bool(epilogue),
            **values,
        )
    return "product"


def _wide_kernels(dtype: DType, depth: int) -> list[_Kernel]:
    """Of two, the second makes only the tiles that the first declines."""
    tries_scaled = dtype.kind == "f" and depth >= _LEAST_SCALED_DEPTH
    context = {"number": "float64" if dtype.kind == "f" else "int64", "only_declined": tries_scaled}
    wide = _Kernel("product/wide", (32, 32), lanes=256, strip=16, context=context)
    scaled = _Kernel("product/scaled", wide.tile, lanes=128, strip=8, context={}, most_depth=1024)
    return [scaled, wide] if tries_scaled else [wide]


def _narrow_kernel(dtype: DType, is_large: bool, left_unit: int, right_unit: int) -> _Kernel:
    tile, block = (_LARGE_TILE, (8, 8)) if is_large else ((64, 64), (4, 4))
    context = {
        "number": "f32" if dtype.kind == "f" else "u32",
        "block": block,
        "left_quads": left_unit == 16,
        "right_quads": right_unit == 16,
    }
    return _Kernel("product/narrow", tile, prod(tile) // prod(block), strip=16, context=context)
