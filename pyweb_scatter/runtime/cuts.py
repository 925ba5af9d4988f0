"""Where in the user's program a long graph is cut, to be compiled and run.

The best place is the start of a loop's next step, and the next best the start of a line, where
temporaries are gone. Cuts come where they came before, so that a loop meets the same programs.
"""

from typing import TypeAlias

from .nodes import Kind
from .sites import users_frame

_Function: TypeAlias = tuple[str, str]
"""Its file and name. A code object would do, but is hashed anew each time, from all its bytes."""
_Place: TypeAlias = tuple[_Function, int]
"""An instruction."""

LEAST_NODES = 24
_ENOUGH_NODES = 96
"""From this many on, any line will do."""
_MOST_NODES = 192
"""From this many on, any place will do."""
_MOST_PLACES = 1024


class Cuts:
    def __init__(self) -> None:
        self._lengths: dict[_Place, int] = {}
        """For each cut: the fewest nodes that came between it and the next, or 0."""
        self._last: _Place | None = None
        self._reached: dict[_Function, tuple[int, int, Kind | None]] = {}
        """For each function: the instruction, line and kind of the last node asked about."""
        self._first: _Place | None = None
        """That of the first node asked about since the last flush."""
        self._uncut: dict[_Place, int] = {}
        """For such a place: how long the graph got when a read, and no cut, ended it."""

    def restart(self, length: int) -> None:
        """After any flush, of a graph of that length."""
        if len(self._uncut) >= _MOST_PLACES:
            self._uncut.clear()
        if self._first:
            self._uncut[self._first] = length
        self._last, self._first, self._reached = None, None, {}

    def next_question(self) -> int:
        """After a "no": how many nodes need not be asked about. Asking is slow."""
        return self._uncut.pop(self._first, LEAST_NODES) if self._first else LEAST_NODES

    def is_here(self, length: int, kind: Kind) -> _Place | None:
        """The place, if a graph of that length is to be cut before a node of that kind."""
        frame = users_frame()
        function = frame.f_code.co_filename, frame.f_code.co_qualname
        place = function, (instruction := frame.f_lasti)
        if not (place in self._lengths and self._last and length == self._lengths[self._last]):
            line = frame.f_lineno
            before = self._reached.get(function, (instruction, line, None))
            self._reached[function] = instruction, line, kind
            repeats = before == (instruction, line, kind) and kind.op not in ("view", "cast")
            is_usual = place in self._lengths or length >= _ENOUGH_NODES
            starts = instruction < before[0] or repeats or (is_usual and line != before[1])
            if not starts and length < _MOST_NODES:
                self._first = self._first or place
                return None
        self._first = None
        if self._last:
            self._lengths[self._last] = min(length, self._lengths[self._last] or length)
        return place

    def go_on_from(self, place: _Place) -> int:
        """Returns how many nodes need not be asked about."""
        if len(self._lengths) >= _MOST_PLACES:
            self._lengths.clear()
        self._last = place
        return self._lengths.setdefault(place, 0) or LEAST_NODES
