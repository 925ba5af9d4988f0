"""Gives DeviceArray the methods and attributes of an ndarray, and its part in NumPy's protocols.

The package imports this, so each method loads its function only when it is first called.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from math import prod
from types import ModuleType
from typing import Any
from weakref import finalize, proxy

import numpy as np

from .. import primitives
from ..array import DeviceArray
from ..inputs import to_shape
from .arguments import deliver, flattened, laid_out, stand_in
from .borrowing import Function, borrow
from .homes import MODULE_OF, warns
from .namespaces import lookup

_SAME_AS_FUNCTIONS = """
    all any argmax argmin argpartition argsort choose clip cumprod cumsum diagonal dot max mean min
    nonzero prod put ravel repeat round searchsorted squeeze std sum swapaxes take trace var
"""
_EXPORTS = "dump dumps tobytes tofile"
_BORROWED = "byteswap getfield setfield"
_OF_SCALARS = "__trunc__ as_integer_ratio bit_count hex is_integer"

describe = DeviceArray.__repr__
"""The shape and the dtype, which need no read."""


class _Methods:
    """Its members become DeviceArray's. The first argument of each is the array."""

    def reshape(self: Any, *shape: Any, **options: Any) -> Any:
        return lookup("reshape")(self, shape[0] if len(shape) == 1 else shape, **options)

    def transpose(self: Any, *axes: Any) -> Any:
        return lookup("transpose")(self, axes[0] if len(axes) == 1 else axes or None)

    def flatten(self: Any, order: str = "C") -> Any:
        return primitives.copy(flattened(self) if order == "C" else self.ravel(order))

    def copy(self: Any, order: str = "C") -> Any:
        return laid_out(primitives.copy(self), order)

    def astype(
        self: Any,
        dtype: Any,
        order: str = "K",
        casting: Any = "unsafe",
        subok: bool = True,
        copy: bool = True,
    ) -> Any:
        if casting != "unsafe":
            np.zeros((), self.dtype).astype(dtype, casting=casting)  # NumPy raises if it may not.
        return laid_out(lookup("astype")(self, dtype, copy=copy), order)

    def view(self: Any, dtype: Any = None, type: Any = None) -> Any:
        if type is None and (dtype is None or dtype is np.ndarray or dtype is lookup("ndarray")):
            return self[...]
        if type is None and np.dtype(dtype).kind in "biufc" and np.dtype(dtype).isnative:
            return primitives.reinterpret(self, np.dtype(dtype))
        options = {k: v for k, v in {"dtype": dtype, "type": type}.items() if v is not None}
        view = borrow("view", lambda x: x.view(**options), (self,), {})
        if isinstance(view, np.ndarray) and view.flags.writeable:
            _lock_while(view, self._view().memory)
        return view

    def fill(self: Any, value: Any) -> None:
        if np.ndim(value):
            raise ValueError(f"value has shape {np.shape(value)}; expected a scalar")
        self[...] = value

    def item(self: Any, *position: Any) -> Any:
        """One element as a Python scalar. It waits for the GPU."""
        at = to_shape(position[0] if len(position) == 1 else position, least=-(2**31))
        stand_in(self).item(*at)  # NumPy checks the position.
        if len(at) != self.ndim:
            at = tuple(map(int, np.unravel_index(sum(at) % self.size, self.shape)))
        return primitives.read(self[(*at, ...)], "item()").item()

    def sort(self: Any, axis: int = -1, *args: Any, **options: Any) -> None:
        self[...] = lookup("sort")(self, axis, *args, **options)

    def partition(self: Any, *args: Any, **options: Any) -> None:
        self[...] = lookup("partition")(self, *args, **options)

    def compress(self: Any, condition: Any, *args: Any, **options: Any) -> Any:
        return lookup("compress")(condition, self, *args, **options)

    def conjugate(self: Any) -> Any:
        return lookup("conjugate")(self) if self.dtype.kind == "c" else self

    conj = conjugate

    def resize(self: Any, *shape: Any, refcheck: bool = True) -> None:
        """A change of size leaves any views of the array with its old memory."""
        dims = to_shape(shape[0] if len(shape) == 1 else shape)
        if prod(dims) != self.size:
            if self.base is not None:
                raise ValueError("cannot resize this array: it does not own its data")
            kept = flattened(self)[: prod(dims)]
            zeros = primitives.full(prod(dims) - kept.size, 0, self.dtype)
            resized = primitives.reshape(primitives.concatenate([kept, zeros], 0), dims)
            primitives.become(self, primitives.copy(resized))
        self.shape = dims

    def setflags(self: Any, write: bool | None = None, align: Any = None, uic: Any = None) -> None:
        if write is not None:
            self.flags.writeable = write

    def to_device(self: Any, device: Any, /, *, stream: None = None) -> Any:
        np.empty(0).to_device(device, stream=stream)
        return self

    @property
    def device(self: Any) -> str:
        """NumPy's name for its one device, which `device=` takes here too."""
        return "cpu"

    base = property(primitives.base_of)

    @vars(DeviceArray)["shape"].setter  # type: ignore[untyped-decorator]
    def shape(self: Any, shape: Any) -> None:
        stand_in(self).reshape(shape)  # NumPy checks the size.
        try:
            primitives.become(self, self.reshape(shape, copy=False))
        except ValueError:
            raise AttributeError("this shape takes a copy; use `x = x.reshape(shape)`") from None

    @property
    def T(self: Any) -> Any:
        return primitives.transpose(self, tuple(range(self.ndim - 1, -1, -1)))

    @property
    def mT(self: Any) -> Any:
        return lookup("matrix_transpose")(self)

    @property
    def real(self: Any) -> Any:
        return primitives.part(self, 0) if self.dtype.kind == "c" else self

    @real.setter
    def real(self: Any, value: Any) -> None:
        self.real[...] = value

    @property
    def imag(self: Any) -> Any:
        if self.dtype.kind == "c":
            return primitives.part(self, 1)
        return primitives.broadcast_to(primitives.full((), 0, self.dtype), self.shape)

    @imag.setter
    def imag(self: Any, value: Any) -> None:
        if self.dtype.kind != "c":
            raise TypeError("array does not have imaginary part to set")
        self.imag[...] = value

    @property
    def flat(self: Any) -> Any:
        return _module("indexing").Flat(self)

    @flat.setter
    def flat(self: Any, values: Any) -> None:
        self.flat[:] = values

    @property
    def flags(self: Any) -> Any:
        return _module("inspection").Flags(self)

    def __iter__(self: Any) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self: Any, value: Any) -> bool:
        return bool(lookup("any")(self == value))

    def __matmul__(self: Any, other: Any) -> Any:
        return lookup("matmul")(self, other) if _is_array_like(other) else NotImplemented

    def __rmatmul__(self: Any, other: Any) -> Any:
        return lookup("matmul")(other, self) if _is_array_like(other) else NotImplemented

    def __imatmul__(self: Any, other: Any) -> Any:
        product = self @ other
        np.add.resolve_dtypes((product.dtype, product.dtype, self.dtype))  # Raises if it must not.
        return deliver(product, self)

    def __round__(self: Any, ndigits: int | None = None) -> Any:
        """A single value, rounded on the host. It waits for the GPU."""
        if self.ndim:
            raise TypeError(f"round() got shape {self.shape}; expected (), or `np.round`")
        value: Any = primitives.read(self, "round()")[()]
        return round(value, ndigits)

    def __hash__(self: Any) -> int:
        """A single value is a key as the number is, so it waits. An array is one by identity."""
        if self.ndim:
            return object.__hash__(self)
        return hash(primitives.read(self, "hash()")[()])

    def __reduce__(self: Any) -> Any:
        values = primitives.read(self, "pickling")
        if primitives.is_scalar(self):
            return primitives.operand, (values,)
        return primitives.asarray, (values,)

    def __bytes__(self: Any) -> Any:
        return bytes(primitives.read(self, "bytes()"))

    def __copy__(self: Any) -> Any:
        return primitives.copy(self)

    def __deepcopy__(self: Any, memo: object) -> Any:
        return primitives.copy(self)

    def __str__(self: Any) -> str:
        """The values as NumPy prints them, where Python can wait for them."""
        return _module("printing").values(self) or describe(self)

    def __repr__(self: Any) -> str:
        """A scalar shows its value, since lists and dicts print their items by this."""
        is_scalar = primitives.is_scalar(self)
        return (is_scalar and _module("printing").values(self, repr)) or describe(self)

    def __format__(self: Any, spec: str) -> str:
        if not spec:
            return _module("printing").values(self, format) or describe(self)
        return format(stand_in(self) if self.ndim else primitives.read(self, "formatting"), spec)

    def _repr_html_(self: Any) -> Any:
        return _module("printing").html(self)

    def __dlpack__(
        self: Any,
        /,
        *,
        stream: None = None,
        max_version: Any = None,
        dl_device: Any = None,
        copy: bool | None = None,
    ) -> Any:
        """A copy on the host, since DLPack cannot name a WebGPU buffer."""
        if copy is False:
            raise BufferError("copy is False, but reading a DeviceArray always makes a copy")
        return primitives.read(self, "DLPack").__dlpack__(
            stream=stream, max_version=max_version, dl_device=dl_device
        )

    def __dlpack_device__(self: Any, /) -> Any:
        return np.empty(0).__dlpack_device__()

    def __array_namespace__(self: Any, /, *, api_version: str | None = None) -> ModuleType:
        np.empty(0).__array_namespace__(api_version=api_version)  # type: ignore[arg-type]
        return import_module(__name__.rpartition(".")[0])

    def __array_ufunc__(self: Any, ufunc: np.ufunc, method: str, *args: Any, **options: Any) -> Any:
        name = ufunc.__name__
        if method == "__call__" and ufunc.signature and getattr(np, name, None) is ufunc:
            return lookup(name)(*args, **options)
        return getattr(_module("ufuncs").wrap(ufunc), method)(*args, **options)

    def __array_function__(self: Any, function: Function, _: object, args: Any, kwargs: Any) -> Any:
        name = f"{function.__module__}.{function.__name__}".removeprefix("numpy.")
        if name in MODULE_OF:
            return lookup(name)(*args, **kwargs)
        return borrow(name, function, args, kwargs, warn=warns(name))


@cache
def _module(name: str) -> Any:
    return import_module(f"..{name}", __name__)


def _is_array_like(value: Any) -> bool:
    return hasattr(value, "__array__") or isinstance(value, Sequence | int | float | complex)


def _lock_while(copy: Any, memory: object) -> None:
    """A write to a host copy could not reach the GPU, which matters until that memory is gone."""
    copy.flags.writeable = False
    unlock = finalize(memory, lambda weak: weak.setflags(write=True), proxy(copy))
    finalize(copy, unlock.detach)


def _function_as_method(name: str) -> Function:
    def first_call(*args: Any, **kwargs: Any) -> Any:
        setattr(DeviceArray, name, lookup(name))
        return lookup(name)(*args, **kwargs)

    return first_call


def _borrowed_method(name: str, warn: bool) -> Function:
    return lambda *args, **kwargs: borrow(name, getattr(np.ndarray, name), args, kwargs, warn=warn)


def _scalar_method(name: str) -> Function:
    return lambda self: getattr(self.item(), name)()


_MEMBERS = {
    **{name: _scalar_method(name) for name in _OF_SCALARS.split()},
    **{name: _function_as_method(name) for name in _SAME_AS_FUNCTIONS.split()},
    **{name: _borrowed_method(name, warn=False) for name in _EXPORTS.split()},
    **{name: _borrowed_method(name, warn=True) for name in _BORROWED.split()},
    **{name: x for name, x in vars(_Methods).items() if callable(x) or isinstance(x, property)},
}
for _name, _member in _MEMBERS.items():
    setattr(DeviceArray, _name, _member)
