"""The seven ONNX indexing operators.

Each takes NumPy arrays, lists or DeviceArrays in any mix, queues its work, and returns a
DeviceArray at once. All take:

    out: A DeviceArray to write the result to. `out=data` scatters in place, at a cost that
        follows the updates. If the call fails, `out` keeps what it held.
    out_of_bounds: "raise" gives an IndexError for an index outside [-size, size): at the call
        or, if the indices are a DeviceArray, on reading the result. With "ignore", a scatter
        drops that update and a gather gives zeros.
"""

from typing import Any, Literal, TypeAlias

import numpy as np

from . import calls
from .array import DeviceArray
from .creation import update_operand
from .inputs import choice, to_integer
from .launch import data_operand, index_operand
from .planner import layout

Reduction: TypeAlias = Literal["none", "add", "mul", "min", "max", "mean"]
OutOfBounds: TypeAlias = Literal["raise", "ignore"]


def scatter_nd(
    data: Any,
    indices: Any,
    updates: Any,
    *,
    reduction: Reduction = "none",
    out: DeviceArray | None = None,
    out_of_bounds: OutOfBounds = "raise",
    deterministic: bool = False,
    unique_indices: bool = False,
) -> DeviceArray:
    """ONNX ScatterND: `result[tuple(indices[i])] = reduce(that, updates[i])` for every `i`.

    With no reduction, the last update of a slot in row-major order wins. Float add, mul and mean
    may differ between runs in their last bits, unless `deterministic`; all else is exact.
    `unique_indices` promises that no slot is addressed twice.

    Example:
        scatter_nd([0, 0, 0], [[2], [0], [2]], [1, 2, 3], reduction="add")  # [2, 0, 4]
    """
    return calls.scatter(
        layout.nd, 0, *calls.scatter_operands(data, indices, updates),
        reduction, out, out_of_bounds, deterministic, unique_indices,
    )  # fmt: skip


def scatter_elements(
    data: Any,
    indices: Any,
    updates: Any,
    *,
    axis: int = 0,
    reduction: Reduction = "none",
    out: DeviceArray | None = None,
    out_of_bounds: OutOfBounds = "raise",
    deterministic: bool = False,
    unique_indices: bool = False,
) -> DeviceArray:
    """ONNX ScatterElements. On axis 0: `result[indices[i, j], j] = reduce(that, updates[i, j])`.

    Duplicates, `deterministic` and `unique_indices` are as in `scatter_nd`.

    Example:
        scatter_elements([[1, 2, 3]], [[2, 2]], [[9, 5]], axis=1, reduction="max")  # [[1, 2, 9]]
    """
    return calls.scatter(
        layout.elements, to_integer(axis, "axis"), *calls.scatter_operands(data, indices, updates),
        reduction, out, out_of_bounds, deterministic, unique_indices,
    )  # fmt: skip


def scatter(
    data: Any,
    indices: Any,
    updates: Any,
    *,
    axis: int = 0,
    out: DeviceArray | None = None,
    out_of_bounds: OutOfBounds = "raise",
) -> DeviceArray:
    """ONNX Scatter: `scatter_elements` with no reduction. The last duplicate wins, on every run.

    Example:
        scatter([1, 2, 3], [0, 0], [8, 9])  # [9, 2, 3]
    """
    return scatter_elements(data, indices, updates, axis=axis, out=out, out_of_bounds=out_of_bounds)


def tensor_scatter(
    past_cache: Any,
    update: Any,
    write_indices: Any = None,
    *,
    axis: int = -2,
    mode: Literal["linear", "circular"] = "linear",
    out: DeviceArray | None = None,
    out_of_bounds: OutOfBounds = "raise",
) -> DeviceArray:
    """ONNX TensorScatter: `result[b, ..., write_indices[b] + s, :] = update[b, ..., s, :]`.

    In "circular" mode the position wraps around `axis`. `write_indices` defaults to zeros, and a
    scalar `update` fills one position. No slot is written twice, so it is deterministic.

    Example:
        tensor_scatter([[1, 2, 3]], [[8, 9]], [2], axis=1, mode="circular")  # [[9, 2, 8]]
    """
    cache = data_operand(past_cache, "past_cache")
    if write_indices is None:
        write_indices = np.zeros(cache._shape[:1], np.int32)
    starts = index_operand(write_indices, "write_indices")
    update = update_operand(update, cache._dtype, "update")
    attrs = update._shape, to_integer(axis, "axis"), choice(mode, "mode", ("linear", "circular"))
    return calls.scatter(
        layout.window, attrs, cache, starts, update, "none", out, out_of_bounds, False, True
    )


def gather_nd(
    data: Any,
    indices: Any,
    *,
    batch_dims: int = 0,
    out: DeviceArray | None = None,
    out_of_bounds: OutOfBounds = "raise",
) -> DeviceArray:
    """ONNX GatherND: `result[i] = data[i[:batch_dims] + tuple(indices[i])]`. Deterministic.

    Example:
        gather_nd([[1, 2], [3, 4]], [[1, 0], [0, 1]])  # [3, 2]
    """
    batch_dims = to_integer(batch_dims, "batch_dims")
    return calls.gather(layout.nd, batch_dims, data, indices, out, out_of_bounds)


def gather_elements(
    data: Any,
    indices: Any,
    *,
    axis: int = 0,
    out: DeviceArray | None = None,
    out_of_bounds: OutOfBounds = "raise",
) -> DeviceArray:
    """ONNX GatherElements. On axis 0: `result[i, j] = data[indices[i, j], j]`. Deterministic.

    Example:
        gather_elements([[1, 2], [3, 4]], [[0, 0], [1, 0]], axis=1)  # [[1, 1], [4, 3]]
    """
    return calls.gather(
        layout.elements, to_integer(axis, "axis"), data, indices, out, out_of_bounds
    )


def gather(
    data: Any,
    indices: Any,
    *,
    axis: int = 0,
    out: DeviceArray | None = None,
    out_of_bounds: OutOfBounds = "raise",
) -> DeviceArray:
    """ONNX Gather, or `numpy.take`. On axis 0: `result[i] = data[indices[i]]`. Deterministic.

    Example:
        gather([[1, 2], [3, 4]], [1, 1, 0])  # [[3, 4], [3, 4], [1, 2]]
    """
    return calls.gather(layout.take, to_integer(axis, "axis"), data, indices, out, out_of_bounds)
