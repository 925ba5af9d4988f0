"""Has NumPy compute what the GPU cannot, and brings the results back."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import update_wrapper
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import primitives
from ..array import DeviceArray
from ..dtypes import NAMES
from .arguments import deliver
from .homes import MODULE_OF, SUMMARIES, VIEWS

Function: TypeAlias = Callable[..., Any]

PLAIN = frozenset({DeviceArray, np.ndarray, int, float, complex, bool, list, tuple})
"""The types of most arguments, which need no closer look."""
_DIRECT = PLAIN - {np.ndarray, list, tuple}
_SINGLE = frozenset({*np.ScalarType, type, type(None)})
_OUR_KEYWORDS = frozenset({"size", "length"})
"""A function that has one of these shows its own help, and any other NumPy's."""


def borrow(
    name: str,
    function: Function,
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    *,
    warn: bool = True,
) -> Any:
    """Calls NumPy's `function` on host copies of the arguments.

    What it writes to a copy reaches the argument, and its numeric arrays come back on the GPU.
    """
    copies = HostCopies(name)
    # The function behind NumPy's dispatcher, which would hand the call back to us.
    function = getattr(function, "_implementation", function)
    result = function(*copies.to_host(args), **copies.to_host(dict(kwargs)))
    copies.write_back()
    result = copies.to_gpu(result)
    if warn and copies.has_read:
        primitives.warn_fallback(name)
    return result


def borrowed(name: str, function: Function, *, warn: bool = True) -> Function:
    """NumPy's `function`, for arrays on the GPU."""

    @_known_as(name, function)
    def call(*args: Any, **kwargs: Any) -> Any:
        return borrow(name, function, args, kwargs, warn=warn)

    return call


def or_borrowed(name: str, ours: Function, numpys: Function) -> Function:
    """The function `ours`, with `out=` added, and with NumPy's behind it.

    A call is borrowed if `ours` raises NotImplementedError or TypeError, as it does for a keyword
    that it lacks or an array of strings. If the call is wrong, NumPy then says why.
    """
    code = getattr(ours, "__code__", None)
    parameters = set(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount] if code else ())
    takes_out = not code or "out" in parameters
    gives_view, is_summary = name in VIEWS.split(), MODULE_OF.get(name) in SUMMARIES

    @_known_as(name, ours if parameters & _OUR_KEYWORDS else numpys)
    def call(*args: Any, **kwargs: Any) -> Any:
        if not _DIRECT.issuperset(map(type, args)):
            if deque in map(type, args):
                args = tuple(list(x) if type(x) is deque else x for x in args)
            # NumPy calls a foreign array's method of that name.
            if (is_foreign(args[0]) and hasattr(args[0], name)) or _has_matrix(args):
                return borrow(name, numpys, args, kwargs)
            if gives_view and isinstance(args[0], np.ndarray):
                return borrow(name, numpys, args, kwargs, warn=False)
            if is_summary and _is_literal([*args, *kwargs.values()]):
                return _uploaded(numpys(*args, **kwargs))
        try:
            if takes_out or "out" not in kwargs:
                return ours(*args, **kwargs)
            options = {key: value for key, value in kwargs.items() if key != "out"}
            return deliver(ours(*args, **options), kwargs["out"])
        except (NotImplementedError, TypeError) as error:
            _check_can_borrow(error, (*args, *kwargs.values()))
        return borrow(name, numpys, args, kwargs)

    return call


def is_foreign(value: object) -> bool:
    """Whether it is a masked array, a pandas Series or the like, whose kind NumPy would keep."""
    kind = type(value)
    return kind not in PLAIN and kind is not np.memmap and hasattr(kind, "__array_ufunc__")


def _is_literal(value: Any) -> bool:
    """Whether it is made of lists, tuples and single values, with no array on either side."""
    if type(value) in (list, tuple):
        return _SINGLE.issuperset(map(type, value)) or all(map(_is_literal, value))
    return type(value) in _SINGLE


def _uploaded(result: Any) -> Any:
    """A scalar stays on the host, to travel with the kernels that use it."""
    if isinstance(result, tuple):
        return tuple(map(_uploaded, result))
    if not hasattr(result, "dtype") or result.dtype.name not in NAMES:
        return result
    return primitives.upload_and_keep(result) if result.ndim else primitives.operand(result)


def _has_matrix(args: tuple[Any, ...]) -> bool:
    """The result must then be a `matrix` too, or a later `*` would mean something else."""
    return np.matrix in map(type, (*args, *args[0]) if type(args[0]) in (list, tuple) else args)


def _known_as(name: str, model: Function) -> Callable[[Function], Function]:
    """Gives a function the help and signature of `model`, and a name by which it pickles."""

    def rename(function: Function) -> Function:
        update_wrapper(function, model, ("__doc__",), ())
        function.__module__, function.__qualname__ = __name__.rpartition(".")[0], name
        function.__name__ = name.rpartition(".")[2]
        return function

    return rename


def _check_can_borrow(error: Exception, arguments: Sequence[Any]) -> None:
    """Raises the GPU's TypeError where NumPy has nothing better to say, or cannot be asked."""
    forgot_await = any(hasattr(value, "__await__") for value in arguments)
    cannot_read = primitives.holds_arrays(arguments) and not primitives.can_wait()
    if isinstance(error, TypeError) and (forgot_await or cannot_read):
        raise error


class HostCopies:
    """The arrays of one borrowed call, on both sides."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.pairs: dict[int, tuple[DeviceArray, NDArray[Any], bytes]] = {}
        """By identity: each argument on the GPU, its copy, and the copy's bytes on the GPU."""
        self.on_host: list[Any] = []
        """The arguments that were NumPy's already. They and their views stay on the host."""
        self.has_read = False
        """Whether more than scalars were read."""

    def to_host(self, value: Any) -> Any:
        if type(value) in (list, tuple, deque):
            return type(value)(map(self.to_host, value))
        if type(value) is dict:
            return {key: self.to_host(item) for key, item in value.items()}
        if not isinstance(value, DeviceArray):
            if isinstance(value, np.ndarray | bytearray):
                self.on_host.append(value)
            return value
        if id(value) not in self.pairs:
            if (copy := primitives.kept_values(value)) is None:
                instead = "NumPy computes this call, so give it `await x.numpy()` in place of x"
                copy = primitives.read(value, self.name, instead)
                self.has_read |= value.ndim > 0
            copy.flags.writeable = value.writeable
            self.pairs[id(value)] = value, copy, copy.tobytes()
        copy = self.pairs[id(value)][1]
        return copy[()] if primitives.is_scalar(value) else copy

    def write_back(self) -> None:
        for key, (array, copy, before) in self.pairs.items():
            if (now := copy.tobytes()) != before:
                primitives.assign(array, copy)
                self.pairs[key] = array, copy, now

    def to_gpu(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return getattr(value, "_make", type(value))(map(self.to_gpu, value))
        if type(value) is not np.ndarray or value.dtype.name not in NAMES:
            return value
        is_shared = any(value is x or np.may_share_memory(value, x) for x in self.on_host)
        if is_shared and value.flags.writeable:
            return value
        for array, copy, _ in self.pairs.values():
            if value is copy:
                return array
            is_alike = value.dtype == copy.dtype and array.strides == copy.strides
            if is_alike and np.may_share_memory(value, copy):
                offset = value.__array_interface__["data"][0] - copy.__array_interface__["data"][0]
                writeable = value.flags.writeable
                return primitives.strided(array, value.shape, value.strides, offset, writeable)
        return primitives.upload_and_keep(value)
