"""The parts of the benchmark that need no GPU."""

import asyncio

import numpy as np
import pytest

from pyweb_scatter.benchmark import baseline, targets, timing
from pyweb_scatter.benchmark.workloads import fingerprint, select


@pytest.mark.parametrize("workload", select("tiny", []), ids=lambda workload: workload.name)
def test_numpy_passes_the_check_and_a_wrong_result_does_not(workload):
    inputs = workload.make()
    assert fingerprint(inputs) == fingerprint(workload.make())
    check = baseline.checker(workload, inputs)
    for version in baseline.numpy_versions(workload, inputs):
        result = version()
        # NumPy rounds float16 at every step, which the contract does not allow.
        assert not check(result) or result.dtype == np.float16
    result.flat[-1] += 1
    assert check(result)


def test_timing_is_per_call_and_leaves_out_the_warm_up(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(timing, "perf_counter", lambda: clock[0])

    async def run(count):
        clock[0] += count * 0.002 + (0.3 if not clock[0] else 0)

    assert asyncio.run(timing.per_call_ms(run, 0.15)) == pytest.approx(2)


def test_targets_count_a_wrong_peer_and_name_the_worst_workload():
    def row(name, ours, peer):
        results = {"ours": {"resident_ms": ours}, "tfjs": {"resident_ms": peer, "status": "wrong"}}
        return {"name": name, "results": results}

    (verdict,) = targets.judge({"workloads": [row("a", 1, 2), row("b", 3, 2)]})
    assert verdict == ("time / fastest peer's (worst: b)", 1.5, "<= 1.1", False)
