"""Charges what a context does to the user's lines."""

import sys
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from time import perf_counter
from weakref import WeakKeyDictionary

from ..js_bridge import Meter
from ..planner.program import Program
from ..runtime.context import Context
from ..runtime.nodes import Node
from ..runtime.session import connection_of
from . import tracing
from .lines import Lines, Place


@dataclass(eq=False)
class Record:
    """That of one `with` block."""

    lines: Lines = field(default_factory=Lines)
    laps: list[tuple[list[Place], Awaitable[str]]] = field(default_factory=list)
    """The lines of some kernels, and what `Connection.kernel_times` will say of them."""


class Recorder(Meter):
    """A connection's meter for as long as any record is open. Blocks may nest, or overlap."""

    def __init__(self, context: Context) -> None:
        self._context, self._connection = context, connection_of(context)
        self._records: list[Record] = []
        self._hooks = ExitStack()
        self._place: Place = ("", 0)
        """The current line, or else the last one."""
        self._since: float | None = None
        """When Python came to it. None while it is elsewhere, or waits."""
        self._origins: WeakKeyDictionary[Node, Place] = WeakKeyDictionary()
        self._launches: list[Place] = []

    def open(self, record: Record) -> None:
        self._end_lap()
        if not self._records:
            self._hooks.callback(tracing.follow(self._move))
            self._hooks.callback(self._context.watch(self._note_origin))
            self._hooks.enter_context(self._connection.metered(self))
        self._move(tracing.users_place(sys._getframe()))
        self._records.append(record)

    def close(self, record: Record) -> None:
        try:
            self._end_lap()
        finally:
            self._move(self._place)
            self._records.remove(record)
            if not self._records:
                self._hooks.close()

    def count(self, column: str, amount: float = 1) -> None:
        self._charge(self._place, column, amount)

    def launched(self, program: Program, nodes: Sequence[Node]) -> None:
        for step in program.steps:
            place = self._origins.get(nodes[step.node], self._place)
            self._launches += [place] * len(step.plan.passes)
            self._charge(place, "kernels", len(step.plan.passes))

    @contextmanager
    def waiting(self) -> Iterator[None]:
        place, was_running, start = self._place, self._since is not None, perf_counter()
        self._move(None)
        try:
            yield
        finally:
            self._charge(place, "wait_ms", 1000 * (perf_counter() - start))
            self._move(place if was_running else None)

    def _end_lap(self) -> None:
        """Work is put off until it is needed, but belongs to the blocks that asked for it."""
        self._context.flush(finish=True)
        launches, self._launches = self._launches, []
        if launches and self._connection.has_timestamps:
            times = self._connection.kernel_times()
            for record in self._records:
                record.laps.append((launches, times))

    def _note_origin(self, node: Node) -> None:
        self._origins[node] = self._place

    def _move(self, place: Place | None) -> None:
        now = perf_counter()
        if self._since is not None:
            for record in self._records:
                record.lines[self._place].python_ms += 1000 * (now - self._since)
        self._place, self._since = (place, now) if place else (self._place, None)

    def _charge(self, place: Place, column: str, amount: float) -> None:
        for record in self._records:
            record.lines[place].add(column, amount)
