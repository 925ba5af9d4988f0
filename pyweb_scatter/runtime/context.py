"""A context records nodes for one back end, and decides when they run."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, TypeAlias, TypeVar
from weakref import ref

from numpy.typing import NDArray

from ..dtypes import Shape
from ..planner.plan import PerCall, Plan
from ..planner.program import Program, Step
from .backends import Backend
from .bounds import bounds, may_index
from .cuts import LEAST_NODES, Cuts
from .doubts import Doubts
from .facts import KeptMemory
from .nodes import Buffer, Kind, Node, stored
from .outline import Outline
from .programs import Compiled, ProgramCache
from .sites import Sites

_T = TypeVar("_T")
Run: TypeAlias = tuple[Compiled, list[int], Sequence[int]]
"""A program, the handles of its inputs and then of its new results, and its words."""

_MOST_UPLOADED_BYTES = 64 << 20
"""Pending nodes hold on to what they read."""
_LEAST_BOUNDED = 16
"""The range of fewer numbers is not worth working out."""
_COPY_PLAN = Plan("copy", {"out": PerCall(0)}, {}, ())  # type: ignore[dict-item]
_COPY = Program((Step(_COPY_PLAN, {"data": 0}, ((1, "continues"),), forms=("",)),), 1, {0: 1})


class Context:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.limits = backend.limits
        self.sites = Sites()
        self.doubts = Doubts()
        self.kept = KeptMemory(backend)
        self.programs = ProgramCache(backend, self.sites)
        self.reads = 0
        self.tape: list[ref[Node]] = []
        """What was recorded since the last flush. What nothing refers to never runs."""
        self.owed: list[Node] = []
        """Those that run even so."""
        self.watchers: list[Callable[[Node], None]] = []
        self._limit = LEAST_NODES
        """`record` looks no further until the tape is this long."""
        self._is_due = False
        self._cuts = Cuts()
        self._uploaded_bytes = 0
        self._copy = 0

    def record(self, kind: Kind, shape: Shape, args: tuple[Node, ...], numbers: Shape = ()) -> Node:
        node = Node(kind, shape, args, numbers, self)
        if len(self.tape) < self._limit:
            self.tape.append(ref(node))
            return node
        if self._is_due:
            self.flush()
        elif len(self.tape) >= LEAST_NODES:
            self._consider_cut(kind)
        self.tape.append(ref(node))
        for watcher in self.watchers:
            watcher(node)
        return node

    def owe(self, node: Node) -> None:
        """Has `node` run even if nothing needs its value."""
        self.owed.append(node)

    def flush_soon(self) -> None:
        """Flushes before the next node. The temporaries of this statement are gone by then."""
        self._is_due, self._limit = True, 0

    def watch(self, watcher: Callable[[Node], None]) -> Callable[[], None]:
        """Shows it each new node, until the function that this returns is called."""
        self.watchers, self._limit = [*self.watchers, watcher], 0

        def stop() -> None:
            self.watchers = [other for other in self.watchers if other is not watcher]

        return stop

    def upload(self, array: NDArray[Any]) -> Node:
        """`array` is dense, and has been copied when this returns."""
        handle = self.backend.upload(address_of(array), array.nbytes)
        self._uploaded_bytes += array.nbytes
        if self._uploaded_bytes > _MOST_UPLOADED_BYTES:
            self.flush_soon()
        return stored(array.dtype, array.shape, Buffer(self.backend, handle), self)

    def flush(self, wanted: Node | None = None, finish: bool = False) -> Run | None:
        """Queues the pending work, but for values that are better computed when they are used.

        `wanted` then has a buffer. With `finish`, so have the results that nothing has used yet.
        """
        self._is_due, self._uploaded_bytes = False, 0
        self._limit = 0 if self.watchers else LEAST_NODES
        self._cuts.restart(len(self.tape))
        if not (run := self._settle(wanted, finish)):
            return None
        compiled, buffers, words, overwritten = run
        for old in overwritten:
            if node := old():  # Something still needs the values from before the write.
                self.move_to_copy(node)
        handles = [buffer.handle for buffer in buffers]
        self.backend.run(compiled.handle, handles, words, len(compiled.program.steps))
        del run, buffers
        if self.watchers:
            self.backend.send()
        self.backend.send_if_due(compiled.is_large)
        return compiled, handles, words

    def capture(self, work: Callable[[], _T]) -> tuple[_T, Run | None]:
        """Does `work` and flushes. It also gives the run, if that was the only one."""
        tape = self.tape
        result = work()
        return result, self.flush(finish=True) if self.tape is tape else None

    def move_to_copy(self, node: Node) -> None:
        """Gives `node` a buffer of its own, with the values that it has now."""
        backend, old = self.backend, node.buffer
        assert old
        self._copy = self._copy or backend.add_program(_COPY, 1)
        node.buffer = Buffer(backend, backend.new_handle())
        node.buffer.doubt = old.doubt
        nbytes = prod(node.shape) * node.dtype.itemsize
        backend.run(self._copy, (old.handle, node.buffer.handle), (nbytes,), 1)

    def _consider_cut(self, kind: Kind) -> None:
        if place := self._cuts.is_here(len(self.tape), kind):
            self.flush()
            limit = self._cuts.go_on_from(place)
        else:
            limit = self._cuts.next_question()
        self._limit = 0 if self.watchers else limit

    def _settle(
        self, wanted: Node | None, finish: bool
    ) -> tuple[Compiled, list[Buffer], Sequence[int], list[ref[Node]]] | None:
        """Finds the program, and gives its results their buffers. They forget their arguments."""
        pending = [node for reference in self.tape if (node := reference())]
        owed, self.owed, self.tape, node = self.owed, [], [], None
        wanted = None if wanted and wanted.buffer else wanted
        if not (pending or wanted):
            return None
        outline = Outline(pending, wanted, self.doubts)
        compiled, words = self.programs.find(outline, wanted, finish)
        del owed

        nodes, inputs, backend = list(outline.positions), outline.inputs, self.backend
        backend.meter.launched(compiled.program, nodes)
        buffers: list[Any] = [node.buffer for node in inputs]
        doubt = self.doubts.inherited(buffers) if compiled.doubtful else None
        for position, slot, kind in compiled.results:
            node = nodes[position]
            if slot < len(inputs):
                buffer = buffers[slot]
            else:
                buffers.append(buffer := Buffer(backend, backend.new_handle()))
            if slot in compiled.doubtful:
                buffer.doubt = doubt
            if node.kind.op == "overwrite" and slot in compiled.doubtful:
                node.bounds = None  # If it fails, the old values stay.
            elif may_index(node) and prod(node.shape) >= _LEAST_BOUNDED:
                bounds(node)
            node.settle(kind, buffer)
        overwritten = [ref(inputs[k]) for k in compiled.overwritten if not buffers[k].is_shared]
        return compiled, buffers, [*outline.words, *words], overwritten


def address_of(array: NDArray[Any]) -> int:
    return int(array.__array_interface__["data"][0])
