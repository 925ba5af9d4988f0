"""Generated index expressions: to read, to assign and for `ufunc.at`."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from ndindex import Tuple

from .comparing import LAYOUTS, Operand, agree
from .drawing import (
    EVERY_DTYPE,
    REALS,
    WRITABLE,
    broadcastable,
    check,
    companions,
    operands,
    positions,
    shapes,
)

EXAMPLES = 20


@st.composite
def advanced_keys(draw, shape):
    """Index arrays and masks in any position, among integers, slices, `None` and `...`."""
    common, parts, axis = draw(shapes())[:2], [], 0
    has_mask = draw(st.sampled_from([False, False, True]))
    while axis < len(shape):
        kind = draw(st.sampled_from(["array", "slice", "array", "integer", "new", "stop"]))
        size, taken = shape[axis], 1
        if kind == "stop":
            break
        if kind == "array" and has_mask:
            taken, has_mask, common = draw(st.integers(1, len(shape) - axis)), False, ()
            parts.append(draw(companions(shape[axis : axis + taken], ["bool"])))
        elif kind == "array":
            parts.append(draw(positions(broadcastable(common), size)))
        elif kind == "integer":
            parts.append(draw(st.integers(-size, size)))
        elif kind == "slice":
            parts.append(draw(st.slices(size)))
        else:
            parts.append(None)
            taken = 0
        axis += taken
    if draw(st.booleans()):
        parts.insert(len(parts) if axis < len(shape) else draw(st.integers(0, len(parts))), ...)
    return tuple(parts)


def basic_keys(shape):
    return hnp.basic_indices(shape, allow_newaxis=True)


def selected_shape(shape, key):
    """The shape of `a[key]`, or () if that is an error."""
    parts = key if isinstance(key, tuple) else (key,)
    try:
        return Tuple(*(x.make(np) if isinstance(x, Operand) else x for x in parts)).newshape(shape)
    except (IndexError, NotImplementedError):
        return ()


@st.composite
def reads(draw, keys):
    a = draw(operands(shapes(1), EVERY_DTYPE, layouts=LAYOUTS))
    return {"a": a, "key": draw(keys(a.shape))}


@st.composite
def writes(draw, keys, dtypes, values):
    """`a` is written through a view of `whole`, all of which is compared."""
    whole = draw(operands(shapes(1), dtypes, values, WRITABLE))
    whole = replace(whole, shape=(2, *whole.shape))
    key = draw(keys(whole.shape[1:]))
    selected = selected_shape(whole.shape[1:], key)
    shape = draw(broadcastable(selected))
    if len(shape) == 1:  # For indices of more dimensions, NumPy's `at` would read past its end.
        shape = (1,) * len(selected[1:]) + shape
    b = draw(companions(shape, [whole.dtype, whole.dtype, "bool"], values) | st.just(True))
    return {"whole": whole, "key": key, "b": b}


@pytest.mark.parametrize("keys", [basic_keys, advanced_keys])
def test_reading(webgpu, rounds, keys):
    check(webgpu, "a[key]", reads(keys), 2 * EXAMPLES * rounds)


@pytest.mark.parametrize("keys", [basic_keys, advanced_keys])
@pytest.mark.parametrize("statement", ["a[key] = b", "a[key] += b"])
def test_assigning(webgpu, rounds, keys, statement):
    arguments = writes(keys, EVERY_DTYPE, "special")
    check(webgpu, f"a = whole[1]; {statement}", arguments, EXAMPLES * rounds)


@pytest.mark.parametrize("ufunc", ["add", "subtract", "multiply", "minimum", "maximum"])
def test_ufunc_at(webgpu, rounds, ufunc):
    keys = lambda shape: advanced_keys(shape) | advanced_keys(shape) | basic_keys(shape)  # noqa: E731
    arguments = writes(keys, REALS, range(-1, 2) if ufunc == "multiply" else "special")
    source = f"a = whole[1]; np.{ufunc}.at(a, key, b)"
    check(webgpu, source, arguments, EXAMPLES // 2 * rounds, "value")


@st.composite
def overlapping_slices(draw):
    """Two slices of the same length."""
    length = draw(st.sampled_from([10, 300, 1, 0]))

    def one():
        step, start = draw(st.sampled_from([1, -1, 2, -3])), draw(st.integers(0, 5))
        first = start if step > 0 else 999 - start
        return slice(first, first + step * length, step)

    return {"a": draw(operands((1000,), values="tame", layouts=WRITABLE)), "s": one(), "t": one()}


@pytest.mark.parametrize("source", ["a[s] = a[t]", "a[s] += a[t]", "a[s] = a[t] * a[s]"])
def test_overlapping_views(webgpu, rounds, source):
    check(webgpu, source, overlapping_slices(), EXAMPLES // 4 * rounds)


def test_keys_that_compare_equal_are_told_apart(webgpu):
    webgpu.call(
        agree,
        """
        x, n = np.arange(12).reshape(3, 4), np.asarray(1)
        x[1], x[True], x[numpy.int8(1)], x[1, 0], x[True, False], x[1, True]
        x[1.0]
        x[:n]
        n += 1
        x[:n]
        """,
    )
