"""Expressions: what a kernel computes for each element, with no data in them.

    op          Each element is                                      detail
    "load"      read from an input, at the place that the form's     Load
                strides give plus the value of the argument, if any
    "place"     that place itself                                    the offset's word, or None
    "scalar"    one value, given with the call                       the number of its first word
    "previous"  what the destination of an assignment holds there
    "view"      the argument's element along other axes              forms.AxisMap
    "position"  where an index points on an axis, or -1              Position
    "cast", "where", "sort_key", "real", "imag", "complex"           the arguments' dtypes
    a ufunc's name in elementwise.OPERATIONS                         the arguments' dtypes

Arguments broadcast as in NumPy, and are cast to the dtypes in `detail`.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from .forms import Form


class Load(NamedTuple):
    input: int
    offset_word: int | None
    """Which of the call's words holds the offset. None if that is 0."""
    alignment: int
    """A power of two, up to 16, that divides the offset and the argument."""


class Position(NamedTuple):
    size: int
    step: int
    """The position is multiplied by this."""
    wraps: bool
    """Whether a negative index counts from the end."""


@dataclass(frozen=True, eq=False, slots=True)
class Expression:
    op: str
    form: Form
    args: tuple["Expression", ...]
    detail: Any


node = lru_cache(8192)(Expression)
"""Makes an expression. Equal ones are shared, so that a whole tree hashes in one step."""


def input_name(number: int) -> str:
    return f"input{number}"
