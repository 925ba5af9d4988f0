"""Runs one piece of source on NumPy and on us, in the browser, and compares all that it does."""

import ast
import warnings
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from math import prod
from textwrap import dedent

import numpy

import pyweb_scatter as ps
import pyweb_scatter.numpy as ours
from pyweb_scatter.testing.checking import difference

LAYOUTS = ("plain", "strided", "transposed", "reversed", "offset", "broadcast", "pending")
ERRORS = (
    numpy.exceptions.AxisError,
    IndexError,
    OverflowError,
    TypeError,
    ValueError,
    ZeroDivisionError,
)
"""An error must be of the first of these that NumPy's is of."""
ROUNDING = {2: 2e-3, 4: 1e-5, 8: 1e-12}
"""The share by which an inexact float may be off, by its number of bytes."""


@dataclass(frozen=True)
class Operand:
    """Describes an array, so that a failing example prints short."""

    dtype: str
    shape: tuple
    layout: str = "plain"
    """One of LAYOUTS, or "host" for an array that stays NumPy's."""
    values: str | range = "special"
    """A range of integers, or one of:

    "tame": small multiples of 1/4, whose sums are exact in any order;
    "special": those, and a few NaNs, infinities, negative zeros and extreme integers;
    "rough": those special ones, among floats that use all their bits.
    """
    seed: int = 0

    def make(self, np):
        x = self._draw(numpy.random.default_rng(self.seed))
        if self.layout == "host":
            return x
        if self.layout == "pending" and x.dtype.kind != "c":
            return np.where(np.asarray(True), np.asarray(x), np.asarray(x))
        if self.layout == "offset":
            return np.asarray(numpy.append(numpy.ones(3, x.dtype), x))[3:].reshape(x.shape)
        if self.layout == "strided":
            wide = numpy.ones([2 * n + 1 for n in x.shape], x.dtype)
            wide[odd := (..., *[slice(1, None, 2)] * x.ndim)] = x
            return np.asarray(wide)[odd]
        if self.layout == "transposed":
            return np.asarray(x.T.copy()).T
        if self.layout == "reversed":
            backwards = (..., *[slice(None, None, -1)] * x.ndim)
            return np.asarray(x[backwards].copy())[backwards]
        if self.layout == "broadcast" and x.ndim:
            return np.broadcast_to(np.asarray(x[:1]), x.shape)
        return np.asarray(x)

    def _draw(self, rng):
        dtype, size = numpy.dtype(self.dtype), prod(self.shape)
        if isinstance(self.values, range):
            flat = rng.integers(self.values.start, self.values.stop, size, numpy.int64)
            return flat.astype(dtype).reshape(self.shape)
        flat = rng.integers(0 if dtype.kind == "u" else -9, 10, size, numpy.int64)
        rare = []
        if dtype.kind == "b":
            flat = flat > 0
        elif dtype.kind == "c":
            flat = flat / 4 + 1j * rng.permutation(flat)
        elif dtype.kind == "f":
            flat = 3 * rng.standard_normal(size) if self.values == "rough" else flat / 4
            rare = [numpy.nan, numpy.inf, -numpy.inf, -0.0, 0.0]
        else:
            rare = [numpy.iinfo(dtype).min, numpy.iinfo(dtype).max]
        flat = flat.astype(dtype)
        if rare and size and self.values != "tame":
            count = rng.integers(0, min(size // 2 + 2, 6))
            flat[rng.integers(0, size, count)] = rng.choice(numpy.array(rare, dtype), count)
        return flat.reshape(self.shape)


@dataclass(frozen=True)
class Literal:
    """An operand with just these values."""

    values: list
    dtype: str

    def make(self, np):
        return np.asarray(numpy.array(self.values, self.dtype))


class _Reference:
    """`ps.reference`, with an `out` argument."""

    def __getattr__(self, name):
        def function(*arguments, out=None, **options):
            result = getattr(ps.reference, name)(*arguments, **options)
            if out is not None:
                out[...] = result
            return result

        return function


def _made(value, np):
    if isinstance(value, tuple):
        return tuple(_made(part, np) for part in value)
    return value.make(np) if isinstance(value, Operand | Literal) else value


def _attempt(statement, names):
    """The value of an expression, None for another statement, or what it raised."""
    is_expression = isinstance(statement, ast.Expr)
    tree = ast.Expression(statement.value) if is_expression else ast.Module([statement], [])
    try:
        return eval(compile(tree, "<case>", "eval" if is_expression else "exec"), names)
    except ERRORS as error:
        return error


async def read_all(result):
    """Each DeviceArray in it as a NumPy array."""
    if isinstance(result, tuple | list):
        return [await read_all(part) for part in result]
    assert not isinstance(result, numpy.ndarray | numpy.generic), "the result is not on the GPU"
    return await result.numpy() if isinstance(result, ps.DeviceArray) else result


def assert_same(got, expected, match="bits"):
    """`match` is "bits", "value" (where -0 is 0) or "close"."""
    if isinstance(expected, tuple | list):
        assert len(got) == len(expected)
        for parts in zip(got, expected, strict=True):
            assert_same(*parts, match)
    elif isinstance(expected, numpy.ndarray | numpy.generic):
        assert isinstance(got, numpy.ndarray), f"got {got!r}; expected an array"
        assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
        expected, share = numpy.asarray(expected), 0
        if got.dtype.kind in "fc" and match != "bits":
            got, expected = got + 0, expected + 0
            share = ROUNDING[numpy.finfo(got.dtype).dtype.itemsize] * (match == "close")
        problem = difference(got, expected, share, share)
        assert not problem, problem
    else:
        assert repr(got) == repr(expected)


async def _forget_failures():
    """Each bad index array is a failure of its own, which a later wait would raise."""
    while True:
        with suppress(IndexError, ValueError):
            return await ps.synchronize()


async def _compare(statement, theirs, mine, match):
    expected, got = _attempt(statement, theirs), _attempt(statement, mine)
    if isinstance(got, Exception) and not isinstance(expected, Exception):
        raise got
    if not isinstance(expected, Exception):
        assert_same(await read_all(got), expected, match)
        return
    try:
        if isinstance(got, Exception):
            raise got
        got = await read_all(got)
        await ps.synchronize()
    except next(kind for kind in ERRORS if isinstance(expected, kind)):
        await _forget_failures()
        return
    except ERRORS as error:
        raise AssertionError(f"raised {error!r}; NumPy raised {expected!r}") from error
    raise AssertionError(f"got {got!r}; NumPy raised {expected!r}")


async def agree(source, match="bits", /, may_borrow=False, **operands):
    """Compares the value or error of each statement, and at the end every array that has a name.

    The source finds the array module as `np`, the package as `ps`, and real NumPy as `numpy`.
    Unless `may_borrow`, a call that leaves the GPU fails.
    """
    theirs, mine = (
        {"np": np, "numpy": numpy, "ps": package} | {k: _made(x, np) for k, x in operands.items()}
        for np, package in ((numpy, _Reference()), (ours, ps))
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            if not may_borrow:
                warnings.simplefilter("error", ps.HostFallbackWarning)
            for statement in ast.parse(dedent(source)).body:
                step = ast.unparse(statement)
                await _compare(statement, theirs, mine, match)
            for name, array in mine.items():
                if isinstance(array, ps.DeviceArray):
                    step = f"{name}, at the end"
                    assert_same(await array.numpy(), theirs[name], match)
    except Exception as error:
        error.add_note(f"in: {step}")
        await _forget_failures()
        raise


@contextmanager
def counting(key):
    """Gives a list, which then holds the growth of `ps.info()[key]`."""
    growth, before = [], ps.info()[key]
    yield growth
    growth.append(ps.info()[key] - before)


def where_python_cannot_wait(function):
    """Calls it inside a synchronous JavaScript callback, which is as in a browser without JSPI."""
    from pyodide.code import run_js

    outcome = Future()

    def attempt():
        try:
            outcome.set_result(function())
        except Exception as error:
            outcome.set_exception(error)

    run_js("(attempt) => attempt()")(attempt)
    return outcome.result()
