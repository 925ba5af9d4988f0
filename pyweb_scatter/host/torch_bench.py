"""Times the benchmark's workloads in PyTorch on CUDA."""

import asyncio
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ..benchmark import baseline, timing
from ..benchmark.workloads import Inputs, Workload, arrays

Versions: TypeAlias = dict[str, list[Callable[[], Any]]]
Result: TypeAlias = dict[str, Any]

DEVICE = "cuda"


def describe() -> str | None:
    """PyTorch's version and device, or None if it has no CUDA here."""
    import torch

    if not torch.cuda.is_available():
        return None
    return f"{torch.__version__} on {torch.cuda.get_device_name()}"


def takes_part(workload: Workload) -> bool:
    return not (workload.study or workload.sampled) and workload.op not in ("PageRank", "Operation")


class Trial:
    def __init__(self, workload: Workload, inputs: Inputs) -> None:
        self._workload = workload
        self._inputs = inputs

    def measure(self, least: float) -> dict[str, Result]:
        """The times and the `output` of each contender."""
        import torch

        try:
            if self._workload.op == "Program":
                return {"torch": asyncio.run(self._time_program(least))}
            results = {}
            with warnings.catch_warnings(action="ignore"):  # Several operators are in beta.
                for name, versions in _versions(self._workload, **self._upload()).items():
                    torch.use_deterministic_algorithms(name == "torch-deterministic")
                    results[name] = asyncio.run(self._time_fastest(versions, least))
            return results
        finally:
            torch.use_deterministic_algorithms(False)
            torch.cuda.empty_cache()

    def _upload(self) -> Inputs:
        """Indices become int64, which PyTorch expects."""
        import torch

        tensors = {k: torch.from_numpy(x).to(DEVICE) for k, x in arrays(self._inputs).items()}
        widened = {k: x.long() for k, x in tensors.items() if x.dtype == torch.int32}
        return self._inputs | tensors | widened

    async def _time_fastest(self, versions: list[Callable[[], Any]], least: float) -> Result:
        best = versions[0]
        if len(versions) > 1:
            heats = [await timing.per_call_ms(partial(_run, call), least / 15) for call in versions]
            best = versions[np.argmin(heats)]
        return {
            "output": best().cpu().numpy(),
            "resident_ms": await timing.per_call_ms(partial(_run, best), least),
            "waited_ms": await timing.per_run_ms(partial(_run, best), least / 3),
        }

    async def _time_program(self, least: float) -> Result:
        from . import torch_programs

        program = getattr(torch_programs, self._workload.program.__name__)
        resident: Inputs = {}

        def round_trip() -> tuple[Any, ...]:
            return tuple(x.cpu().numpy() for x in baseline.outputs(program(**self._upload())))

        async def refresh() -> None:
            await _run(lambda: resident.update(self._upload()), 1)

        run = partial(_run, lambda: program(**resident))
        return {
            "output": round_trip(),
            "round_trip_ms": await timing.per_run_ms(partial(_run, round_trip), least),
            "resident_ms": await timing.per_run_ms(run, least, before=refresh),
        }


async def _run(call: Callable[[], Any], count: int) -> None:
    import torch

    for _ in range(count):
        call()
    torch.get_device_module(DEVICE).synchronize()


def _versions(workload: Workload, **x: Any) -> Versions:
    """The ways to write the workload. For each contender the fastest counts."""
    import torch

    if workload.op == "Edges":
        return _edges(**x)
    if workload.op == "TensorScatter":
        cache, update, starts = x.values()
        places = starts[:, None, None, None].expand_as(update)
        return {"torch": [partial(cache.scatter_, 2, places, update)]}
    data, indices, attrs = x["data"], x["indices"], workload.attrs
    if workload.op == "GatherElements":
        return {"torch": [partial(data.gather, attrs["axis"], indices)]}
    if workload.op == "ScatterElements":
        return {"torch": [partial(data.scatter, attrs["axis"], indices, x["updates"])]}
    if attrs.get("batch_dims"):
        batches = torch.arange(len(data), device=DEVICE)[:, None]
        return {"torch": [partial(data.__getitem__, (batches, indices[..., 0]))]}
    rows = indices[:, 0]
    if workload.op == "GatherND":
        return {"torch": [partial(data.index_select, 0, rows), partial(data.__getitem__, rows)]}
    updates = x["updates"]
    if attrs["reduction"] in ("max", "mean"):
        how = attrs["reduction"].replace("max", "amax")
        return {"torch": [partial(data.scatter_reduce, 0, rows, updates, how)]}
    if attrs["reduction"] == "none":
        copy = partial(data.index_copy, 0, rows, updates)
        return {"torch": [copy, partial(data.index_put, (rows,), updates)]}
    add = partial(data.index_add, 0, rows, updates)
    places = (indices if updates.ndim > 1 else rows).expand_as(updates)
    versions: Versions = {"torch": [add, partial(data.scatter_add, 0, places, updates)]}
    return versions | {"torch-deterministic": [add]} if workload.group == "large" else versions


def _edges(sources: Any, targets: Any, x: Any, weights: Any = None) -> Versions:
    import torch

    def two_calls() -> Any:
        terms = x.index_select(0, sources)
        terms = terms if weights is None else terms.mul_(weights[:, None])
        return torch.zeros_like(x).index_add_(0, targets, terms)

    order = torch.argsort(targets * len(x) + sources)
    starts = torch.searchsorted(targets[order], torch.arange(len(x) + 1, device=DEVICE))
    values = torch.ones(len(order), device=DEVICE) if weights is None else weights[order]
    matrix = torch.sparse_csr_tensor(starts.int(), sources[order].int(), values, (len(x), len(x)))
    return {"torch": [two_calls], "torch-csr": [partial(matrix.matmul, x)]}
