"""Short programs in which putting work off, or fusing it, could change the result."""

from pathlib import Path

import pytest

from .comparing import agree

ARRAYS = """
rng = numpy.random.default_rng(0)
a, b = np.array(rng.normal(size=(37, 41))), np.array(rng.normal(size=(41, 37)), "f4")
v, h = np.array(rng.normal(size=1000)), np.array(rng.integers(-9, 9, 77), "f2")
i, j = np.array(rng.integers(0, 37, 1000)), np.array(rng.integers(0, 41, 1000))
u, m = np.array(rng.integers(0, 255, (33, 35, 3)), "u1"), np.array(rng.random(1000) < 0.3)
z, e = np.array(rng.normal(size=(8, 18)).view(complex)), np.zeros((0, 5))
"""
PROGRAMS = Path(__file__).with_name("laziness.txt").read_text("utf-8").split("\n\n")


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda source: source.split("\n")[0][:40])
def test_a_program_has_numpys_outcome(webgpu, source):
    webgpu.call(agree, ARRAYS + source, "close")
