"""Arrays on the GPU."""

import operator
from collections.abc import Iterable
from math import prod
from typing import Any, NoReturn, SupportsIndex
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import js_bridge
from .dtypes import DType, Shape
from .js_bridge import Connection
from .markup import table


class Storage:
    """A GPU buffer, which lives as long as an array refers to it."""

    __slots__ = ("__weakref__", "connection", "handle")

    def __init__(self, connection: Connection, handle: int) -> None:
        self.connection = connection
        self.handle = handle

    def __del__(self) -> None:
        self.connection.free(self.handle)


class DeviceArray:
    """A row-major array on the GPU, made by `asarray`, `zeros`, `full` or any operator.

    It is freed when its last reference goes, or by `release()`.
    """

    __slots__ = ("__weakref__", "_dtype", "_shape", "_storage")

    def __init__(self, storage: Storage, shape: Shape, dtype: DType) -> None:
        self._storage: Storage | None = storage
        self._shape = shape
        self._dtype = dtype

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return prod(self._shape)

    @property
    def nbytes(self) -> int:
        return self.size * self._dtype.itemsize

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("len() of a DeviceArray of shape ()")
        return self._shape[0]

    def __bool__(self) -> NoReturn:
        raise TypeError("a DeviceArray has no truth value; test `await array.numpy()` instead")

    def reshape(self, *shape: SupportsIndex | Iterable[SupportsIndex]) -> "DeviceArray":
        """The same memory under another shape, in which one dimension may be -1."""
        asked = to_shape(shape[0] if len(shape) == 1 else shape, least=-1)
        known = prod(n for n in asked if n != -1)
        new = tuple(self.size // known if n == -1 and known else n for n in asked)
        if asked.count(-1) > 1 or -1 in new or prod(new) != self.size:
            raise ValueError(f"shape is {asked}; expected one of {self.size} elements")
        return DeviceArray(self._live("the array"), new, self._dtype)

    def copy(self) -> "DeviceArray":
        """A copy, made on the GPU."""
        from .creation import copy

        return copy(self)

    def __copy__(self) -> "DeviceArray":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "DeviceArray":
        return self.copy()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a DeviceArray cannot be pickled; pickle `await array.numpy()` instead")

    async def numpy(self) -> NDArray[Any]:
        """Reads the array back, and raises if any call that it comes from failed."""
        storage = self._live("the array")
        result = np.empty(self._shape, self._dtype)
        await storage.connection.read(storage.handle, address_of(result), result.nbytes, result)
        return result

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("copy is False, but reading a DeviceArray always makes a copy")
        if not js_bridge.can_block():
            raise RuntimeError(
                "Python cannot wait for the GPU here (no JSPI, or a synchronous callback); "
                "read a DeviceArray y with `await y.numpy()`"
            )
        return np.asarray(js_bridge.block_on(self.numpy()), dtype)

    def release(self) -> None:
        """Lets go of the memory now. Arrays that share it through `reshape` keep it."""
        self._storage = None

    @property
    def gpu_buffer(self) -> Any:
        """The JavaScript `GPUBuffer`, with all work on it submitted.

        The array owns it, and destroys it when freed. It may be longer than `nbytes`.
        """
        storage = self._live("the array")
        buffer = storage.connection.lend(storage.handle)
        shared[storage.connection, storage.handle] = storage
        return buffer

    def __repr__(self) -> str:
        state = "" if self._storage else ", released"
        return f"DeviceArray(shape={self._shape}, dtype={self._dtype}{state})"

    def _repr_html_(self) -> str:
        where = self._storage.connection.facts["adapter"] if self._storage else "released"
        rows = [
            ("shape", self._shape),
            ("dtype", self._dtype),
            ("bytes", f"{self.nbytes:,}"),
            ("device", where),
            ("values", "await array.numpy()"),
        ]
        return table(("DeviceArray", ""), rows)

    def _live(self, name: str) -> Storage:
        if self._storage is None:
            raise ValueError(f"{name} was released; expected a live DeviceArray")
        return self._storage


shared: WeakValueDictionary[tuple[Connection, int], Storage] = WeakValueDictionary()
"""Storage whose buffer JavaScript also holds. One buffer has one Storage, so overlap shows."""


def address_of(array: NDArray[Any]) -> int:
    return int(array.__array_interface__["data"][0])


def to_shape(shape: Any, least: int = 0) -> Shape:
    try:
        dims = tuple(map(operator.index, shape if np.iterable(shape) else (shape,)))
    except TypeError:
        raise TypeError(f"shape is {shape!r}; expected an integer or a sequence of them") from None
    if any(n < least for n in dims):
        raise ValueError(f"shape is {dims}; expected no dimension under {least}")
    return dims
