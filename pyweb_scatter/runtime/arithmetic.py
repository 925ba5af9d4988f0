"""Element-wise steps with NumPy's promotion. Each gives a pending result."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..dtypes import DType, supported
from ..planner import elementwise
from ..planner.forms import Form, broadcast_form, dense_form, form_of
from .pending import defer
from .values import Operand, constant

BOOL = np.dtype(np.bool_)
_KEYS = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}
_COMPARISONS = (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal)


class Loop(NamedTuple):
    """How a ufunc computes for certain arguments."""

    name: str
    dtypes: tuple[DType, ...]
    """What the arguments are cast to."""
    result: Form
    cost: int


def loop_for(ufunc: np.ufunc, first: Any, second: Any = None) -> Loop:
    """For operands and Python scalars. Raises what NumPy would for their shapes and dtypes."""
    kind: Any = first.form if type(first) is Operand else type(first)
    if second is None:
        return _loop(ufunc, kind)
    other: Any = second.form if type(second) is Operand else type(second)
    return _loop(ufunc, kind, other)


@lru_cache(4096)
def _loop(ufunc: np.ufunc, *arguments: Form | type) -> Loop:
    forms = [x for x in arguments if isinstance(x, Form)]
    # With no array to adapt to, Python's scalars have their default dtypes.
    given = [x.dtype if isinstance(x, Form) else x if forms else np.dtype(x) for x in arguments]
    *dtypes, result = (supported(x, "the loop") for x in ufunc.resolve_dtypes((*given, None)))
    name, loop = ufunc.__name__, tuple(dtypes)
    if not elementwise.supports(name, loop):
        raise TypeError(f"{name} got dtype {loop[0]}, for which it does not run on the GPU")
    cost = elementwise.cost_of(name, loop) + sum(
        elementwise.cost_of_cast(x.dtype, dtype)
        for x, dtype in zip(arguments, loop, strict=True)
        if isinstance(x, Form) and x.dtype != dtype
    )
    return Loop(name, loop, broadcast_form(result, *forms), cost)


def apply(ufunc: np.ufunc, first: Any, second: Any = None) -> Operand:
    """A ufunc of one or two arguments, each an operand or a Python scalar."""
    name, dtypes, form, cost = loop_for(ufunc, first, second)
    try:
        a = first if type(first) is Operand else constant(first, dtypes[0])
        if second is None:
            return defer(name, form, (a,), dtypes, cost)
        b = second if type(second) is Operand else constant(second, dtypes[1])
    except OverflowError:
        if ufunc not in _COMPARISONS or dtypes[0].kind not in "iu":
            raise
        return _compare_out_of_range(ufunc, first, second)
    return defer(name, form, (a, b), dtypes, cost)


def cast(x: Operand, dtype: DType) -> Operand:
    given = x.form.dtype
    if given is dtype or given == dtype:
        return x
    form = form_of(dtype, x.form.shape)
    return defer("cast", form, (x,), (given,), elementwise.cost_of_cast(given, dtype))


def as_it_is_now(x: Operand) -> Operand:
    """A pending copy, which later writes to `x` do not reach."""
    return after(x)


def after(x: Operand, *earlier: Operand) -> Operand:
    """`x`, unless one of the `earlier` results has failed."""
    return defer("after", dense_form(x.form), (x, *earlier), None, 0)


def where(condition: Operand, chosen: Operand, other: Operand, dtype: DType) -> Operand:
    form = broadcast_form(dtype, condition.form, chosen.form, other.form)
    args = cast(condition, BOOL), cast(chosen, dtype), cast(other, dtype)
    return defer("where", form, args, (BOOL, dtype, dtype), 1)


def sort_key(x: Operand) -> Operand:
    """Unsigned integers in the order of `numpy.sort`, equal where it leaves the order open."""
    dtype = x.form.dtype
    if dtype.kind == "c":
        raise TypeError(f"ordering got dtype {dtype}; expected a real dtype")
    form = form_of(_KEYS[dtype.itemsize], x.form.shape)
    return defer("sort_key", form, (x,), (dtype,), 2)


def parts(x: Operand) -> tuple[Operand, Operand]:
    """The real and imaginary parts of a complex array."""
    dtypes, form = (x.form.dtype,), form_of(np.finfo(x.form.dtype).dtype, x.form.shape)
    return defer("real", form, (x,), dtypes, 0), defer("imag", form, (x,), dtypes, 0)


def from_parts(real: Operand, imaginary: Operand) -> Operand:
    part = real.form.dtype
    form = broadcast_form(np.dtype(f"c{2 * part.itemsize}"), real.form, imaginary.form)
    return defer("complex", form, (real, imaginary), (part, part), 0)


def _compare_out_of_range(ufunc: np.ufunc, *arguments: Any) -> Operand:
    """An integer that the other side's dtype cannot hold compares alike with all its elements."""
    answer = ufunc(*(np.zeros((), x.form.dtype) if type(x) is Operand else x for x in arguments))
    array = next((x for x in arguments if type(x) is Operand), constant(0, BOOL))
    return apply(np.equal if answer else np.not_equal, array, array)
