"""Matrix products."""

from math import prod

import numpy as np

from .. import tuning
from ..array import DeviceArray
from ..dtypes import widened
from ..planner.forms import MAX_COUNT
from ..planner.strategies.product import product, suits_tiles, work_of
from .arithmetic import binary, make_complex
from .making import concatenate, operand, snapshot
from .recording import broadcast_shape, in_memory, launch
from .reducing import reduce
from .views import part, reshape, spread

_WHOLE_TILES = 128
"""The side of every kernel's tiles divides this."""


def matmul(a: DeviceArray, b: DeviceArray) -> DeviceArray:
    if not (a.ndim and b.ndim):
        raise ValueError("matmul got shape (); expected rank 1 or more, or `*` for a scalar")
    if a.shape[-1] != b.shape[-min(b.ndim, 2)]:
        raise ValueError(
            f"matmul got shapes {a.shape} and {b.shape}; expected as many columns on the left as "
            "rows on the right"
        )
    if a.dtype != b.dtype or a.itemsize < 4:
        dtype = np.promote_types(a.dtype, b.dtype)
        return operand(matmul(*(operand(operand(x, dtype), widened(dtype)) for x in (a, b))), dtype)
    if b.ndim == 1:
        return _sum_of_products(a, b, -1)
    return _sum_of_products(a[:, None], b, -2) if a.ndim == 1 else _of_matrices(a, b)


def _of_matrices(a: DeviceArray, b: DeviceArray) -> DeviceArray:
    batch = broadcast_shape(a.shape[:-2], b.shape[:-2])
    (rows, depth), columns = a.shape[-2:], b.shape[-1]
    if a.ndim > 2 and b.ndim == 2 and suits_tiles(all_rows := prod(a.shape[:-1]), depth, columns):
        # All take the same matrix, so their rows fill its tiles together.
        whole = _of_matrices(reshape(a, (all_rows, depth)), b)
        return snapshot(reshape(whole, (*batch, rows, columns)))
    terms = prod(n or 1 for n in (*batch, rows, depth, columns))
    if not (a.size and b.size) or (terms <= MAX_COUNT and not suits_tiles(rows, depth, columns)):
        return _sum_of_products(a[..., None], b[..., None, :, :], -2)
    if a.dtype.kind == "c":
        (p, q), (r, s) = ((part(x, 0), part(x, 1)) for x in map(in_memory, (a, b)))
        real = binary(np.subtract, _of_matrices(p, r), _of_matrices(q, s))
        return make_complex(real, binary(np.add, _of_matrices(p, s), _of_matrices(q, r)))
    # A kernel reads each element once for every tile that it touches.
    sides = [spread(in_memory(x), (*batch, *x.shape[-2:])) for x in (a, b)]
    return _in_pieces(sides[0], sides[1])


def _in_pieces(a: DeviceArray, b: DeviceArray) -> DeviceArray:
    """A driver resets a GPU that spends seconds on one launch, so a huge product takes several."""
    shape = (*a.shape[:-1], b.shape[-1])
    axis = shape.index(longest := max(shape))
    pieces = -(-work_of(prod(shape) * a.shape[-1], a.dtype) // tuning.current.product_work)
    length = -(-longest // pieces)
    if axis >= len(shape) - 2:
        length += -length % _WHOLE_TILES
    if length >= longest:
        return launch(product, None, [(shape, a.dtype)], a, b)[0]
    keys = [(*[slice(None)] * axis, slice(k, k + length)) for k in range(0, longest, length)]
    of_rows, of_columns = axis == len(shape) - 2, axis == len(shape) - 1
    parts = [_in_pieces(a if of_columns else a[key], b if of_rows else b[key]) for key in keys]
    return concatenate(parts, axis)


def _sum_of_products(a: DeviceArray, b: DeviceArray, axis: int) -> DeviceArray:
    terms = binary(np.multiply, a, b)
    return reduce("add", terms, (terms.ndim + axis,))
