"""The oracle itself: against ONNX's evaluator, and by hand where ONNX is silent."""

import numpy as np
import pytest
from calls import ONNX_NAMES, calls
from hypothesis import assume, given
from hypothesis import strategies as st
from onnx import helper
from onnx.reference import ReferenceEvaluator
from samples import assert_matches

from pyweb_scatter import reference


@pytest.mark.parametrize("function", ONNX_NAMES)
@given(data=st.data())
def test_agrees_with_onnx(function, data):
    call = data.draw(calls(function, spec_only=True))
    dtype, reduction = call.arrays[0].dtype, call.options.get("reduction", "none")
    # The evaluator rounds float16 at every step, and lets an integer mean overflow.
    assume(dtype != np.float16 or reduction in ("none", "min", "max"))
    arrays = list(call.arrays)
    if reduction == "mean" and dtype.kind != "f":
        assume(dtype.itemsize >= 4)
        arrays[0], arrays[2] = arrays[0] >> 8 * dtype.itemsize - 8, arrays[2] % 100
    if reduction in ("min", "max") and dtype.kind == "f":  # ONNX leaves NaN open.
        arrays[0], arrays[2] = np.nan_to_num(arrays[0]), np.nan_to_num(arrays[2])
    feeds = {f"x{k}": np.asarray(x) for k, x in enumerate(arrays)}
    # Scatter is the old name of ScatterElements, and the evaluator knows only the new.
    op = ONNX_NAMES["scatter_elements" if function == "scatter" else function]
    node = helper.make_node(op, list(feeds), ["y"], **call.options)
    with np.errstate(all="ignore"):
        (expected,) = ReferenceEvaluator(node).run(None, feeds)
    got = getattr(reference, function)(*arrays, **call.options)
    assert_matches(got, np.asarray(expected), reduction)


def reduced(reduction, dtype, old, *updates):
    data = np.array([old], dtype)
    return reference.scatter_nd(data, [[0]] * len(updates), list(updates), reduction=reduction)[0]


@pytest.mark.parametrize(
    ("reduction", "dtype", "terms", "expected"),
    [
        ("none", "int8", (1, 2, 3), "3"),
        ("add", "int8", (127, 1), "-128"),
        ("add", "float16", (2048, 1, 1), "2050.0"),
        ("add", "bool", (True, True), "True"),
        ("mul", "bool", (True, False), "False"),
        ("mean", "int8", (127, 127, 126), "126"),
        ("mean", "int64", (-(2**63), -(2**63), -(2**63) + 1), str(-(2**63))),
        ("max", "float32", (1, np.nan, 2), "nan"),
        ("max", "float32", (-0.0, 0.0, -0.0), "0.0"),
        ("min", "float64", (0.0, -0.0, 0.0), "-0.0"),
    ],
)
def test_rules_beyond_onnx(reduction, dtype, terms, expected):
    assert repr(reduced(reduction, dtype, *terms).item()) == expected


def test_ignoring_drops_updates_and_gathers_zeros():
    assert reference.scatter([1, 2], [2, -3, 0], [7, 8, 9], out_of_bounds="ignore").tolist() == [
        9,
        2,
    ]
    assert reference.gather([1, 2], [2**32 + 1, -1], out_of_bounds="ignore").tolist() == [0, 2]


def test_segments_hold_the_values_alone():
    got = reference.segment_reduce([-5, -2, 4], [2, 2, 0], 4, reduction="max")
    assert got.tolist() == [4, 0, -2, 0]
    assert reference.bincount([2, 2, 0], [0.5, 1, 4], length=3).tolist() == [4, 0, 1.5]
