"""Functions that read or write elements by position or by mask."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .. import primitives
from ..array import DeviceArray
from ..inputs import choice
from ..primitives import asarray, iota
from .arguments import (
    INTP,
    PYTHON_SCALARS,
    along,
    common_dtype,
    deliver,
    destination,
    is_on_gpu,
    operand,
    truth,
)
from .joining import resize
from .positions import flatnonzero, integers, within


def take(
    a: Any, indices: Any, axis: int | None = None, out: Any = None, mode: str = "raise"
) -> Any:
    """`mode` says what an index out of range does: "raise", "wrap" or "clip"."""
    x, axis = along(a, axis)
    return deliver(x[(slice(None),) * axis + (_positions(indices, x.shape[axis], mode),)], out)


def _positions(indices: Any, length: int, mode: str) -> Any:
    """An index array. In the mode "raise" it is not checked yet, and stays where it is."""
    if primitives.holds_arrays(indices):
        indices = asarray(indices)
    elif not isinstance(indices, DeviceArray | np.ndarray):
        indices = np.asarray(indices, INTP)
    if choice(mode, "mode", ("raise", "wrap", "clip")) != "raise" and length:
        return within(integers(indices, "indices"), length, mode, "")
    return indices if indices.dtype.kind in "iu" else integers(indices, "indices")


def take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> DeviceArray:
    """For each line of `arr` along `axis`, the elements at that line's `indices`."""
    x = asarray(arr)
    x = x.reshape(-1) if axis is None else x
    return x[_key_along(x, indices, axis)]


def put_along_axis(arr: Any, indices: Any, values: Any, axis: int | None) -> None:
    """Sets what `take_along_axis` would take. The last duplicate wins."""
    with _flattened(arr, "arr") if axis is None else destination(arr, "arr") as x:
        x[_key_along(x, indices, axis)] = values


def _key_along(x: DeviceArray, indices: Any, axis: int | None) -> tuple[Any, ...]:
    axis = normalize_axis_index(axis or 0, x.ndim)
    picks = indices if isinstance(indices, np.ndarray) else asarray(indices)
    if picks.dtype.kind not in "iu":
        raise IndexError(f"indices has dtype {picks.dtype}; expected an integer dtype")
    if picks.ndim != x.ndim:
        raise ValueError(f"indices has shape {picks.shape}; expected {x.ndim} dimensions")
    return tuple(
        picks if k == axis else iota((extent,) + (1,) * (x.ndim - 1 - k))
        for k, extent in enumerate(x.shape)
    )


@contextmanager
def _flattened(array: Any, name: str) -> Iterator[DeviceArray]:
    """A `destination` in one dimension."""
    with destination(array, name) as target:
        flat = target.reshape(-1)
        yield flat
        if not primitives.footprints(flat, target):
            target[...] = flat.reshape(target.shape)


def _cycled(values: Any, dtype: Any, shape: tuple[int, ...]) -> DeviceArray | None:
    """`values`, repeated as often as it takes to fill `shape`. None if there are none."""
    x = asarray(values, dtype)
    return None if not x.size else x.reshape(()) if x.size == 1 else resize(x, shape)


def put(a: Any, ind: Any, v: Any, mode: str = "raise") -> None:
    with _flattened(a, "a") as flat:
        positions = _positions(ind, len(flat), mode)
        if (values := _cycled(v, flat.dtype, positions.shape)) is not None:
            flat[positions] = values


def putmask(a: Any, /, mask: Any, values: Any) -> None:
    with destination(a, "a") as x:
        chosen = truth(mask).reshape(x.shape)
        if (cycled := _cycled(values, x.dtype, x.shape)) is not None:
            primitives.assign(x, cycled, chosen)


def place(arr: Any, mask: Any, vals: Any) -> None:
    with destination(arr, "arr") as x:
        chosen, values = truth(mask).reshape(x.shape), asarray(vals, x.dtype).reshape(-1)
        if not values.size:
            raise NotImplementedError
        ranks = chosen.cumsum(dtype=np.int32).reshape(x.shape) - 1
        primitives.assign(x, primitives.take(values, ranks % values.size, 0), chosen)


def copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> None:
    with destination(dst, "dst") as x:
        source, mask = operand(src), None if where is True else asarray(where)
        sample = source if type(source) in PYTHON_SCALARS else np.zeros((), source.dtype)
        flag = True if mask is None else np.ones((), mask.dtype)
        np.copyto(np.zeros((), x.dtype), sample, casting, flag)  # NumPy checks the dtypes.
        source = asarray(source, x.dtype)
        while source.ndim > x.ndim and source.shape[0] == 1:
            source = source[0]
        primitives.assign(x, source, mask)


def fill_diagonal(a: Any, val: Any, wrap: bool = False) -> None:
    with destination(a, "a") as x:
        if x.ndim < 2 or (x.ndim > 2 and len(set(x.shape)) > 1):
            raise ValueError(f"a has shape {x.shape}; expected a matrix, or equal dimensions")
        if wrap and x.ndim == 2:
            x.flat[:: x.shape[1] + 1] = val
        elif (values := _cycled(val, x.dtype, (min(x.shape),))) is not None:
            diagonal = primitives.strided(x, (min(x.shape),), (sum(x.strides),), 0, x.writeable)
            primitives.assign(diagonal, values)


def choose(a: Any, choices: Any, *, mode: str = "raise") -> DeviceArray:
    options = list(map(operand, choices))
    if not options:
        raise ValueError("choices is empty; expected at least one array")
    picks = within(integers(a, "a"), len(options), mode, "invalid entry in choice array")
    result = asarray(options[0], common_dtype(*options))
    for k, option in enumerate(options):
        result = primitives.where(picks == k, option, result)
    return result


def compress(condition: Any, a: Any, axis: int | None = None) -> Any:
    if np.ndim(condition) != 1:
        raise ValueError("condition must be a 1-d array")
    return take(a, (flatnonzero if is_on_gpu(condition) else np.flatnonzero)(condition), axis)


def extract(condition: Any, arr: Any) -> Any:
    return compress(np.ravel(condition), arr)


class Flat:
    """`array.flat`: the elements in C order, to iterate over, read or write."""

    def __init__(self, base: DeviceArray) -> None:
        self.base, self.index = base, 0

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> "Flat":
        return self

    def __next__(self) -> DeviceArray:
        if self.index >= len(self):
            raise StopIteration
        self.index += 1
        return self[self.index - 1]

    def __getitem__(self, key: Any) -> DeviceArray:
        picked: DeviceArray = self.base.reshape(-1)[key]
        return primitives.copy(picked) if picked.ndim else picked

    def __setitem__(self, key: Any, values: Any) -> None:
        with _flattened(self.base, "the array") as flat:
            if not np.ndim(values):
                flat[key] = values
            elif (cycled := _cycled(values, flat.dtype, flat[key].shape)) is not None:
                flat[key] = cycled

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self[:], dtype)

    def copy(self) -> DeviceArray:
        return self[:]
