"""Matrix products."""

from math import prod
from typing import Any, Self

import numpy as np

from ..dtypes import widened
from ..planner.forms import MAX_COUNT, form_of
from ..planner.strategies.product import product, suits_tiles
from ..runtime import views
from ..runtime.arithmetic import cast
from ..runtime.pending import use
from ..runtime.running import compute
from .ordering import Ordering


class Products(Ordering):
    __slots__ = ()

    def __matmul__(self, other: Any) -> Self:
        return self._matmul(self._of(other, "the other operand"))

    def _matmul(self, other: Self) -> Self:
        if not (self.ndim and other.ndim):
            raise ValueError("matmul got shape (); expected rank 1 or more, or `*` for a scalar")
        if self.shape[-1] != other.shape[-min(other.ndim, 2)]:
            raise ValueError(
                f"matmul got shapes {self.shape} and {other.shape}; expected as many columns on "
                "the left as rows on the right"
            )
        dtype = np.promote_types(self.dtype, other.dtype)
        if dtype.kind == "c":
            raise TypeError(f"matmul got dtype {dtype}; expected a real dtype")
        left, right = self, other
        if not self.dtype == other.dtype == widened(dtype):
            left, right = (
                type(self)(self._for_kernels(dtype)),
                type(self)(other._for_kernels(dtype)),
            )
        if right.ndim == 1:
            result: Self = (left * right).sum(-1, left.dtype)
        elif left.ndim == 1:
            result = (left[:, None] * right).sum(-2, left.dtype)
        else:
            result = left._times(right)
        return type(self)(cast(result._usable(), dtype))

    def __rmatmul__(self, other: Any) -> Self:
        return self._of(other, "the other operand")._matmul(self)

    def __imatmul__(self, other: Any) -> Self:
        result = self @ other
        if result.shape != self.shape:
            raise ValueError(f"the product has shape {result.shape}; expected {self.shape} for @=")
        return self._take_result(result._usable(), "@")

    def dot(self, b: Any) -> Self:
        """Sums products over this array's last axis and the last but one of `b`."""
        b = self._of(b, "b")
        if not (self.ndim and b.ndim):
            scaled: Self = self * b
            return scaled
        if b.ndim <= 2:
            return self._matmul(b)
        *batch, depth, columns = b.shape
        side_by_side = b.transpose(-2, *range(len(batch)), -1).reshape(depth, prod(batch) * columns)
        return self._matmul(side_by_side).reshape(*self.shape[:-1], *batch, columns)

    def _times(self, right: Self) -> Self:
        """For stacks of matrices of one dtype, of at least 32 bits."""
        batch = np.broadcast_shapes(self.shape[:-2], right.shape[:-2])
        (rows, depth), columns = self.shape[-2:], right.shape[-1]
        terms = prod(n or 1 for n in (*batch, rows, depth, columns))
        if not prod(batch) or (terms <= MAX_COUNT and not suits_tiles(rows, depth, columns)):
            result: Self = (self[..., None] * right[..., None, :, :]).sum(-2, self.dtype)
            return result
        sides = [views.broadcast(x._usable(), (*batch, *x.shape[-2:])) for x in (self, right)]
        for side in sides:
            use(side)  # A kernel reads each element once for every tile that it touches.
        form = form_of(widened(self.dtype), (*batch, rows, columns))
        return type(self)(compute(product, None, form, *sides))
