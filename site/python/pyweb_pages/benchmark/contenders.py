"""This package and NumPy, as contenders."""

from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

import pyweb_scatter as ps
from pyweb_scatter.benchmark import baseline
from pyweb_scatter.benchmark.workloads import DAMPING, PAGERANK_STEPS, Array, Inputs, Workload
from pyweb_scatter.onnx_names import find


class Unsupported(Exception):
    """The contender cannot run the workload."""


class Contender:
    resident = True
    """Whether `run` works: calls whose inputs and result stay on the GPU."""
    round_trips = True
    """Whether `round_trip` works: calls from host arrays to a host array."""

    async def prepare(self) -> None:
        pass

    async def run(self, count: int) -> None:
        raise NotImplementedError

    async def round_trip(self, count: int) -> None:
        raise NotImplementedError

    async def results(self) -> list[Array]:
        """The last result of each way that it was run."""
        raise NotImplementedError

    async def close(self) -> None:
        pass


class NumPy(Contender):
    resident = False

    def __init__(self, workload: Workload, inputs: Inputs) -> None:
        if workload.in_place:
            inputs = {name: array.copy() for name, array in inputs.items()}
        self._versions = baseline.numpy_versions(workload, inputs)

    async def prepare(self) -> None:
        def seconds(version: Callable[[], Array]) -> float:
            start = perf_counter()
            version()
            return perf_counter() - start

        self._best = min(self._versions, key=seconds) if self._versions[1:] else self._versions[0]

    async def round_trip(self, count: int) -> None:
        for _ in range(count):
            self._last = self._best()

    async def results(self) -> list[Array]:
        return [self._last]


class Ours(Contender):
    def __init__(self, bind: Callable[..., Callable[[], ps.DeviceArray]], inputs: Inputs) -> None:
        self._bind = bind
        self._inputs = inputs
        self._call: Any = None
        self._last: Any = None
        self._read: list[Array] = []

    async def prepare(self) -> None:
        self._call = self._bind(**{name: ps.asarray(x) for name, x in self._inputs.items()})
        await ps.synchronize()

    async def run(self, count: int) -> None:
        call = self._call
        for _ in range(count):
            self._last = call()
        await ps.synchronize()

    async def round_trip(self, count: int) -> None:
        for _ in range(count):
            self._read = [await self._bind(**self._inputs)().numpy()]

    async def results(self) -> list[Array]:
        return self._read + ([await self._last.numpy()] if self.resident else [])

    async def close(self) -> None:
        self._call = self._last = None
        self._read = []


class PageRank(Ours):
    resident = False

    async def prepare(self) -> None:
        pass

    async def round_trip(self, count: int) -> None:
        for _ in range(count):
            self._read = [await _pagerank(**self._inputs)]


def ours(workload: Workload, inputs: Inputs) -> dict[str, Contender]:
    if workload.op == "PageRank":
        return {"ours": PageRank(_edges, inputs)}
    entrants: dict[str, Contender] = {}
    if workload.op == "Edges":
        entrants["ours"] = Ours(_edges, inputs)
        if "weights" not in inputs:
            entrants["ours-unfused"] = Ours(_gather_then_scatter, inputs)
    else:
        entrants["ours"] = Ours(partial(_operator, workload), inputs)
        if workload.attrs.get("reduction") == "add" and not workload.study:
            bind = partial(_operator, workload, deterministic=True)
            entrants["ours-deterministic"] = Ours(bind, inputs)
    for name, contender in entrants.items():
        contender.round_trips = name == "ours" and not workload.in_place
    return entrants


def _operator(workload: Workload, **arguments: Any) -> Callable[[], ps.DeviceArray]:
    operator = find(workload.op)
    out = arguments[operator.inputs[0]] if workload.in_place else None
    return partial(getattr(ps, operator.function), **arguments, **workload.attrs, out=out)


def _edges(sources: Any, targets: Any, x: Any, weights: Any = None) -> Callable[[], ps.DeviceArray]:
    return partial(ps.Edges(sources, targets, weights, (len(x), len(x))).reduce, x)


def _gather_then_scatter(sources: Any, targets: Any, x: Any) -> Callable[[], ps.DeviceArray]:
    messages = ps.gather(x, sources)
    return lambda: ps.segment_reduce(ps.gather(x, sources, out=messages), targets, len(x))


async def _pagerank(sources: Array, targets: Array, x: Array) -> Array:
    nodes, starts = len(x), ps.asarray(sources)
    degrees = await ps.bincount(starts, length=nodes).numpy()
    shares = (DAMPING / np.maximum(degrees, 1)).astype(x.dtype)
    edges = ps.Edges(starts, targets, ps.gather(shares, starts), (nodes, nodes))
    rank = ps.asarray(x)
    for _ in range(PAGERANK_STEPS):
        rank = edges.reduce(rank, initial=(1 - DAMPING) / nodes)
    return await rank.numpy()
