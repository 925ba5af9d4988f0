"""Element-wise functions that are no ufuncs."""

import operator
from typing import Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from ..primitives import asarray, elementwise
from .arguments import along, common_dtype, deliver, operand, parts_of, where_it_is
from .creation import zeros_like
from .positions import nonzero


def where(condition: Any, /, *choices: Any) -> Any:
    """`x` where `condition` is true, and else `y`. With neither, it is `nonzero`."""
    if not choices:
        return nonzero(condition)
    if len(choices) == 1:
        raise ValueError("either both or neither of x and y should be given")
    chosen = primitives.where(condition, *choices)
    return chosen if chosen.ndim else chosen[...]


def select(condlist: Any, choicelist: Any, default: Any = 0) -> DeviceArray:
    if len(condlist) != len(choicelist) or not len(condlist):
        raise ValueError("expected as many choices as conditions, and at least one")
    conditions, choices = list(map(asarray, condlist)), list(map(operand, [*choicelist, default]))
    if any(condition.dtype.kind != "b" for condition in conditions):
        raise TypeError("condlist has an entry that is not of dtype bool")
    result = asarray(choices[-1], common_dtype(*choices))
    for condition, choice in zip(conditions[::-1], choices[-2::-1], strict=True):
        result = primitives.where(condition, choice, result)
    return result


def clip(
    a: Any,
    a_min: Any = None,
    a_max: Any = None,
    out: Any = None,
    *,
    min: Any = None,
    max: Any = None,
) -> Any:
    """`minimum(maximum(a, a_min), a_max)`. Either bound may be None."""
    x, low, high = asarray(a), min if a_min is None else a_min, max if a_max is None else a_max
    if x.dtype.kind in "iu":  # A Python integer past the dtype's range cuts nothing off.
        limits = np.iinfo(x.dtype)
        low = None if type(low) is int and low <= limits.min else low
        high = None if type(high) is int and high >= limits.max else high
    bounds = {f: operand(b) for f, b in ((np.maximum, low), (np.minimum, high)) if b is not None}
    if not bounds:
        return deliver(primitives.copy(x), out)
    x = asarray(x, common_dtype(x, *bounds.values()))
    for ufunc, bound in bounds.items():
        x = elementwise(ufunc, x, bound)
    return deliver(x, out)


def round(a: Any, decimals: int = 0, out: Any = None) -> Any:
    return deliver(_rounded(asarray(a), operator.index(decimals)), out)


def _rounded(x: DeviceArray, decimals: int) -> DeviceArray:
    if x.dtype.kind == "c":
        return primitives.make_complex(*(_rounded(part, decimals) for part in parts_of(x)))
    if x.dtype.kind in "iu" and decimals >= 0:
        return primitives.cast(x, x.dtype)
    if not decimals:
        return elementwise(np.rint, x)
    if x.dtype.kind == "b" or abs(decimals) > 308:
        raise NotImplementedError
    scale = 10.0 ** abs(decimals)
    there, back = (np.multiply, np.divide) if decimals > 0 else (np.divide, np.multiply)
    rounded = elementwise(back, elementwise(np.rint, elementwise(there, x, scale)), scale)
    return rounded if rounded.dtype == x.dtype else primitives.cast(rounded, x.dtype)


around = round


def fix(x: Any) -> DeviceArray:
    return elementwise(np.trunc, x)


def nan_to_num(
    x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> DeviceArray:
    given = asarray(x)
    if given.dtype.kind == "c":
        parts = (nan_to_num(part, True, nan, posinf, neginf) for part in parts_of(given))
        result = primitives.make_complex(*parts)
    elif given.dtype.kind == "f":
        largest = np.finfo(given.dtype).max
        result = given
        for is_special, value in [
            (given != given, nan),
            (given == np.inf, largest if posinf is None else posinf),
            (given == -np.inf, -largest if neginf is None else neginf),
        ]:
            result = primitives.where(is_special, asarray(value, given.dtype), result)
    else:
        result = primitives.copy(given)
    if copy or not isinstance(x, DeviceArray | np.ndarray):
        return result if result.ndim else result[()]
    x[...] = result
    return x  # type: ignore[return-value]


def isclose(
    a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False
) -> DeviceArray:
    x, y = operand(a), operand(b)
    if isinstance(y, DeviceArray):
        y = asarray(y, np.result_type(y.dtype, 1.0))
    else:
        y = asarray(y, common_dtype(x, y, 1.0))
    is_near = (abs(x - y) <= operand(atol) + operand(rtol) * abs(y)) & elementwise(np.isfinite, y)
    result: DeviceArray = is_near | (x == y)
    return result | ((x != x) & (y != y)) if equal_nan else result


def isposinf(x: Any) -> DeviceArray:
    return elementwise(np.isinf, x) & ~elementwise(np.signbit, x)


def isneginf(x: Any) -> DeviceArray:
    return elementwise(np.isinf, x) & elementwise(np.signbit, x)


def real(val: Any) -> Any:
    return asarray(val).real


def imag(val: Any) -> Any:
    return asarray(val).imag


def angle(z: Any, deg: bool = False) -> DeviceArray:
    x = asarray(z)
    across, up = parts_of(x) if x.dtype.kind == "c" else (x, 0)
    radians = elementwise(np.arctan2, up, across)
    return radians * (180 / np.pi) if deg else radians


def isreal(x: Any) -> DeviceArray:
    return elementwise(np.equal, parts_of(asarray(x))[1], 0)


def iscomplex(x: Any) -> DeviceArray:
    return elementwise(np.not_equal, parts_of(asarray(x))[1], 0)


def sinc(x: Any) -> DeviceArray:
    turn = np.pi * asarray(x)
    return primitives.where(turn == 0, 1, elementwise(np.sin, turn) / turn)


def polyval(p: Any, x: Any) -> DeviceArray:
    if isinstance(x, np.poly1d):
        raise NotImplementedError
    points = asarray(x)
    total = zeros_like(points)
    for coefficient in where_it_is(p):
        total = total * points + coefficient
    return total


def packbits(a: Any, /, axis: int | None = None, bitorder: Any = "big") -> DeviceArray:
    x, axis = along(a, axis)
    np.packbits(np.zeros(1, x.dtype), bitorder=bitorder)  # NumPy checks them.
    *others, length = (lines := x.swapaxes(axis, -1)).shape
    bits = primitives.full((*others, length + -length % 8), 0, np.dtype(np.uint8))
    bits[..., :length] = lines != 0
    octets = bits.reshape(*others, bits.shape[-1] // 8, 8) << _shifts(bitorder)
    return primitives.copy(octets.sum(-1, np.uint8).swapaxes(axis, -1))


def unpackbits(a: Any, /, axis: int | None = None, *, bitorder: Any = "big") -> DeviceArray:
    x, axis = along(a, axis)
    np.unpackbits(np.zeros(1, x.dtype), bitorder=bitorder)  # NumPy checks them.
    *others, length = (lines := x.swapaxes(axis, -1)).shape
    bits = lines[..., None] >> _shifts(bitorder) & 1
    return primitives.copy(bits.reshape(*others, 8 * length).swapaxes(axis, -1))


def _shifts(bitorder: str) -> DeviceArray:
    places = asarray(primitives.iota((8,)), np.uint8)
    return places if bitorder[0] == "l" else 7 - places
