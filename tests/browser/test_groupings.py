"""Indices that are used again keep their grouping, for as long as it is right and there is room."""

import gc

import numpy
import pytest
from devices import own_device
from samples import assert_matches, positions, values

import pyweb_scatter as ps
import pyweb_scatter.numpy as np
from pyweb_scatter import tuning

pytestmark = pytest.mark.webgpu

ROWS, SLOTS = 40_000, 3000
SMALL = {"kept_rows": 1, "local_entries": 256, "partition_terms": 1}
"""Small scatters are then planned as large ones are."""


def kept_bytes():
    gc.collect()
    return ps.info()["kept_bytes"]


def sample(dtype="int32", spread="zipf"):
    rng = numpy.random.default_rng(0)
    ids = positions(rng, (ROWS,), SLOTS, spread).astype(dtype) % SLOTS
    return ids, rng.integers(-9, 9, ROWS).astype(float)


def add_at(np, ids, weights):
    total = np.ones(SLOTS)
    np.add.at(total, ids, weights)
    return total


def add_rows_at(np, ids, weights):
    total = np.ones((SLOTS, 12), "float32")
    np.add.at(total, ids[::-1], weights[:, None].astype("float32"))
    return total


def bincount(np, ids, weights):
    return np.bincount(ids, weights, SLOTS) * 2 + 1


@pytest.mark.parametrize(
    ("work", "dtype"), [(add_at, "int64"), (add_rows_at, "int16"), (bincount, "int32")]
)
async def test_a_grouping_is_kept_from_the_second_scatter_until_a_write(work, dtype):
    ids, weights = sample(dtype)
    on_gpu = np.asarray(ids) - 0 * np.asarray(ids)[::-1] // 1  # Its range is not known.
    before, kept = kept_bytes(), []
    with tuning.override(**SMALL, partition_wide_terms=0, sort_elements=0):
        for step in range(5):
            if step == 4:
                ids[:99] = on_gpu[:99] = 7
            got = work(np, on_gpu, np.asarray(weights + step))
            assert_matches(await got.numpy(), work(numpy, ids, weights + step))
            kept.append(kept_bytes() - before)
    size = 8 * ROWS + 4 * SLOTS
    assert kept == [0, size, size, size, 0]


async def test_later_scatters_only_reduce_runs():
    def steps(ids, weights):
        return [bincount(np, ids, weights + step) for step in range(4)]

    with tuning.override(**SMALL):
        plans = ps.explain(steps, *map(np.asarray, sample())).plans
    assert [x.strategy for x in plans] == ["partition", "group", "grouped", "grouped", "grouped"]


async def test_the_bits_do_not_depend_on_the_grouping():
    ids, rng = np.asarray(sample()[0]), numpy.random.default_rng(1)
    before = kept_bytes()
    for dtype in ("float64", "float32"):
        terms = np.asarray(values(rng, (ROWS,), dtype, "add"))
        with tuning.override(**SMALL), ps.deterministic():
            ids = ids.copy()
            sums = [await ps.segment_reduce(terms, ids, SLOTS).numpy() for _ in range(3)]
        assert kept_bytes() > before
        assert sums[0].tobytes() == sums[1].tobytes() == sums[2].tobytes()


@pytest.mark.parametrize("call", ["np.add.at", "ps.scatter_elements"])
async def test_a_bad_index_fails_every_scatter_and_changes_nothing(call):
    ids, weights = map(np.asarray, sample())
    ids[5] = SLOTS
    total = np.ones(SLOTS)
    with tuning.override(**SMALL):
        for _ in range(5):
            if call == "np.add.at":
                np.add.at(total, ids, weights)
            else:
                ps.scatter_elements(total, ids, weights, reduction="add", out=total)
            with pytest.raises(IndexError, match=f"{SLOTS}"):
                await total.numpy()
            assert (await total.numpy() == 1).all()


async def test_rules_for_negative_indices_have_groupings_of_their_own():
    ids, weights = sample()
    ids -= 9
    arguments = np.zeros(SLOTS), np.asarray(ids), np.asarray(weights)
    with tuning.override(**SMALL):
        for rule in ("ignore", "drop") * 3:
            got = ps.scatter_elements(*arguments, reduction="add", out_of_bounds=rule)
            counted = weights * (ids >= 0) if rule == "drop" else weights
            assert_matches(await got.numpy(), numpy.bincount(ids % SLOTS, counted, SLOTS))


async def test_a_grouping_gives_way_to_the_pool():
    ids, weights = sample()
    async with own_device(pool_bytes=1 << 20):
        on_gpu, kept = (np.asarray(ids), np.asarray(weights)), []
        with tuning.override(**SMALL):
            for _ in range(7):
                assert_matches(await bincount(np, *on_gpu).numpy(), bincount(numpy, ids, weights))
                await (np.arange(1 << 18, dtype="int32") * 3).numpy()
                await (np.arange(1 << 18, dtype="int32") * 5).numpy()
                kept.append(kept_bytes())
    assert not any(kept)
