"""Gives DeviceArray Python's operators."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from inspect import isawaitable
from numbers import Number
from typing import Any

import numpy as np

from ..array import DeviceArray
from ..dtypes import DType
from ..runtime.nodes import Node
from ..runtime.views import View
from .arithmetic import DIRECT, binary, elementwise, where
from .indexing import getitem, setitem
from .ownership import is_scalar
from .writing import assign, overwritten

_Operator = Callable[[DeviceArray, Any], Any]

_ARITHMETIC = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.divide,
    "floordiv": np.floor_divide, "mod": np.remainder, "pow": np.power,
    "lshift": np.left_shift, "rshift": np.right_shift,
    "and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor,
}  # fmt: skip
_COMPARISONS = {
    "lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal,
    "eq": np.equal, "ne": np.not_equal,
}  # fmt: skip
_UNARY = {"neg": np.negative, "pos": np.positive, "abs": np.absolute, "invert": np.invert}


def _operator(ufunc: np.ufunc, reflected: bool = False) -> _Operator:
    apply = elementwise if ufunc is np.power else binary

    def method(self: DeviceArray, other: Any) -> Any:
        if type(other) in DIRECT:
            try:
                return apply(ufunc, other, self) if reflected else apply(ufunc, self, other)
            except NotImplementedError:
                pass
        return _by_numpy(ufunc, other, *((other, self) if reflected else (self, other)))

    return method


def _in_place(ufunc: np.ufunc) -> _Operator:
    forward = _operator(ufunc)

    def method(self: DeviceArray, other: Any) -> Any:
        if self._node and not self._node.shape:
            return NotImplemented  # A scalar. Python goes on to the plain operator.
        if (result := forward(self, other)) is NotImplemented:
            return result
        new, old = result._node, self._node or self._source
        is_alike = new and type(old) in (Node, View) and new.shape == old.shape
        if not (new and is_alike and new.dtype is old.dtype):
            _check_output(result.dtype, self.dtype)
            if result.ndim != self.ndim:
                raise ValueError(f"the result has shape {result.shape}; expected {self.shape}")
            assign(self, result)
        elif type(old) is Node:
            self._node = overwritten(old, new)
        else:
            self._view("the destination", writes=True).write(new)
        return self

    return method


def _by_numpy(ufunc: np.ufunc, other: Any, *args: Any) -> Any:
    """NumPy's ufunc hands the call to numpy/ufuncs.py, which takes arguments of any kind."""
    if isinstance(other, (np.number, np.bool_, bool)):
        try:
            return elementwise(ufunc, *args)
        except (NotImplementedError, TypeError):  # A timedelta64 is a number too.
            pass
    if ufunc is np.multiply and isinstance(other, np.matrix):
        return np.dot(*args)
    if ufunc in (np.equal, np.not_equal) and (other is None or isinstance(other, str | bytes)):
        answer = ufunc is np.not_equal  # No number equals these.
        return where(args[0], answer, answer)
    if ufunc is np.multiply and isinstance(other, list | tuple) and any(map(_is_count, args)):
        return NotImplemented  # Python repeats the sequence, as it does for NumPy's integers.
    is_built_in = isinstance(other, Number | Sequence) and not isinstance(other, str | bytes)
    is_known = is_built_in or hasattr(other, "__array__") or isawaitable(other)
    return ufunc(*args) if is_known and not _takes_over(other) else NotImplemented


def _takes_over(other: Any) -> bool:
    """Whether its class asks that its own operators be used, in either of NumPy's two ways."""
    if hasattr(other, "__array_ufunc__"):
        return other.__array_ufunc__ is None
    return bool(getattr(other, "__array_priority__", 0) > 0)


def _is_count(x: Any) -> bool:
    return is_scalar(x) and x.dtype.kind in "iu"


@lru_cache(256)
def _check_output(given: DType, wanted: DType) -> None:
    """Raises what NumPy would, if a result does not cast to the dtype of its `out`."""
    np.maximum.resolve_dtypes((given, given, wanted))


def _power(self: DeviceArray, exponent: Any) -> Any:
    if type(exponent) is int and exponent == 2:
        return elementwise(np.square, self)  # As in NumPy. Of bools it is int8, unlike `power`.
    return _general_power(self, exponent)


def _unary(ufunc: np.ufunc) -> Callable[[DeviceArray], DeviceArray]:
    return lambda self: elementwise(ufunc, self)


_general_power = _operator(np.power)
_OPERATORS: dict[str, Callable[..., Any]] = {
    **{name: _operator(ufunc) for name, ufunc in (_ARITHMETIC | _COMPARISONS).items()},
    **{f"r{name}": _operator(ufunc, reflected=True) for name, ufunc in _ARITHMETIC.items()},
    **{f"i{name}": _in_place(ufunc) for name, ufunc in _ARITHMETIC.items()},
    **{name: _unary(ufunc) for name, ufunc in _UNARY.items()},
    "pow": _power,
    "divmod": lambda self, other: (self // other, self % other),
    "rdivmod": lambda self, other: (other // self, other % self),
    "getitem": getitem,
    "setitem": setitem,
}
for _name, _method in _OPERATORS.items():
    setattr(DeviceArray, f"__{_name}__", _method)
