"""Python's operators, and the ufuncs behind them."""

from collections.abc import Callable
from functools import lru_cache
from inspect import isawaitable
from typing import Any, Self

import numpy as np

from ..dtypes import DType
from ..errors import NEGATIVE_POWER, found_on_gpu
from ..planner.strategies.mapping import Combination
from ..runtime.arithmetic import Loop, apply, cast, loop_for
from ..runtime.lookups import unless
from ..runtime.operands import Holder, host_array
from ..runtime.running import assign
from ..runtime.values import Operand, constant
from .base import operand_of
from .shapes import Shapes

PYTHON_SCALARS = (int, float, complex)
"""These take the dtype of the array that they meet."""


def argument_of(value: Any, name: str = "the other operand") -> Operand | complex:
    if isinstance(value, Holder):
        return value._usable(name)
    return value if type(value) in PYTHON_SCALARS else operand_of(value, name)


def run_ufunc(ufunc: np.ufunc, *arguments: Operand | complex) -> Operand:
    return _power(*arguments) if ufunc is np.power else apply(ufunc, *arguments)


def check_output(result: Operand, out: Operand, name: str) -> None:
    """Raises what NumPy would, if a ufunc's result does not cast to the dtype of its `out`."""
    given, wanted = result.form.dtype, out.form.dtype
    if not np.can_cast(given, wanted, "same_kind"):
        try:
            np.add.resolve_dtypes((given, given, wanted))
        except TypeError as error:
            error.add_note(f"It is the result of {name} that does not cast.")
            raise


def _power(base: Operand | complex, exponent: Operand | complex) -> Operand:
    _, (dtype, _), result, _ = loop_for(np.power, base, exponent)
    if isinstance(base, Operand) and not isinstance(exponent, Operand):
        # The general power is a long series.
        if exponent in (2, 3, 4):
            square = apply(np.square, cast(base, dtype))
            if exponent == 2:
                return square
            return apply(np.multiply, square, cast(base, dtype) if exponent == 3 else square)
        if dtype.kind == "f" and exponent in (0.5, -1):
            return apply(np.sqrt if exponent == 0.5 else np.reciprocal, cast(base, dtype))
    if dtype.kind == "i" and result.size:
        known = host_array(exponent) if isinstance(exponent, Operand) else exponent
        if known is not None and np.min(known) < 0:
            raise found_on_gpu(-1, NEGATIVE_POWER, 1)
        if known is None and isinstance(exponent, Operand) and exponent.form.dtype.kind == "i":
            exponent = unless(apply(np.less, exponent, 0), NEGATIVE_POWER, exponent)
    return apply(np.power, base, exponent)


@lru_cache(1024)
def _combination(ufunc: np.ufunc, loop: Loop, dtype: DType) -> Combination:
    ufunc.resolve_dtypes((*loop.dtypes, dtype))  # Raises if the result does not cast.
    return Combination(loop.name, (*loop.dtypes, loop.result.dtype), dtype)


def _is_foreign(value: Any) -> bool:
    """Whether `value` is no kind of array or number, so that its own operator should be tried."""
    known = isinstance(value, (Holder, int, float, complex, list, tuple, range))
    return not (known or hasattr(value, "__array__") or isawaitable(value))


def _binary(ufunc: np.ufunc, reflected: bool = False) -> Callable[[Any, Any], Any]:
    run = run_ufunc if ufunc is np.power else apply

    def method(self: "Operators", other: Any) -> Any:
        if type(other) not in PYTHON_SCALARS:
            if isinstance(other, Holder):
                other = other._usable("the other operand")
            elif _is_foreign(other):
                return NotImplemented
            else:
                other = operand_of(other, "the other operand")
        x = self._usable()
        return type(self)(run(ufunc, other, x) if reflected else run(ufunc, x, other))

    return method


def _in_place(ufunc: np.ufunc) -> Callable[[Any, Any], Any]:
    def method(self: "Operators", other: Any) -> Any:
        if _is_foreign(other) or (self._role == "result" and not self.shape):
            return NotImplemented  # Python goes on to the plain operator.
        x, value = self._writable(), argument_of(other)
        if ufunc is np.power:
            return self._take_result(_power(x, value), "**")
        loop = loop_for(ufunc, x, value)
        if not isinstance(value, Operand):
            value = constant(value, loop.dtypes[1])
        assign(x, value, _combination(ufunc, loop, x.form.dtype))
        return self

    return method


def _family(ufunc: np.ufunc) -> tuple[Callable[[Any, Any], Any], ...]:
    return _binary(ufunc), _binary(ufunc, reflected=True), _in_place(ufunc)


def _unary(ufunc: np.ufunc) -> Callable[[Any], Any]:
    return lambda self: type(self)(apply(ufunc, self._usable()))


class Operators(Shapes):
    __slots__ = ()

    __add__, __radd__, __iadd__ = _family(np.add)
    __sub__, __rsub__, __isub__ = _family(np.subtract)
    __mul__, __rmul__, __imul__ = _family(np.multiply)
    __truediv__, __rtruediv__, __itruediv__ = _family(np.divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _family(np.floor_divide)
    __mod__, __rmod__, __imod__ = _family(np.remainder)
    _pow, __rpow__, __ipow__ = _family(np.power)
    __lshift__, __rlshift__, __ilshift__ = _family(np.left_shift)
    __rshift__, __rrshift__, __irshift__ = _family(np.right_shift)
    __and__, __rand__, __iand__ = _family(np.bitwise_and)
    __or__, __ror__, __ior__ = _family(np.bitwise_or)
    __xor__, __rxor__, __ixor__ = _family(np.bitwise_xor)

    __eq__ = _binary(np.equal)
    __ne__ = _binary(np.not_equal)
    __lt__ = _binary(np.less)
    __le__ = _binary(np.less_equal)
    __gt__ = _binary(np.greater)
    __ge__ = _binary(np.greater_equal)
    __hash__ = object.__hash__

    __neg__ = _unary(np.negative)
    __pos__ = _unary(np.positive)
    __abs__ = _unary(np.absolute)
    __invert__ = _unary(np.invert)

    def __pow__(self, exponent: Any) -> Any:
        if self.dtype.kind == "b" and type(exponent) is int and exponent == 2:
            return type(self)(apply(np.square, self._usable()))  # int8, unlike `power`'s result.
        return self._pow(exponent)

    def __divmod__(self, other: Any) -> tuple[Self, Self]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Self, Self]:
        return other // self, other % self

    def clip(self, min: Any = None, max: Any = None) -> Self:
        """`minimum(maximum(array, min), max)`. Either bound may be None."""
        bounds = {np.maximum: min, np.minimum: max}
        if self.dtype.kind in "iu":  # A Python integer past the dtype's range cuts nothing off.
            limits = np.iinfo(self.dtype)
            bounds[np.maximum] = None if type(min) is int and min <= limits.min else min
            bounds[np.minimum] = None if type(max) is int and max >= limits.max else max
        given = {f: argument_of(x, "a bound") for f, x in bounds.items() if x is not None}
        if not given:
            return self.astype(self.dtype)
        kinds = (x.form.dtype if isinstance(x, Operand) else x for x in given.values())
        result = cast(self._usable(), np.result_type(self.dtype, *kinds))
        for ufunc, bound in given.items():
            result = apply(ufunc, result, bound)
        return type(self)(result)

    def _take_result(self, result: Operand, name: str, mask: Operand | None = None) -> Self:
        """Becomes the `out` of a ufunc, where `mask` is true."""
        out = self._writable("out")
        check_output(result, out, name)
        assign(out, cast(result, out.form.dtype), mask=mask)
        return self
