"""What a run asks of Python and of the GPU, as the browser sees it."""

from collections.abc import Callable
from statistics import median
from time import perf_counter
from typing import Any

import js

import pyweb_scatter as ps


class Meter:
    def __init__(self, counters: Any) -> None:
        self._counters = counters
        self._python_ms: list[float] = []
        self._kernels = 0.0

    @classmethod
    async def start(cls) -> "Meter":
        return cls(await js.importScript("peers/counters.js"))

    async def run(self, work: Callable[[], object], calls: int = 1) -> None:
        """Does `work`, which makes that many calls, and waits for the GPU."""
        self._counters.reset()
        start = perf_counter()
        work()
        finished = ps.synchronize()
        python_ms = 1000 * (perf_counter() - start) - self._counters.waitedMs()
        await finished
        self._python_ms.append(python_ms / calls)
        self._kernels = self._counters.dispatches() / calls

    def readings(self) -> dict[str, float]:
        """For one call of the last runs: Python's time without its waits, and the launches."""
        return {"python_ms": median(self._python_ms[-3:]), "kernels": self._kernels}
