"""The table of element-wise operations and casts, as WGSL expressions over the number library.

A value is held in a register of one of three types:

    u32     bool as 0 or 1; integers of up to 32 bits, sign- or zero-extended; float16 and float32
            as their bits
    vec2u   64-bit integers and float64, low word first; complex64 as real, imaginary
    vec4u   complex128

An argument must be a name, or as cheap as one, since an expression may repeat it.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..dtypes import DType
from .library import inlined_operators


class Operation(NamedTuple):
    """An expression in {a} and {b} for each family of dtypes; empty where there is none.

    {T} is the type in which the library computes: int32, uint32, int64, uint64, float32, float64,
    complex64 or complex128. Narrower values are widened to it, and the result is narrowed again.
    """

    word: str = ""
    """For integers of up to 32 bits."""
    long: str = ""
    """For 64-bit integers."""
    floating: str = ""
    complex: str = ""
    boolean: str = ""
    """For bool, where `word` would be wrong."""
    is_test: bool = False
    """Whether the expression is a WGSL bool, and the result NumPy's."""


def _call(function: str, arguments: str = "{a}, {b}") -> str:
    return f"{{T}}_{function}({arguments})"


def _of_reals(expression: str, is_test: bool = False) -> Operation:
    return Operation(expression, expression, expression, is_test=is_test)


def _of_integers(expression: str) -> Operation:
    return Operation(expression, expression)


def _of_floats(function: str, for_integers: str = "", is_test: bool = False) -> Operation:
    return Operation(for_integers, for_integers, _call(function, "{a}"), is_test=is_test)


def _comparison(integers: str, floats: str) -> Operation:
    return Operation(integers, integers, floats, is_test=True)


def _logical(expression: str) -> Operation:
    """From an expression in {x} and {y}, which say whether {a} and {b} are zero."""
    word, long, floating = (
        expression.format(x=is_zero.replace("#", "{a}"), y=is_zero.replace("#", "{b}"))
        for is_zero in ("(# == 0u)", "is_zero64(#)", "{T}_is_zero(#)")
    )
    return Operation(word, long, floating, is_test=True)


_ADD, _SUBTRACT, _NEGATIVE = _call("add"), _call("subtract"), _call("negative", "{a}")
_LESS, _GREATER = _call("less"), _call("less", "{b}, {a}")
_LESSER, _LARGER = f"select({{a}}, {{b}}, {_GREATER})", f"select({{a}}, {{b}}, {_LESS})"

OPERATIONS = {
    "add": Operation("{a} + {b}", "add64({a}, {b})", _ADD, _ADD, boolean="{a} | {b}"),
    "subtract": Operation("{a} - {b}", "subtract64({a}, {b})", _SUBTRACT, _SUBTRACT),
    "multiply": Operation("{a} * {b}", "multiply64({a}, {b})", _call("multiply")),
    "square": Operation("{a} * {a}", "multiply64({a}, {a})", _call("multiply", "{a}, {a}")),
    "divide": Operation(floating=_call("divide")),
    "floor_divide": _of_reals(_call("floor_divide")),
    "remainder": _of_reals(_call("remainder")),
    "reciprocal": _of_reals(_call("reciprocal", "{a}")),
    "power": Operation("power32({a}, {b})", "power64({a}, {b})", _call("power")),
    "negative": Operation("0u - {a}", "negate64({a})", _NEGATIVE, _NEGATIVE),
    "positive": Operation("{a}", "{a}", "{a}", "{a}"),
    "absolute": _of_reals(_call("absolute", "{a}")),
    "sign": _of_reals(_call("sign", "{a}")),
    "minimum": Operation(_LESSER, _LESSER, _call("minimum")),
    "maximum": Operation(_LARGER, _LARGER, _call("maximum")),
    "sqrt": _of_floats("sqrt"),
    "exp": _of_floats("exp"),
    "log": _of_floats("log"),
    "sin": _of_floats("sin"),
    "cos": _of_floats("cos"),
    "tanh": _of_floats("tanh"),
    "floor": _of_floats("floor", for_integers="{a}"),
    "ceil": _of_floats("ceil", for_integers="{a}"),
    "trunc": _of_floats("trunc", for_integers="{a}"),
    "rint": _of_floats("rint", for_integers="{a}"),
    "isnan": _of_floats("isnan", for_integers="false", is_test=True),
    "isinf": _of_floats("isinf", for_integers="false", is_test=True),
    "isfinite": _of_floats("isfinite", for_integers="true", is_test=True),
    "equal": Operation("{a} == {b}", "equal64({a}, {b})", _call("equal"), is_test=True),
    "not_equal": Operation("{a} != {b}", "!equal64({a}, {b})", "!" + _call("equal"), is_test=True),
    "less": _comparison(_LESS, _LESS),
    "greater": _comparison(_GREATER, _GREATER),
    "less_equal": _comparison("!" + _GREATER, _call("less_equal")),
    "greater_equal": _comparison("!" + _LESS, _call("less_equal", "{b}, {a}")),
    "logical_and": _logical("!any(vec2({x}, {y}))"),
    "logical_or": _logical("!all(vec2({x}, {y}))"),
    "logical_xor": _logical("{x} != {y}"),
    "logical_not": _logical("{x}"),
    "bitwise_and": _of_integers("{a} & {b}"),
    "bitwise_or": _of_integers("{a} | {b}"),
    "bitwise_xor": _of_integers("{a} ^ {b}"),
    "invert": _of_integers("~{a}")._replace(boolean="{a} ^ 1u"),
    "left_shift": Operation("left_shift32({a}, {b})", "left_shift64({a}, {b})"),
    "right_shift": _of_integers(_call("right_shift")),
}
"""By the name of NumPy's ufunc."""

_FAMILY = {"b": "uint", "u": "uint", "i": "int", "f": "float", "c": "complex"}
_UINT64 = np.dtype(np.uint64)

# The casts between the library's types that need not go through a Real.
_DIRECT_CASTS = {
    ("int32", "float32"), ("uint32", "float32"), ("int32", "float64"), ("uint32", "float64"),
    ("float32", "int32"), ("float32", "uint32"), ("float32", "float64"),
}  # fmt: skip


def _computed_as(dtype: DType) -> str:
    return f"{_FAMILY[dtype.kind]}{max(8 * dtype.itemsize, 32)}"


def _widened(dtype: DType, value: str) -> str:
    return f"float16_to_float32({value})" if dtype == np.float16 else value


def _narrowed(dtype: DType, value: str) -> str:
    bits = 8 * dtype.itemsize
    if bits >= 32 or dtype.kind == "b":
        return value
    if dtype.kind == "f":
        return f"float32_to_float16({value})"
    if dtype.kind == "i":
        return f"sign_extend({value}, {bits}u)"
    return f"({value} & {2**bits - 1:#x}u)"


def _expression_for(operation: Operation, dtype: DType) -> str:
    if dtype.kind in "fc":
        return operation.floating if dtype.kind == "f" else operation.complex
    if dtype.kind == "b" and operation.boolean:
        return operation.boolean
    return operation.long if dtype.itemsize == 8 else operation.word


def supports(name: str, dtypes: tuple[DType, ...]) -> bool:
    """Whether the GPU has this loop of this ufunc."""
    return name in OPERATIONS and all(_expression_for(OPERATIONS[name], dtype) for dtype in dtypes)


def wgsl_of(name: str, dtypes: tuple[DType, ...], arguments: Sequence[str]) -> str:
    """The result of a ufunc, for arguments that have the dtypes of one of its loops."""
    operation, dtype = OPERATIONS[name], dtypes[0]
    if dtype != dtypes[-1]:
        return _mixed_comparison(name, dtypes, arguments)
    a, b = _widened(dtype, arguments[0]), _widened(dtype, arguments[-1])
    result = _expression_for(operation, dtype).format(a=a, b=b, T=_computed_as(dtype))
    return f"u32({result})" if operation.is_test else _narrowed(dtype, f"({result})")


def _mixed_comparison(name: str, dtypes: tuple[DType, ...], arguments: Sequence[str]) -> str:
    """Compares an int64 with a uint64: as unsigned numbers, unless the int64 is negative."""
    signed = 0 if dtypes[0].kind == "i" else 1
    if_negative = getattr(np, name)(*((-1, 0), (0, -1))[signed])
    otherwise = wgsl_of(name, (_UINT64, _UINT64), arguments)
    return f"select({otherwise}, {int(if_negative)}u, {arguments[signed]}.y >= SIGN32)"


def wgsl_of_cast(given: DType, wanted: DType, argument: str) -> str:
    """What `astype` gives under Pyodide."""
    if given == wanted:
        return argument
    if wanted.kind == "b":
        if given.kind == "c":
            return f"u32(!{given.name}_is_zero({argument}))"
        return f"({wgsl_of('logical_not', (given,), [argument])} ^ 1u)"
    if "c" in (given.kind, wanted.kind):
        return _complex_cast(given, wanted, argument)

    source, target, value = _computed_as(given), _computed_as(wanted), _widened(given, argument)
    if "f" not in (given.kind, wanted.kind):
        if wanted.itemsize == 8 > given.itemsize:
            return f"vec2u({value}, {f'sign_mask({value})' if given.kind == 'i' else '0u'})"
        return _narrowed(wanted, f"{value}.x" if given.itemsize == 8 > wanted.itemsize else value)
    if source == target:
        return _narrowed(wanted, value)
    if (source, target) in _DIRECT_CASTS:
        return _narrowed(wanted, f"{source}_to_{target}({value})")
    if wanted == np.float16:  # Through float32, it would round twice.
        return f"real_to_float16(real_from_{source}({value}))"
    return _narrowed(wanted, f"real_to_{target}(real_from_{source}({value}))")


def _complex_cast(given: DType, wanted: DType, argument: str) -> str:
    parts = [argument]
    if given.kind == "c":
        fields = ("x", "y") if given.itemsize == 8 else ("xy", "zw")
        given, parts = np.finfo(given).dtype, [f"{argument}.{field}" for field in fields]
    if wanted.kind != "c":
        return wgsl_of_cast(given, wanted, parts[0])
    register, zero = ("vec2u", "0u") if wanted.itemsize == 8 else ("vec4u", "vec2u()")
    real, imaginary, *_ = *(wgsl_of_cast(given, np.finfo(wanted).dtype, x) for x in parts), zero
    return f"{register}({real}, {imaginary})"


def wgsl_of_sort_key(dtype: DType, argument: str) -> str:
    """An unsigned integer of the dtype's width that is in `np.sort`'s order.

    Every NaN has the largest key, and both zeros have the same one.
    """
    bits = 8 * dtype.itemsize
    if dtype.kind == "c":
        raise TypeError(f"cannot sort dtype {dtype}; expected a real dtype")
    if dtype.kind == "f":
        return f"{dtype.name}_sort_key({argument})"
    if dtype.kind == "i":
        return f"({argument} ^ SIGN64)" if bits == 64 else f"({argument} + {2 ** (bits - 1):#x}u)"
    return argument


def _cost(wgsl: str) -> int:
    """About half of the library's operators fold into others, or lie on paths seldom taken."""
    return max(1, inlined_operators(wgsl) // 2)


@cache
def cost_of(name: str, dtypes: tuple[DType, ...]) -> int:
    """A rough count of an operation's instructions. An int32 or float32 add is 1."""
    return _cost(wgsl_of(name, dtypes, "ab"[: len(dtypes)]))


@cache
def cost_of_cast(given: DType, wanted: DType) -> int:
    """A rough count of a cast's instructions."""
    return _cost(wgsl_of_cast(given, wanted, "a"))
