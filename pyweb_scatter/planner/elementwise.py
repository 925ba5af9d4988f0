"""Element-wise operations and casts, as WGSL expressions over the number library.

A value is held in a register of one of three types:

    u32     bool as 0 or 1; integers of up to 32 bits, sign- or zero-extended; float16 and float32
            as their bits
    vec2u   64-bit integers and float64, low word first; complex64 as real, imaginary
    vec4u   complex128

An argument must be a name, or as cheap as one, since an expression may repeat it.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..dtypes import DType
from .library import inlined_operators
from .operations import OPERATIONS as OPERATIONS
from .operations import Operation

_FAMILY = {"b": "uint", "u": "uint", "i": "int", "f": "float", "c": "complex"}
_UINT64 = np.dtype(np.uint64)

# The casts between the library's types that need not go through a Real.
_DIRECT_CASTS = {
    ("int32", "float32"), ("uint32", "float32"), ("int32", "float64"), ("uint32", "float64"),
    ("float32", "int32"), ("float32", "uint32"), ("float32", "float64"),
    ("float64", "int32"), ("float64", "float32"),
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
    return name in OPERATIONS and bool(_expression_for(OPERATIONS[name], dtypes[0]))


def wgsl_of(name: str, dtypes: tuple[DType, ...], arguments: Sequence[str]) -> str:
    """The result of a ufunc, for arguments that have the dtypes of one of its loops."""
    operation, dtype = OPERATIONS[name], dtypes[0]
    if dtype != dtypes[-1] and dtype.kind in "iu":
        return _mixed_comparison(name, dtypes, arguments)
    if dtype == np.float16 and operation.half:
        return operation.half.format(a=arguments[0], b=arguments[-1])
    a, b = _widened(dtype, arguments[0]), _widened(dtypes[-1], arguments[-1])
    if name == "ldexp" and dtypes[1].itemsize == 8:
        b = f"int64_saturate({b})"
    result = _expression_for(operation, dtype).format(a=a, b=b, T=_computed_as(dtype))
    return f"u32({result})" if operation.gives_word else _narrowed(dtype, f"({result})")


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
    if wanted == np.float16 and given.itemsize == 8:  # Through float32, it would round twice.
        return f"real_to_float16(real_from_{source}({value}))"
    if (source, target) in _DIRECT_CASTS:
        return _narrowed(wanted, f"{source}_to_{target}({value})")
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
