"""One workload, timed and checked on each contender."""

from math import prod
from typing import Any

import numpy as np

import pyweb_scatter as ps
from pyweb_scatter.benchmark import baseline, timing
from pyweb_scatter.benchmark.captions import caption
from pyweb_scatter.benchmark.reports import Row
from pyweb_scatter.benchmark.standings import PEERS
from pyweb_scatter.benchmark.workloads import Inputs, Workload, arrays, fingerprint, sized

from . import contenders
from .contenders import Contender, Unsupported
from .peers import Peer

MOST_CONTENTION = 1 << 15
"""Peers add floats by compare-exchange, whose cost grows with the square of a slot's updates."""


class Trial:
    """Making one does the slow work that is not timed, and leaves the GPU alone."""

    def __init__(self, name: str, settings: dict[str, Any]) -> None:
        """`settings` has a report's `preset`, `with_peers` and `with_numpy_calls`."""
        self._workload = workload = sized(name, settings["preset"])
        self._inputs = inputs = workload.make()
        self._least = timing.BATCH_SECONDS[settings["preset"]]
        is_program = workload.op == "Program"
        self._with_numpy = is_program or (settings["with_numpy_calls"] and not workload.study)
        self._with_peers = settings["with_peers"] and not (is_program or workload.study)
        # This also warms NumPy up: its first run grows the heap, and runs unoptimised code.
        self._check = baseline.checker(workload, inputs, baseline.right_result(workload, inputs))
        shapes = (f"{name} {x.dtype}{list(x.shape)}" for name, x in arrays(inputs).items())
        self._row: Row = {
            **caption(name),
            "group": workload.group,
            "inputs": ", ".join(shapes),
            "fingerprint": fingerprint(inputs),
            "least_bytes": _least_bytes(workload, inputs),
        }

    async def measure(self) -> Row:
        workload, inputs = self._workload, self._inputs
        new_page = not ps.info()["cached_kernels"]
        results, numpy = {}, {}
        if self._with_numpy:
            numpy["numpy"] = await self._result(contenders.NumPy(workload, inputs))
        for name, contender in contenders.ours(workload, inputs).items():
            results[name] = await self._result(contender)
        results |= numpy
        for name in PEERS if self._with_peers else ():
            if baseline.busiest_slot(workload, inputs) > MOST_CONTENTION and workload.op != "Edges":
                results[name] = {"status": "skipped", "note": "so many adds to one slot"}
            else:
                results[name] = await self._result(Peer(name, workload, inputs))
        if workload.study:  # Its kernels are those of the workload that it varies.
            results["ours"].pop("first_ms", None)
        return self._row | {"new_page": new_page, "results": results}

    async def _result(self, contender: Contender) -> dict[str, Any]:
        try:
            times = await contender.time(self._least)
            results = await contender.results()
        except (Unsupported, MemoryError) as error:
            return {"status": "unsupported", "note": str(error)[:300]}
        except ps.DeviceLostError:
            raise
        except Exception as error:  # One contender's failure should not cost the whole run.
            return {"status": "failed", "note": f"{type(error).__name__}: {error}"[:300]}
        finally:
            await contender.close()
        problem = next(filter(None, map(self._check, results)), None)
        return times | ({"status": "wrong", "note": problem} if problem else {"status": "ok"})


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
