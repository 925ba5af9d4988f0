"""Loops in which the arrays' lengths change: they are right, and soon compile nothing."""

import numpy
import pytest

import pyweb_scatter.numpy as np
from pyweb_scatter.runtime import session

pytestmark = pytest.mark.webgpu


def survivors(np, values):
    age, ids = np.zeros(len(values), "int32"), np.arange(len(values))
    for step in range(30):
        values = (values * 7 + 3) % 1009
        alive = values > 20
        age[ids[~alive]] = step
        values, ids = values[alive], ids[alive]
    return age


def prefixes(np, values):
    counts = np.zeros(1009, "int32")
    for n in range(300, 600, 10):
        np.add.at(counts, np.sort(values[:n])[::2], np.cumsum(values[:n])[::2])
    return counts


def blocks(np, values):
    matrix = values.reshape(40, 50) % 7
    return np.stack([(matrix[:k] @ matrix[-k:].T).sum() for k in range(17, 40)])


@pytest.mark.parametrize("program", [survivors, prefixes, blocks])
def test_it_has_numpys_result_from_few_programs(program):
    values = numpy.random.default_rng(0).integers(0, 1009, 2000, "int32")
    given = np.asarray(values)
    before = session.current().programs.compilations
    assert program(np, given).tolist() == program(numpy, values).tolist()
    assert session.current().programs.compilations - before <= 12
