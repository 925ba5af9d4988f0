"""Assembles a plan pass by pass, and adds the passes that deal with faults."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..dtypes import Format
from ..errors import too_large
from ..tuning import Tuning
from .layout import Layout
from .plan import Limits, Pass, PerCall, Plan
from .render import WORKGROUP, Binding, render

MAX_COUNT = 2**31 - 1
"""Kernels count in 32 bits, and keep the top one for overshoot."""

_CHECK_ITEMS = 4


class Address(NamedTuple):
    """A layout with the indices that drive it."""

    layout: Layout
    indices: Format
    strict: bool
    """Whether the GPU must report an index that is out of range."""


class Randomness(NamedTuple):
    """A pass makes random `accesses` into `targets` items of `item_bytes` each."""

    accesses: int
    targets: int
    item_bytes: int
    reach: int
    """How many items apart two consecutive accesses can be."""


class _AddressCode(NamedTuple):
    """The part of an address that is compiled in."""

    indices: Format
    rank: int
    depth: int
    window: str


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def unit_of(nbytes: int, most: int = 16) -> int:
    """The largest power of two, up to `most`, that divides `nbytes`."""
    return min(nbytes & -nbytes or most, most)


def mask_of(scalar: bool, unit: int) -> int:
    """The index mask of an operand: see `loader` in lib/units."""
    return 16 // unit - 1 if scalar else 0xFFFFFFFF


class Builder:
    """Collects passes. If `guarded`, "out" exists already, and a failed call must not change it."""

    def __init__(self, limits: Limits, tuning: Tuning, out_bytes: int, guarded: bool) -> None:
        self.limits = limits
        self.tuning = tuning
        self.out_bytes = out_bytes
        self._guarded = guarded
        self._scratch: dict[str, int] = {}
        self._passes: list[Pass] = []
        self._checked = False

    def scratch(self, name: str, nbytes: int) -> None:
        nbytes = ceil_div(nbytes, 16) * 16
        if nbytes > self.limits.buffer_bytes:
            raise too_large(
                f"this call's scratch buffer {name!r}", nbytes, self.limits.buffer_bytes
            )
        self._scratch[name] = nbytes

    def check(self, address: Address | None) -> None:
        """Adds a pass that only looks for faults."""
        self._checked = True
        if address and address.strict and address.layout.rows:
            rows = address.layout.rows
            groups = ceil_div(rows, _CHECK_ITEMS * WORKGROUP)
            self._add("faults/check", groups, {}, {}, {}, {"rows": rows}, address, "report",
                      items=_CHECK_ITEMS)  # fmt: skip
        else:
            self._add("faults/check", 1, {}, {}, {}, {}, None, "report")

    def begin(self, address: Address | None) -> None:
        """Starts a plan that may be guarded: all faults must be known before "out" is touched."""
        if self._guarded:
            self.check(address)

    def dispatch(
        self,
        body: str,
        threads: int,
        *,
        reads: Mapping[str, str] = {},
        writes: Mapping[str, str] = {},
        buffers: Mapping[str, str] = {},
        uniforms: Mapping[str, int] = {},
        address: Address | None = None,
        random: Randomness | None = None,
        **context: Any,
    ) -> None:
        """Adds a pass of the template `body`.

        `reads` and `writes` give each binding's element type. A binding takes the buffer of its
        own name, unless `buffers` names another.
        """
        if not threads:
            return
        groups = ceil_div(threads, WORKGROUP)
        if random and (sweeps := self._sweeps(random)):
            window = ceil_div(random.targets, sweeps)
            uniforms = {**uniforms, "sweep_groups": groups, "window": window}
            context["swept"] = True
            groups *= sweeps
        if self._guarded:
            watch = "guard" if any(buffers.get(name, name) == "out" for name in writes) else ""
        else:
            watch = "report" if address or not self._checked else ""
            self._checked = True
        self._add(body, groups, reads, writes, buffers, uniforms, address, watch, **context)

    def fill(
        self, body: str, count: int, unit: int, items: int, uniforms: Mapping[str, int], **rest: Any
    ) -> None:
        """Adds a pass that stores `count` units through lib/fill."""
        stores = ceil_div(count * unit, max(unit, 4))
        self.dispatch(
            body,
            ceil_div(stores, items),
            writes={"out": "Unit"},
            uniforms={**uniforms, "count": count, "stores": stores},
            unit=unit,
            items=items,
            **rest,
        )

    def copy(self, scalar: bool = False) -> None:
        """Copies "data" to "out"."""
        words = ceil_div(self.out_bytes, 4)
        unit = unit_of(words * 4)
        items = self.tuning.copy_items * 16 // unit
        masks = {"data_mask": mask_of(scalar, unit)}
        self.fill(
            "moves/copy", words * 4 // unit, unit, items, masks, reads={"data": "Unit"}, zeros=False
        )

    def clear(self, name: str) -> None:
        """Zeroes scratch, or "out"."""
        nbytes = self._scratch.get(name, ceil_div(self.out_bytes, 4) * 4)
        unit = unit_of(nbytes)
        self.fill("moves/copy", nbytes // unit, unit, 1, {}, buffers={"out": name}, zeros=True)

    def finish(self, strategy: str, inputs: tuple[str, ...], overwrites: bool) -> Plan:
        if not self._checked:
            self.check(None)
        if self._guarded and overwrites:
            self._add("faults/heal", 1, {}, {}, {}, {}, None, "heal")
        passes = tuple(self._passes)
        return Plan(strategy, inputs, {"out": self.out_bytes}, self._scratch, passes, overwrites)

    def _sweeps(self, random: Randomness) -> int:
        """How many lib/sweeps should make, or 0."""
        tuning = self.tuning
        sweeps = ceil_div(random.targets * random.item_bytes, tuning.sweep_window)
        pays = (
            random.item_bytes in (4, 8, 16)
            and random.accesses >= tuning.far_accesses
            and random.reach * random.item_bytes > tuning.far_bytes
            and sweeps <= tuning.most_sweeps
        )
        return sweeps if pays else 0

    def _add(
        self,
        body: str,
        groups: int,
        reads: Mapping[str, str],
        writes: Mapping[str, str],
        buffers: Mapping[str, str],
        uniforms: Mapping[str, int],
        address: Address | None,
        watch: str,
        **context: Any,
    ) -> None:
        height = ceil_div(groups, self.limits.grid_width)
        width = ceil_div(groups, height)
        values: dict[str, int | PerCall] = {"groups": groups, "grid_width": width, **uniforms}
        bindings = [Binding(name, element, False) for name, element in reads.items()]
        bindings += [Binding(name, element, True) for name, element in writes.items()]
        if watch:
            bindings.append(Binding("faults", "Fault", watch != "guard"))
        code = None
        if address:
            layout = address.layout
            code = _AddressCode(address.indices, len(layout.dims), len(layout.axes), layout.window)
            bindings.append(
                Binding("indices", "vec2u" if code.indices.bits == 64 else "u32", False)
            )
            values |= _address_uniforms(address)
        context = {"address": code, "watch": watch, "swept": False} | context
        kernel = render(body, tuple(bindings), tuple(values), tuple(context.items()))
        names = tuple(buffers.get(binding.name, binding.name) for binding in bindings)
        self._passes.append(Pass(kernel, names, (width, height), values))


def _address_uniforms(address: Address) -> dict[str, int]:
    layout = address.layout
    # Empty arrays and scalar updates can describe more than any buffer holds.
    most = max(layout.rows * max(layout.width, 1), *(axis.size for axis in layout.axes), 0)
    if most > MAX_COUNT:
        raise too_large("this call", most, MAX_COUNT, "elements")
    values = {"strict": int(address.strict), "first_axis": layout.first_axis}
    for group in ([d._asdict() for d in layout.dims], [a._asdict() for a in layout.axes]):
        for k, fields in enumerate(group):
            values |= {f"{name}{k}": value for name, value in fields.items()}
    return values
