"""Each workload as a NumPy user would write it, and the result that all are held to."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from .. import reference
from ..testing.checking import difference
from . import operations
from .workloads import DAMPING, PAGERANK_STEPS, Array, Inputs, Workload

Check: TypeAlias = Callable[[Any], str | None]
"""Says what is wrong with a result."""


def numpy_versions(workload: Workload, inputs: Inputs) -> list[Callable[[], Any]]:
    """The fastest of them counts."""
    if workload.program:
        return [partial(workload.program, np, **inputs)]
    if workload.op == "PageRank":
        return [partial(_pagerank, how, **inputs) for how in ("bincount", "at", "reduceat")]
    return [partial(_VERSIONS[workload.op], **inputs, **workload.attrs)]


def busiest_slot(workload: Workload, inputs: Inputs) -> int:
    """The most terms in any one sum."""
    if workload.op == "Edges":
        return int(np.bincount(inputs["targets"]).max())
    if workload.attrs.get("reduction") in ("add", "mean"):
        return int(np.bincount(inputs["indices"].ravel()).max())
    return 0


def is_too_slow(workload: Workload, inputs: Inputs) -> bool:
    """Whether NumPy under Pyodide, which has no BLAS, would take minutes."""
    return workload.name == "matmul_f32" and len(inputs["a"]) > 1024


def checker(workload: Workload, inputs: Inputs) -> Check:
    if workload.op == "Operation":
        return _operation_checker(workload, inputs)
    return _checker(workload, inputs, _right_result(workload, inputs))


def _operation_checker(workload: Workload, inputs: Inputs) -> Check:
    function, a = workload.program, inputs["a"]
    if function is operations.normals:
        return partial(_not_normal, like=a)
    if function is operations.product and a.ndim == 2:
        rows = slice(None, None, -(len(a) // 16 + 1))  # NumPy would take too long over them all.
        expected = a[rows] @ inputs["b"]
        return lambda got: program_difference(got[rows], expected)
    expected = np.asarray(function(np, **inputs))
    if expected.dtype.kind == "i":  # Indices are narrower in a browser.
        return partial(difference, expected=expected)
    if workload.name == "cumsum_f32":  # NumPy's float32 sum drifts.
        expected = np.cumsum(a, dtype=np.float64).astype(a.dtype)
    return lambda got: program_difference(np.asarray(got), expected)


def _not_normal(got: Array, like: Array) -> str | None:
    """Each library has its own stream, so this holds the first moments to six standard errors."""
    if (got.shape, got.dtype) != (like.shape, like.dtype):
        return f"got {got.dtype}{list(got.shape)}; expected {like.dtype}{list(like.shape)}"
    squares = got * got
    for powers, mean, variance in ((got, 0, 1), (squares, 1, 2), (squares * squares, 3, 96)):
        if not abs((found := powers.mean(dtype=float)) - mean) < 6 * (variance / got.size) ** 0.5:
            return f"a moment is {found}; expected {mean}"
    return None


def _right_result(workload: Workload, inputs: Inputs) -> Any:
    if workload.op in ("Program", "Edges", "PageRank"):  # These have no reference.
        return numpy_versions(workload, inputs)[0]()
    return reference.run_op(workload.op, inputs, workload.attrs)


def _checker(workload: Workload, inputs: Inputs, expected: Any) -> Check:
    """Only floats that come from sums get a tolerance."""
    if workload.op == "Program":
        return partial(program_difference, expected=expected)
    if workload.op == "PageRank":
        return partial(difference, expected=expected, relative=1e-3)
    terms = busiest_slot(workload, inputs)
    if not terms or expected.dtype.kind != "f":
        return partial(difference, expected=expected)
    tolerance = {2: 1e-3, 4: 1e-4, 8: 1e-12}[expected.itemsize]
    tolerance *= 0.01 if workload.attrs.get("reduction") == "mean" else (terms + 1) ** 0.5
    return partial(difference, expected=expected, tolerance=tolerance)


def outputs(result: Any) -> tuple[Any, ...]:
    """A program returns one array or a tuple of them."""
    return result if isinstance(result, tuple) else (result,)


def program_difference(got: Any, expected: Any) -> str | None:
    """Integers must be equal. A float may be off by a share of its own and of the typical size."""
    for ours, theirs in zip(outputs(got), outputs(expected), strict=True):
        if ours.dtype != theirs.dtype:
            return f"got {ours.dtype}; expected {theirs.dtype}"
        share = {"float32": 1e-4, "complex64": 1e-4, "float64": 1e-10}.get(theirs.dtype.name, 0)
        typical = float(np.abs(theirs).mean())
        if problem := difference(ours, theirs, share * typical, share):
            return problem
    return None


def _scatter_nd(data: Array, indices: Array, updates: Array, reduction: str) -> Array:
    result, rows = data.copy(), indices[:, 0]
    if reduction == "none":
        result[rows] = updates
    else:
        (np.maximum if reduction == "max" else np.add).at(result, rows, updates)
    if reduction == "mean":
        result /= np.bincount(rows, minlength=len(data)) + 1
    return result


def _gather_nd(data: Array, indices: Array, batch_dims: int = 0) -> Any:
    if batch_dims:
        return data[np.arange(len(data))[:, None], indices[..., 0]]
    return data.take(indices[:, 0], axis=0)


def _scatter_elements(data: Array, indices: Array, updates: Array, axis: int) -> Array:
    result = data.copy()
    np.put_along_axis(result, indices, updates, axis)
    return result


def _tensor_scatter(past_cache: Array, update: Array, write_indices: Array) -> Array:
    past_cache[np.arange(len(update)), :, write_indices] = update[:, :, 0]
    return past_cache


def _edges(sources: Array, targets: Array, x: Array, weights: Array | None = None) -> Array:
    """Column by column, which is faster than `np.add.at` on rows and needs far less memory."""
    result = np.zeros(x.shape[::-1], x.dtype)
    for column, total in zip(np.ascontiguousarray(x.T), result, strict=True):
        terms = column.take(sources)
        np.add.at(total, targets, terms if weights is None else terms * weights)
    return result.T


def _pagerank(how: str, sources: Array, targets: Array, x: Array) -> Array:
    nodes = len(x)
    share = (DAMPING / np.maximum(np.bincount(sources, minlength=nodes), 1)).astype(x.dtype)
    if how == "reduceat":
        pairs = np.sort(targets.astype(np.int64) << 32 | sources)
        sources, counts = pairs.astype(np.int32), np.bincount(targets, minlength=nodes)
        starts = (np.cumsum(counts) - counts)[counts > 0].astype(np.intp)
    for _ in range(PAGERANK_STEPS):
        terms = (x * share).take(sources)
        x = np.full_like(x, (1 - DAMPING) / nodes)
        if how == "at":
            np.add.at(x, targets, terms)
        elif how == "bincount":
            x += np.bincount(targets, terms, nodes)
        else:
            x[counts > 0] += np.add.reduceat(terms, starts)
    return x


_VERSIONS: dict[str, Callable[..., Array]] = {
    "ScatterND": _scatter_nd,
    "GatherND": _gather_nd,
    "ScatterElements": _scatter_elements,
    "GatherElements": lambda data, indices, axis: np.take_along_axis(data, indices, axis),
    "TensorScatter": _tensor_scatter,
    "Edges": _edges,
}
