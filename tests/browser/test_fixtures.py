"""One test for each case of the project's fixture files, and of the public ones if present."""

import json
from math import prod

import pytest
from suites import all_cases

from pyweb_scatter.testing import fixtures
from pyweb_scatter.testing.checking import check


def pytest_generate_tests(metafunc):
    if "case" in metafunc.fixturenames:
        cases = all_cases()
        metafunc.parametrize("case", cases.values(), ids=cases)


@pytest.mark.firefox
@pytest.mark.webgpu
async def test_case(case, rounds):
    small = sum(prod(tensor.shape) for tensor in case.inputs.values()) < 1 << 19
    for _ in range(rounds if small else 1):
        problem = await check(case)
        assert not problem, problem


@pytest.mark.firefox
@pytest.mark.webgpu
async def test_a_case_marked_skip_gpu_keeps_its_subnormals():
    def tensor(dtype, shape, value):
        return {"dtype": dtype, "shape": shape, "data": {"kind": "constant", "value": value}}

    least = 2.0**-149
    inputs = {
        "data": tensor("float32", [1], least),
        "indices": tensor("int32", [2, 1], 0),
        "updates": tensor("float32", [2], least),
    }
    case = {"name": "tiny", "op": "ScatterND", "attrs": {"reduction": "add"}, "inputs": inputs}
    case |= {"outputs": {"output": tensor("float32", [1], 3 * least)}, "skipGpu": "subnormals"}
    (parsed,) = fixtures.parse(json.dumps({"cases": [case]}))
    assert await check(parsed) is None
