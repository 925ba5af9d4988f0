"""The seven ONNX indexing operators.

Each takes NumPy arrays, lists or DeviceArrays in any mix, queues its work, and returns a
DeviceArray at once.
"""

from typing import Any, Literal, TypeAlias

import numpy as np

from . import calls
from .array import DeviceArray
from .dispatch import cached
from .inputs import choice, to_integer, to_tuples
from .planner import layout

Reduction: TypeAlias = Literal["none", "add", "mul", "min", "max", "mean"]
OutOfBounds: TypeAlias = Literal["raise", "ignore", "drop"]


@cached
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

    Args:
        data: The array to start from. It is not changed, unless it is `out`.
        indices: Integers, with an index tuple along the last axis. For row numbers, `i[:, None]`.
        updates: What each tuple addresses, of shape `indices.shape[:-1] + data.shape[k:]` for
            tuples of k; or a scalar.
        reduction: How an update combines with the old value: "none", "add", "mul", "min", "max"
            or "mean". With "none", the last update of a slot in row-major order wins.
        out: A DeviceArray for the result. `out=data` scatters in place.
            If the call fails, it keeps what it held.
        out_of_bounds: What an index outside [-size, size) does. "raise" is an error, and "ignore"
            leaves its update out. So does "drop", for negative indices too.
        deterministic: Gives float add, mul and mean the same bits on every run. All else has them.
        unique_indices: A promise that no slot is addressed twice.

    Raises:
        IndexError: For an index out of range: at the call or, if the indices are a DeviceArray,
            on reading the result.
        ValueError, TypeError: For a wrong shape, dtype or option.

    Example:
        scatter_nd([0, 0, 0], [[2], [0], [2]], [1, 2, 3], reduction="add")  # [2, 0, 4]
    """
    data = calls.given_data(data, "data")
    indices = calls.given_indices(to_tuples(indices, len(data.shape), updates, depth=2), "indices")
    rows = layout.nd(data.shape, indices.shape, 0)
    updates = calls.given_updates(updates, data.dtype, "updates")
    updates = calls.fit_updates(rows, updates, indices.shape)
    arguments = {"data": data, "indices": indices, "updates": updates}
    return calls.scatter(
        rows, arguments, out, out_of_bounds, reduction, deterministic, unique_indices
    )


@cached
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

    Args:
        data: The array to start from. It is not changed, unless it is `out`.
        indices: Integers, with the rank of `data` and no larger a shape except on `axis`.
        updates: One for each index, or a scalar.
        axis: The axis of `data` that the indices run along.
        reduction: How an update combines with the old value: "none", "add", "mul", "min", "max"
            or "mean". With "none", the last update of a slot in row-major order wins.
        out: A DeviceArray for the result. `out=data` scatters in place.
            If the call fails, it keeps what it held.
        out_of_bounds: What an index outside [-size, size) does. "raise" is an error, and "ignore"
            leaves its update out. So does "drop", for negative indices too.
        deterministic: Gives float add, mul and mean the same bits on every run. All else has them.
        unique_indices: A promise that no slot is addressed twice.

    Raises:
        IndexError: For an index out of range: at the call or, if the indices are a DeviceArray,
            on reading the result.
        ValueError, TypeError: For a wrong shape, dtype or option.

    Example:
        scatter_elements([[1, 2, 3]], [[2, 2]], [[9, 5]], axis=1, reduction="max")  # [[1, 2, 9]]
    """
    data, indices = calls.given_data(data, "data"), calls.given_indices(indices, "indices")
    rows = layout.elements(data.shape, indices.shape, to_integer(axis, "axis"))
    updates = calls.fit_updates(rows, calls.given_updates(updates, data.dtype, "updates"))
    arguments = {"data": data, "indices": indices, "updates": updates}
    return calls.scatter(
        rows, arguments, out, out_of_bounds, reduction, deterministic, unique_indices
    )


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

    Args:
        data: The array to start from. It is not changed, unless it is `out`.
        indices: Integers, with the rank of `data` and no larger a shape except on `axis`.
        updates: One for each index, or a scalar.
        axis: The axis of `data` that the indices run along.
        out: A DeviceArray for the result. `out=data` scatters in place.
            If the call fails, it keeps what it held.
        out_of_bounds: What an index outside [-size, size) does. "raise" is an error, and "ignore"
            leaves its update out. So does "drop", for negative indices too.

    Raises:
        IndexError: For an index out of range: at the call or, if the indices are a DeviceArray,
            on reading the result.
        ValueError, TypeError: For a wrong shape, dtype or option.

    Example:
        scatter([1, 2, 3], [0, 0], [8, 9])  # [9, 2, 3]
    """
    return scatter_elements(data, indices, updates, axis=axis, out=out, out_of_bounds=out_of_bounds)


@cached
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

    Args:
        past_cache: The array to start from. Its first axis is the batch.
        update: Of the cache's shape, except on `axis`. A scalar fills one position.
        write_indices: Where each batch's update starts; zeros by default. A negative start counts
            from the end.
        axis: The axis of positions.
        mode: "linear", in which an update must end within the cache, or "circular", in which it
            goes on from the beginning.
        out: A DeviceArray for the result. `out=past_cache` scatters in place.
            If the call fails, it keeps what it held.
        out_of_bounds: What an index outside [-size, size) does. "raise" is an error, and "ignore"
            leaves its update out. So does "drop", for negative indices too.

    Raises:
        IndexError: For an index out of range: at the call or, if the indices are a DeviceArray,
            on reading the result.
        ValueError, TypeError: For a wrong shape, dtype or option.

    Example:
        tensor_scatter([[1, 2, 3]], [[8, 9]], [2], axis=1, mode="circular")  # [[9, 2, 8]]
    """
    cache = calls.given_data(past_cache, "past_cache")
    if write_indices is None:
        write_indices = np.zeros(cache.shape[:1], np.int32)
    starts = calls.given_indices(write_indices, "write_indices")
    update = calls.given_updates(update, cache.dtype, "update")
    shapes = cache.shape, starts.shape, update.shape
    rows = layout.window(
        *shapes, to_integer(axis, "axis"), choice(mode, "mode", ("linear", "circular"))
    )
    arguments = {"past_cache": cache, "write_indices": starts, "update": update}
    laps = rows.dims[-1].extent > rows.axes[0].size
    return calls.scatter(rows, arguments, out, out_of_bounds, unique=not laps)


@cached
def gather_nd(
    data: Any,
    indices: Any,
    *,
    batch_dims: int = 0,
    out: DeviceArray | None = None,
    out_of_bounds: OutOfBounds = "raise",
) -> DeviceArray:
    """ONNX GatherND: `result[i] = data[i[:batch_dims] + tuple(indices[i])]`. Deterministic.

    Args:
        data: The array to take from.
        indices: Integers, with an index tuple along the last axis. For row numbers, `i[:, None]`.
        batch_dims: How many leading axes `data` and `indices` have in common.
        out: A DeviceArray for the result.
            If the call fails, it keeps what it held.
        out_of_bounds: What an index outside [-size, size) does. "raise" is an error, and "ignore"
            gives zeros. So does "drop", for negative indices too.

    Raises:
        IndexError: For an index out of range: at the call or, if the indices are a DeviceArray,
            on reading the result.
        ValueError, TypeError: For a wrong shape, dtype or option.

    Example:
        gather_nd([[1, 2], [3, 4]], [[1, 0], [0, 1]])  # [3, 2]
    """
    data = calls.given_data(data, "data")
    indices = calls.given_indices(to_tuples(indices, len(data.shape), depth=2), "indices")
    rows = layout.nd(data.shape, indices.shape, to_integer(batch_dims, "batch_dims"))
    return calls.gather(rows, "tuples", data, indices, out, out_of_bounds)


@cached
def gather_elements(
    data: Any,
    indices: Any,
    *,
    axis: int = 0,
    out: DeviceArray | None = None,
    out_of_bounds: OutOfBounds = "raise",
) -> DeviceArray:
    """ONNX GatherElements. On axis 0: `result[i, j] = data[indices[i, j], j]`. Deterministic.

    Args:
        data: The array to take from.
        indices: Integers, with the rank of `data` and no larger a shape except on `axis`.
        axis: The axis of `data` that the indices run along.
        out: A DeviceArray for the result.
            If the call fails, it keeps what it held.
        out_of_bounds: What an index outside [-size, size) does. "raise" is an error, and "ignore"
            gives zeros. So does "drop", for negative indices too.

    Raises:
        IndexError: For an index out of range: at the call or, if the indices are a DeviceArray,
            on reading the result.
        ValueError, TypeError: For a wrong shape, dtype or option.

    Example:
        gather_elements([[1, 2], [3, 4]], [[0, 0], [1, 0]], axis=1)  # [[1, 1], [4, 3]]
    """
    data, indices = calls.given_data(data, "data"), calls.given_indices(indices, "indices")
    rows = layout.elements(data.shape, indices.shape, to_integer(axis, "axis"))
    return calls.gather(rows, "elements", data, indices, out, out_of_bounds)


@cached
def gather(
    data: Any,
    indices: Any,
    *,
    axis: int = 0,
    out: DeviceArray | None = None,
    out_of_bounds: OutOfBounds = "raise",
) -> DeviceArray:
    """ONNX Gather, or `numpy.take`. On axis 0: `result[i] = data[indices[i]]`. Deterministic.

    Args:
        data: The array to take from.
        indices: Integers, of any shape.
        axis: The axis of `data` that the indices run along.
        out: A DeviceArray for the result.
            If the call fails, it keeps what it held.
        out_of_bounds: What an index outside [-size, size) does. "raise" is an error, and "ignore"
            gives zeros. So does "drop", for negative indices too.

    Raises:
        IndexError: For an index out of range: at the call or, if the indices are a DeviceArray,
            on reading the result.
        ValueError, TypeError: For a wrong shape, dtype or option.

    Example:
        gather([[1, 2], [3, 4]], [1, 1, 0])  # [[3, 4], [3, 4], [1, 2]]
    """
    data, indices = calls.given_data(data, "data"), calls.given_indices(indices, "indices")
    rows = layout.take(data.shape, indices.shape, to_integer(axis, "axis"))
    return calls.gather(rows, "rows", data, indices, out, out_of_bounds)
