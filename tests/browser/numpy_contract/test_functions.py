"""Every listed function and method, on operands that Hypothesis draws."""

from math import prod

import pytest
from hypothesis import strategies as st

from .drawing import (
    EVERY_DTYPE,
    FLOATS,
    INTEGERS,
    REALS,
    SCALARS,
    WRITABLE,
    axes,
    axis_sets,
    broadcastable,
    check,
    companions,
    long_shapes,
    operands,
    positions,
    shapes,
)

EXAMPLES = 4
CASES = []


def cases(*sources, match="bits", weight=1):
    """Runs each source on the arguments that the decorated function draws."""

    def register(draw_arguments):
        for source in sources:
            arguments = st.composite(draw_arguments)()
            CASES.append(pytest.param(source, arguments, match, weight, id=source))
        return draw_arguments

    return register


def calls(names, arguments):
    return [f"np.{name}({arguments})" for name in names.split()]


def both(names, arguments=""):
    """As a function and as a method."""
    return [f"np.{name}(a, {arguments}); a.{name}({arguments})" for name in names.split()]


# Operators and element-wise functions

OPERATORS = {
    "+": "add",
    "-": "subtract",
    "*": "multiply",
    "/": "divide",
    "//": "floor_divide",
    "%": "remainder",
}
BITWISE = {
    "&": "bitwise_and",
    "|": "bitwise_or",
    "^": "bitwise_xor",
    "<<": "left_shift",
    ">>": "right_shift",
}
COMPARISONS = {
    "<": "less",
    "<=": "less_equal",
    ">": "greater",
    ">=": "greater_equal",
    "==": "equal",
    "!=": "not_equal",
}


def spellings(operators):
    return [f"a {sign} b; np.{name}(a, b); b {sign} a" for sign, name in operators.items()]


def _pair(draw, dtypes, values, layouts=None):
    shape = draw(shapes())
    if layouts:
        a = draw(operands(shape, dtypes, values, layouts))
    else:
        a = draw(operands(broadcastable(shape), dtypes, values))
    return {"a": a, "b": draw(companions(broadcastable(shape), dtypes, values) | SCALARS)}


@cases(*spellings(OPERATORS | COMPARISONS), "divmod(a, b)")
@cases(*calls("minimum maximum", "a, b"), match="value")
def two_numbers(draw):
    return _pair(draw, REALS, "rough")


@cases(*calls("logical_and logical_or logical_xor", "a, b"))
def two_conditions(draw):
    """Pyodide's NumPy refuses a Python integer of over 32 bits here, which we take."""
    pair = _pair(draw, REALS, "rough")
    return pair | {"b": 1} if pair["b"] == 2**40 else pair


@cases(*spellings(BITWISE))
def two_integers(draw):
    return _pair(draw, (*INTEGERS, "bool"), "special")


@cases("a ** b; np.power(b, a)", match="close")
def a_power(draw):
    return _pair(draw, REALS, "tame")


@cases("a + b; b - a")
def a_complex_sum(draw):
    return _pair(draw, ("complex64", "complex128", "float32", "int64"), "tame")


@cases(*(f"a {sign}= b" for sign in OPERATORS), "np.add(a, b, out=a)")
def a_number_in_place(draw):
    return _pair(draw, REALS, "rough", WRITABLE)


@cases(*(f"a {sign}= b" for sign in BITWISE))
def an_integer_in_place(draw):
    return _pair(draw, INTEGERS, "special", WRITABLE)


@cases("-a; np.negative(a)", "+a; np.positive(a)", "~a; np.invert(a)", "abs(a); np.abs(a)")
@cases(*calls("sign square sqrt floor ceil rint isnan isinf isfinite logical_not", "a"))
@cases(*calls("exp log sin cos tanh", "a"), match="close")
def one_number(draw):
    return {"a": draw(operands(values="rough"))}


@cases("np.where(a, b, c); np.where(b, a, c)", weight=2)
@cases(*both("clip", "b, c"), "np.clip(a, None, c); a.clip(b)", match="value")
def three_numbers(draw):
    shape = draw(shapes())
    other = companions(broadcastable(shape)) | st.sampled_from([2, 0, 0.5, 100])
    return {"a": draw(operands(shape)), "b": draw(other), "c": draw(other)}


# Making and shaping


@cases(*calls("zeros ones", "shape, dtype"), "np.full(shape, value); np.full(shape, value, dtype)")
@cases("np.empty(shape, dtype).shape, np.empty(shape, dtype).dtype")
def a_shape(draw):
    dtype = draw(st.sampled_from(EVERY_DTYPE))
    return {"shape": draw(shapes()), "dtype": dtype, "value": draw(SCALARS)}


@cases(*calls("asarray array zeros_like ones_like", "a, dtype"), "np.full_like(a, value, dtype)")
@cases("np.empty_like(a, dtype).shape, np.empty_like(a, dtype).dtype")
@cases("a.astype(dtype)", "b = np.copy(a); c = a.copy(); a.fill(value)")
def an_array_and_a_dtype(draw):
    a, dtype = draw(operands(layouts=WRITABLE)), draw(st.sampled_from([None, *REALS]))
    return {"a": a, "dtype": dtype, "value": draw(st.sampled_from([2, 0, 2.5, True, 100]))}


@cases("np.arange(*bounds, dtype=dtype)", weight=3)
def a_range(draw):
    number = st.integers(-40, 40) | st.sampled_from([0.1, -0.3, 2.5, 1 / 3])
    dtype = draw(st.sampled_from([None, "float32", "int64", None, "float64", "int16", "float16"]))
    return {"bounds": draw(st.lists(number, min_size=1, max_size=3)), "dtype": dtype}


@cases(*both("reshape", "shape"), "np.ravel(a); a.ravel(); a.flatten()")
@cases("np.transpose(a, order); a.transpose(*order); a.T", *both("swapaxes", "axis, other"))
@cases("np.squeeze(a); a.squeeze(axis)", "np.expand_dims(a, axis)")
@cases("np.broadcast_to(a, (2, *a.shape)); np.broadcast_to(a, shape)")
@cases("np.roll(a, count, axis); np.roll(a, -count); np.roll(a, (count, 1), (axis, other))")
@cases(*both("repeat", "count % 4, axis"), "np.repeat(a, 2)")
@cases("a.tolist(); a.item(); len(a); bool(a); list(a)")
def an_array_to_rearrange(draw):
    a = draw(operands(dtypes=EVERY_DTYPE))
    rank, sides = len(a.shape), draw(st.permutations(a.shape))
    return {
        "a": a,
        "shape": draw(st.sampled_from([sides, (-1, *sides[2:]), (1, prod(sides), 1), (2, -1)])),
        "order": draw(st.permutations(range(rank))),
        "axis": draw(axes(rank)),
        "other": draw(axes(rank)),
        "count": draw(st.integers(-9, 20)),
    }


@cases("np.concatenate(parts, axis); np.concatenate(parts, None)", weight=2)
def arrays_to_join(draw):
    shape = draw(shapes(1))
    axis = draw(st.integers(0, len(shape) - 1))
    sides = draw(st.lists(st.integers(0, 5), min_size=1, max_size=4))
    parts = (draw(companions((*shape[:axis], side, *shape[axis + 1 :]))) for side in sides)
    return {"parts": tuple(parts), "axis": draw(st.sampled_from([axis, axis - len(shape), 0]))}


@cases("np.stack(parts, axis)", weight=2)
def arrays_to_stack(draw):
    shape = draw(shapes())
    parts = draw(st.lists(companions(shape), min_size=1, max_size=3))
    return {"parts": tuple(parts), "axis": draw(axes(len(shape) + 1))}


@cases(*both("repeat", "counts, axis"))
def counts_to_repeat(draw):
    a = draw(operands(shapes(1)))
    axis = draw(st.integers(0, len(a.shape) - 1))
    return {"a": a, "axis": axis, "counts": draw(positions((a.shape[axis],), 4, negative=False))}


# Reductions


def _reduction(draw, a, which_axes):
    return {"a": a, "axis": draw(which_axes(len(a.shape))), "keep": draw(st.booleans())}


@cases(*both("min max any all", "axis=axis, keepdims=keep"), match="value", weight=2)
@cases("np.count_nonzero(a, axis=axis, keepdims=True)")
def an_array_to_reduce(draw):
    return _reduction(draw, draw(operands(shapes() | long_shapes())), axis_sets)


@cases(*both("sum", "axis=axis, keepdims=keep"), match="value", weight=3)
def an_array_to_sum(draw):
    exact = tuple(dtype for dtype in EVERY_DTYPE if dtype != "float16")
    a = draw(operands(dtypes=EVERY_DTYPE) | operands(long_shapes(), exact))
    return _reduction(draw, a, axis_sets)


@cases(*both("mean var std", "axis=axis, keepdims=keep"), match="close")
def an_array_to_average(draw):
    return _reduction(draw, draw(operands(values="tame")), axis_sets)


@cases(*both("prod", "axis=axis, keepdims=keep"), match="value")
def an_array_to_multiply(draw):
    a = draw(operands(values=range(-1, 2)) | operands(dtypes=INTEGERS))
    return _reduction(draw, a, axis_sets)


@cases(*both("argmin argmax", "axis=axis, keepdims=keep"), weight=2)
@cases(*both("argsort", "axis, kind='stable'"), weight=2)
@cases("np.sort(a, axis); b = a.copy(); b.sort()", match="value", weight=2)
def an_array_to_order(draw):
    a = draw(operands(shapes() | long_shapes()))
    return _reduction(draw, a, lambda ndim: axes(ndim) | st.none())


@cases(*both("cumsum", "axis"), match="value", weight=2)
def an_array_to_scan(draw):
    a = draw(operands() | operands(long_shapes(), ("float32", "float64", *INTEGERS, "bool")))
    return _reduction(draw, a, lambda ndim: axes(ndim) | st.none())


@cases("a @ b; np.matmul(a, b)", *both("dot", "b"), match="value", weight=3)
def two_matrices(draw):
    n, k, m = (draw(st.sampled_from([3, 4, 17, 64, 1, 70, 0])) for _ in range(3))
    left = draw(st.sampled_from([(n, k), (k,), (2, n, k), (2, 1, n, k), ()]))
    right = draw(st.sampled_from([(k, m), (k,), (2, k, m), (3, k, m), (k + 1, m)]))
    return {"a": draw(operands(left, values="tame")), "b": draw(companions(right, values="tame"))}


# Scatter, gather and order


@cases(*both("take", "i, axis"), weight=2)
def positions_to_take(draw):
    a = draw(operands(shapes(1), EVERY_DTYPE))
    axis = draw(st.integers(-len(a.shape), len(a.shape) - 1) | st.none())
    size = min(prod(a.shape), 100) if axis is None else a.shape[axis]
    return {"a": a, "axis": axis, "i": draw(positions(shapes(), size))}


@cases("np.take_along_axis(a, i, axis)", "np.put_along_axis(a, i, b, axis)", weight=2)
def positions_along_an_axis(draw):
    a = draw(operands(shapes(1), EVERY_DTYPE, layouts=WRITABLE))
    axis = draw(st.integers(0, len(a.shape) - 1))
    shape = [draw(st.sampled_from([side, side, 1])) for side in a.shape]
    shape[axis] = draw(st.integers(1, 6))
    i, b = positions(tuple(shape), a.shape[axis]), companions(tuple(shape), [a.dtype]) | st.just(1)
    return {"a": a, "axis": axis, "i": draw(i), "b": draw(b)}


@cases(*both("nonzero"), "np.flatnonzero(a)", "np.where(a)")
def an_array_to_search(draw):
    return {"a": draw(operands(shapes(1) | long_shapes()))}


@cases("np.unique(a, *options)", match="value", weight=2)
def an_array_with_repeats(draw):
    a = draw(operands(shapes() | long_shapes()))
    return {"a": a, "options": draw(st.tuples(*[st.sampled_from([True, False])] * 3))}


@cases("a = np.sort(a); np.searchsorted(a, b, side); a.searchsorted(b, side)", match="value")
def values_to_place(draw):
    a = draw(operands((draw(st.sampled_from([9, 1000, 1, 0])),)))
    b = draw(companions(shapes()) | st.sampled_from([0.5, 2, -3]))
    return {"a": a, "b": b, "side": draw(st.sampled_from(["left", "right"]))}


@cases("np.bincount(i, weights, length)", match="value", weight=3)
def ids_to_count(draw):
    shape, size = (draw(st.sampled_from([20, 3000, 1, 0])),), draw(st.sampled_from([5, 100, 1]))
    i, length = positions(shape, size, negative=False), st.sampled_from([size, 0, size + 3])
    weights = st.none() | companions(shape, values="tame") | companions(shape, FLOATS)
    return {"i": draw(i), "weights": draw(weights), "length": draw(length)}


@cases("np.histogram(x, bins, span, weights=weights)", match="value", weight=3)
@cases("np.histogram2d(x, y, bins, span and [span, (0, 3)], weights=weights)", weight=2)
def points_to_bin(draw):
    shape = (draw(st.sampled_from([50, 3000, 1, 0])),)
    span = draw(st.sampled_from([(-2, 2), None, (-0.3, 1.7), (0, 7)]))
    values = draw(st.sampled_from(["rough", "special"])) if span else "tame"
    coordinates = operands(shape, ("float32", "float64", "int32", "uint8"), values)
    return {
        "x": draw(coordinates),
        "y": draw(coordinates),
        "bins": draw(st.sampled_from([8, 7, 1, 100, [-1, 0, 0.25, 2]])),
        "span": span,
        "weights": draw(st.none() | companions(shape, ("float32", "float64", "int32"), "tame")),
    }


@pytest.mark.parametrize(("source", "arguments", "match", "weight"), CASES)
def test_agrees_with_numpy(webgpu, rounds, source, arguments, match, weight):
    check(webgpu, source, arguments, EXAMPLES * weight * rounds, match)
