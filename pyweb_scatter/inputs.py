"""Reads what callers pass from the host: arrays, lists, scalars and options."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .dtypes import DType, check_cast, supported
from .errors import out_of_range
from .planner.layout import Layout

_INT64 = np.iinfo(np.int64)


def to_data(value: Any, name: str) -> NDArray[Any]:
    array = _to_array(value, None, name)
    supported(array.dtype, name)
    return array


def to_updates(value: Any, dtype: DType, name: str) -> NDArray[Any]:
    """Arrays keep their dtype for now, so that no copy is made before sizes are checked."""
    if isinstance(value, np.generic) or not isinstance(value, int | float | complex | list | tuple):
        array = _to_array(value, None, name)
        check_cast(array.dtype, dtype, name)
        return array
    return _to_array(value, dtype, name)


def to_indices(value: Any, name: str) -> NDArray[Any]:
    """An array of integers: of dtype object if some need more than 64 bits."""
    array = _to_array(value, None, name)
    if array.dtype.kind in "iu":
        return array
    if isinstance(value, int | list | tuple | range):
        if not array.size:
            return array.astype(np.int32)
        exact = np.array(value, dtype=object)
        if all(type(item) is int for item in exact.flat):
            return exact
    raise TypeError(f"{name} has dtype {array.dtype}; expected an integer dtype")


def to_integer(value: Any, name: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r}; expected an integer") from None


def to_count(value: Any, name: str) -> int:
    count = to_integer(value, name)
    if count < 0:
        raise ValueError(f"{name} is {count}; expected 0 or more")
    return count


def choice(value: Any, name: str, options: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} is {value!r}; expected one of {', '.join(map(repr, options))}")
    return value


def raises(out_of_bounds: str) -> bool:
    return out_of_bounds == "raise" or (
        choice(out_of_bounds, "out_of_bounds", ("raise", "ignore")) == "raise"
    )


def check_range(indices: NDArray[Any], layout: Layout) -> None:
    """Raises IndexError if `indices` address anything outside `data`."""
    if not (indices.size and layout.rows) or layout.window == "circular":
        return
    reach = layout.dims[-1].extent - 1 if layout.window else 0
    if indices.dtype != object:
        # Read as unsigned, indices that are all in range and not negative take only one pass.
        unsigned = indices.view(indices.dtype.str.replace("i", "u"))
        if int(unsigned.max()) + reach < min(axis.size for axis in layout.axes):
            return
    columns = indices.reshape(-1, len(layout.axes)).T
    for k, (column, axis) in enumerate(zip(columns, layout.axes, strict=True)):
        for value in (int(column.max()) + reach, int(column.min())):
            if not -axis.size <= value < axis.size:
                raise out_of_range(value, layout.first_axis + k, axis.size)


def within_64_bits(indices: NDArray[Any], layout: Layout) -> NDArray[Any]:
    """Replaces huge Python integers with ones that mean the same to `layout`."""
    if indices.dtype != object:
        return indices
    if layout.window == "circular":
        return np.array(indices % max(layout.axes[0].size, 1), np.int64)
    return np.array(np.clip(indices, _INT64.min, _INT64.max), np.int64)


def _to_array(value: Any, dtype: DType | None, name: str) -> NDArray[Any]:
    try:
        return np.asarray(value, dtype)
    except (ValueError, TypeError, OverflowError) as error:
        wanted = f"an array of {dtype}" if dtype else "an array"
        raise type(error)(f"{name} does not convert to {wanted}: {error}") from None
