"""Random calls against the reference. Hypothesis draws them here, and the browser runs them."""

import pytest
from calls import ONNX_NAMES, calls
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from samples import LAYOUTS, agree_tuned

from pyweb_scatter.planner.strategies.scatter import STRATEGIES

# Small limits make small inputs take the paths that are meant for large ones.
TUNINGS = st.fixed_dictionaries(
    {
        "strategy": st.sampled_from([None, *STRATEGIES]),
        "sparse": st.sampled_from([None, True, False]),
    },
    optional={"fan": st.just(2), "cache_entries": st.just(16)},
)
SWEPT = {"far_accesses": 1, "far_bytes": 16, "sweep_window": 1024}


@pytest.mark.parametrize(
    ("function", "number"),
    [(name, k) for name in ONNX_NAMES for k in range(4 if name.startswith("scatter_") else 1)],
)
def test_agrees_with_the_reference(webgpu, rounds, function, number):
    @seed(number)
    @settings(max_examples=25 * rounds)
    @given(
        calls(function),
        TUNINGS,
        st.sampled_from([{}, SWEPT]),
        st.sampled_from(LAYOUTS),
        st.sampled_from([None, "other"] + ["data"] * ("scatter" in function)),
    )
    def check(call, tuning, walk, layout, into):
        arguments = tuning | walk, call.function, *call.arrays
        webgpu.call(agree_tuned, *arguments, layout=layout, into=into, **call.options)

    check()
