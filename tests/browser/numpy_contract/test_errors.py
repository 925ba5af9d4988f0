"""An error that the GPU finds is raised once, is never lost, and names the user's line."""

import statistics
import sys

import numpy
import pytest
from devices import raise_earlier_failures

import pyweb_scatter as ps
import pyweb_scatter.numpy as np

pytestmark = pytest.mark.webgpu


@pytest.fixture(autouse=True)
def clean_slate(webgpu):
    webgpu.call(raise_earlier_failures)


@pytest.mark.parametrize(
    "first_read", ["int(a.sum())", "int(a[0])", "a.tolist()", "bool(a[1] > 0)"]
)
async def test_a_program_goes_on_once_the_error_is_caught(first_read):
    a = np.arange(5)
    a[np.asarray([1, 9])] = 7
    with pytest.raises(IndexError, match="index 9"):
        eval(first_read)
    assert (int(a.sum()), int(a[0]), a.tolist()) == (10, 0, [0, 1, 2, 3, 4])
    await ps.synchronize()


async def test_an_error_names_the_line_of_its_call():
    x, bad = np.arange(5), np.asarray([1, 9])
    line = sys._getframe().f_lineno + 1
    y = x[bad]
    z = (y + 1).sum()
    with pytest.raises(IndexError, match=rf"test_errors.py, line {line}\)"):
        int(z)


async def test_indices_that_failed_fail_each_later_call():
    x, bad = np.arange(5), np.asarray([1, 9])
    for _ in range(3):
        with pytest.raises(IndexError, match="index 9"):
            x[bad].tolist()
    await ps.synchronize()


async def test_an_error_outlives_a_result_that_nothing_needs():
    np.arange(5)[np.asarray([9])]
    assert int(np.arange(5).sum()) == 10
    with pytest.raises(IndexError, match="index 9"):
        await ps.synchronize()
    await ps.synchronize()


async def test_a_refused_write_leaves_no_wrong_range_behind():
    x, i = np.arange(40), np.asarray(numpy.full(20, 50))
    i[...] = x[i] % 3
    with pytest.raises(IndexError):
        i.tolist()
    with pytest.raises(IndexError, match="index 50"):
        x[i].tolist()


@pytest.mark.parametrize(
    ("source", "error"), [("x ** (x - 1)", ValueError), ("np.repeat(x, x - 1)", ValueError)]
)
async def test_a_bad_value_has_numpys_type_of_error(source, error):
    with pytest.raises(error, match="negative"):
        eval(source, {"np": np, "x": np.arange(4)}).tolist()
    await ps.synchronize()


@pytest.mark.parametrize("rank", [9, 17])
async def test_more_indices_than_a_kernel_can_bind(rank):
    x = np.arange(2**rank).reshape((2,) * rank)
    key = tuple(np.asarray([0, 1]) + 0 * x.max() for _ in range(rank))
    assert x[key].tolist() == [0, 2**rank - 1]
    x[tuple(np.asarray([0, 1]) for _ in range(rank))] = -1
    assert int((x < 0).sum()) == 2


async def test_a_step_that_cannot_run_fails_alone():
    column = np.asarray(numpy.ones((2**15, 1)))
    too_large, fine = column + column.T, column * 2
    with pytest.raises(MemoryError):
        too_large[0, 0] = 1
    with pytest.raises(MemoryError):
        too_large.cumsum()
    too_large += 1
    assert int(too_large[5].sum()) == 3 * 2**15
    assert int(fine.sum()) == 2**16
    assert int(column.sum()) == 2**15
    await ps.synchronize()


async def test_a_row_chosen_on_the_gpu_is_a_view():
    x = np.asarray([[1, 2], [9, 3], [4, 5]])
    with ps.forbid_reads():
        row = x[x[:, 0].argmax()]
        row += 10
        x[x[:, 1].argmin()][1:] = 0
    assert (x.tolist(), row.tolist()) == ([[1, 0], [19, 13], [4, 5]], [19, 13])


async def test_a_scalars_type_makes_no_array_of_a_number():
    with pytest.raises(TypeError, match=r"a scalar's `item\(\)`"):
        statistics.mean(np.arange(3.0))
