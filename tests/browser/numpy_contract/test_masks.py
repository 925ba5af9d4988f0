"""A mask that is used again is not waited for again, and is never out of date."""

import asyncio

import numpy
import pytest

import pyweb_scatter as ps
import pyweb_scatter.numpy as np

from .comparing import counting, where_python_cannot_wait

pytestmark = pytest.mark.webgpu


def run_on_both(source):
    """Compares the `x` that `source` leaves with NumPy's. Returns the number of reads."""
    ours, theirs = ({"np": module, "x": module.arange(8)} for module in (np, numpy))
    exec(source, theirs)
    with counting("reads") as reads:
        exec(source, ours)
    assert ours["x"].tolist() == theirs["x"].tolist()
    return reads[0]


@pytest.mark.parametrize(
    "source",
    [
        "x[x > 4] += 10",
        "x[x > 99] *= -1",
        "x[x > 4] = np.sqrt(x[x > 4]) + 1",
        "m = x % 3 == 0; x = (x[m] + (x * x)[m] - x[::-1][m]).sum()",
        "m = x > 4; x = np.asarray([x[m].mean(), x[m].max(), x[m].min(), np.sum(x[m] > 5)])",
        "m = x < 4; np.add.at(x, x[m] * 2, x[m])",
        "m = x < 4; x[x[m] * 2] = 5",
        "m = x < 4; x = x[x[m] * 2].sum()",
        "m = (x >= 0) & (x < 4); x = np.bincount(x[m], x[m] / 2, minlength=4)",
        "x = x.reshape(4, 2); m = x[:, 0] > 2; x[m] -= x[m].sum(0)",
    ],
)
def test_a_selection_whose_length_does_not_matter_never_waits(source):
    assert run_on_both(source) == 0


@pytest.mark.parametrize(
    "source",
    [
        "m = x % 3 == 0; x = (x[m] + (x * x)[m] - x[::-1][m])[::-1]",
        "m = x > 4; x = np.concatenate([x[m], -x[m]])",
        "x[x > 4] = [1, 2, 3]",
    ],
)
def test_one_mask_is_one_wait(source):
    assert run_on_both(source) == 1


def test_the_extreme_of_an_empty_selection_is_an_error():
    x = np.arange(8)
    with pytest.raises(ValueError, match="zero-size array"):
        int(x[x > 99].max())


async def test_a_selection_can_be_read_where_python_cannot_block():
    x = np.arange(8)
    read = where_python_cannot_wait(lambda: [x[x > 4].numpy()])[0]
    assert (await read).tolist() == [5, 6, 7]


@pytest.mark.parametrize(
    "change",
    [
        "m[0] = True",
        "m[2:][:2] = True",
        "m[np.asarray([7, 7])] = False",
        "m &= x != 6",
        "m.fill(True)",
        "np.less(x, 2, out=m)",
        "m[m] = False",
    ],
)
def test_a_mask_that_was_written_to_is_counted_anew(change):
    assert run_on_both(f"m = x > 4; len(x[m]); {change}; x = x[m][:]") == 2


def test_each_view_of_a_mask_has_its_own_count():
    source = "m, y = x > 2, x[:4]; x = np.concatenate([y[m[:4]], y[m[4:]], y[m[::2]]])"
    assert run_on_both(source) == 3


def test_a_mask_that_javascript_holds_is_counted_each_time():
    from pyodide.ffi import to_js

    x = np.arange(4)
    mask = x > 1
    assert len(x[mask]) == 2
    commands = ps.gpu_device().createCommandEncoder()
    commands.clearBuffer(mask.gpu_buffer)
    assert len(x[mask]) == 2
    ps.gpu_device().queue.submit(to_js([commands.finish()]))
    assert len(x[mask]) == 0


@pytest.mark.parametrize("source", ["np.arange(8)[mask]", "np.flatnonzero(mask)"])
def test_another_tasks_write_during_the_wait_counts_from_the_next_use(source):
    mask = np.arange(8) > 4
    asyncio.get_running_loop().call_soon(mask.fill, True)
    assert eval(source).tolist() == [5, 6, 7]
    assert eval(source).tolist() == list(range(8))
