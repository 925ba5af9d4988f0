"""This package and NumPy, as contenders."""

import asyncio
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any, TypeAlias

import numpy as np

import pyweb_scatter as ps
import pyweb_scatter.numpy as on_gpu
from pyweb_scatter.benchmark import baseline, samples, timing
from pyweb_scatter.benchmark.workloads import (
    DAMPING,
    PAGERANK_STEPS,
    Inputs,
    Workload,
    arrays,
)
from pyweb_scatter.onnx_names import find
from pyweb_scatter.runtime.nodes import Node

from .limits import warm_up
from .meter import Meter, compute, node_under

Times: TypeAlias = dict[str, float]
"""Milliseconds, by the name of the measure."""


class Unsupported(Exception):
    """The contender cannot run the workload."""


class Contender:
    async def time(self, least: float) -> Times:
        """Takes each of its measures, over at least `least` seconds."""
        raise NotImplementedError

    async def results(self) -> list[Any]:
        """The last result of each way that it was run."""
        raise NotImplementedError

    async def close(self) -> None:
        pass


class SingleCall(Contender):
    """One that makes a single call on a GPU, and is timed in batches."""

    round_trips = True
    """Whether `round_trip` is timed too."""

    async def prepare(self) -> None:
        """Puts the inputs on the GPU."""
        raise NotImplementedError

    async def run(self, count: int) -> None:
        """Calls whose inputs and result stay on the GPU, then one wait."""
        raise NotImplementedError

    async def round_trip(self, count: int) -> None:
        """Calls from host arrays to a host array."""
        raise NotImplementedError

    def readings(self) -> Times:
        """What else is known of the last batches."""
        return {}

    async def time(self, least: float) -> Times:
        await self.prepare()
        times = {"first_ms": 1000 * await timing.seconds(self.run)}
        await warm_up(least)
        times["resident_ms"] = await timing.per_call_ms(self.run, least)
        times |= self.readings()
        times["waited_ms"] = await timing.per_run_ms(self.run, least / 3)
        if self.round_trips:
            await self.round_trip(1)
            times["round_trip_ms"] = await timing.per_call_ms(self.round_trip, least)
        return times


class NumPy(Contender):
    def __init__(self, workload: Workload, inputs: Inputs) -> None:
        if workload.in_place:
            inputs = {name: array.copy() for name, array in inputs.items()}
        self._versions = baseline.numpy_versions(workload, inputs)

    async def time(self, least: float) -> Times:
        seconds = {}
        for version in self._versions:
            start = perf_counter()
            self._last = version()
            seconds[version] = perf_counter() - start
        best = min(seconds, key=seconds.__getitem__)
        if seconds[best] > timing.LONG_SECONDS:
            return {"round_trip_ms": 1000 * seconds[best]}

        async def run(count: int) -> None:
            for _ in range(count):
                self._last = best()

        return {"round_trip_ms": await timing.per_call_ms(run, least)}

    async def results(self) -> list[Any]:
        return [self._last]


class Program(Contender):
    """Each run gets new copies of its inputs, so it gains nothing from what was learnt of them."""

    def __init__(self, workload: Workload, inputs: Inputs, hurried: bool) -> None:
        self._program = workload.program
        self._hurried = hurried
        self._inputs = inputs
        self._uploaded: Inputs = {}
        self._last: Any = None
        self._results: list[Any] = []

    async def time(self, least: float) -> Times:
        meter = await Meter.start()
        times = {"first_ms": 1000 * await timing.seconds(self._round_trip)}
        self._results = [self._last]
        if not self._hurried:  # In a hurry, the GPU is never idle.
            times["unwarmed_ms"] = await timing.per_run_ms(self._round_trip, least)
        await warm_up(least)
        times["round_trip_ms"] = await timing.per_run_ms(self._round_trip, least)
        self._results.append(self._last)
        await warm_up(least)
        times |= await self._resident(meter, least, fewest=5)
        self._results.append(await _read(self._last))
        return times

    async def results(self) -> list[Any]:
        return self._results

    async def close(self) -> None:
        self._uploaded, self._last, self._results = {}, None, []

    async def _resident(self, meter: Meter, least: float, fewest: int) -> Times:
        ms = await timing.per_run_ms(lambda _: meter.run(self._run), least, self._refresh, fewest)
        return {"resident_ms": ms, "memory_bytes": meter.peak_bytes()} | meter.readings()

    async def _refresh(self) -> None:
        self._uploaded, self._last = {}, None
        self._uploaded = _upload(self._inputs)
        await ps.synchronize()

    def _run(self) -> None:
        self._last = self._program(on_gpu, **self._uploaded)
        compute(*baseline.outputs(self._last))

    async def _round_trip(self, _: int) -> None:
        self._last = await _read(self._program(on_gpu, **_upload(self._inputs)))


class SampledProgram(Program):
    """One whose inputs take long to upload, and whose results stay on the GPU but for a sample."""

    async def time(self, least: float) -> Times:
        meter = await Meter.start()
        first = await self._resident(meter, 0, fewest=1)
        await warm_up(least)
        return {"first_ms": first["resident_ms"]} | await self._resident(meter, 0, fewest=3)

    async def results(self) -> list[Any]:
        outputs = baseline.outputs(self._last)
        return [samples.describe(x, await samples.pick(on_gpu, x).numpy()) for x in outputs]


def _upload(inputs: Inputs) -> Inputs:
    return inputs | {name: ps.asarray(x) for name, x in arrays(inputs).items()}


async def _read(result: Any) -> tuple[Any, ...]:
    return tuple(await asyncio.gather(*(array.numpy() for array in baseline.outputs(result))))


class Ours(SingleCall):
    """Each call forgets what the last one learnt of its indices."""

    def __init__(self, bind: Callable[..., Callable[[], Any]], inputs: Inputs) -> None:
        """`bind(**inputs)` gives the call that is timed."""
        self._bind = bind
        self._inputs = inputs
        self._call: Any = None
        self._last: Any = None
        self._indices: list[Node] = []
        self._read: list[Any] = []

    async def prepare(self) -> None:
        self._meter = await Meter.start()
        uploaded = _upload(self._inputs)
        self._indices = [node_under(x) for x in uploaded.values() if x.dtype == np.int32]
        self._call = self._bind(**uploaded)
        await ps.synchronize()

    async def run(self, count: int) -> None:
        await self._meter.run(partial(self._calls, count), count)

    def readings(self) -> Times:
        return self._meter.readings()

    def _calls(self, count: int) -> None:
        call = self._call
        for _ in range(count):
            for node in self._indices:
                node.facts = None
            self._last = call()

    async def round_trip(self, count: int) -> None:
        for _ in range(count):
            self._read = [await self._bind(**self._inputs)().numpy()]

    async def results(self) -> list[Any]:
        return [*self._read, await self._last.numpy()]

    async def close(self) -> None:
        self._call = self._last = None
        self._indices, self._read = [], []


class PageRank(Ours):
    def readings(self) -> Times:
        return {}

    async def run(self, count: int) -> None:
        for _ in range(count):
            self._last = await self._call()
            compute(self._last)
        await ps.synchronize()

    async def round_trip(self, count: int) -> None:
        for _ in range(count):
            self._read = [await (await _pagerank(**self._inputs)).numpy()]


def ours(workload: Workload, inputs: Inputs, hurried: bool) -> dict[str, Contender]:
    if workload.op == "Program":
        kind = SampledProgram if workload.sampled else Program
        return {"ours": kind(workload, inputs, hurried)}
    if workload.op == "PageRank":
        return {"ours": PageRank(lambda **graph: partial(_pagerank, **graph), inputs)}
    entrants: dict[str, Ours] = {}
    if workload.op == "Operation":
        entrants["ours"] = Ours(lambda **x: partial(_operation, workload, _upload(x)), inputs)
    elif workload.op == "Edges":
        entrants["ours"] = Ours(_edges, inputs)
        if "weights" not in inputs:
            entrants["ours-unfused"] = Ours(_gather_then_scatter, inputs)
    else:
        entrants["ours"] = Ours(partial(_operator, workload), inputs)
        if workload.also_deterministic:
            bind = partial(_operator, workload, deterministic=True)
            entrants["ours-deterministic"] = Ours(bind, inputs)
    round_trips = not (
        workload.in_place or workload.study or (hurried and workload.group != "large")
    )
    for name, contender in entrants.items():
        contender.round_trips = round_trips and name == "ours"
    return dict(entrants)


def _operation(workload: Workload, inputs: Inputs) -> Any:
    """An operator's work runs even if its result is dropped. That of a NumPy function does not."""
    compute(result := workload.program(on_gpu, **inputs))
    return result


def _operator(workload: Workload, **arguments: Any) -> Callable[[], ps.DeviceArray]:
    operator = find(workload.op)
    out = arguments[operator.inputs[0]] if workload.in_place else None
    return partial(getattr(ps, operator.function), **arguments, **workload.attrs, out=out)


def _edges(sources: Any, targets: Any, x: Any, weights: Any = None) -> Callable[[], ps.DeviceArray]:
    return partial(ps.Edges(sources, targets, weights, (len(x), len(x))).reduce, x)


def _gather_then_scatter(sources: Any, targets: Any, x: Any) -> Callable[[], ps.DeviceArray]:
    messages = ps.gather(x, sources)
    return lambda: ps.segment_reduce(ps.gather(x, sources, out=messages), targets, len(x))


async def _pagerank(sources: Any, targets: Any, x: Any) -> ps.DeviceArray:
    nodes, starts = len(x), ps.asarray(sources)
    degrees = await ps.bincount(starts, length=nodes).numpy()
    shares = (DAMPING / np.maximum(degrees, 1)).astype(x.dtype)
    edges = ps.Edges(starts, targets, ps.gather(shares, starts), (nodes, nodes))
    rank = ps.asarray(x)
    for _ in range(PAGERANK_STEPS):
        rank = edges.reduce(rank, initial=(1 - DAMPING) / nodes)
    return rank
