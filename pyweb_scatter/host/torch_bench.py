"""Times the benchmark's workloads in PyTorch on CUDA."""

import asyncio
import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any, TypeAlias

from ..benchmark import baseline, timing
from ..benchmark.workloads import Workload, fingerprint
from . import HostError

Versions: TypeAlias = dict[str, list[Callable[[], Any]]]


def describe() -> str | None:
    """PyTorch's version and device, or None if it has no CUDA here."""
    if not find_spec("torch"):
        return None
    import torch

    if not torch.cuda.is_available():
        return None
    return f"{torch.__version__} on {torch.cuda.get_device_name()}"


def measure(workload: Workload, row: dict[str, Any], least: float) -> None:
    """Adds its results to the workload's row of the report."""
    import torch

    if workload.study or workload.op == "PageRank":
        return
    inputs = workload.make()
    if fingerprint(inputs) != row["fingerprint"]:
        raise HostError(f"this NumPy draws other inputs for {workload.name} than the browser's")
    check = baseline.checker(workload, inputs)
    tensors = {name: torch.from_numpy(array).cuda() for name, array in inputs.items()}
    tensors = {k: x.long() if x.dtype == torch.int32 else x for k, x in tensors.items()}
    with warnings.catch_warnings(action="ignore"):  # Several of these operators are in beta.
        for name, versions in _versions(workload, **tensors).items():
            torch.use_deterministic_algorithms(name == "torch-deterministic")
            results = [_measure(version, check, least) for version in versions]
            row["results"][name] = min(results, key=lambda result: result["resident_ms"])


def _measure(call: Callable[[], Any], check: Callable[[Any], str | None], least: float) -> Any:
    import torch

    async def run(count: int) -> None:
        for _ in range(count):
            call()
        torch.cuda.synchronize()

    problem = check(call().cpu().numpy())
    result = {"status": "wrong", "note": problem} if problem else {"status": "ok"}
    return result | {"resident_ms": asyncio.run(timing.per_call_ms(run, least))}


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
        batches = torch.arange(len(data), device="cuda")[:, None]
        return {"torch": [partial(data.__getitem__, (batches, indices[..., 0]))]}
    rows = indices[:, 0]
    if workload.op == "GatherND":
        return {"torch": [partial(data.index_select, 0, rows), partial(data.__getitem__, rows)]}
    updates = x["updates"]
    if attrs["reduction"] == "max":
        return {"torch": [partial(data.scatter_reduce, 0, rows, updates, "amax")]}
    if attrs["reduction"] == "none":
        copy = partial(data.index_copy, 0, rows, updates)
        return {"torch": [copy, partial(data.index_put, (rows,), updates)]}
    add = partial(data.index_add, 0, rows, updates)
    places = (indices if updates.ndim > 1 else rows).expand_as(updates)
    return {
        "torch": [add, partial(data.scatter_add, 0, places, updates)],
        "torch-deterministic": [add],
    }


def _edges(sources: Any, targets: Any, x: Any, weights: Any = None) -> Versions:
    import torch

    def two_calls() -> Any:
        terms = x.index_select(0, sources)
        terms = terms if weights is None else terms.mul_(weights[:, None])
        return torch.zeros_like(x).index_add_(0, targets, terms)

    order = torch.argsort(targets * len(x) + sources)
    starts = torch.searchsorted(targets[order], torch.arange(len(x) + 1, device="cuda"))
    values = torch.ones(len(order), device="cuda") if weights is None else weights[order]
    matrix = torch.sparse_csr_tensor(starts.int(), sources[order].int(), values, (len(x), len(x)))
    return {"torch": [two_calls], "torch-csr": [partial(matrix.matmul, x)]}
