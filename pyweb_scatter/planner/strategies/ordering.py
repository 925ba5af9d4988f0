"""Plans that sort along the last axis, and that search. Values are real, of 32 or 64 bits."""

from ..builder import Builder, ceil_div
from ..elementwise import wgsl_of, wgsl_of_sort_key
from ..expression import Expression
from ..formula import Formula, formula, is_costly, type_of
from ..render import WORKGROUP
from .radix import Source, radix_sort

_SHORT_ITEMS = 5
"""The elements of a lane of sort/short. An odd number keeps lanes in different banks."""


def sort(build: Builder, key_bits: int, values: Expression) -> str:
    """Gives the values in order. Their sort keys differ only in the low `key_bits`."""
    if _sort_short(build, values, gives_rows=False):
        return "short sort"
    dtype = values.form.dtype
    key = wgsl_of_sort_key(dtype, "entry")
    radix_sort(
        build,
        _lines_and_rows(values),
        key_bits,
        values.detail if values.op == "load" else [_source("value(line, row)", values)],
        "out",
        entry_words=dtype.itemsize // 4,
        key=f"current_word({key})" if dtype.itemsize == 8 else key,
    )
    return "radix sort"


def argsort(build: Builder, key_bits: int, values: Expression) -> str:
    """Gives two words for each element, of which the second is the row that belongs there."""
    if _sort_short(build, values, gives_rows=True):
        return "short sort"
    dtype = values.form.dtype
    key = wgsl_of_sort_key(dtype, "value(line, row)")
    entries = [f"Entry({key}, row)"]
    if dtype.itemsize == 8:  # An entry holds one word of its key at a time.
        row = "entries[line * p.rows + row].y"
        later_key = wgsl_of_sort_key(dtype, f"value(line, {row})")
        entries = [f"Entry({key}.x, row)", f"Entry({later_key}.y, {row})"]
    sources = [_source(wgsl, values) for wgsl in entries]
    radix_sort(build, _lines_and_rows(values), key_bits, sources, "out")
    return "radix sort"


def search(build: Builder, comparison: str, keys: Expression, needles: Expression) -> str:
    """Counts the ascending `keys` that are "less" than each needle, or "less_equal"."""
    build.fill(
        "sort/search",
        needles.form.size,
        unit=4,
        items=1,
        uniforms={"keys": keys.form.size},
        formulas=[formula("key", keys), formula("needle", needles)],
        precedes=wgsl_of(comparison, (keys.form.dtype,) * 2, "ab"),
    )
    return "search"


def _sort_short(build: Builder, values: Expression, gives_rows: bool) -> bool:
    """Sorts in one pass, if a line fits a workgroup."""
    (lines, rows), dtype = _lines_and_rows(values), values.form.dtype
    team = ceil_div(rows, _SHORT_ITEMS)
    lanes = max(1 << (team - 1).bit_length(), WORKGROUP)
    nbytes, limits = lanes * _SHORT_ITEMS * (dtype.itemsize + 4), build.limits
    fits = lanes <= limits.workgroup_size and nbytes <= limits.workgroup_bytes
    if not fits or rows > build.tuning.short_rows:
        return False
    group_lines = lanes // team
    build.dispatch(
        "sort/short",
        ceil_div(lines, group_lines) * lanes,
        writes={"out": "vec2u" if gives_rows else type_of(dtype.itemsize)},
        uniforms={"lines": lines, "rows": rows, "group_lines": group_lines, "team": team},
        formulas=[_value(values)],
        workgroup=lanes,
        type=type_of(dtype.itemsize),
        key=wgsl_of_sort_key(dtype, "x"),
        gives_rows=gives_rows,
        items=_SHORT_ITEMS,
    )
    return True


def _lines_and_rows(values: Expression) -> tuple[int, int]:
    rows = values.form.shape[-1]
    return values.form.size // rows, rows


def _value(values: Expression) -> Formula:
    last = len(values.form.shape) - 1
    return formula("value", values, line=range(last), row=[last])


def _source(wgsl: str, values: Expression) -> Source:
    return Source(wgsl, is_costly(values), {"formulas": [_value(values)]})
