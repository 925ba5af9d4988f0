"""The range that an upload notes, which later spares its indices a check."""

import numpy as np
import pytest

from pyweb_scatter.runtime import bounds


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "int32", "uint64"])
def test_the_range_of_an_upload_holds_over_many_blocks(dtype, monkeypatch):
    monkeypatch.setattr(bounds, "_BLOCK", 4)
    rng, limits = np.random.default_rng(0), np.iinfo(dtype)
    choices = np.array([limits.min, limits.min + 3, 0, 1, 7, limits.max], dtype)
    for size in range(1, 200):
        values = rng.choice(rng.choice(choices, 3), (size % 13 + 1, 2))
        assert bounds.bounds_on_host(values) == (min(values.min(), 0), values.max())
    assert bounds.bounds_on_host(np.empty((0, 3), dtype)) == (0, 0)
