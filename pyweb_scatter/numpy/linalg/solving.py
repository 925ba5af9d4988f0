"""What follows from factorising each of a stack of small matrices. Larger ones are borrowed."""

from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from ... import primitives
from ...array import DeviceArray
from ...dtypes import DType
from ...planner.strategies.factoring import LARGEST_SIDE, factor, substitute


class SlogdetResult(NamedTuple):
    sign: DeviceArray
    logabsdet: DeviceArray


def solve(a: Any, b: Any) -> DeviceArray:
    a, b = _matrices(a), primitives.asarray(b)
    if b.ndim == 1:
        return solve(a, b[:, None])[..., 0]
    if not b.ndim or b.shape[-2] != a.shape[-1]:
        raise ValueError(f"b has shape {b.shape}; expected {a.shape[-1]} rows, as a has")
    dtype = _result_dtype(a, b)
    batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    factors, swaps = _factorised(a, dtype)
    shape = (*batch, *b.shape[-2:])
    if 0 in shape:
        x = primitives.full(shape, 0, dtype)
    else:
        operands = (
            primitives.broadcast_to(factors, (*batch, *a.shape[-2:])),
            primitives.broadcast_to(swaps, shape[:-1]),
            primitives.broadcast_to(primitives.asarray(b, factors.dtype), shape),
        )
        (x,) = primitives.launch(substitute, None, [(shape, factors.dtype)], *operands)
    return _checked(_diagonal(factors) != 0, primitives.asarray(x, dtype), "Singular matrix")


def inv(a: Any) -> DeviceArray:
    a = _matrices(a)
    rows, columns = _coordinates(a)
    return solve(a, primitives.cast(rows == columns, a.dtype))


def det(a: Any) -> DeviceArray:
    a = _matrices(a)
    sign, logarithm = _sign_and_logarithm(a)
    return primitives.asarray(sign * primitives.elementwise(np.exp, logarithm), _result_dtype(a))


def slogdet(a: Any) -> SlogdetResult:
    a = _matrices(a)
    (sign, logarithm), dtype = _sign_and_logarithm(a), _result_dtype(a)
    return SlogdetResult(
        primitives.asarray(sign, dtype), primitives.asarray(logarithm, np.finfo(dtype).dtype)
    )


def cholesky(a: Any, /, *, upper: bool = False) -> DeviceArray:
    """Without pivoting, a Hermitian matrix has the factors L and D L^H. This is L sqrt(D)."""
    a = _matrices(a)
    if upper:
        return primitives.copy(cholesky(a.mT).mT)
    dtype, (rows, columns) = _result_dtype(a), _coordinates(a)
    mirrored = primitives.where(rows == columns, a.real, a.mT.conj())
    factors, _ = _factorised(primitives.where(rows > columns, a, mirrored), dtype, pivots=False)
    squares = _diagonal(factors).real
    roots = primitives.elementwise(np.sqrt, squares)[..., None, :]
    lower = primitives.where(rows > columns, factors, rows == columns) * roots
    return _checked(
        squares > 0, primitives.asarray(lower, dtype), "Matrix is not positive definite"
    )


def _matrices(a: Any) -> DeviceArray:
    x = primitives.asarray(a)
    if x.ndim < 2 or x.shape[-1] != x.shape[-2]:
        raise LinAlgError(f"a has shape {x.shape}; expected square matrices in the last two axes")
    if x.shape[-1] > LARGEST_SIDE:
        raise NotImplementedError(f"matrices larger than {LARGEST_SIDE} x {LARGEST_SIDE}")
    return x


def _result_dtype(*arrays: DeviceArray) -> DType:
    if any(x.dtype == np.float16 for x in arrays):
        raise TypeError("array type float16 is unsupported in linalg")
    return np.result_type(*(x.dtype if x.dtype.kind in "fc" else np.float64 for x in arrays))


def _coordinates(a: DeviceArray) -> tuple[DeviceArray, DeviceArray]:
    return primitives.iota(a.shape[-2:], 0), primitives.iota(a.shape[-2:], 1)


def _diagonal(a: DeviceArray) -> DeviceArray:
    diagonal: DeviceArray = a.diagonal(0, -2, -1)
    return diagonal


def _factorised(a: DeviceArray, dtype: DType, pivots: bool = True) -> list[DeviceArray]:
    wide = np.promote_types(dtype, np.float64)
    results = [(a.shape, wide), (a.shape[:-1], np.dtype(np.int32))]
    if not a.size:
        return [primitives.full(shape, 0, own) for shape, own in results]
    return primitives.launch(factor, pivots, results, primitives.asarray(a, wide))


def _sign_and_logarithm(a: DeviceArray) -> tuple[DeviceArray, DeviceArray]:
    factors, swaps = _factorised(a, _result_dtype(a))
    diagonal, last = _diagonal(factors), (swaps.ndim - 1,)
    signs = primitives.elementwise(np.sign, diagonal)
    signs = primitives.where(swaps == primitives.iota(swaps.shape[-1:]), signs, -signs)
    sign = primitives.reduce("multiply", signs, last) + 0  # The sum has no negative zero.
    return sign, primitives.reduce("add", primitives.elementwise(np.log, abs(diagonal)), last)


def _checked(ok: DeviceArray, result: DeviceArray, message: str) -> DeviceArray:
    """Programs catch this error around the call itself, so it waits where Python can.

    The read is quiet, as the advice for a loop that keeps waiting would not apply.
    """
    if not primitives.can_wait():
        return primitives.require(ok, result, message, LinAlgError)
    if ok.size and not primitives.read(ok.all(), "linalg", quiet=True):
        raise LinAlgError(message)
    return result
