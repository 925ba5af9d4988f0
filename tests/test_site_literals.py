"""The playground reads arrays as people paste them."""

import runpy

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

from pyweb_scatter.host.site import SOURCES

_module = runpy.run_path(str(SOURCES / "python" / "pyweb_pages" / "literals.py"))
read, source = _module["read"], _module["source"]


@given(
    arrays.arrays(
        arrays.scalar_dtypes().filter(lambda dtype: dtype.kind in "biufc" and dtype.isnative),
        arrays.array_shapes(min_dims=0, max_side=3),
    )
)
def test_it_reads_what_numpy_prints(array):
    with np.printoptions(floatmode="unique"):
        texts = repr(array), str(array)
    for text in texts:
        value = read("data", text)
        for again in (value, eval(source(value))):
            # A complex NaN stays a NaN, whatever its other part becomes.
            np.testing.assert_array_equal(np.array(again, array.dtype), array, text, strict=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[1 -2 +3]", [1, -2, 3]),
        ("1, 2", [1, 2]),
        ("1 2", [1, 2]),
        ("((1, 0x10), (1_000, - 1))  # Two rows.", [[1, 16], [1000, -1]]),
        ("[np.nan, -numpy.inf, Infinity, true]", [np.nan, -np.inf, np.inf, 1]),
        ("np.array([np.float32(0.5), 1], 'float32')", [0.5, 1]),
        ("[1 + 2j, 1. -2.e-03j]", [1 + 2j, 1 - 0.002j]),
        ("array([], shape=(0, 3), dtype=float32)", np.zeros((0, 3))),
    ],
)
def test_other_ways_to_write_it(text, expected):
    np.testing.assert_array_equal(read("data", text), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[1], [2, 3]]", "has rows of different lengths"),
        ("0," * 1001, "has 2002 characters"),
        *(
            (text, "is .*; expected a number or a list")
            for text in ("", "[1, 2", "[1 - 2]", "[None]", "{1}", "np.array()", "print(1)", "[...]")
        ),
        ("array([], shape=(0, 1000000))", "is"),
    ],
)
def test_errors_name_the_field(text, message):
    with pytest.raises(ValueError, match=f"^updates {message}"):
        read("updates", text)
