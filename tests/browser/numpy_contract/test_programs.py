"""Whole programs give NumPy's results, with only the import changed."""

import warnings
from functools import partial

import numpy
import pytest
from samples import request_device

import pyweb_scatter as ps
import pyweb_scatter.numpy as np
from pyweb_scatter import js_bridge
from pyweb_scatter.benchmark import programs
from pyweb_scatter.benchmark.baseline import outputs, program_difference
from pyweb_scatter.benchmark.workloads import arrays
from pyweb_scatter.explanation import placeholder

from . import field_programs, more_programs
from .comparing import counting, where_python_cannot_wait

WAITING = ["components", "voxels"]
NOT_WAITING = [each.__name__ for each in programs.PROGRAMS if each.__name__ not in WAITING]
SMALL = 1 / 256


async def assert_agrees(result, expected):
    got = tuple([await array.numpy() for array in outputs(result)])
    assert program_difference(got, expected) is None


def ours_and_numpys(name, scale):
    """The program, ready to call on resident inputs, and NumPy's result."""
    program, inputs = getattr(programs, name), programs.make(name, scale)
    if "steps" in inputs and ps.info()["is_software"]:
        inputs["steps"] = 3
    resident = inputs | {key: np.asarray(x) for key, x in arrays(inputs).items()}
    return partial(program, np, **resident), program(numpy, **inputs)


@pytest.mark.webgpu
@pytest.mark.firefox
@pytest.mark.parametrize("name", NOT_WAITING)
async def test_eight_programs_need_no_read_and_no_jspi(name):
    await ps.init()
    run, expected = ours_and_numpys(name, SMALL)
    with ps.forbid_reads():
        result = where_python_cannot_wait(run)
    await assert_agrees(result, expected)


@pytest.mark.webgpu
@pytest.mark.firefox
@pytest.mark.parametrize("name", WAITING)
async def test_two_programs_wait_a_few_times(name):
    await ps.init()
    run, expected = ours_and_numpys(name, SMALL)
    with pytest.raises(RuntimeError, match="must wait for the GPU"):
        where_python_cannot_wait(run)
    if js_bridge.can_block():
        with counting("reads") as reads:
            result = run()
        assert 0 < reads[0] <= 30
        await assert_agrees(result, expected)


@pytest.mark.webgpu
@pytest.mark.parametrize("program", more_programs.PROGRAMS)
async def test_other_programs(program):
    result, expected = (program(module, numpy.random.default_rng(1)) for module in (np, numpy))
    await assert_agrees(result, expected)


@pytest.mark.webgpu
@pytest.mark.parametrize("program", field_programs.PROGRAMS)
async def test_programs_from_other_fields_stay_on_the_gpu(program):
    with warnings.catch_warnings(action="error", category=ps.HostFallbackWarning):
        result = program(np)
    await assert_agrees(result, program(numpy))


@pytest.mark.parametrize("name", NOT_WAITING)
def test_full_size_is_planned_within_default_limits(name):
    """The temporaries of k-means and attention, at 256 MiB, could not exist there."""
    inputs = programs.make(name)
    inputs |= {key: placeholder(x.shape, x.dtype) for key, x in arrays(inputs).items()}
    plans = ps.explain(getattr(programs, name), np, **inputs).plans
    assert max(size for plan in plans for size in plan.scratch.values()) <= 128 << 20


@pytest.mark.webgpu(fresh=True, timeout=900)
@pytest.mark.slow
async def test_full_size_runs_within_default_limits():
    await ps.init(device=await request_device())
    assert ps.info()["max_array_bytes"] == 128 << 20
    for name in ["attention"] if ps.info()["is_software"] else NOT_WAITING + WAITING:
        run, expected = ours_and_numpys(name, 1)
        await assert_agrees(run(), expected)
