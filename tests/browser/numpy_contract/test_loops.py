"""Loops over single elements are right, wait seldom, and say so when they keep waiting."""

import warnings

import numpy
import pytest

import pyweb_scatter as ps
import pyweb_scatter.numpy as np

from .comparing import assert_same, counting

pytestmark = pytest.mark.webgpu

LENGTH = 150


def run_on_both(source):
    """Compares the `a` that `source` leaves with NumPy's. Returns its reads and its warnings."""
    values = numpy.random.default_rng(0).integers(-5, 6, (2, LENGTH), "int32")
    ours, theirs = (
        {"np": module, "n": LENGTH, "a": module.array(values[0]), "b": module.array(values[1])}
        for module in (np, numpy)
    )
    program = compile(source, f"<{source}>", "exec")
    exec(program, theirs)
    with counting("reads") as reads, warnings.catch_warnings(record=True, action="always") as told:
        exec(program, ours)
    assert_same(numpy.asarray(ours["a"]), numpy.asarray(theirs["a"]))
    return reads[0], told


@pytest.mark.parametrize(
    "source",
    [
        "for i in range(1, n): a[i] = a[i - 1] + b[i]",
        "for i in range(n): a[b[i]] += 1",
        "for i in np.arange(n // 2): a[i], a[-1 - i] = a[-1 - i], a[i]",
        "total = 0\nfor x, y in zip(a, b): total += x * y\na = total",
        "a = np.array([a[:i].sum() for i in range(n)])",
    ],
)
def test_arithmetic_on_elements_never_waits(source):
    assert run_on_both(source) == (0, [])


@pytest.mark.parametrize(
    "source",
    [
        "a = [float(x) for x in b]",
        "b = b * 2 + 1; a = [b[i].item() for i in range(n)]",
        "b = np.cumsum(b)[::-1]; a = [int(x) for x in b]",
        "a = [len(range(i)) for i in np.arange(n)]",
        "b = b.reshape(-1, 5).T / 2; a = [f'{x:.1f}' == '0.5' for row in b for x in row]",
        "for i in range(n):\n if b[i] > 0: a[i] = i",
        "a = [1 if b[i - 1] < b[i] else 0 for i in range(n)]",
        "a = [1 if b[i] % 2 == 0 and abs(b[i] - b[i - 1]) > 2 else 0 for i in range(n)]",
        "b = b > 0; a = [i for i in range(n) if b[i]]",
        "a = [sorted(set(b)).index(0), len({x: 1 for x in b})]",
        "mean = b.mean(); a = [i for i in range(-n, n) if i / n > mean]",
        "a = [int(x) for x in sorted(b)]",
        "a = [int(b[b[i]]) for i in range(n)]",
    ],
)
def test_reading_the_elements_of_an_unchanged_array_waits_once(source):
    assert run_on_both(source) == (1, [])


def test_a_condition_on_several_unchanged_arrays_waits_a_few_times():
    source = "mean = a.mean(); a = [i for i in range(n) if a[i] * b[i] > mean]"
    reads, told = run_on_both(source)
    assert reads <= 4
    assert not told


def test_elements_taken_before_a_write_keep_their_values():
    run_on_both("old = list(b); c = b.sum(); b[:] = 0; b += 1; a = [int(x) for x in old]")


def test_an_element_at_a_bad_index_is_an_error():
    x = np.arange(4) * 3
    with pytest.raises(IndexError, match="index 9"):
        int(x[x[3]])
    assert int(x[x[1]]) == 9


def test_a_loop_that_keeps_waiting_gets_one_warning_that_names_its_line():
    source = "for i in range(1, n):\n if a[i - 1] > 0: a[i] = -b[i]\n else: a[i] = b[i]"
    _, (warning,) = run_on_both(source)
    assert (warning.category, warning.lineno) == (ps.WaitingWarning, 2)
    assert "line 2" in str(warning.message)
    assert "`where`" in str(warning.message)
