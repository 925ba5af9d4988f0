"""Makes lazy calls do their work, and measures what that asks of Python and of the GPU."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from time import perf_counter
from typing import Any

import js

import pyweb_scatter as ps
from pyweb_scatter import js_bridge
from pyweb_scatter.runtime import session
from pyweb_scatter.runtime.nodes import Node


def node_under(array: ps.DeviceArray) -> Node:
    """The node that holds its elements. For `x[mask]`, this waits for the count."""
    node = array._value()
    while node.kind.op == "view" and len(node.args) == 1:
        node = node.args[0]
    return node


def compute(*results: Any) -> None:
    """Queues all that gives `results` their buffers. Left alone, some of it would never run."""
    nodes = [node_under(x) for x in results if type(x) is ps.DeviceArray]
    context = session.current()
    context.flush(finish=True)
    for node in nodes:
        if not (node.buffer or node.words):
            context.flush(node)


class Meter(js_bridge.Meter):
    def __init__(self, counters: Any) -> None:
        self._counters = counters
        self._waited_seconds = 0.0
        self._python_ms: list[float] = []
        self._kernels = 0.0

    @classmethod
    async def start(cls) -> "Meter":
        meter = cls(await js.importScript("peers/counters.js"))
        session.connection_of(session.current()).meter = meter
        return meter

    @contextmanager
    def waiting(self) -> Iterator[None]:
        start = perf_counter()
        yield
        self._waited_seconds += perf_counter() - start

    async def run(self, work: Callable[[], object], calls: int = 1) -> None:
        """Does `work`, which makes that many calls, and waits for the GPU."""
        self._counters.reset()
        self._waited_seconds, start = 0, perf_counter()
        work()
        finished = ps.synchronize()
        self._python_ms.append(1000 * (perf_counter() - start - self._waited_seconds) / calls)
        await finished
        self._kernels = self._counters.dispatches() / calls

    def readings(self) -> dict[str, float]:
        """For one call of the last runs: Python's time without its waits, and the launches."""
        return {"python_ms": median(self._python_ms[-3:]), "kernels": self._kernels}

    def peak_bytes(self) -> int:
        """The most that storage buffers took during the last run, idle ones included."""
        return int(self._counters.peakBytes())
