"""The package's own functions take views and pending results, for `out` too."""

from math import prod

import pytest
from hypothesis import strategies as st

from .comparing import agree
from .drawing import EVERY_DTYPE, WRITABLE, check, operands, positions

EXAMPLES = 4
CALLS = {
    "gather(data, i, axis=1": ((3,), (5, 3)),
    "gather_elements(data, i": ((3, 4), (3, 4)),
    "gather_nd(data, i": ((3, 1), (3, 4)),
    "scatter(data, i, updates": ((3,), (5, 4)),
    "scatter_elements(data, i, updates, reduction='add'": ((3, 4), (5, 4)),
    "scatter_nd(data, i, updates": ((3, 1), (5, 4)),
    "tensor_scatter(data[None], updates[None], i % 3": ((1,), (1, 5, 4)),
    "segment_reduce(updates, i, 5": ((3,), (5, 4)),
}
"""The start of each call, with the shapes of its indices and its result."""


@st.composite
def arguments(draw, index_shape, result_shape):
    dtypes = [draw(st.sampled_from(EVERY_DTYPE))]
    return {
        "data": draw(operands((5, 4), dtypes, "tame")),
        "updates": draw(operands((3, 4), dtypes, "tame")),
        "i": draw(positions(index_shape, 4, negative=False)),
        "whole": draw(operands((3, *result_shape), dtypes, layouts=WRITABLE)),
        "row": draw(st.integers(0, 2)),
    }


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.partition("(")[0])
def test_views_give_the_references_result(webgpu, rounds, call):
    source = f"whole = whole.astype(ps.{call}).dtype, copy=False); ps.{call}, out=whole[row])"
    check(webgpu, source, arguments(*CALLS[call]), EXAMPLES * rounds, "value")


@pytest.mark.parametrize("shape", [(256, 512), (300, 333), (3, 70, 404)])
def test_large_transposes(webgpu, shape):
    webgpu.call(
        agree,
        f"""
        x = np.arange({prod(shape)}, dtype="int32").reshape({shape})
        x.T.copy(), x.mT * 1.5
        y = np.zeros(x.T.shape, "int32")
        y.T[...] = x
        """,
    )
