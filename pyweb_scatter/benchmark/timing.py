"""The one way that every contender is timed."""

from collections.abc import Awaitable, Callable
from math import ceil
from statistics import median
from time import perf_counter

BATCH_SECONDS = {"full": 0.15, "quick": 0.03, "tiny": 0.02}
_MOST_BATCHES = 6
_STEADY = 1.15
_LONG_SECONDS = 0.5


async def seconds(run: Callable[[int], Awaitable[object]], count: int = 1) -> float:
    start = perf_counter()
    await run(count)
    return perf_counter() - start


async def per_call_ms(run: Callable[[int], Awaitable[object]], least: float) -> float:
    """The median of three batches of at least `least` seconds: the first three that agree.

    `run(n)` makes n calls and waits for them. A call of over half a second is timed only once.
    """
    count = 1
    times: list[float] = []
    while len(times) < _MOST_BATCHES:
        elapsed = await seconds(run, count)
        if elapsed < least:
            count = ceil(count * min(1.1 * least / max(elapsed, 1e-4), 30))
            continue
        times.append(elapsed / count)
        steady = len(times) >= 3 and max(times[-3:]) <= _STEADY * min(times[-3:])
        if steady or times[-1] > _LONG_SECONDS:
            break
    return 1000 * median(times[-3:])
