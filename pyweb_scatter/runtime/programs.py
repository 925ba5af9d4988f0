"""The cache of programs. Its key is the structure of a graph, and numbers are their arguments."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from math import prod
from sys import getrefcount
from typing import Any
from weakref import finalize

from .. import tuning
from ..compiler.graph import Graph, Recorded
from ..compiler.lowering import Lowering
from ..compiler.placement import Placement
from ..compiler.symbols import Binder, Trace
from ..js_bridge import settings
from ..planner.program import Program
from .backends import Backend
from .nodes import Node, kind_of
from .outline import Outline
from .sites import Site, Sites

_MOST_VARIANTS = 32
_MOST_REMEMBERED = 64
_LARGE_BYTES = 1 << 20


class Compiled:
    """A program that the back end has, for as long as this object lives."""

    def __init__(
        self, backend: Backend, program: Program, words: int, nodes: Sequence[Node]
    ) -> None:
        self.program = program
        self.handle = backend.add_program(program, words)
        finalize(self, backend.drop_program, self.handle)
        self.results = [
            (k, slot, kind_of("input", nodes[k].dtype, len(nodes[k].shape)))
            for k, slot in program.results.items()
        ]
        """For each node that it stores: its position, its slot, and its kind from then on."""
        self.overwritten = sorted(
            {slot for x in program.steps for slot, _ in x.outputs if slot < program.inputs}
        )
        """The inputs whose buffers it writes to."""
        self.doubtful = {
            slot for step in program.steps if step.may_fail for slot, _ in step.outputs
        }
        self.is_large = any(map(_is_much_work, nodes))


class _Family:
    """The programs of one structure. Each serves all numbers that pass its guards."""

    def __init__(self, numbers: tuple[int, ...], varies: list[bool]) -> None:
        self.remembered: dict[tuple[int, ...], tuple[Compiled, Sequence[int]]] = {}
        self.variants: list[tuple[Binder, Compiled]] = []
        self._first = numbers
        self._set_varying(varies)

    def bind(self, numbers: tuple[int, ...]) -> tuple[Compiled, Sequence[int]] | None:
        if tuple(compress(numbers, self._is_fixed)) != self._fixed:
            columns = zip(self.varies, self._first, numbers, strict=True)
            self._set_varying([varies or a != b for varies, a, b in columns])
            self.variants.clear()
        varying = tuple(compress(numbers, self.varies))
        for k, (binder, compiled) in enumerate(self.variants):
            if (words := binder(*varying)) is not None:
                if k:
                    self.variants.insert(0, self.variants.pop(k))
                return compiled, words
        return None

    def _set_varying(self, varies: list[bool]) -> None:
        self.varies, self._is_fixed = varies, [not x for x in varies]
        self._fixed = tuple(compress(self._first, self._is_fixed))


class ProgramCache:
    def __init__(self, backend: Backend, sites: Sites) -> None:
        self.compilations = 0
        self._backend, self._sites = backend, sites
        # Two generations, because a hit then hashes the key only once.
        self._recent: dict[Hashable, _Family] = {}
        self._older: dict[Hashable, _Family] = {}
        self._recent_programs = 0
        self.calls: dict[Hashable, Any] = {}
        """See dispatch.py. It holds on to programs too, so it is emptied with each generation."""

    def find(
        self, outline: Outline, wanted: Node | None, finish: bool
    ) -> tuple[Compiled, Sequence[int]]:
        """The program for a graph, and the words that it takes after those of the scalars."""
        # Who else refers to a node decides whether it is worth storing. If this misjudges, a node
        # stays pending and is computed again, or is stored in vain: results never depend on it.
        references = tuple(map(getrefcount, outline.pending + outline.inputs))
        position = outline.positions.get(wanted)  # type: ignore[arg-type]
        key, numbers = (
            (*outline.key, references, position, finish, tuning.current),
            tuple(outline.numbers),
        )
        family = self._recent.get(key) or self._adopt(key, outline, numbers)
        if found := family.remembered.get(numbers):
            return found
        if not (found := family.bind(numbers)):
            variant = self._compile(outline, references, family.varies, position, finish)
            family.variants[:] = [variant, *family.variants[: _MOST_VARIANTS - 1]]
            found = family.bind(numbers)
            assert found
            self._count(1)
        if len(family.remembered) >= _MOST_REMEMBERED:
            family.remembered.clear()
        family.remembered[numbers] = found
        return found

    def _adopt(self, key: Hashable, outline: Outline, numbers: tuple[int, ...]) -> _Family:
        family = self._older.pop(key, None) or _Family(numbers, list(_likely_to_vary(outline)))
        self._count(len(family.variants))
        self._recent[key] = family
        return family

    def _count(self, programs: int) -> None:
        self._recent_programs += programs
        if 2 * self._recent_programs >= settings.current.most_plans:
            self._older, self._recent, self._recent_programs = self._recent, {}, 0
            self.calls.clear()

    def _compile(
        self,
        outline: Outline,
        references: Sequence[int],
        varies: list[bool],
        wanted: int | None,
        finish: bool,
    ) -> tuple[Binder, Compiled]:
        self.compilations += 1
        trace, limits = Trace(), self._backend.limits
        nodes = _recorded(outline, outline.held(references), iter(varies), trace)
        if wanted is not None:
            nodes[wanted].is_held = True
        graph = Graph(nodes)
        placement = Placement(graph, limits, wanted, finish)
        program = Lowering(
            graph, placement, limits, tuning.current, trace, len(outline.words)
        ).program()
        steps = (
            replace(x, site=self._sites.number_of(Site("", 0, MemoryError, x.error)))
            if x.error
            else x
            for x in program.steps
        )
        program, words = replace(program, steps=tuple(steps)), len(outline.words) + trace.word_count
        return trace.binder(), Compiled(self._backend, program, words, list(outline.positions))


def _is_much_work(node: Node) -> bool:
    """Taking or writing a small part of a large array is not."""
    op = node.kind.op
    touched = [] if op in ("input", "write") else [node] if op == "view" else [node, *node.args]
    return any(prod(x.shape) * x.dtype.itemsize >= _LARGE_BYTES for x in touched)


def _likely_to_vary(outline: Outline) -> Iterator[bool]:
    """For each number: whether it is the offset or a length of a slice, as loops change."""
    for node in outline.positions:
        varying: list[bool] = []
        if node.kind.op in ("view", "write") and len(node.args) < 3:
            whole = node.args[0].shape
            shape = node.shape if node.kind.op == "view" else node.numbers[1 : 1 + node.kind.detail]
            if prod(shape) < prod(whole) and len(node.numbers) == 1 + 2 * len(shape):
                varying = [True, *(extent not in whole for extent in shape)]
        yield from varying + [False] * (len(node.numbers) - len(varying))


def _recorded(
    outline: Outline, held: set[Node], varies: Iterator[bool], trace: Trace
) -> list[Recorded]:
    nodes, words = [], 0
    for node in outline.positions:
        op, numbers = node.kind.op, list[Any](node.numbers)
        for k, number in enumerate(numbers):
            if next(varies):
                is_offset = k == 0 and op in ("view", "write")
                numbers[k] = trace.offset(number) if is_offset else trace.length(number)
        if op == "scalar":
            numbers, words = [words], words + len(node.words)
        args = [outline.positions[arg] for arg in node.args]
        flags = node in held, node in outline.old, node in outline.doubtful
        nodes.append(Recorded(op, node.dtype, node.kind.detail, args, numbers, *flags))
    return nodes
