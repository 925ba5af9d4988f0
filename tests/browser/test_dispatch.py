"""An operator call like an earlier one skips the recording, and must behave as if it had not."""

import inspect
from functools import partial
from unittest.mock import patch

import numpy as np
import pytest

import pyweb_scatter as ps
from pyweb_scatter import reference, tuning
from pyweb_scatter.runtime import session

pytestmark = pytest.mark.webgpu

ROUNDS = 4
"""The first call is recorded, the second is captured, and the others are replays."""


def records_nothing(call):
    """And the call's result."""
    context, kinds = session.current(), []
    record = context.record
    with patch.object(context, "record", lambda *args: kinds.append(args[0]) or record(*args)):
        result = call()
    return not kinds, result


async def of_unknown_range(values):
    values = np.asarray(values, np.int32)
    result = ps.asarray(values.astype(np.float32)).astype(np.int32)
    await result.numpy()
    return result


CALLS = {
    "scatter_nd": lambda m, x, i, u, **out: m.scatter_nd(x, i[:, :1], u, reduction="add", **out),
    "scatter": lambda m, x, i, u, **out: m.scatter(x, i, u, **out),
    "scatter_elements": lambda m, x, i, u, **out: m.scatter_elements(x, i, 7, **out),
    "gather": lambda m, x, i, u, **out: m.gather(x, i[:, 1], **out),
    "gather_nd": lambda m, x, i, u, **out: m.gather_nd(x, i[:, 2:], **out),
    "gather_elements": lambda m, x, i, u, **out: m.gather_elements(x, i, **out),
}


@pytest.mark.parametrize("has_out", [False, True])
@pytest.mark.parametrize("name", CALLS)
async def test_a_repeated_call_records_nothing_and_takes_its_own_arrays(name, has_out):
    rng = np.random.default_rng(0)
    for _ in range(ROUNDS):
        x, u = rng.integers(-9, 9, (2, 6, 3)).astype(np.float32)
        i = np.append(rng.integers(0, 6, 17), 5).reshape(6, 3).astype(np.int32)
        out = {"out": ps.asarray(x)[...]} if has_out else {}
        call = partial(CALLS[name], ps, *map(ps.asarray, (x, i, u)), **out)
        is_replay, got = records_nothing(call)
        assert (await got.numpy()).tolist() == CALLS[name](reference, x, i, u).tolist()
        assert got is out.get("out", got)
    assert is_replay


async def test_a_call_of_several_steps_is_right_each_time():
    x, i = np.arange(6, dtype=np.int32), np.array([5, 0, 1, 1, 3, 2], np.int32)
    a, b = ps.asarray(x), ps.asarray(i)
    for _ in range(ROUNDS):
        ps.gather(a, b, out=(out := ps.asarray(x))[::-1])
        assert (await out.numpy()).tolist() == x[i][::-1].tolist()
        got = await ps.segment_reduce(a, await of_unknown_range(i), 6, reduction="max").numpy()
        assert got.tolist() == [1, 3, 5, 4, 0, 0]
        assert (await ps.gather(a, await of_unknown_range(i)).numpy()).tolist() == i.tolist()
        got = await ps.scatter(a[::-1], b, a).numpy()
        assert got.tolist() == reference.scatter(x[::-1], i, x).tolist()


async def test_options_and_aliases_tell_calls_apart():
    x, i = np.arange(4, dtype=np.int32), np.array([3, 3, 0, 1], np.int32)
    a, b = ps.asarray(x), ps.asarray(i)
    for _ in range(ROUNDS):
        for reduction in ("add", "max"):
            for on_gpu, on_host in [((b, b, b), (i, i, i)), ((a, b, a), (x, i, x))]:
                got = await ps.scatter_elements(*on_gpu, reduction=reduction).numpy()
                assert (got == reference.scatter_elements(*on_host, reduction=reduction)).all()
        for length in (4, 5):
            assert ps.bincount(b, length=length).shape == (length,)
        for start in (0, 1):
            got = await ps.gather(a, b[start : start + 2]).numpy()
            assert got.tolist() == i[start : start + 2].tolist()


@pytest.mark.parametrize("operator", ["gather", "scatter"])
@pytest.mark.parametrize("bad", [[0, 1, 4], [0, -5, 1]])
async def test_indices_of_a_wider_range_are_checked(operator, bad):
    x = ps.asarray(np.ones(4, np.float32))
    arguments = [x[:3]] * (operator == "scatter")
    for _ in range(ROUNDS):
        await getattr(ps, operator)(x, ps.asarray([0, 1, 3]), *arguments).numpy()
    with pytest.raises(IndexError):
        await getattr(ps, operator)(x, ps.asarray(bad), *arguments).numpy()


async def test_a_failure_names_its_own_line_and_reaches_what_follows():
    x, u = ps.asarray(np.ones(4, np.float32)), ps.asarray(np.ones(2, np.float32))
    good, bad = await of_unknown_range([0, 1]), await of_unknown_range([0, 9])
    for _ in range(ROUNDS):
        await ps.scatter(ps.scatter(x, good, u), good, u).numpy()
    line = inspect.currentframe().f_lineno + 1
    is_replay, failed = records_nothing(lambda: ps.scatter(x, bad, u))
    assert is_replay
    x += ps.scatter(failed, good, u)
    with pytest.raises(IndexError, match=f"line {line}"):
        await x.numpy()
    assert (await x.numpy()).tolist() == [1, 1, 1, 1]


async def test_a_write_in_place_leaves_earlier_values_to_their_readers():
    x, i = ps.asarray(np.zeros(40, np.float32)), ps.asarray([2])
    ones, earlier = ps.asarray(np.ones(1, np.float32)), []
    for step in range(3 * ROUNDS):
        if step >= ROUNDS:
            earlier.append(x[:, None] * x + x if step % 2 else x.copy())
        is_replay, _ = records_nothing(
            lambda: ps.scatter_elements(x, i, ones, reduction="add", out=x)
        )
    assert is_replay
    got = [(await each.numpy()).max() for each in earlier]
    assert got == [k * k + k if k % 2 else k for k in range(ROUNDS, 3 * ROUNDS)]
    assert (await x.numpy())[2] == 3 * ROUNDS


async def test_an_index_array_that_returns_is_still_grouped():
    ids = np.random.default_rng(0).integers(0, 3000, 40_000)
    weights = ps.asarray(np.ones(len(ids)))
    small = {"kept_rows": 1, "local_entries": 256, "partition_terms": 1, "sort_elements": 0}
    with tuning.override(**small):
        for _ in range(ROUNDS):
            ps.bincount(last := ps.asarray(ids), weights, length=3000)
        before = ps.info()["kept_bytes"]
        got = await ps.bincount(last, weights, length=3000).numpy()
    assert ps.info()["kept_bytes"] > before
    assert (got == np.bincount(ids, minlength=3000)).all()


async def test_nothing_is_assumed_of_indices_that_javascript_can_change():
    import js

    x, i = ps.asarray(np.ones(4, np.float32)), ps.asarray([0, 3])
    for _ in range(ROUNDS):
        await ps.gather(x, i).numpy()
    buffer = i.gpu_buffer
    await ps.gather(x, i).numpy()
    ps.gpu_device().queue.writeBuffer(buffer, 0, js.Int32Array.of(9))
    with pytest.raises(IndexError, match="index 9"):
        await ps.gather(x, i).numpy()
