"""The two ways that every contender is timed: in batches, and one run at a time."""

from collections.abc import Awaitable, Callable
from math import ceil
from statistics import median
from time import perf_counter

BATCH_SECONDS = {"full": 0.15, "quick": 0.03, "tiny": 0.02}
_MOST_BATCHES = 6
_STEADY = 1.15
_MOST_RUNS = 25
LONG_SECONDS = 0.5
"""A call that takes longer is timed only once."""


async def seconds(run: Callable[[int], Awaitable[object]], count: int = 1) -> float:
    start = perf_counter()
    await run(count)
    return perf_counter() - start


async def per_call_ms(run: Callable[[int], Awaitable[object]], least: float) -> float:
    """The median of three batches of at least `least` seconds: the first three that agree.

    `run(n)` makes n calls and waits for them.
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
        if steady or times[-1] > LONG_SECONDS:
            break
    return 1000 * median(times[-3:])


async def per_run_ms(
    run: Callable[[int], Awaitable[object]],
    least: float,
    before: Callable[[], Awaitable[object]] | None = None,
    fewest: int = 5,
    count: int = 1,
) -> float:
    """The median of single runs, each with its own wait: up to 25, to fill `least` seconds.

    `before` is called ahead of each run, off the clock. The result is for one of `count` calls.
    """
    times: list[float] = []
    while len(times) < fewest or (sum(times) < least and len(times) < _MOST_RUNS):
        if before:
            await before()
        times.append(await seconds(run, count))
        if min(times) > LONG_SECONDS:
            break
    return 1000 * median(times) / count
