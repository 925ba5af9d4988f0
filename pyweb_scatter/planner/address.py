"""Which slot each row of a gather or scatter addresses. shaders/lib/address is the other half."""

from functools import lru_cache
from typing import NamedTuple

from ..dtypes import Format, format_of
from .expression import Expression
from .forms import check_count
from .formula import Formula, formula
from .layout import Layout


class Lookup(NamedTuple):
    """How a call reads its indices."""

    layout: Layout
    strict: bool = False
    """Whether the GPU must report an index that is out of range."""
    wraps: bool = True
    """Whether a negative index counts from the end. If not, it is out of range."""


lookup_of = lru_cache(1024)(Lookup)
"""Under Pyodide, making a named tuple takes ten times as long as finding it."""


class AddressCode(NamedTuple):
    """The part of an address that is compiled in."""

    indices: Format
    rank: int
    depth: int
    window: str


class Address(NamedTuple):
    """A `Lookup` with the indices that drive it: `Address(*lookup, indices)`."""

    layout: Layout
    strict: bool
    wraps: bool
    indices: Expression

    def code(self) -> AddressCode:
        layout, number = self.layout, format_of(self.indices.form.dtype)
        return AddressCode(number, len(layout.dims), len(layout.axes), layout.window)

    def index_formula(self) -> Formula:
        return formula("given_index", self.indices)

    def uniforms(self) -> dict[str, int]:
        layout = self.layout
        check_count("this call", (layout.rows, layout.width))
        from_end = self.wraps and self.indices.form.dtype.kind == "i"
        values = {
            "first_axis": layout.first_axis,
            "wrap_mask": -from_end,
        }
        for group in ([d._asdict() for d in layout.dims], [a._asdict() for a in layout.axes]):
            for k, fields in enumerate(group):
                values |= {f"{name}{k}": value for name, value in fields.items()}
        return values
