"""Expressions: what a kernel computes for each element, with no data in them.

    op             Each element is                                        detail
    "load"         read from a dense buffer                               the buffer's name
    "scalar"       one value, given with the call                         its first word's number
    "iota"         its own position in row-major order
    "view"         the first argument's, at the place that the strides    Strided
                   and the other arguments say: a slice or a gather
    "concatenate"  that of one of the arguments, laid side by side        the axis
    "reduce"       a line of the argument's elements, combined            Reduction
    "total"        the result of one of the kernel's own reductions       its number
    "position"     where an index points on an axis, or -1                Axis
    "check"        nothing; the call fails if an index is out of range    Axis
    "ranked"       a sort key and a position, in one value
    "rank"         the position in such a value
    "cast", "where", "sort_key", "real", "imag", "complex"
    a ufunc's name in elementwise.OPERATIONS                              the arguments' dtypes

Arguments broadcast as in NumPy. Those of a ufunc are cast to the dtypes in `detail`.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..dtypes import Shape
from .forms import Form, dense_strides, form_of, is_dense

INT32 = np.dtype(np.int32)


class Strided(NamedTuple):
    """Places in a dense array, in elements."""

    offset: int
    strides: Shape
    steps: Shape = ()
    """For each array of positions: how far one position moves the place."""


class Reduction(NamedTuple):
    operation: str
    """The name of a ufunc, or "least" for ranked values."""
    axes: Shape


class Axis(NamedTuple):
    size: int
    wraps: bool = True
    """Whether a negative index counts from the end. If not, it is out of range."""
    number: int = 0
    """What an error calls it."""


@dataclass(frozen=True, eq=False, slots=True)
class Expression:
    op: str
    form: Form
    args: tuple["Expression", ...]
    detail: Any


node = lru_cache(8192)(Expression)
"""Makes an expression. Equal ones are shared, so that a whole tree hashes in one step."""


def load(name: str, form: Form) -> Expression:
    return node("load", form, (), name)


def iota(shape: Shape) -> Expression:
    return node("iota", form_of(INT32, shape), (), None)


def view(source: Expression, shape: Shape, strided: Strided) -> Expression:
    """`source` itself, if the view leaves it as it is."""
    is_all = shape == source.form.shape and not strided.offset and is_dense(shape, strided.strides)
    return source if is_all else node("view", form_of(source.form.dtype, shape), (source,), strided)


def reshaped(source: Expression, shape: Shape) -> Expression:
    return view(source, shape, Strided(0, dense_strides(shape)))
