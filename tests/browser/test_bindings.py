"""Calls with more inputs than a kernel may bind at WebGPU's default limits."""

import numpy as np
import pytest
from devices import own_device

import pyweb_scatter as ps
import pyweb_scatter.numpy as gpu

pytestmark = pytest.mark.webgpu

COUNT = 20


def balanced_sum(terms):
    half = len(terms) // 2
    return balanced_sum(terms[:half]) + balanced_sum(terms[half:]) if half else terms[0]


def program(np, tables, rows, add_up):
    terms = [table[row] for table, row in zip(tables, rows, strict=True)]
    total = np.zeros(3, np.int32)
    np.add.at(total, (rows[0] + rows[1] + rows[2]) % 3, add_up(terms))
    return total


@pytest.mark.parametrize("add_up", [sum, balanced_sum])
async def test_many_inputs_and_the_failure_of_any(add_up):
    rng = np.random.default_rng(0)
    tables, rows = rng.integers(0, 99, (COUNT, 5)), rng.integers(0, 5, (COUNT, 64))
    async with own_device():
        on_gpu = [[ps.asarray(line) for line in x] for x in (tables, rows)]
        result = await program(gpu, *on_gpu, add_up).numpy()
        assert result.tolist() == program(np, tables, rows, add_up).tolist()
        for bad in (0, 5, 11, COUNT - 1):
            indices = [row + 50 if k == bad else row for k, row in enumerate(on_gpu[1])]
            with pytest.raises(IndexError, match="out of bounds for axis 0 with size 5"):
                await program(gpu, on_gpu[0], indices, add_up).numpy()


async def test_one_array_under_many_checks():
    async with own_device():
        rows = ps.asarray([0, 1])
        table = ps.asarray(np.arange(COUNT + 2))
        total = sum(table[: k + 2][rows] for k in range(COUNT))
        assert (await total.numpy()).tolist() == [0, COUNT]


@pytest.mark.parametrize("failing", [None, "weights", "x", "initial"])
async def test_edges_with_every_input(failing):
    def given(name):
        return ps.gather([2.0, 3.0], ps.asarray([0, 9 if name == failing else 1]))

    async with own_device():
        edges, out = ps.Edges([0, 1], [1, 1], given("weights"), (2, 2)), ps.zeros(2)
        edges.reduce(given("x"), initial=given("initial"), out=out)
        if failing:
            with pytest.raises(IndexError, match="index 9"):
                await out.numpy()
        assert (await out.numpy()).tolist() == ([0, 0] if failing else [2, 16])
