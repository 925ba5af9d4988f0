"""Reductions by id, with no old value."""

from typing import Any, Literal, TypeAlias

import numpy as np

from . import calls
from .array import DeviceArray
from .dispatch import cached
from .dtypes import REDUCTIONS, check_reduction, reduced_dtype
from .inputs import bounds_rule, choice, to_count
from .ops import OutOfBounds
from .planner.layout import take
from .primitives import scattering
from .primitives.making import operand

Combining: TypeAlias = Literal["add", "mul", "min", "max", "mean"]


@cached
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

    The result has the dtype of `out`, or else that of NumPy's `sum`, `mean` and so on.

    Args:
        values: Its shape starts with that of `segment_ids`.
        segment_ids: Integers, in any order.
        num_segments: The length of the result.
        reduction: "add", "mul", "min", "max" or "mean".
        deterministic: Gives float sums, products and means the same bits on every run.
        out: A DeviceArray for the result. If the call fails, it keeps what it held.
        out_of_bounds: What an id outside [0, n) does, such as -1 for "missing". "raise" is an
            error. "drop" leaves its value out, and so does "ignore".

    Raises:
        IndexError: For an id out of range: at the call or, if the ids are a DeviceArray,
            on reading the result.
        ValueError, TypeError: For a wrong shape, dtype or option.

    Example:
        segment_reduce([5, 1, 3], [2, 0, 2], 3, reduction="min")  # [1, 0, 3]
    """
    values, ids = (
        calls.given_data(values, "values"),
        calls.given_indices(segment_ids, "segment_ids"),
    )
    if values.shape[: ids.ndim] != ids.shape:
        raise ValueError(
            f"segment_ids has shape {ids.shape}; expected the start of {values.shape}, "
            "the shape of values"
        )
    choice(reduction, "reduction", REDUCTIONS[1:])
    arguments, length = (
        {"segment_ids": ids, "values": values},
        to_count(num_segments, "num_segments"),
    )
    return _by_id(arguments, length, reduction, deterministic, out, out_of_bounds)


@cached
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

    The result has the dtype of `out`, or else the one that `numpy.sum` gives. Counts are intp.

    Args:
        ids: Integers, of any shape.
        weights: One for each id, or a scalar.
        length: The length of the result.
        deterministic: Gives float sums the same bits on every run.
        out: A DeviceArray for the result. If the call fails, it keeps what it held.
        out_of_bounds: What an id outside [0, n) does, such as -1 for "missing". "raise" is an
            error. "drop" leaves its value out, and so does "ignore".

    Raises:
        IndexError: For an id out of range: at the call or, if the ids are a DeviceArray,
            on reading the result.
        ValueError, TypeError: For a wrong shape, dtype or option.

    Example:
        bincount([0, 2, 2], length=4)  # [1, 0, 2, 0]
    """
    ids = calls.given_indices(ids, "ids")
    values = np.ones((), np.intp) if weights is None else calls.given_data(weights, "weights")
    if values.shape not in ((), ids.shape):
        raise ValueError(f"weights has shape {values.shape}; expected {ids.shape} or a scalar")
    arguments = {"ids": ids, "weights": values}
    return _by_id(arguments, to_count(length, "length"), "add", deterministic, out, out_of_bounds)


def _by_id(
    arguments: dict[str, calls.Given],
    length: int,
    reduction: str,
    deterministic: bool,
    out: DeviceArray | None,
    out_of_bounds: str,
) -> DeviceArray:
    (ids_name, ids), (values_name, values) = arguments.items()
    shape, strict = (length, *values.shape[ids.ndim :]), bounds_rule(out_of_bounds)[0]
    dtype = calls.dtype_for(out, reduced_dtype(reduction, values.dtype))
    check_reduction(reduction, dtype)
    calls.check_call(shape, dtype, arguments, out)
    ids, strict = calls.indices_on_gpu(ids, ids_name, take(shape, ids.shape, 0), strict, False)
    values = operand(values, dtype, values_name)
    result = scattering.segment_reduce(
        values, ids, length, reduction, bool(deterministic), strict=strict, out=out
    )
    return calls.queued(result)
