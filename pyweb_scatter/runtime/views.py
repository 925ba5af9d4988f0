"""Other forms over the same storage. None of these does any work."""

from collections.abc import Sequence
from functools import lru_cache
from math import prod

from ..dtypes import Shape
from ..planner.forms import Form, check_count, form_of
from .values import Operand


def restride(x: Operand, shape: Shape, strides: Shape, further: int = 0) -> Operand:
    """`further` moves the first element."""
    form = form_of(x.form.dtype, shape, strides)
    return Operand(x.storage, form, x.offset + further if form.size else 0)


def transpose(x: Operand, axes: Sequence[int]) -> Operand:
    shape, strides = x.form.shape, x.form.strides
    return restride(x, tuple(shape[k] for k in axes), tuple(strides[k] for k in axes))


def broadcast(x: Operand, shape: Shape) -> Operand:
    """Raises ValueError if `x` does not broadcast to `shape`."""
    return x if x.form.shape == shape else Operand(x.storage, _broadcast(x.form, shape), x.offset)


def reshaped(x: Operand, shape: Shape) -> Operand | None:
    """None if no strides give that shape, so that it takes a copy."""
    form = form_of(x.form.dtype, shape) if x.form.dense else _reshaped(x.form, shape)
    return Operand(x.storage, form, x.offset) if form else None


def with_last_axes(x: Operand, count: int) -> Operand:
    """With `count` more axes of extent 1 at the end."""
    if not count:
        return x
    return restride(x, x.form.shape + (1,) * count, x.form.strides + (0,) * count)


@lru_cache(1024)
def picked(form: Form, picks: Shape, axis: int) -> Form:
    """With axes of stride 0 in the place of one, for indices of shape `picks` to move along it."""
    shape = form.shape[:axis] + picks + form.shape[axis + 1 :]
    check_count("the selection", shape)
    return form_of(
        form.dtype, shape, form.strides[:axis] + (0,) * len(picks) + form.strides[axis + 1 :]
    )


@lru_cache(1024)
def _broadcast(form: Form, shape: Shape) -> Form:
    extra = len(shape) - len(form.shape)
    if extra < 0 or any(n not in (1, m) for n, m in zip(form.shape, shape[extra:], strict=True)):
        raise ValueError(f"could not broadcast an array of shape {form.shape} into shape {shape}")
    check_count("the broadcast", shape)
    strides = (0 if n == 1 else step for n, step in zip(form.shape, form.strides, strict=True))
    return form_of(form.dtype, shape, (0,) * extra + tuple(strides))


@lru_cache(1024)
def _reshaped(form: Form, shape: Shape) -> Form | None:
    # The runs of evenly spaced elements, innermost first. No new axis may straddle two.
    runs: list[tuple[int, int]] = []
    for extent, stride in zip(form.shape[::-1], form.strides[::-1], strict=True):
        if runs and stride == prod(runs[-1]):
            runs[-1] = runs[-1][0] * extent, runs[-1][1]
        elif extent != 1:
            runs.append((extent, stride))
    strides, left, step = [], 1, 1
    for extent in shape[::-1]:
        if left == 1 and extent != 1:
            left, step = runs.pop(0)
        if left % extent:
            return None
        strides.append(step)
        left, step = left // extent, step * extent
    return form_of(form.dtype, shape, tuple(strides[::-1]))
