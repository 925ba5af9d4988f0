"""Reductions by id, with no old value."""

from functools import lru_cache, partial
from typing import Any, Literal, TypeAlias

import numpy as np

from .array import DeviceArray
from .calls import bounded, gpu_checks
from .creation import spread, update_operand
from .dtypes import REDUCTIONS, DType, Shape, check_reduction, format_of
from .inputs import choice, raises, to_count
from .launch import Operand, data_operand, index_operand, launch
from .ops import OutOfBounds
from .planner.builder import Address
from .planner.layout import Layout, take
from .planner.strategies.merge import Scatter
from .planner.strategies.scatter import scatter
from .runtime.session import MOST_PLANS, Job

Combining: TypeAlias = Literal["add", "mul", "min", "max", "mean"]

_COUNT = np.dtype(np.int32)


def segment_reduce(
    values: Any,
    segment_ids: Any,
    num_segments: int,
    *,
    reduction: Combining = "add",
    deterministic: bool = False,
    out: DeviceArray | None = None,
    out_of_bounds: OutOfBounds = "raise",
) -> DeviceArray:
    """`result[s] = reduce(values[segment_ids == s])`, or 0 for a segment with no values.

    The ids may come in any order, and their shape is the start of that of `values`. Float add,
    mul and mean may differ between runs in their last bits, unless `deterministic`.

    Example:
        segment_reduce([5, 1, 3], [2, 0, 2], 3, reduction="min")  # [1, 0, 3]
    """
    values = data_operand(values, "values")
    ids = index_operand(segment_ids, "segment_ids")
    if values._shape[: len(ids._shape)] != ids._shape:
        raise ValueError(
            f"segment_ids has shape {ids._shape}; expected the start of {values._shape}, "
            "the shape of values"
        )
    shape = (to_count(num_segments, "num_segments"), *values._shape[len(ids._shape) :])
    reduction_name = choice(reduction, "reduction", REDUCTIONS[1:])
    return _reduce(shape, ids, values, reduction_name, bool(deterministic), out, out_of_bounds)


def bincount(
    ids: Any,
    weights: Any = None,
    *,
    length: int,
    deterministic: bool = False,
    out: DeviceArray | None = None,
    out_of_bounds: OutOfBounds = "raise",
) -> DeviceArray:
    """`result[b] = sum(weights[ids == b])`, or the number of ids equal to `b`.

    Counts, and sums of bool weights, are int32. Other sums have the dtype of `weights`.

    Example:
        bincount([0, 2, 2], length=4)  # [1, 0, 2, 0]
    """
    ids = index_operand(ids, "ids")
    values = data_operand(_COUNT.type(1) if weights is None else weights, "weights")
    if values._dtype.kind == "b":
        values = update_operand(weights, _COUNT, "weights")
    if values._shape not in ((), ids._shape):
        raise ValueError(f"weights has shape {values._shape}; expected {ids._shape} or a scalar")
    shape = (to_count(length, "length"),)
    return _reduce(shape, ids, values, "add", bool(deterministic), out, out_of_bounds)


def _reduce(
    shape: Shape,
    ids: Operand,
    values: Operand,
    reduction: str,
    deterministic: bool,
    out: DeviceArray | None,
    out_of_bounds: str,
) -> DeviceArray:
    strict = raises(out_of_bounds)
    job, layout = _job(
        shape, values._dtype, ids._shape, ids._dtype, not values._shape, reduction, deterministic,
        gpu_checks(ids, strict), out is not None,
    )  # fmt: skip
    return launch(job, out, bounded(ids, layout, strict), spread(values))


@lru_cache(MOST_PLANS)
def _job(
    shape: Shape,
    dtype: DType,
    ids: Shape,
    id_dtype: DType,
    scalar: bool,
    reduction: str,
    deterministic: bool,
    strict: bool,
    guarded: bool,
) -> tuple[Job, Layout]:
    check_reduction(reduction, dtype)
    layout = take(shape, ids, 0)
    task = Scatter(
        layout.rows, layout.slots, layout.width, dtype, reduction, "", scalar, deterministic
    )
    strategy = partial(scatter, job=task, address=Address(layout, format_of(id_dtype), strict))
    return Job(shape, dtype, ("indices", "updates"), strategy, guarded), layout
