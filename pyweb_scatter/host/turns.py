"""Keeps the machine quiet while the benchmark times something."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition, Lock


class Turns:
    """Threads may get ready side by side, but one that times has the machine to itself."""

    def __init__(self) -> None:
        self._door = Lock()
        self._getting_ready = 0
        self._changed = Condition()

    @contextmanager
    def to_get_ready(self) -> Iterator[None]:
        with self._door, self._changed:
            self._getting_ready += 1
        try:
            yield
        finally:
            with self._changed:
                self._getting_ready -= 1
                self._changed.notify_all()

    @contextmanager
    def to_time(self) -> Iterator[None]:
        with self._door:
            with self._changed:
                self._changed.wait_for(lambda: not self._getting_ready)
            yield
