"""Seeded inputs, and the one comparison with the reference, for the desktop and the browser."""

import numpy as np

import pyweb_scatter as ps
from pyweb_scatter import tuning
from pyweb_scatter.dtypes import NAMES, REDUCTIONS
from pyweb_scatter.testing.checking import difference

SPREADS = ("uniform", "equal", "zipf", "sorted", "negative")
LAYOUTS = ("c", "fortran", "strided", "swapped", "device")
PAIRS = [
    (dtype, reduction)
    for dtype in NAMES
    for reduction in REDUCTIONS
    if (dtype, reduction) != ("bool", "mean")
    and (not dtype.startswith("complex") or reduction in ("none", "add"))
]


def values(rng, shape, dtype, reduction="none", special=True):
    """Arbitrary bits where order cannot matter; else floats that reduce exactly in any order."""
    dtype = np.dtype(dtype)
    size = int(np.prod(shape))
    if dtype.kind == "b":
        return rng.random(shape) < (0.9 if reduction in ("mul", "min") else 0.2)
    if dtype.kind == "c":
        return values(rng, (*shape, 2), np.finfo(dtype).dtype, reduction).view(dtype).reshape(shape)
    flat = np.frombuffer(rng.bytes(size * dtype.itemsize), dtype).copy()
    if dtype.kind == "f":
        if reduction in ("add", "mean"):
            flat = (rng.integers(-16, 17, size, np.int32) / 4).astype(dtype)
        elif reduction == "mul":
            flat = rng.choice(np.array([-1, 1], dtype), size)
            flat[rng.integers(0, size or 1, min(size, 24))] *= rng.choice(np.array([0.5, 2], dtype))
        rare = np.array([np.nan, np.inf, -np.inf, 0.0, -0.0, -0.0], dtype)
    else:
        flat |= reduction == "mul"  # A few even factors would make every product 0.
        rare = np.array([np.iinfo(dtype).min, np.iinfo(dtype).max, 0, 1], dtype)
    if special and size:
        count = min(size // 3, 12)
        flat[rng.integers(0, size, count)] = rng.choice(rare, count)
    return flat.reshape(shape)


def positions(rng, shape, size, spread="uniform"):
    u = rng.random(shape)
    if spread == "equal":
        u = np.full(shape, rng.random())
    elif spread == "zipf":
        u = u**6
    elif spread == "sorted":
        u = np.sort(u, axis=None).reshape(shape)
    elif spread == "negative":
        u = 2 * u - 1
    elif spread == "outside":
        return np.floor((4 * u - 2) * (size + 1)).astype(np.int64)
    return np.asarray(np.floor(u * size), np.int64)


def laid_out(array, layout):
    array = np.asarray(array)
    if layout == "fortran":
        return np.array(array, order="F")
    if layout == "strided":
        return np.stack([array, array], -1)[..., 1]
    if layout == "swapped":
        return array.astype(array.dtype.newbyteorder())
    return ps.asarray(array) if layout == "device" else array


def assert_matches(got, expected, reduction="none"):
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    # A float mean rounds in its division, to 1 ulp.
    inexact = reduction == "mean" and got.dtype.kind == "f"
    problem = difference(got, expected, relative=float(np.finfo(got.dtype).eps) if inexact else 0)
    assert not problem, problem
    if reduction == "none":
        assert got.tobytes() == expected.tobytes(), "a move changed the bits of a NaN"


async def agree(name, *arrays, layout="c", into=None, **options):
    """Runs one function on the GPU and in the reference. `into` is "data" or "other", for `out`."""
    expected = getattr(ps.reference, name)(*arrays, **options)
    operands = [laid_out(x, layout) if isinstance(x, np.ndarray) else x for x in arrays]
    if into == "data":
        options["out"] = operands[0] = ps.asarray(operands[0])
    elif into == "other":
        options["out"] = ps.full(expected.shape, 1, expected.dtype)
    result = getattr(ps, name)(*operands, **options)
    assert into is None or result is options["out"]
    assert_matches(await result.numpy(), expected, options.get("reduction", "none"))


def rows_problem(seed, dtype, reduction, slots, width, rows, spread="uniform"):
    """`data`, `indices` and `updates` for scatter_nd."""
    rng = np.random.default_rng(seed)
    return (
        values(rng, (slots, width), dtype, reduction),
        positions(rng, (rows, 1), slots, spread),
        values(rng, (rows, width), dtype, reduction),
    )


async def agree_tuned(changes, *args, **kwargs):
    with tuning.override(**changes):
        await agree(*args, **kwargs)


async def request_device(*features):
    """A JavaScript GPUDevice with default limits."""
    from pyodide.code import run_js

    return await run_js(
        """async (...requiredFeatures) =>
          (await navigator.gpu.requestAdapter()).requestDevice({ requiredFeatures })"""
    )(*features)
