"""Element-wise steps, with NumPy's promotion."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from ..array import DeviceArray
from ..dtypes import supported
from ..planner.elementwise import supports
from ..runtime import session
from ..runtime.nodes import COMMON_SCALARS, Kind, constant_in, kind_of, scalar
from .checks import bounds, require
from .making import operand, snapshot
from .recording import BOOL, broadcast_shape, constant, record_elementwise
from .selections import Selection

PYTHON_SCALARS = frozenset([int, float, complex])
"""These take the dtype of the array that they meet."""
DIRECT = PYTHON_SCALARS | COMMON_SCALARS | {DeviceArray}
"""What `binary` takes."""

_COMPARISONS = (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal)
_NEGATIVE_POWER = "Integers to negative integer powers are not allowed."


def elementwise(ufunc: np.ufunc | str, *args: Any) -> DeviceArray:
    """A ufunc of one result. By name, also "frexp_mantissa", "frexp_exponent", "modf_fraction".

    Raises:
        NotImplementedError: If the GPU lacks the loop that NumPy would choose.
    """
    if len(args) == 1 and type(ufunc) is not str and type(x := args[0]) is DeviceArray:
        node = None if type(x._source) is Selection else x._value()
        if node and (node.shape or constant_in(node) is None):  # The short way.
            return DeviceArray(node.home.record(_kind(ufunc, node.dtype), node.shape, (node,)))
    elif type(ufunc) is str:
        if not hasattr(np, ufunc):
            x = operand(args[0])
            dtype = np.dtype(np.intc) if ufunc == "frexp_exponent" else x.dtype
            return record_elementwise(kind_of(ufunc, supported(dtype, ufunc), (x.dtype,)), x)
        return elementwise(getattr(np, ufunc), *args)
    args = tuple(
        [x if type(x) is DeviceArray or type(x) in PYTHON_SCALARS else operand(x) for x in args]
    )
    if ufunc is np.power:
        return _power(*args)
    return binary(ufunc, *args) if len(args) == 2 else _apply(ufunc, *args)


def binary(ufunc: Any, x: Any, y: Any) -> DeviceArray:
    """The short way through `_apply`, for two arrays or an array and a scalar."""
    try:
        if type(x) is not DeviceArray:
            if type(y) is not DeviceArray or type(y._source) is Selection:
                return _apply(ufunc, x, y)
            b = y._value()
            kind = _kind(ufunc, type(x), b.dtype)
            a, shape = scalar(x, kind.detail[0]), b.shape
        elif type(x._source) is Selection:
            return _apply(ufunc, x, y)
        elif type(y) is not DeviceArray:
            a = x._value()
            kind = _kind(ufunc, a.dtype, type(y))
            b, shape = scalar(y, kind.detail[1]), a.shape
        elif type(y._source) is Selection:
            return _apply(ufunc, x, y)
        else:
            a, b = x._value(), y._value("the other operand")
            kind = _kind(ufunc, a.dtype, b.dtype)
            shape = a.shape if a.shape == b.shape else broadcast_shape(a.shape, b.shape)
    except OverflowError:
        if ufunc not in _COMPARISONS:
            raise
        return _compare_out_of_range(ufunc, x, y)
    if not shape and constant_in(a) is not None and constant_in(b) is not None:
        return _apply(ufunc, x, y)
    return DeviceArray(session.active.record(kind, shape, (a, b)))  # type: ignore[union-attr]


def where(condition: Any, chosen: Any, other: Any) -> DeviceArray:
    a: Any = chosen if type(chosen) in PYTHON_SCALARS else operand(chosen)
    b: Any = other if type(other) in PYTHON_SCALARS else operand(other)
    kind = _kind_of_choice(getattr(a, "dtype", a.__class__), getattr(b, "dtype", b.__class__))
    dtype = kind.dtype
    return record_elementwise(kind, operand(condition, BOOL), operand(a, dtype), operand(b, dtype))


@lru_cache(512)
def _kind_of_choice(*given: Any) -> Kind:
    dtype = np.result_type(*[x() if isinstance(x, type) else x for x in given])
    return kind_of("where", supported(dtype, "the result"))


def make_complex(real: Any, imaginary: Any) -> DeviceArray:
    parts = [x if type(x) in PYTHON_SCALARS else operand(x) for x in (real, imaginary)]
    dtype = np.result_type(*[getattr(x, "dtype", x) for x in parts], np.complex64)
    args = (operand(x, np.finfo(dtype).dtype) for x in parts)
    return record_elementwise(kind_of("complex", dtype), *args)


def sort_key(x: DeviceArray) -> DeviceArray:
    """Unsigned integers in the order of `numpy.sort`, equal where it leaves the order open."""
    if x.dtype.kind == "c":
        raise NotImplementedError
    return record_elementwise(kind_of("sort_key", supported(np.dtype(f"u{x.itemsize}"), "x")), x)


def _find_kind(ufunc: np.ufunc, *given: Any) -> Kind:
    """Raises what NumPy would for these dtypes."""
    if all(isinstance(x, type) for x in given):  # With no array to adapt to, they have defaults.
        given = tuple(map(np.dtype, given))
    given = tuple(np.dtype(x) if x in COMMON_SCALARS else x for x in given)
    *dtypes, result = (supported(x, "the loop") for x in ufunc.resolve_dtypes((*given, None)))
    if not supports(ufunc.__name__, tuple(dtypes)):
        raise NotImplementedError
    return kind_of(ufunc.__name__, result, tuple(dtypes))


_kind: Callable[..., Kind] = lru_cache(4096)(_find_kind)


def _apply(ufunc: Any, *args: Any) -> DeviceArray:
    """`args` are arrays and scalars."""
    if (known := _constants(args)) is not None:
        with np.errstate(all="ignore"):
            return operand(ufunc(*known))
    kind = _kind(ufunc, *[x.dtype if type(x) is DeviceArray else type(x) for x in args])
    pairs = zip(args, kind.detail, strict=True)
    return record_elementwise(
        kind, *[x if type(x) is DeviceArray else constant(x, d) for x, d in pairs]
    )


def _constants(args: tuple[Any, ...]) -> list[Any] | None:
    """If all are scalars from the host, such as those of `np.sqrt(2)`: their values."""
    values = []
    for x in args:
        if type(x) is DeviceArray and (x.ndim or (x := constant_in(x._value())) is None):
            return None
        values.append(x)
    return values


def _power(base: Any, exponent: Any) -> DeviceArray:
    if _constants((base, exponent)):
        return _apply(np.power, base, exponent)
    dtype = _kind(np.power, *[getattr(x, "dtype", type(x)) for x in (base, exponent)]).dtype
    if known := _constants((exponent,)):  # The general power is a long series.
        x, (power,) = operand(base, dtype), known
        if power in (2, 3, 4):
            square = _apply(np.square, x)
            return (
                square if power == 2 else binary(np.multiply, square, x if power == 3 else square)
            )
        if power == 1:
            return snapshot(x)
        if dtype.kind == "f" and power in (0.5, -1):
            return _apply(np.sqrt if power == 0.5 else np.reciprocal, x)
    if dtype.kind == "i" and bounds(operand(exponent, dtype))[0] < 0:
        exponent = require(binary(np.greater_equal, exponent, 0), exponent, _NEGATIVE_POWER)
    return binary(np.power, base, exponent)


def _compare_out_of_range(ufunc: np.ufunc, *args: Any) -> DeviceArray:
    """An integer that the other side's dtype cannot hold compares alike with all its elements."""
    answer = ufunc(*(np.zeros((), x.dtype) if type(x) is DeviceArray else x for x in args))
    array = next(x for x in args if type(x) is DeviceArray)
    return binary(np.equal if answer else np.not_equal, array, array)
