"""The benchmark's work outside a browser: the CUDA peers, and samples of right results.

It takes the same steps as a browser, and in a process of its own, so that several can
prepare at once.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from multiprocessing import get_context
from typing import Any

import numpy as np

from ..benchmark import baseline, reports, samples
from ..benchmark.reports import Row
from ..benchmark.workloads import Settings, Workload, fingerprint
from . import cupy_bench, torch_bench

_PEERS: dict[str, Any] = {"torch": torch_bench, "cupy": cupy_bench}
_prepared: list["_Trial"] = []


def installed_peers(workload: Workload) -> list[str]:
    """Those that can run the workload, if they find CUDA."""
    return [name for name, peer in _PEERS.items() if peer.takes_part(workload) and find_spec(name)]


@contextmanager
def start() -> Iterator[Callable[..., Any]]:
    """Yields a way to call this module's functions in a new process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        yield lambda function, *arguments: process.submit(function, *arguments).result()


def rehearse(name: str, settings: Settings, peers: list[str]) -> None:
    """Has the peers load and compile their kernels, on tiny inputs."""
    _Trial(name, replace(settings, preset="tiny"), peers).measure(0)


def prepare(name: str, settings: Settings, peers: list[str]) -> None:
    _prepared.clear()
    _prepared.append(_Trial(name, settings, peers))


def measure(least: float) -> None:
    _prepared[0].measure(least)


def check() -> Row:
    return _prepared.pop().check()


@cache
def _version(peer: str) -> str | None:
    return _PEERS[peer].describe()  # type: ignore[no-any-return]


class _Trial:
    def __init__(self, name: str, settings: Settings, peers: list[str]) -> None:
        self._workload = settings.workloads()[name]
        self._inputs = self._workload.make()
        self._peers = [peer for peer in peers if _version(peer)]
        self._results: dict[str, dict[str, Any]] = {}

    def measure(self, least: float) -> None:
        for peer in self._peers:
            try:
                self._results |= _PEERS[peer].Trial(self._workload, self._inputs).measure(least)
            except Exception as error:  # One contender's failure should not cost the others.
                self._results[peer] = reports.failure(error)

    def check(self) -> Row:
        """A sampled workload's row also has `samples`: CuPy's if it ran, or else NumPy's."""
        workload, inputs, results = self._workload, self._inputs, self._results
        row = {
            "fingerprint": fingerprint(inputs),
            "versions": {peer: _version(peer) for peer in self._peers},
            "results": results,
        }
        outputs = {who: each.pop("output") for who, each in results.items() if "output" in each}
        for who in outputs:
            results[who]["status"] = "ok"
        if workload.sampled:
            row["samples"] = outputs.get("cupy") or [
                samples.describe(x, samples.pick(np, x))
                for x in baseline.outputs(workload.program(np, **inputs))
            ]
        elif outputs:
            check = baseline.checker(workload, inputs)
            for who, output in outputs.items():
                if problem := check(output):
                    results[who] |= {"status": "wrong", "note": problem}
        return row
