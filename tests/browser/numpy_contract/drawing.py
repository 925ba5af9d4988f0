"""Hypothesis strategies for operands, and the loop that sends examples to the browser."""

from zlib import crc32

from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from .comparing import LAYOUTS, Operand, agree

FLOATS = ("float32", "float64", "float16")
INTEGERS = ("int32", "int64", "uint8", "int8", "int16", "uint16", "uint32", "uint64")
REALS = (*FLOATS, *INTEGERS, "bool")
EVERY_DTYPE = (*REALS, "complex64", "complex128")
WRITABLE = tuple(layout for layout in LAYOUTS if layout != "broadcast")
SCALARS = st.sampled_from([2, -3, 0, 0.5, -2.25, True, 300, 2**40, float("inf")])

_SIDES = st.sampled_from([3, 4, 2, 5, 8, 1, 7, 16, 3, 2, 1, 0])


def shapes(least_rank=0):
    """Small ones, a few of them empty or 0-d."""
    ranks = st.sampled_from([rank for rank in (2, 1, 3, 2, 1, 3, 4, 0) if rank >= least_rank])
    return ranks.flatmap(lambda rank: st.tuples(*[_SIDES] * rank))


def long_shapes():
    """One axis is longer than a workgroup, or than several."""
    return st.sampled_from([(1000,), (3, 700), (700, 3), (4099,), (2, 300, 5), (70001,)])


@st.composite
def broadcastable(draw, shape):
    """A shape that broadcasts to `shape`."""
    tail = shape[draw(st.integers(0, len(shape))) :]
    return tuple(draw(st.sampled_from([side, side, 1])) for side in tail)


def operands(shape=None, dtypes=REALS, values="special", layouts=LAYOUTS):
    """`shape` is a shape or a strategy for one."""
    shape = shapes() if shape is None else st.just(shape) if isinstance(shape, tuple) else shape
    choices = map(st.sampled_from, (dtypes, layouts))
    return st.builds(
        lambda shape, dtype, layout, number: Operand(dtype, shape, layout, values, number),
        shape,
        *choices,
        st.integers(0, 999),
    )


def companions(shape, dtypes=REALS, values="special"):
    """A second operand, which may also be a NumPy array."""
    return operands(shape, dtypes, values, (*LAYOUTS, "host"))


def positions(shape, size, negative=True):
    """Indices that are valid on an axis of that size, unless it is empty."""
    dtypes = ("int32", "int64", "int8", "int16") if negative else ("int32", "uint8", "int16")
    return companions(shape, dtypes, range(-size * negative, max(size, 1)))


def axes(ndim):
    """One axis. Now and then it does not exist."""
    return st.sampled_from([*range(ndim), *range(-ndim, 0)] * 3 + [ndim + 1])


def axis_sets(ndim):
    return st.one_of(axes(ndim), st.none(), hnp.valid_tuple_axes(ndim))


def check(webgpu, source, arguments, examples, match="bits"):
    """Runs `source` with each of some dictionaries of operands that `arguments` draws.

    A dictionary may bring a longer "source" of its own.
    """

    @seed(crc32(source.encode()))
    @settings(max_examples=examples, phases=[Phase.generate])
    @given(arguments)
    def run(drawn):
        given_operands = {name: x for name, x in drawn.items() if name != "source"}
        webgpu.call(agree, drawn.get("source", source), match, **given_operands)

    run()
