"""One test for each case of the project's fixture files, and of the public ones if present."""

from math import prod

import pytest
from suites import all_cases

from pyweb_scatter.testing.checking import check


def pytest_generate_tests(metafunc):
    cases = all_cases()
    metafunc.parametrize("case", cases.values(), ids=cases)


@pytest.mark.firefox
@pytest.mark.webgpu
async def test_case(case, rounds):
    small = sum(prod(tensor.shape) for tensor in case.inputs.values()) < 1 << 19
    for _ in range(rounds if small else 1):
        problem = await check(case)
        assert not problem, problem
