"""Reductions by id, with no old value."""

from typing import Any, Literal, TypeAlias

import numpy as np

from . import calls
from .array import DeviceArray
from .dtypes import REDUCTIONS
from .inputs import bounds_rule, choice, to_count
from .ops import OutOfBounds
from .planner.address import lookup_of
from .planner.layout import take
from .repeating import repeatable
from .runtime.arithmetic import cast
from .runtime.operands import data_operand, index_operand
from .runtime.values import scalar

Combining: TypeAlias = Literal["add", "mul", "min", "max", "mean"]

_COUNT = np.dtype(np.int32)


@repeatable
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

    Args:
        values: Its shape starts with that of `segment_ids`.
        segment_ids: Integers, in any order.
        num_segments: The length of the result.
        reduction: "add", "mul", "min", "max" or "mean".
        deterministic: Gives float sums, products and means the same bits on every run.
        out: A DeviceArray for the result. If the call fails, it keeps what it held.
        out_of_bounds: What an id outside [-n, n) does. "raise" is an error, and "ignore" leaves
            its value out. So does "drop", for negative ids too, such as -1 for "missing".

    Raises:
        IndexError: For an id out of range: at the call or, if the ids are a DeviceArray,
            on reading the result.
        ValueError, TypeError: For a wrong shape, dtype or option.

    Example:
        segment_reduce([5, 1, 3], [2, 0, 2], 3, reduction="min")  # [1, 0, 3]
    """
    values = data_operand(values, "values")
    ids = index_operand(segment_ids, "segment_ids")
    rank = len(ids.form.shape)
    if values.form.shape[:rank] != ids.form.shape:
        raise ValueError(
            f"segment_ids has shape {ids.form.shape}; expected the start of {values.form.shape}, "
            "the shape of values"
        )
    shape = (to_count(num_segments, "num_segments"), *values.form.shape[rank:])
    choice(reduction, "reduction", REDUCTIONS[1:])
    lookup = lookup_of(take(shape, ids.form.shape, 0), *bounds_rule(out_of_bounds))
    arguments = {"segment_ids": ids, "values": values}
    return calls.reduce_by_id(shape, lookup, arguments, out, reduction, deterministic)


@repeatable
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

    Args:
        ids: Integers, of any shape.
        weights: One for each id, or a scalar.
        length: The length of the result.
        deterministic: Gives float sums the same bits on every run.
        out: A DeviceArray for the result. If the call fails, it keeps what it held.
        out_of_bounds: What an id outside [-n, n) does. "raise" is an error, and "ignore" leaves
            its value out. So does "drop", for negative ids too, such as -1 for "missing".

    Raises:
        IndexError: For an id out of range: at the call or, if the ids are a DeviceArray,
            on reading the result.
        ValueError, TypeError: For a wrong shape, dtype or option.

    Example:
        bincount([0, 2, 2], length=4)  # [1, 0, 2, 0]
    """
    ids = index_operand(ids, "ids")
    values = scalar(1, _COUNT) if weights is None else data_operand(weights, "weights")
    if values.form.shape not in ((), ids.form.shape):
        raise ValueError(
            f"weights has shape {values.form.shape}; expected {ids.form.shape} or a scalar"
        )
    shape = (to_count(length, "length"),)
    lookup = lookup_of(take(shape, ids.form.shape, 0), *bounds_rule(out_of_bounds))
    values = cast(values, _COUNT) if values.form.dtype.kind == "b" else values
    arguments = {"ids": ids, "weights": values}
    return calls.reduce_by_id(shape, lookup, arguments, out, "add", deterministic)
