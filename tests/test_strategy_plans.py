"""Which scatter strategy is chosen, what its plans keep to, and what `override` refuses."""

import numpy as np
import pytest
import safari
from samples import PAIRS

import pyweb_scatter as ps
from pyweb_scatter import tuning
from pyweb_scatter.explanation import placeholder
from pyweb_scatter.tuning import STRATEGIES

PADDING = 66 << 10


def rows(slots, width, count, dtype="float32", **options):
    data, updates = (placeholder((n, width), np.dtype(dtype)) for n in (slots, count))
    indices = placeholder((count, 1), np.dtype(np.int32))
    return ps.explain("scatter_nd", data, indices, updates, **options)


@pytest.mark.parametrize(
    ("shape", "dtype", "reduction", "strategy"),
    [
        ((300, 1, 10**6), "float64", "add", "workgroup"),
        ((1000, 1, 10**4), "float64", "add", "workgroup"),
        ((300, 1, 10**6), "float64", "mul", "sorted"),
        ((10**6, 1, 10**6), "float32", "add", "partition"),
        ((10**6, 1, 10**5), "float32", "add", "atomic"),
        ((10**6, 1, 10**6), "int32", "add", "atomic"),
        ((10**7, 1, 10**7), "int32", "add", "partition"),
        ((10**6, 1, 10**6), "float32", "none", "last_wins"),
        ((10**7, 1, 10**7), "float32", "none", "partition"),
        ((10**5, 64, 10**5), "float32", "add", "sorted"),
        ((10**5, 1, 10**5), "int64", "max", "partition"),
        ((10**7, 1, 10**4), "int64", "max", "sorted"),
    ],
)
def test_the_choice(shape, dtype, reduction, strategy):
    assert rows(*shape, dtype, reduction=reduction).strategy == strategy


def test_a_partition_too_large_for_the_device_is_not_chosen():
    assert rows(10**6, 1, 2 * 10**7, reduction="add").strategy == "atomic"


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("shape", [(10**6, 1, 100), (3, 1, 10**6), (10**5, 5, 10**5), (9, 999, 99)])
def test_scratch_keeps_its_documented_bound(strategy, shape):
    slots, width, count = shape
    for dtype, reduction in PAIRS[::4]:
        with tuning.override(strategy=strategy):
            explanation = rows(*shape, dtype, reduction=reduction)
        terms, places = count * width * (1 + dtype.startswith("complex")), min(slots, 32 * count)
        bounds = {
            "direct": 0,
            "last_wins": 4 * places + 16 * count,
            "workgroup": 16 * terms,
            "partition": 20 * count + 16 * terms,
            "atomic": 8 * width * places + 16 * count,
            "sorted": 18 * count + 4 * places + 5 * terms,
        }
        assert explanation.scratch_bytes <= bounds[explanation.strategy] + PADDING


@pytest.mark.parametrize("reduction", ["add", "max", "mean"])
@pytest.mark.parametrize("dtype", ["int32", "float32", "float64"])
def test_scratch_follows_the_ids_and_not_the_length(dtype, reduction):
    ids = np.arange(100)
    call = ps.explain("segment_reduce", ids.astype(dtype), ids, 10**7, reduction=reduction)
    assert call.scratch_bytes < 2 * PADDING


@pytest.mark.parametrize(
    ("slots", "count", "dtype"),
    [(900, 10**6, "float32"), (10**6, 10**6, "float32"), (10**5, 10**6, "float64")],
)
def test_nearby_lengths_share_their_kernels(slots, count, dtype):
    first, second = (
        rows(slots + 4 * n, 1, count + 9999 * n, dtype, reduction="add") for n in (0, 7)
    )
    assert first.wgsl == second.wgsl


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_kernels_avoid_what_safari_miscompiles(strategy):
    for k, (dtype, reduction) in enumerate(PAIRS):
        with tuning.override(strategy=strategy, sparse=k % 2 == 0):
            passes = rows(99, 1 + k % 4, 3000, dtype, reduction=reduction).passes
        assert not any(safari.faults_in(step.kernel.wgsl) for step in passes)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"strategy": "sortd"}, ValueError, "strategy is 'sortd'; expected one of direct, "),
        ({"stratgy": "sorted"}, TypeError, "override got 'stratgy'; expected any of strategy, "),
        ({"sparse": "yes"}, TypeError, "expected True, False or None"),
        ({"unroll": 2.5}, TypeError, "unroll is 2.5; expected an integer"),
        ({"fan": 1}, ValueError, "fan is 1; expected at least 2"),
        ({"sort_words": 0}, ValueError, "expected at least 1"),
        ({"stripes": 12}, ValueError, "expected a power of two"),
    ],
)
def test_a_bad_override_is_refused_at_the_call(changes, error, message):
    with pytest.raises(error, match=message):
        tuning.override(**changes)
    assert vars(tuning.current) == vars(tuning.Tuning())


def test_an_override_ends_with_its_block():
    with tuning.override(few_rows=np.int64(0)):
        assert rows(10**6, 1, 5).strategy == "last_wins"
    assert rows(10**6, 1, 5).strategy == "direct"


@pytest.mark.parametrize(("count", "first"), [(1000, "faults/check"), (10**5, "scatter/")])
def test_in_place_a_pass_checks_the_indices_only_if_no_other_does(count, first):
    data, indices = placeholder((300,), np.dtype("f4")), placeholder((count, 1), np.dtype("i4"))
    passes = ps.explain("scatter_nd", data, indices, 1, reduction="add", out=data).passes
    report, *guards = (step for step in passes if step.watch)
    assert report.watch == "report"
    assert report.kernel.name.startswith(first)
    assert [step.watch for step in guards] == ["guard" for step in passes if "out" in step.buffers]


@pytest.mark.parametrize(("count", "watches"), [(256, ["both"]), (257, ["report", "guard"])])
def test_few_rows_are_checked_by_the_pass_that_writes_them(count, watches):
    data, indices = placeholder((300,), np.dtype("f4")), placeholder((count,), np.dtype("i4"))
    put = ps.explain("scatter_elements", data, indices, 1, out=data, unique_indices=True)
    assert [step.watch for step in put.passes] == watches
