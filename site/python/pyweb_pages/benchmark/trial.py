"""One workload, timed and checked on each contender."""

import warnings
from math import prod
from typing import Any

import numpy as np

import pyweb_scatter as ps
from pyweb_scatter import js_bridge
from pyweb_scatter.benchmark import baseline, reports
from pyweb_scatter.benchmark.captions import caption
from pyweb_scatter.benchmark.reports import Row
from pyweb_scatter.benchmark.standings import PEERS
from pyweb_scatter.benchmark.workloads import Inputs, Settings, Workload, arrays, fingerprint

from . import contenders
from .contenders import Contender, Unsupported
from .peers import Peer

MOST_CONTENTION = 1 << 15
"""Peers add floats by compare-exchange, whose cost grows with the square of a slot's updates."""


class Trial:
    """Only `measure` uses the GPU, and only that and `measure_numpy` use a clock."""

    def __init__(self, name: str, settings: Settings) -> None:
        self._settings = settings
        self._workload = workload = settings.workloads()[name]
        self._inputs = inputs = workload.make()
        # This also warms NumPy up: its first run grows the heap, and runs unoptimised code.
        self._check = None if workload.sampled else baseline.checker(workload, inputs)
        self._outputs: dict[str, list[Any]] = {}
        shapes = (f"{name} {x.dtype}{list(x.shape)}" for name, x in arrays(inputs).items())
        self._row: Row = {
            **caption(name),
            "group": workload.group,
            "inputs": ", ".join(shapes),
            "fingerprint": fingerprint(inputs),
            "least_bytes": _least_bytes(workload, inputs),
        }

    async def measure(self) -> None:
        workload, inputs, settings = self._workload, self._inputs, self._settings
        new_page = not ps.info()["cached_kernels"]
        results = {}
        for name, contender in contenders.ours(workload, inputs, settings.hurried).items():
            results[name] = await self._time(name, contender)
        with_peers = settings.with_peers and not (workload.program or workload.study)
        for name in PEERS if with_peers else ():
            if baseline.busiest_slot(workload, inputs) > MOST_CONTENTION and workload.op != "Edges":
                results[name] = {"status": "skipped", "note": "so many adds to one slot"}
            else:
                results[name] = await self._time(name, Peer(name, workload, inputs))
        if workload.study:  # Its kernels are those of the workload that it varies.
            results["ours"].pop("first_ms", None)
        self._row |= {"new_page": new_page, "results": results}

    async def measure_numpy(self) -> None:
        if self._times_numpy():
            contender = contenders.NumPy(self._workload, self._inputs)
            self._row["results"]["numpy"] = await self._time("numpy", contender)

    def check(self) -> Row:
        """The workload's row. That of a sampled one has its samples, for the desktop to check."""
        for name, outputs in self._outputs.items():
            result = self._row["results"][name]
            if not self._check:
                result |= {"status": "unchecked", "samples": outputs}
            elif problem := next(filter(None, map(self._check, outputs)), None):
                result |= {"status": "wrong", "note": problem}
        return self._row

    def _times_numpy(self) -> bool:
        workload, settings = self._workload, self._settings
        wanted = settings.with_numpy and (workload.op == "Program" or settings.with_numpy_calls)
        too_slow = workload.sampled or baseline.is_too_slow(workload, self._inputs)
        return wanted and not (workload.study or too_slow)

    async def _time(self, name: str, contender: Contender) -> dict[str, Any]:
        try:
            with warnings.catch_warnings(action="ignore"):
                warnings.simplefilter("error", ps.HostFallbackWarning)
                times = await contender.time(self._settings.batch_seconds(self._workload))
            self._outputs[name] = await contender.results()
        except (Unsupported, MemoryError, ps.HostFallbackWarning) as error:
            return {"status": "unsupported", "note": str(error)[:300]}
        except ps.DeviceLostError:
            raise
        except Exception as error:  # One contender's failure should not cost the whole run.
            if type(error) is RuntimeError and not js_bridge.has_jspi():
                return {"status": "unsupported", "note": "it waits for the GPU, which needs JSPI"}
            return reports.failure(error)
        finally:
            await contender.close()
        return times | {"status": "ok"}


def _least_bytes(workload: Workload, inputs: Inputs) -> int | None:
    """What a row move cannot avoid: its indices, its result, and each row that it needs, once."""
    if workload.op != "GatherND" and workload.attrs.get("reduction") != "none":
        return None
    data, indices = arrays(inputs)["data"], arrays(inputs)["indices"]
    if workload.op == "ScatterND":
        return indices.nbytes + 2 * data.nbytes
    batches = indices if workload.attrs else indices[None]
    needed = sum(int(np.count_nonzero(np.bincount(batch.ravel()))) for batch in batches)
    return indices.nbytes + (indices.size + needed) * prod(data.shape[indices.ndim - 1 :]) * 4
