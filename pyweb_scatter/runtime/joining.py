"""Several arrays laid side by side in a new one."""

from collections.abc import Sequence

from ..dtypes import DType
from ..planner.forms import form_of
from ..planner.strategies.moves import allocate
from . import views
from .arithmetic import as_it_is_now, cast
from .running import assign, compute
from .values import Operand


def join(parts: Sequence[Operand], axis: int, dtype: DType) -> Operand:
    """The parts' shapes must be equal off `axis`."""
    first = parts[0].form.shape
    length = sum(part.form.shape[axis] for part in parts)
    form = form_of(dtype, (*first[:axis], length, *first[axis + 1 :]))
    joined, start = compute(allocate, None, form), 0
    for part in parts:
        room = views.restride(joined, part.form.shape, form.strides, start * form.strides[axis])
        assign(room, cast(part, dtype))
        start += part.form.shape[axis]
    # A failed write is raised once, but a copy of what it left fails for good, as a result must.
    return as_it_is_now(joined)
