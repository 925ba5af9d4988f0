"""Rounding, specials and determinism, against exact rational arithmetic."""

import hashlib
import itertools
import random
from fractions import Fraction

import numpy as np
import pytest
from samples import assert_matches

import pyweb_scatter as ps
from pyweb_scatter import tuning

pytestmark = pytest.mark.webgpu

FLOATS = ("float16", "float32", "float64")
DIGESTS = {
    ("float16", "add"): "a57c132b22bb4f0ec7aa650d",
    ("float16", "mean"): "3e3ba0fb49804482b3a0241e",
    ("float32", "add"): "f596801905745c07919f34f3",
    ("float32", "mean"): "99403b8f9c8fa4ae824beae1",
    ("float64", "add"): "ad690260998c6ad427212bc2",
    ("float64", "mean"): "1b63a0964d46b0db893f6a04",
    ("complex64", "add"): "98d6eac8e9d668db64e3393a",
    ("complex128", "add"): "a27a8911d9122d6681201be3",
}


def noise(seed, count, dtype):
    """Bytes from Python's generator, whose stream never changes."""
    return np.frombuffer(random.Random(seed).randbytes(count * np.dtype(dtype).itemsize), dtype)


def finite(seed, count, dtype, exponents):
    """Floats with random bits, whose exponent fields are `exponents`."""
    info, bits = np.finfo(dtype), f"u{np.dtype(dtype).itemsize}"
    field = np.array(((1 << info.nexp) - 1) << info.nmant, bits)
    return (noise(seed, count, bits) & ~field | exponents.astype(bits) << info.nmant).view(dtype)


def wild_problem(dtype, slots=97, count=6000):
    """Each slot has its own scale, from subnormal up, and terms that span up to 120 binades."""
    top = (1 << np.finfo(dtype).nexp) - 12
    ids = (noise(1, count, np.uint16).astype(np.int64) ** 3 * slots >> 48).astype(np.int32)
    drops = noise(2, count, np.uint8) % (1 + ids % 5 * 30)
    exponents = np.maximum(ids * 37 % slots * top // slots - drops, 0)
    return np.zeros(slots, dtype), ids, finite(3, count, dtype, exponents)


def forced(strategy, changes, *arrays, **options):
    """scatter_elements by `strategy`, which must not fall back on another."""
    with tuning.override(strategy=strategy, **changes):
        assert ps.explain(ps.scatter_elements, *arrays, **options).strategy == strategy
        return ps.scatter_elements(*arrays, **options)


def exact_ulp(x):
    return Fraction(float(np.spacing(abs(x))))


@pytest.mark.parametrize(
    ("dtype", "reduction"),
    [
        pytest.param(*key, marks=[pytest.mark.firefox] * (key == ("float32", "add")))
        for key in DIGESTS
    ],
)
async def test_deterministic_bits_are_the_same_everywhere(dtype, reduction, rounds):
    data, ids, updates = wild_problem(np.finfo(dtype).dtype)
    if dtype.startswith("complex"):
        data, ids, updates = data.astype(dtype), ids[::2], updates.view(dtype)
    split = {"helper_terms": 64, "local_entries": 1024, "fan": 2}
    ways = [("workgroup", split), ("partition", split), ("sorted", split), ("sorted", {})]
    for seed, (strategy, changes) in enumerate(ways * rounds):
        order = np.random.default_rng(seed).permutation(len(ids))
        call = data, ids[order], updates[order]
        result = forced(strategy, changes, *call, reduction=reduction, deterministic=True)
        digest = hashlib.sha256((await result.numpy()).tobytes()).hexdigest()[:24]
        assert digest == DIGESTS[dtype, reduction]


@pytest.mark.parametrize("reduction", ["add", "mean"])
@pytest.mark.parametrize("dtype", FLOATS)
async def test_deterministic_error_is_within_the_stated_bound(dtype, reduction):
    data, ids, updates = wild_problem(dtype)
    got = await ps.scatter_elements(
        data, ids, updates, reduction=reduction, deterministic=True
    ).numpy()
    for slot, value in enumerate(got):
        terms = updates[ids == slot]
        exact = sum(map(Fraction, terms.tolist())) / (len(terms) + 1 if reduction == "mean" else 1)
        bound = exact_ulp(value) / 2 + 2 * exact_ulp(abs(terms).max())
        assert abs(Fraction(float(value)) - exact) <= bound


@pytest.mark.parametrize(("reduction", "ufunc"), [("add", np.add), ("mul", np.multiply)])
@pytest.mark.parametrize("dtype", FLOATS)
async def test_integer_code_rounds_two_terms_as_ieee_does(dtype, reduction, ufunc):
    count, top = 20_000, (1 << np.finfo(dtype).nexp) - 1
    first = noise(4, count, np.uint16).astype(np.int32) % top
    near = np.clip(first + noise(5, count, np.int8) // (2 if top > 255 else 4), 0, top - 1)
    a = finite(6, count, dtype, first)
    b = finite(7, count, dtype, near if reduction == "add" else near[::-1])
    options = {"reduction": reduction, "deterministic": dtype != "float64"}
    with np.errstate(all="ignore"):
        expected = ufunc(a, b)
    assert_matches(await ps.scatter_elements(a, np.arange(count), b, **options).numpy(), expected)


@pytest.mark.parametrize("reduction", ["add", "mul", "min", "max"])
@pytest.mark.parametrize("dtype", FLOATS)
async def test_every_pair_of_special_values(dtype, reduction):
    largest = np.finfo(dtype).max
    specials = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1, -2, largest, -largest]
    a, b = np.array(list(itertools.product(specials, repeat=2)), dtype).T
    expected = ps.reference.scatter_elements(a, np.arange(len(a)), b, reduction=reduction)
    no_table = (dtype, reduction) == ("float64", "mul")
    for strategy in ("direct" if no_table else "workgroup", "sorted"):
        got = forced(strategy, {}, a, np.arange(len(a)), b, reduction=reduction)
        assert_matches(await got.numpy(), expected, reduction)


@pytest.mark.parametrize(("reduction", "ufunc"), [("add", np.add), ("mul", np.multiply)])
@pytest.mark.parametrize("width", [1, 4])
async def test_float32_near_overflow(width, reduction, ufunc):
    count = 8000
    a = finite(10, count, "float32", 254 - noise(11, count, np.uint8) % 3).reshape(-1, width)
    top = 254 if reduction == "add" else 130
    b = finite(12, count, "float32", top - noise(13, count, np.uint8) % 30).reshape(a.shape)
    b[::50] = -a[::50]
    with np.errstate(all="ignore"):
        expected = ufunc(a, b)
    assert np.isinf(expected).any()
    for strategy in ("atomic", "sorted"):
        call = a, np.arange(len(a))[:, None], b
        with tuning.override(strategy=strategy):
            assert ps.explain(ps.scatter_nd, *call, reduction=reduction).strategy == strategy
            got = ps.scatter_nd(*call, reduction=reduction)
        np.testing.assert_array_max_ulp(await got.numpy(), expected, 1)


@pytest.mark.parametrize(
    ("strategy", "reduction"),
    [("direct", "mean"), ("workgroup", "mean"), ("sorted", "mean"), ("atomic", "add")],
)
async def test_an_overflow_gives_way_to_a_true_infinity(strategy, reduction):
    """Added one by one, finite terms never cancel an infinity, or each other's overflow."""
    big, inf = 3e38, np.inf
    slots = [
        (-inf, [big, big], -inf),
        (inf, [-big, -big], inf),
        (big, [big, big, -inf], -inf),
        (-inf, [big] * 70, -inf),
        (0, [big] * 70, inf),
        (-inf, [big, inf], np.nan),
    ]
    data, expected = (np.array([slot[k] for slot in slots], np.float32) for k in (0, 2))
    ids = np.repeat(np.arange(len(slots)), [len(terms) for _, terms, _ in slots])
    updates = np.array([term for _, terms, _ in slots for term in terms], np.float32)
    got = forced(strategy, {}, data, ids, updates, reduction=reduction)
    np.testing.assert_array_equal(await got.numpy(), expected)
    swings = np.tile(np.float32([big, big, -big, -big]), 300)
    got = forced(strategy, {}, data[4:5], np.zeros(len(swings), int), swings, reduction=reduction)
    assert not np.isnan(await got.numpy()).any()


@pytest.mark.parametrize("reduction", ["add", "min"])
async def test_untouched_and_extreme_values_keep_their_bits(reduction):
    data = np.array([0x7FC12345, 0x80000001, 0x00000002, 0], np.uint32).view(np.float32)
    smallest = np.array([1], np.uint32).view(np.float32).repeat(50)
    got = await ps.scatter_elements(data, [2] * 50, smallest, reduction=reduction).numpy()
    assert got[:2].tobytes() == data[:2].tobytes()
    assert reduction == "add" or got[2] == smallest[0]


async def test_deterministic_mul_repeats_its_bits(rounds):
    ids = noise(8, 5000, np.uint8) % 7
    factors = (1 + noise(9, 5000, np.int16) / 2**19).astype(np.float32)
    data = np.full(7, 1e-40, np.float32)
    runs = [
        await ps.scatter_elements(data, ids, factors, reduction="mul", deterministic=True).numpy()
        for _ in range(rounds + 1)
    ]
    assert len({run.tobytes() for run in runs}) == 1
    expected = ps.reference.scatter_elements(data.astype(float), ids, factors, reduction="mul")
    np.testing.assert_allclose(runs[0], expected, rtol=0, atol=1.5e-45)
