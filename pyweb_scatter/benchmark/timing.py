"""The one way that every contender is timed."""

from collections.abc import Awaitable, Callable
from math import ceil
from statistics import median
from time import perf_counter

BATCH_SECONDS = {"full": 0.15, "quick": 0.03, "tiny": 0.02}
_BATCHES = 3
_LONG_SECONDS = 1.0


async def seconds(run: Callable[[int], Awaitable[object]], count: int = 1) -> float:
    start = perf_counter()
    await run(count)
    return perf_counter() - start


async def per_call_ms(run: Callable[[int], Awaitable[object]], least: float) -> float:
    """The median of three batches of at least `least` seconds, after one more to warm up.

    `run(n)` makes n calls and waits for them. A call of over a second is timed only once.
    """
    count = 1
    times: list[float] = []
    while len(times) <= _BATCHES:
        elapsed = await seconds(run, count)
        if elapsed >= least:
            times.append(elapsed / count)
        else:
            count = ceil(count * min(1.2 * least / max(elapsed, 1e-4), 30))
        if count == 1 and elapsed > _LONG_SECONDS:
            break
    return 1000 * median(times[-_BATCHES:])
