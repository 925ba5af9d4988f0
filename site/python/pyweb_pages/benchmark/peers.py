"""ONNX Runtime Web and TensorFlow.js as contenders. Their loops run in JavaScript."""

import json
from collections.abc import Awaitable
from typing import Any

import js
import numpy as np
from pyodide.ffi import JsException, to_js

from pyweb_scatter.benchmark.workloads import Array, Inputs, Workload

from .contenders import SingleCall, Unsupported
from .onnx_model import one_node_model


class NotLoaded(Exception):
    """A peer's code did not arrive, which says nothing about what it supports."""


class Peer(SingleCall):
    def __init__(self, name: str, workload: Workload, inputs: Inputs) -> None:
        self._name = name
        self._workload = workload
        self._inputs = inputs
        self._trial: Any = None
        self.round_trips = not workload.in_place

    async def prepare(self) -> None:
        op, attrs, inputs = self._workload.op, self._workload.attrs, self._inputs
        if op in ("Edges", "PageRank") or attrs.get("reduction") == "mean":
            raise Unsupported("no such operator")
        if op == "TensorScatter":  # Neither has it, so they get the same step as ScatterND.
            cache, update, starts = inputs.values()
            batch, head = np.indices(cache.shape[:2], np.int32)
            indices = np.stack([batch, head, starts[batch]], -1)
            op, inputs = (
                "ScatterND",
                {"data": cache, "indices": indices, "updates": update[:, :, 0]},
            )
        if self._name != "tfjs" and op.endswith("ND"):
            inputs = inputs | {"indices": inputs["indices"].astype(np.int64)}
        self._dtype = inputs["data"].dtype
        task = {
            "peer": self._name,
            "op": op,
            "attrs": attrs,
            "model": list(one_node_model(op, attrs, inputs)),
            "inputs": [
                {"name": k, "dtype": x.dtype.name, "shape": x.shape} for k, x in inputs.items()
            ],
        }
        contents = [_to_js(x) for x in inputs.values()]
        module = await js.importScript("peers/trial.js")
        self._trial = await _guarded(module.prepare(json.dumps(task), *contents))

    async def run(self, count: int) -> None:
        await _guarded(self._trial.run(count))

    async def round_trip(self, count: int) -> None:
        await _guarded(self._trial.roundTrip(count))

    async def results(self) -> list[Array]:
        result = await _guarded(self._trial.result())
        return [np.frombuffer(result.bytes.to_bytes(), self._dtype).reshape(tuple(result.shape))]

    async def close(self) -> None:
        if self._trial:
            await self._trial.close()
        self._trial = None


def _to_js(array: Array) -> Any:
    return to_js(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)


async def _guarded(work: Awaitable[Any]) -> Any:
    try:
        return await work
    except JsException as error:
        kind = NotLoaded if error.name == "NotLoaded" else Unsupported
        raise kind(error.message) from None
