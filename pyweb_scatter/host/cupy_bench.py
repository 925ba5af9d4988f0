"""Times the benchmark's programs and operations in CuPy, which runs the same text."""

import asyncio
from typing import Any

from ..benchmark import baseline, samples, timing
from ..benchmark.workloads import Inputs, Workload, arrays


def describe() -> str | None:
    """CuPy's version, or None if it has no CUDA here."""
    import cupy

    return str(cupy.__version__) if cupy.is_available() else None


def takes_part(workload: Workload) -> bool:
    return workload.program is not None


class Trial:
    def __init__(self, workload: Workload, inputs: Inputs) -> None:
        self._workload = workload
        self._inputs = inputs
        self._uploaded: Inputs = {}
        self._last: Any = None

    def measure(self, least: float) -> dict[str, dict[str, Any]]:
        """Its time, and its `output`: of a sampled workload, the samples."""
        import cupy

        try:
            return {"cupy": {"resident_ms": asyncio.run(self._time(least)), "output": self._read()}}
        finally:
            self._uploaded, self._last = {}, None
            cupy.get_default_memory_pool().free_all_blocks()

    async def _time(self, least: float) -> float:
        await self._refresh()
        await self._run(1)  # Compiles, and fills the memory pool.
        if self._workload.op == "Operation":
            return await timing.per_call_ms(self._run, least)
        if self._workload.sampled:
            return await timing.per_run_ms(self._run, 0, self._refresh, fewest=3)
        return await timing.per_run_ms(self._run, least, self._refresh)

    async def _refresh(self) -> None:
        import cupy

        self._uploaded, self._last = dict(self._inputs), None
        self._uploaded |= {name: cupy.asarray(x) for name, x in arrays(self._inputs).items()}
        cupy.cuda.Device().synchronize()

    async def _run(self, count: int) -> None:
        import cupy

        for _ in range(count):
            self._last = self._workload.program(cupy, **self._uploaded)
        cupy.cuda.Device().synchronize()

    def _read(self) -> Any:
        import cupy

        outputs = baseline.outputs(self._last)
        if self._workload.sampled:
            return [samples.describe(x, samples.pick(cupy, x).get()) for x in outputs]
        return tuple(x.get() for x in outputs) if len(outputs) > 1 else self._last.get()
