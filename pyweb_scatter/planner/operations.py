"""The table of NumPy's ufuncs, as WGSL expressions over the number library."""

from typing import NamedTuple


class Operation(NamedTuple):
    """An expression in {a} and {b} for each family of dtypes; empty where there is none.

    {T} is the type in which the library computes: int32, uint32, int64, uint64, float32, float64,
    complex64 or complex128. Narrower values are widened to it, and the result is narrowed again.
    """

    word: str = ""
    """For integers of up to 32 bits."""
    long: str = ""
    """For 64-bit integers."""
    floating: str = ""
    complex: str = ""
    boolean: str = ""
    """For bool, where `word` would be wrong."""
    half: str = ""
    """For float16 as it is, where widening it would be wrong."""
    gives_word: bool = False
    """Whether the result is a bool or a small integer, whatever the arguments' dtype."""


def _unary(function: str) -> str:
    return f"{{T}}_{function}({{a}})"


def _binary(function: str) -> str:
    return f"{{T}}_{function}({{a}}, {{b}})"


def _of_integers(expression: str) -> Operation:
    return Operation(expression, expression)


def _of_reals(expression: str) -> Operation:
    return Operation(expression, expression, expression)


def _of_floats(expression: str, integers: str = "") -> Operation:
    return Operation(integers, integers, expression)


def _of_inexact(expression: str, integers: str = "") -> Operation:
    return Operation(integers, integers, expression, expression)


def _of_all(expression: str) -> Operation:
    return _of_inexact(expression, integers=expression)


def _arithmetic(word: str, long: str, inexact: str) -> Operation:
    return Operation(word, long, inexact, inexact)


def _test(operation: Operation) -> Operation:
    return operation._replace(gives_word=True)


def _logical(expression: str) -> Operation:
    """From an expression in {x} and {y}, which say whether {a} and {b} are zero."""
    word, long, inexact = (
        expression.format(x=is_zero.replace("#", "{a}"), y=is_zero.replace("#", "{b}"))
        for is_zero in ("(# == 0u)", "is_zero64(#)", "{T}_is_zero(#)")
    )
    return _test(_arithmetic(word, long, inexact))


def _of_magnitudes(function: str) -> Operation:
    arguments = "({T}_absolute({a}), {T}_absolute({b}))"
    return Operation(f"uint32_{function}{arguments}", f"uint64_{function}{arguments}")


_LESS, _GREATER = "{T}_less({a}, {b})", "{T}_less({b}, {a})"
_LESSER, _LARGER = f"select({{a}}, {{b}}, {_GREATER})", f"select({{a}}, {{b}}, {_LESS})"

_ANALYTIC = (
    "sqrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p",
    "sin", "cos", "tan", "arcsin", "arccos", "arctan",
    "sinh", "cosh", "tanh", "arcsinh", "arccosh", "arctanh",
)  # fmt: skip
_OF_ONE_FLOAT = ("cbrt", "deg2rad", "rad2deg", "frexp_mantissa", "modf_fraction")
_OF_TWO_FLOATS = ("arctan2", "hypot", "logaddexp", "logaddexp2", "copysign", "heaviside")

OPERATIONS = {
    "add": _arithmetic("{a} + {b}", "add64({a}, {b})", _binary("add"))._replace(
        boolean="{a} | {b}"
    ),
    "subtract": _arithmetic("{a} - {b}", "subtract64({a}, {b})", _binary("subtract")),
    "multiply": _arithmetic("{a} * {b}", "multiply64({a}, {b})", _binary("multiply")),
    "square": _arithmetic("{a} * {a}", "multiply64({a}, {a})", _unary("square")),
    "power": _arithmetic("power32({a}, {b})", "power64({a}, {b})", _binary("power")),
    "negative": _arithmetic("0u - {a}", "negate64({a})", _unary("negative")),
    "positive": _of_all("{a}"),
    "conjugate": _of_reals("{a}")._replace(complex=_unary("conjugate")),
    "divide": _of_inexact(_binary("divide")),
    "float_power": _of_inexact(_binary("power")),
    **{name: _of_reals(_binary(name)) for name in ("floor_divide", "remainder", "fmod")},
    **{name: _of_all(_unary(name)) for name in ("reciprocal", "absolute", "sign")},
    **{name: _of_inexact(_binary(name), _LESSER) for name in ("minimum", "fmin")},
    **{name: _of_inexact(_binary(name), _LARGER) for name in ("maximum", "fmax")},
    **{name: _of_inexact(_unary(name)) for name in _ANALYTIC},
    **{name: _of_floats(_unary(name)) for name in _OF_ONE_FLOAT},
    **{name: _of_floats(_binary(name)) for name in _OF_TWO_FLOATS},
    **{name: _of_floats(_unary(name), "{a}") for name in ("floor", "ceil", "trunc")},
    "rint": _of_inexact(_unary("rint"), "{a}"),
    "fabs": _of_floats(_unary("absolute")),
    "radians": _of_floats(_unary("deg2rad")),
    "degrees": _of_floats(_unary("rad2deg")),
    "nextafter": Operation(floating=_binary("nextafter"), half="float16_nextafter({a}, {b})"),
    "spacing": Operation(floating=_unary("spacing"), half="float16_spacing({a})"),
    "ldexp": _of_floats("{T}_ldexp({a}, i32({b}))"),
    "frexp_exponent": Operation(floating=_unary("frexp_exponent"), gives_word=True),
    "signbit": _test(_of_floats(_unary("signbit"))),
    "isnan": _test(_of_inexact(_unary("isnan"), "false")),
    "isinf": _test(_of_inexact(_unary("isinf"), "false")),
    "isfinite": _test(_of_inexact(_unary("isfinite"), "true")),
    "equal": _test(_arithmetic("{a} == {b}", "equal64({a}, {b})", _binary("equal"))),
    "not_equal": _test(_arithmetic("{a} != {b}", "!equal64({a}, {b})", "!" + _binary("equal"))),
    "less": _test(_of_all(_LESS)),
    "greater": _test(_of_all(_GREATER)),
    "less_equal": _test(_of_inexact("{T}_less_equal({a}, {b})", "!" + _GREATER)),
    "greater_equal": _test(_of_inexact("{T}_less_equal({b}, {a})", "!" + _LESS)),
    "logical_and": _logical("!any(vec2({x}, {y}))"),
    "logical_or": _logical("!all(vec2({x}, {y}))"),
    "logical_xor": _logical("{x} != {y}"),
    "logical_not": _logical("{x}"),
    "bitwise_and": _of_integers("{a} & {b}"),
    "bitwise_or": _of_integers("{a} | {b}"),
    "bitwise_xor": _of_integers("{a} ^ {b}"),
    "invert": _of_integers("~{a}")._replace(boolean="{a} ^ 1u"),
    "left_shift": Operation("left_shift32({a}, {b})", "left_shift64({a}, {b})"),
    "right_shift": _of_integers(_binary("right_shift")),
    "bitwise_count": Operation(
        "countOneBits({T}_absolute({a}))", "count_ones64({T}_absolute({a}))", gives_word=True
    ),
    "gcd": _of_magnitudes("gcd"),
    "lcm": _of_magnitudes("lcm"),
}
"""By the name of NumPy's ufunc. One with two results has a row for each that is not a ufunc's."""
