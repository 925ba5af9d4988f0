"""Flattens an expression for one use: into terms, over as few dimensions as will do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..dtypes import DType, Shape
from .expression import Expression
from .forms import AxisMap


@dataclass(eq=False)
class Term:
    """An expression as it is used: with a stride for each axis of the formula."""

    op: str
    dtype: DType
    args: list["Term"]
    detail: Any
    strides: Shape


class Dim(NamedTuple):
    """Axes that one coordinate runs through. `axis` is the last of them, if there is any."""

    extent: int
    axis: int | None

    def stride_in(self, term: Term) -> int:
        return 0 if self.axis is None else term.strides[self.axis]


def terms_of(root: Expression, shape: Shape) -> list[Term]:
    """Each term after its arguments, with views and broadcasts folded into the strides."""
    terms: dict[tuple[Expression, AxisMap], Term] = {}

    def visit(expression: Expression, axes: AxisMap) -> Term:
        form = expression.form
        if expression.op == "view":
            inner = (at and expression.detail[at[0]] for at in axes)
            pairs = zip(axes, inner, strict=True)
            return visit(
                expression.args[0], tuple(a and b and (b[0], a[1] * b[1]) for a, b in pairs)
            )
        if (expression, axes) not in terms:
            args = [visit(x, _broadcast(axes, form.shape, x.form.shape)) for x in expression.args]
            addressed = expression.op in ("load", "place")
            strides = tuple(form.strides[at[0]] * at[1] if at and addressed else 0 for at in axes)
            term = Term(expression.op, form.dtype, args, expression.detail, strides)
            terms[expression, axes] = term
        return terms[expression, axes]

    visit(root, _broadcast(tuple((k, 1) for k in range(len(shape))), shape, root.form.shape))
    return list(terms.values())


def _broadcast(axes: AxisMap, outer: Shape, inner: Shape) -> AxisMap:
    """Carries a map into the axes of `outer` over to an argument of shape `inner`."""
    extra = len(outer) - len(inner)
    return tuple(
        (at[0] - extra, at[1]) if at and at[0] >= extra and inner[at[0] - extra] == outer[at[0]]
        else None
        for at in axes
    )  # fmt: skip


def merge_axes(axes: Iterable[int], shape: Shape, terms: Sequence[Term]) -> list[Dim]:
    """Neighbouring axes that every term runs through as one save the kernel a division."""
    axes = list(axes)
    dims: list[Dim] = []
    for axis in [k for k in axes if shape[k] != 1] or axes[-1:]:
        extent = shape[axis]
        if dims and all(dims[-1].stride_in(t) == extent * t.strides[axis] for t in terms):
            extent *= dims.pop().extent
        dims.append(Dim(extent, axis))
    return dims or [Dim(1, None)]
