"""The two general kernels. One maps over elements; the other also reduces along lines.

Each computes several results at once, as new arrays or into places of existing ones.
shaders/compute/reduce says how lines are shared out.
"""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from ...dtypes import Shape
from ..builder import Builder, Randomness, ceil_div, power_of_two_within, unit_of
from ..expression import Expression, iota, load, node
from ..forms import form_of
from ..formula import Formula, is_costly, longest_run, several, terms_of
from ..registers import type_of, wgsl_of_combination, wgsl_of_identity
from ..render import WORKGROUP
from ..terms import Terms

_FLOAT64 = np.dtype(np.float64)
_LEAST_ITEMS = 8
"""The fewest elements of a line that are worth a lane of their own."""
_ENOUGH_GROUPS = 2048
"""Lines are cut into parts until there are this many workgroups, which fills the largest GPUs."""
_LOADS_IN_FLIGHT = 4
_BAND = 32
"""The rows of one: see compute/map."""
_LEAST_BANDED = 1 << 16


class Store(NamedTuple):
    buffer: str
    """Its name, or "" for a check, which stores nothing."""
    value: Expression
    place: Expression | None = None
    """Where each element goes in an existing array. A new one has them in order."""
    stage: int = 0
    """How many stages of reductions it has to wait for."""


class Total(NamedTuple):
    """A reduction of each line. Later stages and stores know it by its number among the totals."""

    operation: str
    value: Expression
    stage: int = 0


class Fusion(NamedTuple):
    shape: Shape
    stores: tuple[Store, ...]
    """Those with a value for each element of `shape`."""
    axes: Shape = ()
    """Lines run along these."""
    totals: tuple[Total, ...] = ()
    line_stores: tuple[Store, ...] = ()
    """Those with a value for each line."""


class _Field(NamedTuple):
    """What a template knows of a store: see compute/stores."""

    buffer: str
    value: str
    place: str
    unit: int


def fused(build: Builder, fusion: Fusion) -> str:
    if not fusion.totals:
        return _map(build, fusion.shape, fusion.stores)
    teams = _teams(fusion.shape, fusion.axes)
    if teams["parts"] > 1:
        fusion = _reduce_parts(build, fusion, teams)
        teams = _teams(fusion.shape, fusion.axes, may_split=False)
    _reduce(build, fusion, teams)
    return "reduce"


def fits_workgroup(shape: Shape, axes: Shape) -> bool:
    """Whether no line is cut into parts. Only then can elements wait for their line's total."""
    return _teams(shape, axes)["parts"] == 1


def _map(build: Builder, shape: Shape, stores: Sequence[Store]) -> str:
    size, roots = prod(shape), _roots(stores)
    terms, costly = terms_of(roots, shape), is_costly(*roots)
    sizes = [
        store.value.form.dtype.itemsize for store in stores if store.buffer and not store.place
    ]
    gathers = [x.place for x in terms.all if x.op == "load" and x.place and x.place.extras]
    lanes = 1
    if len(sizes) == len(stores) and not costly:
        # Rows go in wide units. An array that is one run does not, so that no length is special.
        run = longest_run(terms, range(len(shape)))
        lanes = unit_of(run, 16 // max(sizes)) if run < size else 1
        singly = _randomness(stores, 1) if lanes > 1 and len(gathers) == 1 else None
        if singly and build.sweeps(singly):
            lanes = 1  # Each element is due in a sweep of its own.
    # An invocation stores whole words, so it takes several narrow elements in turn.
    pack = max(4 // (lanes * min(sizes, default=4)), 1)
    items = build.tuning.point_items if gathers and lanes == 1 else build.tuning.gather_items
    items = 1 if costly or pack > 1 else items
    random = _randomness(stores, lanes) if len(gathers) == 1 and pack == 1 else None
    swept = bool(random and build.sweeps(random))
    bands = {} if gathers or pack > 1 else _bands(terms, lanes)
    build.dispatch(
        "compute/map",
        ceil_div(size // lanes, pack * items),
        writes=_writes(stores, lanes, packs=True),
        uniforms={"count": size // lanes} | bands,
        in_bands=bool(bands),
        formulas=[several("values", roots, shape, lanes=lanes, swept=swept)] if size else [],
        random=random,
        reports=_checks(stores),
        stores=_fields(stores, lanes),
        pack=pack,
        items=items,
    )
    if not any(store.buffer for store in stores):
        return "check"
    return "assign" if any(store.place for store in stores) else "gather" if gathers else "map"


def _bands(terms: Terms, lanes: int) -> dict[str, int]:
    """The uniforms of compute/map's order for a transpose, if it reads or writes one."""
    shape = terms.shape
    places = [term.place for term in terms.all if term.place]
    for axis in range(len(shape) - 1):
        is_across = any(at.strides[axis] == 1 and abs(at.strides[-1]) >= _BAND for at in places)
        if is_across and shape[axis] >= _BAND and prod(shape) >= _LEAST_BANDED:
            row = prod(shape[axis + 1 :]) // lanes
            return {"row": row, "piece": unit_of(row, 16 // lanes)} if row >= _BAND else {}
    return {}


def _randomness(stores: Sequence[Store], lanes: int) -> Randomness | None:
    """How a kernel that does nothing but gather single units goes through its source."""
    written = [store for store in stores if store.buffer]
    if len(written) != 1:
        return None
    (store,) = written
    if store.place or store.value.op != "view" or store.value.args[0].op != "load":
        return None
    source, *positions = store.value.args
    rows = max((position.form.size for position in positions), default=0)
    if not positions or rows * lanes != store.value.form.size:
        return None
    _, strides, steps = store.value.detail

    def span(x: Expression, step: int) -> int:
        """An axis ends where the next one out takes a step."""
        outer = [abs(stride) for stride in (*strides, *steps) if abs(stride) > step]
        return x.detail.size * step if x.op == "position" else min(outer, default=source.form.size)

    # Positions that are broadcast, such as the numbers of rows, change seldom.
    moves = zip(positions, map(abs, steps), strict=True)
    reach = max(span(x, step) for x, step in moves if x.form.size == rows)
    unit = lanes * source.form.dtype.itemsize
    return Randomness(rows, source.form.size // lanes, unit, reach // lanes)


def _reduce_parts(build: Builder, fusion: Fusion, teams: dict[str, int]) -> Fusion:
    """Reduces each part of each line into scratch. Returns what is left to do."""
    shape, stores, totals = (teams["lines"], teams["parts"]), [], []
    for k, total in enumerate(fusion.totals):
        dtype, name = total.value.form.dtype, f"parts{k}"
        build.scratch(name, form_of(dtype, shape).nbytes)
        stores.append(Store(name, node("total", form_of(dtype, ()), (), k)))
        totals.append(Total(total.operation, load(name, form_of(dtype, shape))))
    _reduce(build, fusion._replace(line_stores=tuple(stores)), teams)
    return Fusion(shape, (), (1,), tuple(totals), fusion.line_stores)


def _reduce(build: Builder, fusion: Fusion, teams: dict[str, int]) -> None:
    shape, axes = fusion.shape, fusion.axes
    across = [k for k in range(len(shape)) if k not in axes]
    stores = [
        store._replace(place=iota(shape)) if store.buffer else store for store in fusion.stores
    ]
    formulas: list[Formula] = []
    stages = []
    for stage in range(1 + max([x.stage for x in fusion.totals] + [x.stage for x in stores])):
        own = [store for store in stores if store.stage == stage]
        roots, fields = _roots(own), []
        for k, total in enumerate(fusion.totals):
            if total.stage == stage:
                terms, adder = _terms_and_adder(total)
                fields.append((k, tuple(f"v{len(roots) + n}" for n in range(len(terms))), adder))
                roots += terms
        formulas.append(several(f"stage{stage}", roots, shape, line=across, position=axes))
        costly = is_costly(*_roots(own), *(fusion.totals[k].value for k, _, _ in fields))
        stages.append((_fields(own), tuple(fields), 1 if costly else _LOADS_IN_FLIGHT))
    if roots := _roots(fusion.line_stores):
        formulas.append(several("ends", roots, roots[0].form.shape))
    build.dispatch(
        "compute/reduce",
        ceil_div(teams["lines"] * teams["team"], WORKGROUP) * teams["parts"] * WORKGROUP,
        writes=_writes([*stores, *fusion.line_stores]),
        uniforms=teams,
        formulas=formulas,
        reports=_checks([*stores, *fusion.line_stores]),
        totals=tuple(
            (
                type_of(dtype.itemsize),
                wgsl_of_identity(op, dtype),
                wgsl_of_combination(op, dtype, *"ab"),
            )
            for op, dtype in ((total.operation, total.value.form.dtype) for total in fusion.totals)
        ),
        stages=tuple(stages),
        has_ends=bool(fusion.line_stores),
        line_stores=_fields(fusion.line_stores),
    )


def _terms_and_adder(total: Total) -> tuple[tuple[Expression, ...], str]:
    """What a lane takes of each element, and for a float64 sum, the function that adds it."""
    value = total.value
    if total.operation != "add" or value.form.dtype != _FLOAT64:
        return (value,), ""
    if value.op in ("multiply", "square") and all(x.form.dtype == _FLOAT64 for x in value.args):
        return (value.args[0], value.args[-1]), "sum_add_product"
    return (value,), "sum_add_float64"


def _teams(shape: Shape, axes: Shape, may_split: bool = True) -> dict[str, int]:
    """The uniforms with which compute/reduce shares out its lines."""
    length = prod(shape[k] for k in axes)
    lines = prod(extent for k, extent in enumerate(shape) if k not in axes)
    last_axis = max((k for k, extent in enumerate(shape) if extent != 1), default=None)
    along_memory = last_axis in axes
    team = power_of_two_within(min(length // _LEAST_ITEMS, WORKGROUP))
    if not along_memory:  # Leave room for the neighbouring lines.
        team = min(team, WORKGROUP // power_of_two_within(min(2 * lines - 1, 32)))
    step = team * _LEAST_ITEMS
    parts, part_length = 1, length
    if may_split and length > 4 * step:  # For less, a second pass would take longer.
        most_parts = ceil_div(_ENOUGH_GROUPS, max(ceil_div(lines * team, WORKGROUP), 1))
        part_length = ceil_div(length, most_parts * step) * step
        parts = ceil_div(length, part_length)
    return {
        "lines": lines,
        "length": length,
        "parts": parts,
        "part_length": part_length,
        "team": team,
        "mate_gap": 1 if along_memory else WORKGROUP // team,
        "team_gap": team if along_memory else 1,
    }


def _roots(stores: Sequence[Store]) -> tuple[Expression, ...]:
    return tuple(x for store in stores for x in (store.value, store.place) if x)


def _fields(stores: Sequence[Store], lanes: int = 1) -> tuple[_Field, ...]:
    """For the struct that `several` makes of the stores' `_roots`."""
    names = (f"v{k}" for k in range(2 * len(stores)))
    fields = [
        _Field(buffer, next(names), next(names) if place else "", lanes * value.form.dtype.itemsize)
        for buffer, value, place, _ in stores
    ]
    return tuple(field for field in fields if field.buffer)


def _writes(stores: Sequence[Store], lanes: int = 1, packs: bool = False) -> dict[str, str]:
    """Narrow elements share their word with other invocations', unless the kernel `packs` them."""
    return {
        x.buffer: "atomic<u32>" if x.unit < 4 and (x.place or not packs) else type_of(x.unit)
        for x in _fields(stores, lanes)
    }


def _checks(stores: Sequence[Store]) -> bool:
    return not all(store.buffer for store in stores)
