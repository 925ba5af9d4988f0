"""NumPy's classes that loop over elements in Python. They are borrowed."""

from collections.abc import Iterator
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import primitives
from ..array import DeviceArray
from ..planner.forms import reach
from .borrowing import HostCopies, borrow

_COPYING = frozenset({"buffered", "common_dtype", "copy_if_overlap"})


class vectorize(np.vectorize):
    """NumPy's, with its results on the GPU."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return borrow("vectorize", super().__call__, args, kwargs)


class nditer:
    """NumPy's, led through blank arrays of the same layout, so that its items are views of ours.

    One that buffers or casts needs the values. It works on host copies, and what is written through
    it reaches the GPU when it ends, or is closed or dropped.
    """

    def __init__(
        self,
        op: Any,
        flags: Any = None,
        op_flags: Any = None,
        op_dtypes: Any = None,
        *args: Any,
        **options: Any,
    ) -> None:
        self._copies = HostCopies("nditer")
        self._arrays = list(op) if isinstance(op, list | tuple) else [op]
        if op_dtypes is not None or _COPYING.intersection(flags or ()):
            self._arrays = self._copies.to_host(self._arrays)
        self._blanks = {k: _blank(x) for k, x in enumerate(self._arrays) if type(x) is DeviceArray}
        operands = [self._blanks.get(k, x) for k, x in enumerate(self._arrays)]
        self._iterator: Any = np.nditer(operands, flags, op_flags, op_dtypes, *args, **options)
        if self._copies.has_read:
            primitives.warn_fallback("nditer")

    def _ours(self, found: Any, which: Any = slice(None)) -> Any:
        """`found` is a view of an operand, or a tuple of them. `which` picks those operands."""
        numbers = range(len(self._arrays))[which]
        if isinstance(found, tuple):
            return tuple(map(self._ours, found, numbers))
        k = numbers[0] if isinstance(numbers, range) else numbers
        if k not in self._blanks:
            return found
        offset = found.ctypes.data - self._blanks[k].ctypes.data
        layout = found.shape, found.strides, offset, found.flags.writeable
        return primitives.strided(self._arrays[k], *layout)

    def __getattr__(self, name: str) -> Any:
        found = getattr(object.__getattribute__(self, "_iterator"), name)
        return self._ours(found) if name in ("value", "operands", "itviews") else found

    def __setattr__(self, name: str, value: Any) -> None:
        object.__setattr__(self if name[0] == "_" else self._iterator, name, value)

    def __getitem__(self, key: Any) -> Any:
        return self._ours(self._iterator[key], key)

    def __setitem__(self, key: Any, value: Any) -> None:
        pairs = zip(self[key], value, strict=True) if type(key) is slice else [(self[key], value)]
        for item, new in pairs:
            item[...] = new

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        if (item := next(self._iterator, None)) is None:
            self._copies.write_back()
            raise StopIteration
        return self._ours(item)

    def iternext(self) -> bool:
        if not (goes_on := bool(self._iterator.iternext())):
            self._copies.write_back()
        return goes_on

    def copy(self) -> "nditer":
        twin = copy(self)
        twin._iterator = self._iterator.copy()
        return twin

    def close(self) -> None:
        self._iterator.close()
        self._copies.write_back()

    def __enter__(self) -> "nditer":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        self._copies.write_back()


def _blank(x: DeviceArray) -> NDArray[Any]:
    """A host array with the strides of `x`, and none of its values."""
    low, high = reach(0, x.shape, x.strides) if x.size else (0, 0)
    blank = np.ndarray(x.shape, x.dtype, np.empty(high - low + x.itemsize, "u1"), -low, x.strides)
    blank.flags.writeable = x.writeable
    return blank
