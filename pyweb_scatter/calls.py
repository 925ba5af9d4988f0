"""The two families of calls. An operator differs from its kin only in its layout function."""

from collections.abc import Callable, Hashable
from functools import lru_cache, partial
from typing import Any, TypeAlias

from .array import DeviceArray
from .creation import spread, update_operand
from .dtypes import REDUCTIONS, DType, Shape, check_reduction, format_of
from .inputs import choice, raises
from .launch import Operand, Upload, data_operand, index_operand, is_in_place, launch
from .planner import layout as layouts
from .planner.builder import Address
from .planner.layout import Layout
from .planner.strategies import moves
from .planner.strategies import scatter as scatters
from .planner.strategies.merge import Scatter
from .runtime.session import MOST_PLANS, Job

Describe: TypeAlias = Callable[[Shape, Shape, Any], Layout]


def gather(
    describe: Describe,
    attrs: Hashable,
    data: Any,
    indices: Any,
    out: DeviceArray | None,
    out_of_bounds: str,
) -> DeviceArray:
    data = data_operand(data, "data")
    indices = index_operand(indices, "indices")
    strict = raises(out_of_bounds)
    job, layout = _gather_job(
        describe, attrs, data._shape, data._dtype, indices._shape, indices._dtype,
        gpu_checks(indices, strict), out is not None,
    )  # fmt: skip
    return launch(job, out, data, bounded(indices, layout, strict))


def scatter(
    describe: Describe,
    attrs: Hashable,
    data: Operand,
    indices: Operand,
    updates: Operand,
    reduction: str,
    out: DeviceArray | None,
    out_of_bounds: str,
    deterministic: bool,
    unique: bool,
) -> DeviceArray:
    strict = raises(out_of_bounds)
    in_place = out is not None and is_in_place(out, data)
    job, layout = _scatter_job(
        describe, attrs, data._shape, data._dtype, indices._shape, indices._dtype, updates._shape,
        choice(reduction, "reduction", REDUCTIONS), gpu_checks(indices, strict), out is not None,
        in_place, bool(deterministic), bool(unique),
    )  # fmt: skip
    indices = bounded(indices, layout, strict)
    if in_place:
        return launch(job, out, indices, spread(updates))
    return launch(job, out, indices, spread(updates), data)


def scatter_operands(data: Any, indices: Any, updates: Any) -> tuple[Operand, Operand, Operand]:
    data = data_operand(data, "data")
    return data, index_operand(indices, "indices"), update_operand(updates, data._dtype, "updates")


def gpu_checks(indices: Operand, strict: bool) -> bool:
    """Indices from the host are checked there, so that the call itself can raise."""
    return strict and type(indices) is not Upload


def bounded(indices: Operand, layout: Layout, strict: bool) -> Operand:
    if type(indices) is Upload:
        indices.bounds = layout, strict
    return indices


@lru_cache(MOST_PLANS)
def _gather_job(
    describe: Describe,
    attrs: Hashable,
    data: Shape,
    dtype: DType,
    indices: Shape,
    index_dtype: DType,
    strict: bool,
    guarded: bool,
) -> tuple[Job, Layout]:
    layout = describe(data, indices, attrs)
    address = Address(layout, format_of(index_dtype), strict)
    strategy = partial(moves.gather, address=address, dtype=dtype)
    return Job(layout.shape, dtype, ("data", "indices"), strategy, guarded), layout


@lru_cache(MOST_PLANS)
def _scatter_job(
    describe: Describe,
    attrs: Hashable,
    data: Shape,
    dtype: DType,
    indices: Shape,
    index_dtype: DType,
    updates: Shape,
    reduction: str,
    strict: bool,
    guarded: bool,
    in_place: bool,
    deterministic: bool,
    unique: bool,
) -> tuple[Job, Layout]:
    check_reduction(reduction, dtype)
    layout = describe(data, indices, attrs)
    layouts.check_updates(layout, updates)
    task = Scatter(
        layout.rows,
        layout.slots,
        layout.width,
        dtype,
        reduction,
        old="out" if in_place else "data",
        scalar_updates=not updates,
        deterministic=deterministic,
        unique=unique,
    )
    address = Address(layout, format_of(index_dtype), strict)
    strategy = partial(scatters.scatter, job=task, address=address)
    names = ("indices", "updates") if in_place else ("indices", "updates", "data")
    return Job(data, dtype, names, strategy, guarded, overwrites=not in_place), layout
