"""Products of vectors, matrices and tensors."""

from math import prod
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .. import primitives
from ..array import DeviceArray
from ..dtypes import Shape
from .arguments import deliver, flattened
from .shapes import diagonal, moveaxis


def sum_of_products(a: DeviceArray, b: DeviceArray, axes: Shape) -> DeviceArray:
    """`(a * b).sum(axes)` in the products' dtype, as one kernel. Sums of bools are `any`."""
    products = primitives.elementwise(np.multiply, a, b)
    if products.dtype == np.float16:  # NumPy rounds to float16 only at the end.
        wide = primitives.cast(a, np.dtype(np.float32))
        return primitives.cast(sum_of_products(wide, b, axes), products.dtype)
    return primitives.reduce("add", products, axes)


def matmul(x1: Any, x2: Any, /, out: Any = None, *, dtype: Any = None) -> Any:
    a, b = primitives.asarray(x1, dtype), primitives.asarray(x2, dtype)
    if a.ndim == b.ndim == 1 and primitives.have_one_shape(a, b):
        product = sum_of_products(a, b, (0,))
    elif a.ndim > 1 and b.ndim == 1:
        product = primitives.by_rows(lambda rows: primitives.matmul(rows, b), a)
    else:
        product = primitives.matmul(a, b)
    return product if out is None else deliver(product, out)


def dot(a: Any, b: Any, out: Any = None) -> Any:
    a, b = primitives.asarray(a), primitives.asarray(b)
    if not (a.ndim and b.ndim):
        return deliver(a * b, out)
    if b.ndim == 1 or max(a.ndim, b.ndim) == 2:
        return matmul(a, b, out)
    return deliver(tensordot(a, b, (-1, -2)), out)


def vdot(a: Any, b: Any, /) -> Any:
    return matmul(flattened(a).conj(), flattened(b))


def vecdot(x1: Any, x2: Any, /, *, axis: int = -1, keepdims: bool = False) -> Any:
    if np.ndim(x1) == 0 or np.ndim(x2) == 0:
        raise ValueError("vecdot got shape (); expected rank 1 or more")
    a, b = moveaxis(x1, axis, -1), moveaxis(x2, axis, -1)
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"vecdot got vectors of {a.shape[-1]} and {b.shape[-1]} values")
    sums = sum_of_products(a.conj(), b, (max(a.ndim, b.ndim) - 1,))
    return moveaxis(sums[..., None], -1, axis) if keepdims else sums


def matvec(x1: Any, x2: Any, /) -> Any:
    matrices, vectors = _matrices_and_vectors(x1, x2)
    return matmul(matrices, vectors[..., None])[..., 0]


def vecmat(x1: Any, x2: Any, /) -> Any:
    matrices, vectors = _matrices_and_vectors(x2, x1)
    return matmul(vectors.conj()[..., None, :], matrices)[..., 0, :]


def inner(a: Any, b: Any, /) -> Any:
    a, b = primitives.asarray(a), primitives.asarray(b)
    return dot(a, b) if not a.ndim or b.ndim < 2 else tensordot(a, b, (-1, -1))


def outer(a: Any, b: Any, out: Any = None) -> Any:
    return deliver(flattened(a)[:, None] * flattened(b), out)


def tensordot(a: Any, b: Any, axes: Any = 2) -> DeviceArray:
    a, b = primitives.asarray(a), primitives.asarray(b)
    of_a, of_b = axes if np.iterable(axes) else (range(-axes, 0), range(axes))
    of_a, of_b = normalize_axis_tuple(of_a, a.ndim), normalize_axis_tuple(of_b, b.ndim)
    if [a.shape[k] for k in of_a] != [b.shape[k] for k in of_b]:
        raise ValueError(f"shapes {a.shape} and {b.shape} differ on the axes {of_a} and {of_b}")
    rows = tuple(k for k in range(a.ndim) if k not in of_a)
    columns = tuple(k for k in range(b.ndim) if k not in of_b)
    product = matmul(grouped(a, rows, of_a), grouped(b, of_b, columns))
    return primitives.reshape(
        product, (*[a.shape[k] for k in rows], *[b.shape[k] for k in columns])
    )


def grouped(x: DeviceArray, *groups: Shape) -> DeviceArray:
    """`x` with one axis for each group of its axes."""
    moved = primitives.transpose(x, sum(groups, ()))
    return primitives.reshape(moved, tuple(prod(x.shape[k] for k in group) for group in groups))


def kron(a: Any, b: Any) -> DeviceArray:
    a, b = primitives.asarray(a), primitives.asarray(b)
    ndim = max(a.ndim, b.ndim)
    blocks, block = ((1,) * (ndim - x.ndim) + x.shape for x in (a, b))
    a = primitives.reshape(a, tuple(side for n in blocks for side in (n, 1)))
    b = primitives.reshape(b, tuple(side for n in block for side in (1, n)))
    return primitives.reshape(a * b, tuple(m * n for m, n in zip(blocks, block, strict=True)))


def cross(
    a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Any:
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = primitives.asarray(a), primitives.asarray(b)
    if not (a.ndim and b.ndim):
        raise ValueError("cross got shape (); expected rank 1 or more")
    a, b = moveaxis(a, axisa, -1), moveaxis(b, axisb, -1)
    if (a.shape[-1], b.shape[-1]) != (3, 3):  # Only old versions of NumPy take these.
        raise NotImplementedError
    components = primitives.iota((3,))
    (a1, a2), (b1, b2) = (
        [primitives.take(x, (components + shift) % 3, x.ndim - 1) for shift in (1, 2)]
        for x in (a, b)
    )
    product = a1 * b2 - a2 * b1
    return moveaxis(product, -1, normalize_axis_index(axisc, product.ndim))


def trace(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None) -> Any:
    return diagonal(a, offset, axis1, axis2).sum(-1, dtype)


def _matrices_and_vectors(matrices: Any, vectors: Any) -> tuple[DeviceArray, DeviceArray]:
    m, v = primitives.asarray(matrices), primitives.asarray(vectors)
    if m.ndim < 2 or v.ndim < 1:
        raise ValueError(f"got shapes {m.shape} and {v.shape}; expected matrices and vectors")
    return m, v
