"""How kernels hold values, and WGSL for one step on them.

A value is a u32, a vec2u or a vec4u by its size, with narrow integers extended to 32 bits.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..dtypes import DType
from . import elementwise

_TYPES = {8: "vec2u", 16: "vec4u"}


def type_of(nbytes: int) -> str:
    """The WGSL type that holds that many bytes."""
    return _TYPES.get(nbytes, "u32")


def words_of(value: Any, dtype: DType) -> list[int]:
    """A scalar as kernels hold it, converted as in NumPy's arithmetic."""
    with np.errstate(all="ignore"):
        array = np.asarray(value, dtype).reshape(1)
    if dtype.itemsize < 4:
        array = (array.view(np.uint16) if dtype.kind == "f" else array).astype(np.int32)
    words: list[int] = array.view(np.uint32).tolist()
    return words


def identity_of(operation: str, dtype: DType) -> Any:
    """The value that leaves a reduction as it is."""
    if operation in ("fmin", "fmax") and dtype.kind == "f":
        return np.nan
    if operation in ("minimum", "fmin", "bitwise_and") and dtype.kind == "b":
        return True
    if operation in ("minimum", "fmin"):
        return np.inf if dtype.kind == "f" else np.iinfo(dtype).max
    if operation in ("maximum", "fmax") and dtype.kind != "b":
        return -np.inf if dtype.kind == "f" else np.iinfo(dtype).min
    return ~np.zeros((), dtype) if operation == "bitwise_and" else operation == "multiply"


def wgsl_of_identity(operation: str, dtype: DType) -> str:
    if operation == "least":
        return f"~{type_of(dtype.itemsize)}()"
    return wgsl_of_constant(identity_of(operation, dtype), dtype)


def wgsl_of_constant(value: Any, dtype: DType) -> str:
    words = words_of(value, dtype)
    return f"{type_of(dtype.itemsize)}({', '.join(f'{word:#x}u' for word in words)})"


def wgsl_of_combination(operation: str, dtype: DType, a: str, b: str) -> str:
    if operation == "least":
        return f"least_ranked{8 * dtype.itemsize}({a}, {b})"
    return elementwise.wgsl_of(operation, (dtype, dtype), (a, b))


def wgsl_of_step(op: str, dtypes: Sequence[DType], result: DType, arguments: list[str]) -> str:
    """An element-wise op of expression.py, for arguments of those `dtypes`."""
    match op, arguments:
        case "cast", [x]:
            return elementwise.wgsl_of_cast(dtypes[0], result, x)
        case "where", [condition, chosen, other]:
            return f"select({other}, {chosen}, {condition} != 0u)"
        case "sort_key", [x]:
            return elementwise.wgsl_of_sort_key(dtypes[0], x)
        case "real" | "imag", [x]:
            return lane_of(x, int(op == "imag"), 2, result.itemsize)
        case "complex", [real, imag]:
            return f"{type_of(result.itemsize)}({real}, {imag})"
        case "ranked", [key, position]:
            wide = result.itemsize == 16
            return f"vec4u({position}, {key}, 0u)" if wide else f"vec2u({position}, {key})"
        case "rank", [x]:
            return f"{x}.x"
    return elementwise.wgsl_of(op, tuple(dtypes), arguments)


def cost_of_step(op: str, given: Sequence[DType], result: DType, detail: Any) -> int:
    """Roughly, the instructions that one op takes for an element."""
    if op == "cast":
        return elementwise.cost_of_cast(given[0], result)
    if op in elementwise.OPERATIONS:
        casts = (
            elementwise.cost_of_cast(*pair)
            for pair in zip(given, detail, strict=True)
            if pair[0] != pair[1]
        )
        return elementwise.cost_of(op, detail) + sum(casts)
    if op in ("fold", "reduce"):
        return 2 if result.itemsize == 4 else elementwise.cost_of("add", (np.dtype(float),) * 2)
    return 0 if op in ("scalar", "view") else 1


def lane_of(run: str, lane: int, lanes: int, size: int) -> str:
    """The stored bits of one of a run's elements, each of `size` bytes."""
    if lanes == 1:
        return run
    if size == 8:
        return f"{run}.{('xy', 'zw')[lane]}"
    word = f"{run}.{'xyzw'[lane * size // 4]}" if lanes * size > 4 else run
    return word if size == 4 else f"extractBits({word}, {8 * lane * size % 32}u, {8 * size}u)"


def extended(bits: str, dtype: DType) -> str:
    """Stored bits as a value."""
    if dtype.kind == "b":
        return f"min({bits}, 1u)"
    if dtype.kind == "i" and dtype.itemsize < 4:
        return f"u32(extractBits(i32({bits}), 0u, {8 * dtype.itemsize}u))"
    return bits


def packed(values: list[str], size: int) -> str:
    """Values of `size` bytes each, as they are stored one after another."""
    nbytes, bits = size * len(values), 8 * size
    if bits < 32:
        per_word = 32 // bits
        fields = [
            f"(({value} & {2**bits - 1}u) << {lane % per_word * bits}u)"
            for lane, value in enumerate(values)
        ]
        values = [" | ".join(fields[k : k + per_word]) for k in range(0, len(fields), per_word)]
    return values[0] if len(values) == 1 else f"{type_of(nbytes)}({', '.join(values)})"
