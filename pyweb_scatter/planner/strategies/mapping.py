"""Plans with one invocation for each element: map, assign and search."""

from typing import NamedTuple

from ...dtypes import DType
from ..builder import Builder, unit_of
from ..expression import Expression, node
from ..forms import form_of
from ..formula import formula, is_costly, last_run, type_of


class Combination(NamedTuple):
    """How an assignment combines what an element holds with its value, as `x += value` does."""

    ufunc: str
    loop: tuple[DType, ...]
    """The dtypes of the ufunc's arguments and result."""
    dtype: DType
    """The destination's."""

    def of(self, value: Expression) -> Expression:
        stored, result = (form_of(dtype, value.form.shape) for dtype in (self.dtype, self.loop[-1]))
        combined = node(
            self.ufunc, result, (node("previous", stored, (), None), value), self.loop[:2]
        )
        return node("cast", stored, (combined,), self.loop[-1:])


def map_elements(build: Builder, _: None, value: Expression) -> str:
    form = value.form
    unit, items = form.dtype.itemsize, 1
    if unit >= 4 and not is_costly(value):
        # Rows go in wide units. An array that is one run does not, so that no length is special.
        run = last_run(value, form.shape, range(len(form.shape)))
        unit = unit_of(run * unit) if run < form.size else unit
        items = 2 if unit == form.dtype.itemsize else 1
    formulas = [formula("value", value, unit=unit)]
    build.fill("compute/map", form.nbytes // unit, unit, items, {}, formulas=formulas)
    return "map"


def assign(
    build: Builder,
    combination: Combination | None,
    place: Expression,
    value: Expression,
    mask: Expression | None = None,
) -> str:
    """Changes the elements of "out" at `place`. All three expressions have one shape."""
    value = combination.of(value) if combination else value
    if mask:
        choices = mask, value, node("previous", value.form, (), None)
        value = node("where", value.form, choices, tuple(x.form.dtype for x in choices))
    unit = value.form.dtype.itemsize
    build.dispatch(
        "compute/assign",
        place.form.size,
        writes={"out": "atomic<u32>" if unit < 4 else type_of(unit)},
        uniforms={"count": place.form.size},
        formulas=[formula("place", place), formula("value", value, place.form.shape, unit=unit)],
        unit=unit,
    )
    return "assign"
