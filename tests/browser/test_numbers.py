"""Element-wise operations and casts against NumPy, on special values and random bits."""

import cmath
from functools import partial

import numpy as np
import pytest

import pyweb_scatter.numpy as gpu

pytestmark = pytest.mark.webgpu

INTEGERS = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")
FLOATS = ("float16", "float32", "float64")
COMPLEX = ("complex64", "complex128")
DTYPES = ("bool", *INTEGERS, *FLOATS, *COMPLEX)
COMPARISONS = "equal not_equal less less_equal greater greater_equal"
ARITHMETIC = "add subtract multiply floor_divide remainder square"
SIGNS = "negative positive absolute sign"
LOGIC = "logical_and logical_or logical_xor logical_not"
CLASSES = "isnan isinf isfinite"
BITWISE = "bitwise_and bitwise_or bitwise_xor"
COUNT = 5000


def also_in_firefox(dtypes, *chosen):
    return [pytest.param(x, marks=[pytest.mark.firefox] * (x in chosen)) for x in dtypes]


def special_values(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        powers = [2**k for k in (0, 1, 3, 4, 5, 6, 7, 8, 15, 16, 24, 31, 32, 53, 63)]
        near = [sign * power + step for power in powers for sign in (1, -1) for step in (-1, 0, 1)]
        return np.unique(np.array([n % 2**64 for n in near], np.uint64).astype(dtype))
    info = np.finfo(dtype)
    ends = [info.smallest_subnormal, info.tiny, info.eps, info.max, np.inf]
    edges = [2.0**k for k in (7, 8, 15, 16, 31, 32, 63, 64, info.nmant)]
    values = np.array([0, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 10, np.pi, 65520, *ends, *edges]).astype(
        dtype
    )
    values = np.unique([values, np.nextafter(values, 0), np.nextafter(values, np.inf)])
    return np.concatenate([values, -values, np.array([np.nan, -np.nan], dtype)])


def random_values(rng, dtype):
    """Random bits, which span the whole range, and as many numbers of each ordinary kind."""
    bits = np.frombuffer(rng.bytes(COUNT * dtype.itemsize), dtype)
    if dtype.kind == "b":
        return rng.random(COUNT) < 0.5
    whole = rng.integers(-70, 70, COUNT).astype(dtype)
    if dtype.kind in "iu":
        return np.concatenate(
            [bits, whole, bits >> rng.integers(0, 8 * dtype.itemsize, COUNT, dtype)]
        )
    # Numbers with few bits set give the exact results and the ties that test rounding.
    sparse = (2.0 ** rng.integers(-30, 31, (3, COUNT))).sum(0) * rng.choice([-1, 1], COUNT)
    ordinary = rng.standard_normal(COUNT) * 2.0 ** rng.integers(-8, 12, COUNT)
    return np.concatenate([bits, whole / 4, sparse.astype(dtype), ordinary.astype(dtype)])


def real_operands(*dtypes):
    rng, dtypes = np.random.default_rng(1), [np.dtype(dtype) for dtype in dtypes]
    with np.errstate(all="ignore"):
        special = np.meshgrid(*map(special_values, dtypes))
        random = [random_values(rng, dtype) for dtype in dtypes]
    return [
        np.concatenate([grid.ravel(), values, rng.permutation(values)])
        for grid, values in zip(special, random, strict=True)
    ]


def from_parts(real, imaginary):
    return np.stack([real, imaginary], axis=1).view(f"c{2 * real.itemsize}").ravel()


def operands(*dtypes):
    """An array for each dtype: every combination of special values, then random ones."""
    if np.dtype(dtypes[0]).kind != "c":
        return real_operands(*dtypes)
    part = np.finfo(dtypes[0]).dtype
    few = np.array([0, -0.0, 1, -2, 0.5, np.inf, -np.inf, np.nan], part)
    w, x, y, z = (grid.ravel() for grid in np.meshgrid(few, few, few, few))
    many = from_parts(*real_operands(part, part))
    first = np.concatenate([from_parts(w, x), many])
    return [first, np.concatenate([from_parts(y, z), np.roll(many, 7)])][: len(dtypes)]


def differs(actual, expected):
    """Where the bits differ. Any NaN stands for any other."""
    if expected.dtype.kind == "c":
        return differs(actual.real, expected.real) | differs(actual.imag, expected.imag)
    if expected.dtype.kind != "f":
        return actual != expected
    bits = f"u{expected.itemsize}"
    return (actual.view(bits) != expected.view(bits)) & ~(np.isnan(actual) & np.isnan(expected))


def strays(actual, expected, floor=0):
    """Where the error passes the stated bound, relative to the result or else to `floor`."""
    if expected.dtype.kind == "c":
        parts = abs(np.array([expected.real, expected.imag]))
        size = np.maximum(np.where(np.isfinite(parts), parts, 0).max(axis=0), floor)
        return strays(actual.real, expected.real, size) | strays(actual.imag, expected.imag, size)
    info = np.finfo(expected.dtype)
    bound = {2: 1e-3, 4: 2e-6, 8: 4e-15}[expected.itemsize]
    allowed = bound * np.maximum(abs(expected).astype(float), floor) + info.smallest_subnormal
    close = np.isfinite(expected) & (abs(actual.astype(float) - expected) <= allowed)
    same_side = (np.signbit(actual) == np.signbit(expected)) | (floor > 0)
    return differs(actual, expected) & ~(close & same_side)


def without_flushing(ufunc, inputs):
    """Leaves out the elements for which the hardware might flush a float32 subnormal to zero."""
    if inputs[0].dtype not in ("float32", "complex64"):
        return inputs
    with np.errstate(all="ignore"):
        arrays = [*inputs, ufunc(*inputs)]
        if ufunc in (np.remainder, np.floor_divide):
            arrays.append(np.fmod(*inputs))
    sizes = np.abs([part for array in arrays for part in (array.real, array.imag)])
    safe = ~((sizes > 0) & (sizes <= np.finfo("float32").tiny)).any(axis=0)
    return [x[safe] for x in inputs]


async def mistakes(label, function, inputs, wrong=differs):
    """Runs `function(module, *arrays)` here and on the GPU, and describes a few differences."""
    actual = await function(gpu, *map(gpu.asarray, inputs)).numpy()
    with np.errstate(all="ignore"):
        expected = function(np, *inputs)
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), label
        places = np.flatnonzero(wrong(actual, expected))
    return [
        f"{label}{[x[k].item() for x in inputs]} is {actual[k]!s}, not {expected[k]!s}"
        for k in places[:3]
    ]


async def check_functions(functions, inputs):
    found = []
    for label, function in functions.items():
        found += await mistakes(label, function, inputs)
    assert not found, "\n".join(found)


async def check_ufuncs(names, inputs, wrong=differs, may_flush=False):
    found = []
    for name in names.split():
        arguments = inputs[: getattr(np, name).nin]
        if may_flush:
            arguments = without_flushing(getattr(np, name), arguments)
        found += await mistakes(
            name, lambda module, *xs, name=name: getattr(module, name)(*xs), arguments, wrong
        )
    assert not found, "\n".join(found)


async def test_bools():
    names = f"add multiply absolute minimum maximum {COMPARISONS} {LOGIC} {BITWISE} invert"
    await check_ufuncs(names, operands(bool, bool))


@pytest.mark.parametrize("dtype", also_in_firefox(INTEGERS, "int32", "int64"))
async def test_integer_arithmetic_wraps_and_floors(dtype):
    a, b = operands(dtype, dtype)
    await check_ufuncs(f"{ARITHMETIC} reciprocal {SIGNS} invert left_shift right_shift", [a, b])
    await check_ufuncs("power", [a[b >= 0], b[b >= 0]])


@pytest.mark.parametrize("dtype", ["int8", "int32", "uint32", "int64", "uint64"])
async def test_divisors_and_counts_of_bits(dtype):
    await check_ufuncs("fmod gcd lcm bitwise_count", operands(dtype, dtype))


@pytest.mark.parametrize("dtype", ["int8", "uint32", "int64", "uint64"])
async def test_integer_order_and_logic(dtype):
    names = f"minimum maximum {COMPARISONS} {LOGIC} {BITWISE} isnan isfinite floor"
    await check_ufuncs(names, operands(dtype, dtype))


@pytest.mark.parametrize("dtypes", [("int64", "uint64"), ("uint64", "int64")], ids="-".join)
async def test_signed_and_unsigned_compare_exactly(dtypes):
    await check_ufuncs(COMPARISONS, operands(*dtypes))


@pytest.mark.parametrize("dtype", also_in_firefox(FLOATS, "float32", "float64"))
async def test_float_arithmetic_has_numpys_bits(dtype):
    inputs = operands(dtype, dtype)
    await check_ufuncs(ARITHMETIC, inputs, may_flush=True)
    await check_ufuncs("divide reciprocal sqrt floor ceil rint trunc fmod", inputs)


@pytest.mark.parametrize("dtype", FLOATS)
async def test_floats_come_apart_and_step_exactly(dtype):
    a, b = operands(dtype, dtype)
    await check_ufuncs("copysign signbit fabs heaviside spacing", [a, b])
    await check_ufuncs("nextafter", [a[a != b], b[a != b]])
    for exponents in ("int32", "int64"):
        await check_ufuncs("ldexp", [a, np.resize(operands(exponents)[0], len(a))])
    parts = {
        "mantissa": lambda np, x: np.frexp(x)[0],
        "exponent": lambda np, x: np.frexp(x)[1] * np.isfinite(x),  # C leaves the rest open.
        "fraction": lambda np, x: np.modf(x)[0],
    }
    await check_functions(parts, [a])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
async def test_quotients_and_roots_next_to_a_tie_round_correctly(dtype):
    info = np.finfo(dtype)
    divisors = np.random.default_rng(3).integers(0, 2**info.nmant, COUNT, "int64") * 2 + 1
    scale = 2 ** (info.nmant + 2)
    # Each quotient is within 1 / divisor of an odd number, over `scale`: as near a tie as can be.
    pairs = [
        ((side * pow(divisor, -1, scale) % scale * divisor - side) // scale, divisor)
        for divisor in divisors.tolist()
        for side in (1, -1)
    ]
    await check_ufuncs("divide", [np.array(x, dtype) for x in zip(*pairs, strict=True)])
    steps = np.arange(-COUNT, COUNT, dtype=dtype) * info.epsneg
    await check_ufuncs("sqrt", [np.concatenate([1 + steps, divisors.astype(dtype) ** 2])])


async def test_float64_carries_cancels_and_rounds_at_every_bit():
    """Mantissas that are runs of ones, with exponents that are near each other or an end."""
    rng, count = np.random.default_rng(6), 20 * COUNT
    ends = np.uint64(1) << rng.integers(0, 53, (2, 2, count), "uint64")
    mantissas = (ends[0] - 1) ^ (ends[1] - 1) ^ rng.choice(np.uint64([0, 2**52 - 1]), (2, count))
    fields = rng.choice([1, 30, 500, 1023, 2045], count) + rng.integers(-3, 4, (2, count)) ** 3
    heads = fields.clip(0, 2047).astype("uint64") + 2048 * rng.integers(0, 2, (2, count), "uint64")
    a, b = (heads << np.uint64(52) | mantissas).view("float64")
    await check_ufuncs("add multiply divide sqrt", [a, b])


@pytest.mark.parametrize("dtype", also_in_firefox(FLOATS, "float32"))
async def test_float_signs_order_and_logic(dtype):
    await check_ufuncs(f"{SIGNS} {COMPARISONS} {LOGIC} {CLASSES}", operands(dtype, dtype))


@pytest.mark.parametrize("dtype", FLOATS)
async def test_extremes_propagate_nan_and_put_negative_zero_first(dtype):
    a, b = operands(dtype, dtype)
    zeros = (a == 0) & (b == 0)
    await check_ufuncs("minimum maximum fmin fmax", [a[~zeros], b[~zeros]])
    a, b = (gpu.asarray(np.array(x, dtype)) for x in ([0.0, -0.0, -0.0], [-0.0, 0.0, -0.0]))
    assert np.signbit(await gpu.minimum(a, b).numpy()).tolist() == [True, True, True]
    assert np.signbit(await gpu.maximum(a, b).numpy()).tolist() == [False, False, True]


@pytest.mark.parametrize("dtype", also_in_firefox(FLOATS, "float32", "float64"))
async def test_basic_functions_keep_their_bounds(dtype):
    names = "exp log power sin cos tanh arctan2"
    await check_ufuncs(names, operands(dtype, dtype), strays, may_flush=True)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
async def test_derived_functions_keep_their_bounds(dtype):
    inputs = operands(dtype, dtype)
    names = "exp2 expm1 log2 log10 log1p tan arcsin arccos arctan sinh cosh arcsinh arctanh"
    await check_ufuncs(f"{names} cbrt hypot deg2rad rad2deg", inputs, strays, may_flush=True)
    # Under Pyodide, NumPy's own arccosh of a large negative number is not always NaN.
    await check_ufuncs("arccosh", [inputs[0][~(inputs[0] < -100)]], strays)
    await check_ufuncs("logaddexp logaddexp2", inputs, partial(strays, floor=1), may_flush=True)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
async def test_exponents_do_not_magnify_errors(dtype):
    """Results that span the whole range, also from bases next to 1."""
    rng, info = np.random.default_rng(2), np.finfo(dtype)
    logarithm = rng.uniform(np.log(info.tiny) + 1, np.log(info.max) + 1, COUNT)
    base = (1 + rng.uniform(0.5, 1, COUNT) * 2.0 ** rng.integers(-info.nmant, 8, COUNT)).astype(
        dtype
    )
    await check_ufuncs("exp", [logarithm.astype(dtype)], strays)
    await check_ufuncs("log", [base], strays)
    await check_ufuncs("power", [base, (logarithm / np.log(base)).astype(dtype)], strays)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
async def test_whole_results_are_exact(dtype):
    """Users turn these into indices, where 8.999999 is not 9."""
    limit = 2 ** (np.finfo(dtype).nmant + 1)
    powers = [(n, k, n**k) for n in range(-999, 1000) for k in range(54) if abs(n**k) <= limit]
    base, exponent, power = (np.array(x, dtype) for x in zip(*powers, strict=True))
    assert (await gpu.power(gpu.asarray(base), gpu.asarray(exponent)).numpy() == power).all()
    await check_ufuncs("exp sin cos tanh", [np.array([0.0, -0.0], dtype)])
    await check_ufuncs("log", [np.ones(2, dtype)])
    whole = np.arange(-100, 100).astype(dtype)
    assert (await gpu.log2(gpu.exp2(gpu.asarray(whole))).numpy() == whole).all()
    assert (await gpu.cbrt(gpu.asarray(whole * whole * whole)).numpy() == whole).all()
    tens = np.array([10**k for k in range(11)], dtype)
    assert (await gpu.log10(gpu.asarray(tens)).numpy()).tolist() == list(range(11))


CHAINS = {
    "multiply-add": lambda np, a, b: a * b + b,
    "difference of products": lambda np, a, b: a * a - b * b,
    "cancellation": lambda np, a, b: (a + b) - b,
    "itself": lambda np, a, b: (a - a) + b / b,
    "common factor": lambda np, a, b: a * b / b,
    "bin": lambda np, a, b: np.floor((a + b) / (b + b) * a).astype("int32"),
    "known sign": lambda np, a, b: np.floor(np.absolute(a)) * np.ceil(-np.absolute(b)),
    "whole factor": lambda np, a, b: (a < b) * a + b.astype("int16") * a,
}


@pytest.mark.parametrize("dtype", also_in_firefox(FLOATS, "float32"))
async def test_compilers_neither_fuse_nor_simplify_a_chain(dtype):
    a, b = operands(dtype, dtype)
    clear_of_flushing = ~((a != 0) & (abs(a) < 1e-9) | (b != 0) & (abs(b) < 1e-9))
    await check_functions(CHAINS, [a[clear_of_flushing], b[clear_of_flushing]])


@pytest.mark.parametrize("dtype", ["int32", "float32"])
async def test_python_scalars_take_the_arrays_dtype(dtype):
    steps = {
        "quotient": lambda _, x: divmod(x, -7)[0],
        "remainder": lambda _, x: divmod(x, -7)[1],
        "bin": lambda np, x: np.floor((x + 3.2) / 6.4 * 512).astype("int32") % 512,
    }
    await check_functions(steps, operands(dtype))


@pytest.mark.parametrize("dtype", ["int8", "int64", *FLOATS])
async def test_sorting_puts_nan_last_and_treats_zeros_as_equal(dtype):
    order = {"argsort": lambda np, x: np.argsort(x, kind="stable")}
    await check_functions(order, operands(dtype))


@pytest.mark.parametrize("dtype", COMPLEX)
async def test_complex_arithmetic(dtype):
    inputs = operands(dtype, dtype)
    await check_ufuncs("negative positive conjugate rint", inputs)
    await check_ufuncs("add subtract", inputs, may_flush=True)
    await check_ufuncs("absolute", inputs, strays, may_flush=True)
    sizes = abs(np.array([part for x in inputs for part in (x.real, x.imag)]))
    moderate = ~((sizes > 0) & (sizes < 1e-9) | (sizes > 1e9) & (sizes < np.inf)).any(axis=0)
    inputs = [x[moderate] for x in inputs]
    await check_ufuncs("multiply square divide reciprocal", inputs)
    await check_ufuncs("sign", inputs, strays)


@pytest.mark.parametrize("dtype", COMPLEX)
async def test_complex_order_and_logic(dtype):
    names = f"{COMPARISONS} {CLASSES} {LOGIC} minimum maximum fmin fmax"
    await check_ufuncs(names, operands(dtype, dtype))


def ordinary_complex(dtype, seed=4):
    return from_parts(*np.random.default_rng(seed).uniform(-2, 2, (2, COUNT))).astype(dtype)


async def check_against_cmath(name, z):
    """For branch cuts and for extreme and special values, where NumPy's own results are poor."""

    def reference(x):
        try:
            return getattr(cmath, name.replace("arc", "a"))(x)
        except (OverflowError, ValueError):
            return None

    def wrong(actual, expected):
        # C leaves some signs open beside an infinity, and Pythons differ on a part beside NaN.
        unsigned = [from_parts(abs(x.real), abs(x.imag)) for x in (actual, expected)]
        tiny = np.finfo(z.dtype).tiny * 1e6
        special = strays(*unsigned, tiny) & ~(np.isnan(z) & np.isnan(expected) & np.isnan(actual))
        return np.where(np.isfinite(z), strays(actual, expected, tiny), special)

    def function(module, x):
        return np.array(known, z.dtype) if module is np else getattr(gpu, name)(x)

    pairs = [(x, y) for x in z.tolist() if (y := reference(x)) is not None]
    z, known = np.array([x for x, _ in pairs], z.dtype), [y for _, y in pairs]
    found = await mistakes(name, function, [z], wrong)
    assert not found, "\n".join(found)


# Both widths share their source, and complex128 is slow to compile on a software adapter.
@pytest.mark.parametrize(
    ("dtype", "names"),
    [
        ("complex64", "sqrt exp log log10 sin cos tan sinh cosh tanh"),
        ("complex64", "arcsin arccos arctan arcsinh arccosh arctanh"),
        ("complex128", "sqrt exp log"),
    ],
)
async def test_complex_functions_keep_their_bounds(dtype, names):
    await check_ufuncs(names, [ordinary_complex(dtype)], partial(strays, floor=5))
    z = without_flushing(np.positive, operands(dtype))[0][::3]
    for name in names.split():
        await check_against_cmath(name, z)


async def test_complex_functions_that_cmath_lacks():
    inputs = [ordinary_complex("complex64")]
    await check_ufuncs("exp2 expm1 log2 log1p", inputs, partial(strays, floor=1))


@pytest.mark.parametrize("dtype", COMPLEX)
async def test_complex_powers(dtype):
    a, b = ordinary_complex(dtype), ordinary_complex(dtype, seed=5)
    a[:50], b[::2] = 0, np.arange(COUNT // 2) % 11 - 5
    await check_ufuncs("power", [a, b], strays)


@pytest.mark.parametrize("given", also_in_firefox(DTYPES, "int32", "float32", "float64"))
async def test_casts_give_what_the_host_gives(given):
    targets = COMPLEX if given in COMPLEX else DTYPES
    casts = {wanted: lambda _, x, wanted=wanted: x.astype(wanted) for wanted in targets}
    casts["condition"] = lambda np, x: np.where(x, True, False)
    await check_functions(casts, operands(given))
