"""Keeps the machine quiet while the benchmark times something."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition


class Turns:
    """Threads may get ready side by side, but one that times has the machine to itself."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._getting_ready = 0
        self._is_timing = False
        self._waiting: list[int] = []

    @contextmanager
    def to_get_ready(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: not (self._is_timing or self._waiting))
            self._getting_ready += 1
        try:
            yield
        finally:
            with self._changed:
                self._getting_ready -= 1
                self._changed.notify_all()

    @contextmanager
    def to_time(self, rank: int = 0) -> Iterator[None]:
        """Of those that wait, the lowest `rank` goes first."""
        with self._changed:
            self._waiting.append(rank)
            self._changed.wait_for(
                lambda: not (self._is_timing or self._getting_ready) and rank == min(self._waiting)
            )
            self._waiting.remove(rank)
            self._is_timing = True
        try:
            yield
        finally:
            with self._changed:
                self._is_timing = False
                self._changed.notify_all()
