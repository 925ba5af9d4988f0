"""One small call for each family of kernels, and its twin in NumPy.

Sizes span several workgroups and end within one. Floats that are summed are whole numbers, so that
any order gives the same bits.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray

from .. import numpy as gpu_numpy
from .. import ops, reference, tuning
from ..explanation import explain
from ..planner.strategies.scatter import STRATEGIES

_COUNT = 3001
_SLOTS = 211


class Trial(NamedTuple):
    on_gpu: Callable[[], Any]
    on_host: Callable[[], NDArray[Any]]
    tolerance: float = 0
    """Relative."""


def trials() -> dict[str, Trial]:
    ids, whole = _ids(_SLOTS), _ids(100).astype(numpy.float32)
    table = whole[: 4 * _SLOTS].reshape(_SLOTS, 4)
    signed = whole - 30.5
    return {
        "map": _twins(lambda np, x: np.floor(x / 0.7 * 3.3 + 0.1).astype(np.int32) % 7, signed),
        **{f"float32 {name}": _arithmetic(x) for name, x in _float32_operands().items()},
        "functions": _twins(lambda np, x: np.exp(x / 16) + np.sqrt(abs(x)), signed, tolerance=1e-5),
        "int64": _twins(lambda np, i: (i.astype(np.int64) - 99) * 3**30 // 7, ids),
        "float64": _twins(lambda np, x: (x * 0.1 + 1e-9) / 3, signed.astype(float)),
        "reduce": _twins(lambda np, x: x.sum(), signed),
        "reduce along an axis": _twins(lambda np, x: x.argmax(1), table),
        "scan": _twins(lambda np, x: np.cumsum(x), signed),
        "product": _twins(lambda np, x: x @ x.T, table),
        "sort": _twins(lambda np, x: np.argsort(x, kind="stable"), signed),
        "gather": _operator("gather", table, ids),
        "gather of bytes": _operator("gather", table.astype(numpy.uint8), ids % 4, axis=1),
        **dict(_strategies()),
        "deterministic sum": _scatter(_SLOTS, whole, reduction="add", deterministic=True),
        "float64 sum": _scatter(_SLOTS, whole.astype(float) + 2.0**32, reduction="add"),
    }


def _twins(function: Callable[[Any, Any], Any], x: NDArray[Any], tolerance: float = 0) -> Trial:
    """`function(np, x)`, with our NumPy and with the real one."""
    return Trial(
        lambda: function(gpu_numpy, gpu_numpy.asarray(x)),
        lambda: numpy.asarray(function(numpy, x)),
        tolerance,
    )


def _float32_operands() -> dict[str, NDArray[numpy.float32]]:
    """For what WGSL leaves to the device. Each has six operands, so one kernel serves all."""
    ulp, inf, nan = 2.0**-23, numpy.inf, numpy.nan
    operands = {
        # Among the sums, differences and products are ties that go up, and ties that go down.
        "rounding": [1 + ulp, -1 - 3 * ulp, 1.5, ulp / 2, 0.1, -1e7 / 3],
        "NaN": [nan, 0, 1, -1, inf, -inf],
        "infinity": [inf, -inf, 3e38, -3e38, 2, 0.5],
        "-0": [0.0, -0.0, 1, -1, 1e-30, -1e-30],
    }
    return {name: numpy.array(values, numpy.float32) for name, values in operands.items()}


def _arithmetic(operands: NDArray[numpy.float32]) -> Trial:
    """Adds, subtracts and multiplies every pair. A fused multiply-add would round only once."""

    def results(np: Any, x: Any) -> Any:
        a, b = x[:, None], x
        with numpy.errstate(all="ignore"):
            return np.stack([a + b, a - b, a * b, a * b - a])

    return _twins(results, operands)


def _strategies() -> Iterator[tuple[str, Trial]]:
    """For each strategy, the first sample that can be forced to take it."""
    whole = _ids(100).astype(numpy.float32)
    samples = [_scatter(_SLOTS, whole, reduction="add"), _scatter(100_003, whole, reduction="add")]
    samples.append(_scatter(_SLOTS, whole))
    for strategy in STRATEGIES:
        for sample in samples:
            forced = partial(_forced, strategy, sample.on_gpu)
            if explain(forced).strategy == strategy:
                yield f"scatter, {strategy}", sample._replace(on_gpu=forced)
                break


def _forced(strategy: str, call: Callable[[], Any]) -> Any:
    with tuning.override(strategy=strategy):
        return call()


def _scatter(slots: int, updates: NDArray[Any], **options: Any) -> Trial:
    data = numpy.ones(slots, updates.dtype)
    return _operator("scatter_nd", data, _ids(slots)[:, None], updates, **options)


def _operator(name: str, *args: Any, **options: Any) -> Trial:
    on_gpu, on_host = (partial(getattr(side, name), *args, **options) for side in (ops, reference))
    return Trial(on_gpu, on_host)


def _ids(top: int) -> NDArray[numpy.int32]:
    """In no order, and crowded near 0, so that updates contend."""
    return (top * (numpy.arange(_COUNT) * 0.6180339887 % 1) ** 3).astype(numpy.int32)
