"""Reads what callers pass from the host: arrays, lists, scalars and options."""

import operator
import sys
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .dtypes import DType, Shape, check_cast, supported
from .errors import out_of_range
from .planner.layout import Layout

_INT64 = np.iinfo(np.int64)


def to_data(value: Any, name: str) -> NDArray[Any]:
    array = to_array(value, None, name)
    supported(array.dtype, name)
    return array


def to_updates(value: Any, dtype: DType, name: str) -> NDArray[Any]:
    """Arrays keep their dtype for now, so that no copy is made before sizes are checked."""
    if isinstance(value, np.generic) or not isinstance(value, int | float | complex | list | tuple):
        array = to_array(value, None, name)
        if array.size or array.dtype.kind != "f":  # `np.array([])` is float64.
            check_cast(array.dtype, dtype, name)
        return array
    array = to_array(value, dtype, name)
    if dtype.kind in "iu" and not isinstance(value, int):
        given = np.asarray(value)
        if given.dtype.kind in "fO" and (fractions := given[given != array]).size:
            raise TypeError(
                f"{name} has the fraction {fractions[0]}; expected integers for {dtype}"
            )
    return array


def to_tuples(indices: Any, rank: int, updates: Any = None, depth: int = 1) -> Any:
    """Looks over the indices of GatherND or ScatterND, for data of that `rank`.

    `depth` frames of ours lie between this and the caller who is to be warned.
    """
    if isinstance(indices, tuple) and any(getattr(item, "ndim", 0) for item in indices):
        warnings.warn(
            "indices is a tuple of arrays, and each array is read as one index tuple. For one "
            "array on each axis, as `np.nonzero` gives, write m[i, j] or np.stack(indices, -1)",
            stacklevel=2 + depth,
        )
    # By itself, [] is one tuple of no indices, which addresses all of the data.
    if is_empty_list(updates) and is_empty_list(indices):
        return np.empty((0, min(rank, 1)), np.int32)
    return indices


def is_empty_list(value: Any) -> bool:
    """Whether `value` has no elements, and says nothing of its other axes."""
    if isinstance(value, np.ndarray):
        return bool(value.shape == (0,))
    return isinstance(value, (list, tuple)) and not value


def to_indices(value: Any, name: str) -> NDArray[Any]:
    """An array of integers: of dtype object if some need more than 64 bits."""
    array = to_array(value, None, name)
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


def to_shape(shape: Any, least: int = 0) -> Shape:
    is_sequence = type(shape) is tuple or (type(shape) is not int and np.iterable(shape))
    try:
        dims = tuple(map(operator.index, shape if is_sequence else (shape,)))
    except TypeError:
        raise TypeError(f"shape is {shape!r}; expected an integer or a sequence of them") from None
    if dims and min(dims) < least:
        raise ValueError(f"shape is {dims}; expected no dimension under {least}")
    return dims


def to_count(value: Any, name: str) -> int:
    count = to_integer(value, name)
    if count < 0:
        raise ValueError(f"{name} is {count}; expected 0 or more")
    return count


def choice(value: Any, name: str, options: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} is {value!r}; expected one of {', '.join(map(repr, options))}")
    return value


def bounds_rule(out_of_bounds: str) -> tuple[bool, bool]:
    """Whether an index out of range is an error, and whether negative ones count from the end."""
    if out_of_bounds == "raise":
        return True, True
    return False, choice(out_of_bounds, "out_of_bounds", ("raise", "ignore", "drop")) == "ignore"


def greatest(integers: NDArray[Any]) -> int:
    """Under Pyodide, `argmax` takes two thirds of the time that `max` does."""
    return int(integers.flat[integers.argmax()])


def check_range(indices: NDArray[Any], layout: Layout, wraps: bool) -> None:
    """Raises IndexError if `indices` address anything outside `data`."""
    if not (indices.size and layout.rows) or layout.window == "circular":
        return
    if indices.dtype != object:
        # Read as unsigned, indices that are all in range and not negative take only one pass.
        unsigned = indices.view(indices.dtype.str.replace("i", "u"))
        if greatest(unsigned) < min(np.iinfo(indices.dtype).max + 1, layout.safe_indices):
            return
    columns, overhang = indices.reshape(-1, len(layout.axes)).T, layout.overhang
    for k, (column, (size, _)) in enumerate(zip(columns, layout.axes, strict=True)):
        ends = [int(column.max()) + overhang, int(column.min())]
        if overhang and ends[1] < 0:  # A window that starts from the end must not pass it.
            ends.append(int(column[column < 0].max()) + size + overhang)
        for value in ends:
            if not -size * wraps <= value < size:
                raise out_of_range(value, layout.first_axis + k, size)


def within_64_bits(indices: NDArray[Any], layout: Layout, wraps: bool) -> NDArray[Any]:
    """Replaces huge Python integers with ones that mean the same to `layout`."""
    if indices.dtype != object:
        return indices
    if layout.window == "circular":
        circled = indices % max(layout.axes[0].size, 1)
        return np.where(wraps | (indices >= 0), circled, -1).astype(np.int64)
    return np.array(np.clip(indices, _INT64.min, _INT64.max), np.int64)


def to_array(value: Any, dtype: DType | None, name: str) -> NDArray[Any]:
    if type(value) is np.ndarray and dtype is None:
        return value
    if hasattr(value, "__await__"):
        raise TypeError(f"{name} is a {type(value).__name__}; is an `await` missing before it?")
    try:
        array = np.asarray(value, dtype)
    except (ValueError, TypeError, OverflowError) as error:
        wanted = f"an array of {dtype}" if dtype else "an array"
        raise type(error)(f"{name} does not convert to {wanted}: {error}") from None
    if "numpy.ma" in sys.modules and _hides_values(value):
        raise TypeError(f"{name} has masked entries; expected values, as `.filled(value)` gives")
    return array


def _hides_values(value: Any) -> bool:
    if isinstance(value, list | tuple):
        kinds = set(map(type, value))
        nested = any(issubclass(kind, list | tuple | np.ma.MaskedArray) for kind in kinds)
        return nested and any(map(_hides_values, value))
    return isinstance(value, np.ma.MaskedArray) and bool(np.ma.is_masked(value))
