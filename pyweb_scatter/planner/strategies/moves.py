"""Plans that reduce nothing: gather, copy and cast."""

from ...dtypes import DType, format_of
from ..builder import Address, Builder, Randomness, unit_of


def gather(build: Builder, address: Address, dtype: DType) -> str:
    if not build.out_bytes:
        build.check(address)
        return "empty"
    build.begin(address)
    layout = address.layout
    row_bytes = layout.width * dtype.itemsize
    unit = unit_of(row_bytes)
    build.fill(
        "moves/gather",
        build.out_bytes // unit,
        unit,
        build.tuning.gather_items if unit == 16 else build.tuning.point_items,
        {"units": row_bytes // unit},
        reads={"data": "Unit"},
        address=address,
        random=Randomness(layout.rows, layout.slots, row_bytes, layout.reach),
    )
    return "gather"


def copy(build: Builder, scalar: bool) -> str:
    build.begin(None)
    build.copy(scalar)
    return "copy"


def cast(build: Builder, given: DType, wanted: DType) -> str:
    source, result = format_of(given), format_of(wanted)
    unit = result.bits // 8
    build.fill(
        "moves/cast",
        build.out_bytes // unit,
        unit,
        1,
        {},
        reads={"data": "vec2u" if source.bits == 64 else "u32"},
        given=source,
        wanted=result,
        pad=wanted.kind == "c" and given.kind != "c",
    )
    return "cast"
