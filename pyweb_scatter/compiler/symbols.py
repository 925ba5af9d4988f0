"""Integers that change from one run of a program to the next.

The compiler and the planner compute with a Symbol as with an int. The trace notes the arithmetic,
and the outcome of every comparison as a guard. What comes out is one short function, which says
whether the program fits other numbers too, and what its uniforms are then.
"""

import operator
from collections.abc import Callable, Sequence
from math import inf
from typing import Any, TypeAlias

Binder: TypeAlias = Callable[..., Sequence[int] | None]
"""From the numbers to the words that follow from them, or to None if a guard fails."""

_ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "&": operator.and_,
}
_MAGNITUDE = 16
"""Choices that only affect speed have no guards. They are made anew for lengths this far apart."""


def hint(number: Any) -> int:
    """The value in this run, with no guard."""
    value: int = number.value if type(number) is Symbol else number
    return value


def _arithmetic(sign: str) -> tuple[Callable[[Any, Any], Any], ...]:
    return (lambda a, b: a.trace.compute(sign, a, b)), (lambda b, a: b.trace.compute(sign, a, b))


class Symbol:
    """`low` and `high` bound it in every run, which settles most comparisons with no guard."""

    __slots__ = ("definition", "high", "low", "name", "trace", "value")

    def __init__(
        self, trace: "Trace", name: str, value: int, low: float = -inf, high: float = inf
    ) -> None:
        self.trace, self.name, self.value, self.low, self.high = trace, name, value, low, high
        self.definition: tuple[str, Any, Any] | None = None

    __add__, __radd__ = _arithmetic("+")
    __sub__, __rsub__ = _arithmetic("-")
    __mul__, __rmul__ = _arithmetic("*")
    __floordiv__, __rfloordiv__ = _arithmetic("//")
    __mod__, __rmod__ = _arithmetic("%")
    __and__, __rand__ = _arithmetic("&")
    __hash__ = object.__hash__

    def __neg__(self) -> Any:
        return 0 - self

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, int | Symbol) and self.trace.equal(self, other)

    def __lt__(self, other: Any) -> bool:
        return self.trace.less(self, other)

    def __gt__(self, other: Any) -> bool:
        return self.trace.less(other, self)

    def __le__(self, other: Any) -> bool:
        return not self > other

    def __ge__(self, other: Any) -> bool:
        return not self < other

    def __bool__(self) -> bool:
        return not self.trace.equal(self, 0)

    def __index__(self) -> int:
        self.trace.equal(self, self.value)
        return self.value

    def __repr__(self) -> str:
        return str(self.value)

    def __str__(self) -> str:
        """In a shader's text, it is a constant."""
        return str(int(self))

    def bit_length(self) -> int:
        bits = self.value.bit_length()
        assert 1 << bits >> 1 <= self < 1 << bits
        return bits


class Trace:
    def __init__(self) -> None:
        self._parameters: list[str] = []
        self._lines: dict[str, None] = {}
        self._symbols: dict[Any, Symbol] = {}
        self._words: dict[str, int] = {}

    def length(self, value: int) -> Any:
        """The next parameter, as an extent or a stride. Those of equal value are one symbol."""
        if value < 2:
            return int(self._parameter("length", value))
        low = _MAGNITUDE ** ((value.bit_length() - 1) // (_MAGNITUDE.bit_length() - 1))
        low, high = max(low, 2), low * _MAGNITUDE - 1
        symbol = self._parameter("length", value)
        symbol.low, symbol.high = low, high
        self._guard(f"{low} <= {symbol.name} <= {high}", True)
        return symbol

    def offset(self, value: int) -> Any:
        """The next parameter, as an offset."""
        return self._parameter("offset", value)

    def word(self, symbol: Symbol) -> int:
        """Has the binder give the symbol's value. Returns its number among the binder's words."""
        return self._words.setdefault(self._text(symbol), len(self._words))

    @property
    def word_count(self) -> int:
        return len(self._words)

    def binder(self) -> Binder:
        lines = [*self._lines, f"return [{', '.join(self._words)}]"]
        scope: dict[str, Binder] = {}
        exec("\n ".join([f"def bind({', '.join(self._parameters)}):", *lines]), scope)
        return scope["bind"]

    def compute(self, sign: str, a: Any, b: Any) -> Any:
        if type(a) is not Symbol and sign in "+*":
            a, b = b, a
        if type(b) is not Symbol:
            if (sign, b) in (("+", 0), ("-", 0), ("*", 1), ("//", 1)):
                return a
            if (sign, b) in (("*", 0), ("%", 1)):
                return 0
        elif a is b and sign in ("-", "%", "//"):
            return int(sign == "//")
        if (sign, a, b) not in self._symbols:
            value = _ARITHMETIC[sign](hint(a), hint(b))
            made = Symbol(self, f"t{len(self._symbols)}", value, *_bounds_of(sign, a, b))
            made.definition = sign, a, b
            self._symbols[sign, a, b] = made
        return self._symbols[sign, a, b]

    def less(self, a: Any, b: Any) -> bool:
        (least, most), (low, high) = _bounds(a), _bounds(b)
        if not (a is b or most < low or least >= high):
            self._guard(f"{self._text(a)} < {self._text(b)}", hint(a) < hint(b))
        return hint(a) < hint(b)

    def equal(self, a: Any, b: Any) -> bool:
        (least, most), (low, high) = _bounds(a), _bounds(b)
        if not (a is b or most < low or least > high):
            self._guard(f"{self._text(a)} == {self._text(b)}", hint(a) == hint(b))
        return hint(a) == hint(b)

    def _parameter(self, role: str, value: int) -> Symbol:
        self._parameters.append(name := f"n{len(self._parameters)}")
        symbol = self._symbols.setdefault((role, value), Symbol(self, name, value))
        if symbol.name != name:
            self._guard(f"{name} == {symbol.name}", True)
        return symbol

    def _guard(self, test: str, holds: bool) -> None:
        self._lines[f"if {'not ' * holds}{test}: return None"] = None

    def _text(self, number: Any) -> str:
        """Arithmetic enters the function only when something needs its result."""
        if type(number) is not Symbol:
            return str(int(number))
        if number.definition:
            (sign, a, b), number.definition = number.definition, None
            self._lines[f"{number.name} = {self._text(a)} {sign} {self._text(b)}"] = None
        return number.name


def _bounds(number: Any) -> tuple[float, float]:
    return (number.low, number.high) if type(number) is Symbol else (number, number)


def _bounds_of(sign: str, a: Any, b: Any) -> tuple[float, float]:
    left, right = _bounds(a), _bounds(b)
    if sign == "%" and right[0] > 0:
        return 0, right[1] - 1
    if inf in map(abs, (*left, *right)) or sign in "%&" or (sign == "//" and right[0] <= 0):
        return -inf, inf
    corners = [_ARITHMETIC[sign](x, y) for x in left for y in right]
    return min(corners), max(corners)
