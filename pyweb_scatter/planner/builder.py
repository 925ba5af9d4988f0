"""Assembles a plan pass by pass, and sees to it that a failed call changes no array."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..errors import too_large
from ..tuning import Tuning
from .address import Address
from .expression import Expression
from .formula import Formula, formula, last_run
from .plan import Limits, Pass, PerCall, Plan, Watch
from .render import WORKGROUP, Binding, render

_CHECK_ITEMS = 4


class TooManyBindings(Exception):
    """A kernel would bind more buffers than the device allows. Store a part of its operands."""


class Randomness(NamedTuple):
    """A pass makes random `accesses` into `targets` items of `item_bytes` each."""

    accesses: int
    targets: int
    item_bytes: int
    reach: int
    """How many items apart two consecutive accesses can be."""


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def unit_of(nbytes: int, most: int = 16) -> int:
    """The largest power of two, up to `most`, that divides `nbytes`."""
    return unit_of(nbytes, most // 2) if nbytes % most else most


class Builder:
    """Collects passes. If `guarded`, the outputs exist, and a failed call must not change them."""

    def __init__(
        self,
        limits: Limits,
        tuning: Tuning,
        outputs: dict[str, int],
        guarded: bool,
        epilogue: Expression | None = None,
    ) -> None:
        self.epilogue = epilogue
        """Element-wise work on the result that no pass has taken on yet."""
        self.limits = limits
        self.tuning = tuning
        self.out_bytes = outputs.get("out", 0)
        self.work = 0
        """See `Plan`."""
        self._outputs = outputs
        self._guarded = guarded
        self._scratch: dict[str, int] = {}
        self._passes: list[Pass] = []
        self._address: Address | None = None
        self._may_check_itself = False
        self._checked = False
        self._has_written = False

    def scratch(self, name: str, nbytes: int) -> None:
        nbytes = ceil_div(nbytes, 16) * 16
        if nbytes > self.limits.buffer_bytes:
            raise too_large(
                f"this call's scratch buffer {name!r}", nbytes, self.limits.buffer_bytes
            )
        self._scratch[name] = nbytes

    def take_epilogue(self, unit: int) -> Formula | None:
        """`epilogue(element)`, which gives what to store in place of the result's unit `previous`.

        A strategy that takes it must put every unit of "out" through it, once.
        """
        epilogue = self.epilogue
        if epilogue is None:
            return None
        shape = epilogue.form.shape
        lanes, rest = divmod(unit, epilogue.form.dtype.itemsize)
        if rest or last_run(epilogue, shape, range(len(shape))) % lanes:
            return None
        self.epilogue = None
        return formula("epilogue", epilogue, unit=unit)

    def begin(self, address: Address, simple: bool = False) -> None:
        """Names the call's indices. If `guarded`, they are checked before an output is written:
        by an earlier pass that takes the `address`, or else by a pass of their own.

        A `simple` plan takes the address only in its last pass, which has no workgroup memory.
        With few rows, each workgroup of that pass can check them all.
        """
        self._address = address
        self._may_check_itself = simple and address.strict and address.layout.rows <= WORKGROUP

    def check(self, address: Address) -> None:
        """Adds a pass that only looks for bad indices."""
        if address.strict:
            rows, items = address.layout.rows, _CHECK_ITEMS
            threads, uniforms = ceil_div(rows, items), {"rows": rows}
            self.dispatch("faults/check", threads, uniforms=uniforms, address=address, items=items)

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
        formulas: Sequence[Formula] = (),
        random: Randomness | None = None,
        reports: bool = False,
        workgroup: int = WORKGROUP,
        **context: Any,
    ) -> None:
        """Adds a pass of the template `body`, in workgroups of `workgroup` invocations.

        `reads` and `writes` give each binding's element type. A binding takes the buffer of its
        own name, unless `buffers` names another. The template may call each of `formulas`. With
        an `address`, it must call `slot_of(row)` for every row, which also checks the indices.
        Without one, a pass that `reports` may call `report_index` itself.
        """
        if not threads:
            return
        groups = ceil_div(threads, workgroup)
        context["workgroup"] = workgroup
        if random and (sweeps := self.sweeps(random)):
            window = ceil_div(random.targets, sweeps)
            uniforms = {**uniforms, "sweep_groups": groups, "window": window}
            context["swept"] = True
            groups *= sweeps
        writes_output = any(buffers.get(name, name) in self._outputs for name in writes)
        watch = "report" if reports else self._watch(address, writes_output)
        self._add(
            body, groups, reads, writes, buffers, uniforms, address, watch, formulas, **context
        )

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

    def copy(self) -> None:
        """Copies "data" to "out"."""
        nbytes = ceil_div(self.out_bytes, 4) * 4
        unit = unit_of(nbytes)
        items = self.tuning.copy_items * 16 // unit
        self.fill(
            "moves/copy", nbytes // unit, unit, items, {}, reads={"data": "Unit"}, zeros=False
        )

    def clear(self, name: str) -> None:
        """Zeroes scratch, or "out"."""
        nbytes = self._scratch.get(name, ceil_div(self.out_bytes, 4) * 4)
        unit = unit_of(nbytes)
        self.fill("moves/copy", nbytes // unit, unit, 1, {}, buffers={"out": name}, zeros=True)

    def finish(self, strategy: str) -> Plan:
        return Plan(strategy, self._outputs, self._scratch, tuple(self._passes), self.work)

    def _watch(self, address: Address | None, writes_output: bool) -> Watch:
        """What the next pass has to do with failures."""
        if self._guarded and (writes_output or self._has_written):
            if address and self._may_check_itself and not self._checked:
                return "both"
            if not (self._has_written or self._checked) and (unchecked := self._address or address):
                self.check(unchecked)
            self._has_written = True
            return "guard" if writes_output else ""
        if address and address.strict and not self._checked:
            self._checked = True
            return "report"
        return ""

    def sweeps(self, random: Randomness) -> int:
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
        watch: Watch,
        formulas: Sequence[Formula] = (),
        **context: Any,
    ) -> None:
        height = ceil_div(groups, self.limits.grid_width)
        width = ceil_div(groups, height)
        values: dict[str, int | PerCall] = {"groups": groups, "grid_width": width, "zero": 0}
        values |= uniforms
        if address:
            formulas = (address.index_formula(), *formulas)
            values |= address.uniforms()
        for function in formulas:
            reads, buffers = {**reads, **function.reads}, {**buffers, **function.buffers}
            values |= function.uniforms
        bindings = [Binding(name, element, False) for name, element in reads.items()]
        bindings += [Binding(name, element, True) for name, element in writes.items()]
        if watch == "both" and address:
            values["checked_rows"] = address.layout.rows
        if watch in ("report", "both"):
            bindings.append(Binding("faults", "Report", True))
        elif watch == "guard":
            bindings.append(Binding("faults", "u32", False))
        if len(bindings) > self.limits.bindings:
            raise TooManyBindings(f"{body} binds {len(bindings)} of {self.limits.bindings} buffers")
        context = {
            "address": address and address.code(),
            "formulas": tuple(function.wgsl for function in formulas),
            "watch": watch,
            "swept": False,
        } | {name: _plain(value) for name, value in context.items()}
        kernel = render(body, tuple(bindings), tuple(values), tuple(context.items()))
        names = tuple(buffers.get(binding.name, binding.name) for binding in bindings)
        self._passes.append(Pass(kernel, names, (width, height), values, watch))


def _plain(value: Any) -> Any:
    """A size may be one of the compiler's symbols, but a shader's text takes only its value."""
    return int(value) if hasattr(value, "__index__") and not isinstance(value, int) else value
