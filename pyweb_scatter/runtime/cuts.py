"""Where in the user's program a long graph is cut, to be compiled and run.

Cuts come at the start of a line, when the last line's temporaries are gone. They also come where
they came before, so that a loop meets the same programs again.
"""

from types import CodeType
from typing import TypeAlias

from .sites import users_frame

_Place: TypeAlias = tuple[CodeType, int]

LEAST_NODES = 24
_ENOUGH_NODES = 64
"""From this many on, any line will do."""
_MOST_NODES = 192
"""From this many on, any place will do."""
_MOST_PLACES = 1024


class Cuts:
    def __init__(self) -> None:
        self._lengths: dict[_Place, int] = {}
        """For each cut: how many nodes came between it and the next."""
        self._last: _Place | None = None
        self._previous: tuple[_Place, int] | None = None
        """The place and the line of the last node that was asked about."""

    def restart(self) -> None:
        """After any flush."""
        self._last = self._previous = None

    def is_here(self, length: int) -> _Place | None:
        """The place, if a graph of that length is to be cut before the node that comes now."""
        frame = users_frame()
        place = frame.f_code, frame.f_lasti
        if place not in self._lengths and length < _MOST_NODES:
            if length < _ENOUGH_NODES:
                return None
            previous, self._previous = self._previous, (place, frame.f_lineno)
            if not previous or (previous[1] == frame.f_lineno and previous[0][1] <= place[1]):
                return None
        if len(self._lengths) >= _MOST_PLACES:
            self._lengths.clear()
        if self._last:
            self._lengths[self._last] = min(length, _ENOUGH_NODES)
        return place

    def go_on_from(self, place: _Place) -> int:
        """Returns how many nodes need not be asked about."""
        self._last = place
        return self._lengths.setdefault(place, LEAST_NODES)
