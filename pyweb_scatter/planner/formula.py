"""Compiles expressions into a WGSL function, which any kernel can call for its operands.

Extents, strides, offsets and scalars are uniforms, so the text depends on none of them.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..dtypes import DType, Shape
from . import registers
from .elementwise import OPERATIONS, wgsl_of_cast
from .expression import Expression
from .plan import PerCall
from .registers import extended, lane_of, packed, type_of
from .terms import Place, Term, Terms, merge_axes

__all__ = ["PREVIOUS", "Formula", "formula", "is_costly", "last_run", "several", "type_of"]

PREVIOUS = "previous"
"""A load of this name gives the kernel's variable `previous`: the unit that is being replaced."""

_MOST_REPEATED_COST = 12
_BINDING_NAMES = {8: "pairs", 16: "quads"}


class Formula(NamedTuple):
    wgsl: str
    reads: Mapping[str, str]
    """The element type of each binding."""
    buffers: Mapping[str, str]
    """The buffer behind each binding."""
    uniforms: Mapping[str, int | PerCall]


@lru_cache(256)
def terms_of(expressions: tuple[Expression, ...], shape: Shape) -> Terms:
    return Terms(expressions, shape)


def cost_of(terms: Terms) -> int:
    """Roughly, the instructions in their code."""
    return sum(
        registers.cost_of_step(term.op, [arg.dtype for arg in term.args], term.dtype, term.detail)
        for term in terms.all
    )


def is_costly(*expressions: Expression) -> bool:
    """Whether to write them only once in a kernel: compiling copies takes longer than they save."""
    return cost_of(terms_of(expressions, expressions[0].form.shape)) > _MOST_REPEATED_COST


def formula(
    name: str,
    expression: Expression,
    shape: Shape | None = None,
    *,
    unit: int = 0,
    **parameters: Iterable[int],
) -> Formula:
    """The function `name`, which gives an element of `expression` broadcast to `shape`.

    Each of its `parameters` counts through the axes given for it in row-major order. By default
    one counts through all. With `unit`, it returns that many bytes as they are stored, and its
    last parameter counts units; `last_run` says how large one may be.
    """
    terms = terms_of((expression,), expression.form.shape if shape is None else shape)
    (root,), size = terms.roots, expression.form.dtype.itemsize
    is_half = 0 < unit < size  # One part of a complex number.
    writer = _Writer(name, terms, parameters, lanes=max(unit // size, 1), halves=is_half)
    if is_half:
        parts = (lane_of(writer.value(root)[0], k, 2, unit) for k in (0, 1))
        result = f"select({', '.join(parts)}, {writer.last} % 2u == 1u)"
    else:
        result = writer.unit(root) if unit else writer.value(root)[0]
    return writer.finish(type_of(unit or size), result)


def several(
    name: str,
    expressions: Sequence[Expression],
    shape: Shape,
    *,
    lanes: int = 1,
    swept: bool = False,
    **parameters: Iterable[int],
) -> Formula:
    """As `formula`, for a struct whose fields v0, v1 and so on have `lanes` stored elements each.

    What the expressions share is computed once. If `swept`, gathers go through lib/sweeps.
    """
    terms = terms_of(tuple(expressions), shape)
    writer = _Writer(name, terms, parameters, lanes=lanes, swept=swept)
    struct = name.capitalize()
    fields = (f"v{k}: {type_of(lanes * x.dtype.itemsize)}" for k, x in enumerate(terms.roots))
    made = writer.finish(struct, f"{struct}({', '.join(map(writer.unit, terms.roots))})")
    return made._replace(wgsl=f"struct {struct} {{ {', '.join(fields)} }}\n\n{made.wgsl}")


def last_run(expression: Expression, shape: Shape, axes: Iterable[int]) -> int:
    """How many elements at the end of `axes` a formula can give at once."""
    return longest_run(terms_of((expression,), shape), axes)


def longest_run(terms: Terms, axes: Iterable[int]) -> int:
    last = merge_axes(axes, terms)[-1]
    choices = (term.place for term in terms.all if term.op == "choose" and term.place)
    return 1 if any(at.extras or last.stride_in(at) for at in choices) else last.extent


class _Writer:
    """Writes one function. A unit has several lanes: neighbouring elements along the last dim."""

    def __init__(
        self,
        name: str,
        terms: Terms,
        parameters: Mapping[str, Iterable[int]],
        *,
        lanes: int,
        halves: bool = False,
        swept: bool = False,
    ) -> None:
        self._name = name
        self._parameters = parameters or {"element": range(len(terms.shape))}
        self._lanes = lanes
        self._swept = swept
        self._lines: list[str] = []
        self._indent = "  "
        self._reads: dict[str, str] = {}
        self._buffers: dict[str, str] = {}
        self._uniforms: dict[str, int | PerCall] = {}
        self._values: dict[Term, list[str]] = {}
        """The name of each term's value in each lane, or one name for all lanes."""
        self._dims, self._coordinates = [], []
        *_, self.last = self._parameters
        scale = " / 2u" if halves else f" * {lanes}u" if lanes > 1 else ""
        for parameter, axes in self._parameters.items():
            dims = merge_axes(axes, terms)
            number = parameter + scale * (parameter == self.last)
            self._dims += dims
            self._coordinates += self._split(number, [dim.extent for dim in dims])

    def finish(self, result_type: str, result: str) -> Formula:
        parameters = ", ".join(f"{parameter}: u32" for parameter in self._parameters)
        head = f"fn {self._name}({parameters}) -> {result_type} {{"
        wgsl = "\n".join([head, *self._lines, f"  return {result};", "}\n"])
        return Formula(wgsl, self._reads, self._buffers, self._uniforms)

    def unit(self, term: Term) -> str:
        """The term's lanes, as they are stored."""
        if term not in self._values and self._is_run(term):
            return self._load_run(term)
        values = self.value(term)
        return packed(values * (self._lanes // len(values)), term.dtype.itemsize)

    def value(self, term: Term) -> list[str]:
        if term not in self._values:
            values = self._evaluate(term)
            self._values[term] = values
        return self._values[term]

    def _say(self, line: str) -> None:
        self._lines.append(self._indent + line)

    def _let(self, wgsl: str, stem: str = "v") -> str:
        name = f"{stem}{len(self._lines)}"
        self._say(f"let {name} = {wgsl};")
        return name

    def _variables(self, start: str) -> list[str]:
        names = [f"v{len(self._lines) + lane}" for lane in range(self._lanes)]
        for name in names:
            self._say(f"var {name} = {start};")
        return names

    @contextmanager
    def _block(self, head: str) -> Iterator[None]:
        outside = self._values, self._indent
        self._say(head + " {")
        self._values, self._indent = dict(self._values), self._indent + "  "
        yield
        self._values, self._indent = outside
        self._say("}")

    def _uniform(self, stem: str, value: int | PerCall) -> str:
        name = f"{self._name}_{stem}{len(self._uniforms)}"
        self._uniforms[name] = value
        return f"p.{name}"

    def _split(self, number: str, extents: list[int]) -> list[str]:
        """Turns a parameter's number into a coordinate for each of its dims."""
        rest, coordinates = self._let(number, "at"), []
        for extent in extents[:0:-1]:
            uniform = self._uniform("extent", extent)
            quotient = self._let(f"{rest} / {uniform}", "at")
            coordinates.append(self._let(f"{rest} - {quotient} * {uniform}", "at"))
            rest = quotient
        return [rest, *reversed(coordinates)]

    def _evaluate(self, term: Term) -> list[str]:
        match term.op, term.place:
            case "scalar", _:
                count = max(term.dtype.itemsize // 4, 1)
                words = [self._uniform("scalar", PerCall(term.detail + k)) for k in range(count)]
                return [self._let(f"{type_of(term.dtype.itemsize)}({', '.join(words)})")]
            case "total", _:
                return [f"total{term.detail}"]
            case "place", Place() as place:
                return self._places(place)
            case "load", Place() as place:
                return [self._let(extended(bits, term.dtype)) for bits in self._load(term, place)]
            case "choose", Place() as place:
                return self._choose(term, place)
            case "fold", _:
                return self._fold(term)
            case "quotient" | "rest", _:
                sign, extent = "/" if term.op == "quotient" else "%", term.detail
                divisor = self._uniform("extent", extent)
                return [self._let(f"{x} {sign} {divisor}", "at") for x in self.value(term.args[0])]
            case "position" | "check", _:
                return [self._position(term, index) for index in self.value(term.args[0])]
        dtypes = term.detail if term.op in OPERATIONS else [arg.dtype for arg in term.args]
        arguments = [
            [self._cast(value, arg.dtype, dtype) for value in self.value(arg)]
            for arg, dtype in zip(term.args, dtypes, strict=True)
        ]
        return [
            self._let(registers.wgsl_of_step(term.op, dtypes, term.dtype, values))
            for values in _by_lane(*arguments)
        ]

    def _cast(self, value: str, given: DType, wanted: DType) -> str:
        return value if given == wanted else self._let(wgsl_of_cast(given, wanted, value))

    def _position(self, term: Term, index: str) -> str:
        dtype, axis = term.args[0].dtype, term.detail
        signed = dtype.kind == "i"
        index = self._cast(index, dtype, np.dtype(dtype.kind + "8"))
        size = self._uniform("size", axis.size)
        from_end = size if axis.wraps and signed else "0u"
        position = self._let(f"position_on_axis({index}, {size}, {from_end})")
        if term.op == "check":
            cause = f"{self._uniform('axis', axis.number)}, {size}, {str(signed).lower()}, {index}"
            self._say(f"if ({position} == MISS) {{ report_index({cause}); }}")
        return position

    def _choose(self, term: Term, place: Place) -> list[str]:
        (coordinate,) = self._places(place)
        results = self._variables(f"{type_of(term.dtype.itemsize)}()")
        for k, (part, end) in enumerate(zip(term.args, term.detail, strict=True)):
            is_last = k == len(term.args) - 1
            test = "" if is_last else f"if ({coordinate} < {self._uniform('end', end)})"
            with self._block(f"{'else ' if k else ''}{test}".strip()):
                for result, value in _by_lane(results, self.value(part)):
                    self._say(f"{result} = {value};")
        return results

    def _fold(self, term: Term) -> list[str]:
        counter, body = term.args
        totals = self._variables(registers.wgsl_of_identity(term.detail, term.dtype))
        k, length = f"k{len(self._lines)}", self._uniform("length", counter.detail[0])
        with self._block(f"for (var {k} = 0u; {k} < {length}; {k}++)"):
            self._values[counter] = [k]
            for total, value in _by_lane(totals, self.value(body)):
                combined = registers.wgsl_of_combination(term.detail, term.dtype, total, value)
                self._say(f"{total} = {combined};")
        return totals

    def _first_place(self, place: Place) -> tuple[str, str]:
        """The place of the first lane without its extras, and the stride between lanes."""
        parts, stride = [self._uniform("offset", place.offset)], ""
        for dim, coordinate in zip(self._dims, self._coordinates, strict=True):
            stride = self._uniform("stride", dim.stride_in(place)) if dim.stride_in(place) else ""
            parts += [f"{coordinate} * {stride}"] if stride else []
        return self._let(" + ".join(parts), "at"), stride

    def _places(self, place: Place, lanes: int = 0) -> list[str]:
        first, stride = self._first_place(place)
        places = [first]
        for _ in range((lanes or self._lanes) - 1 if stride else 0):
            places.append(self._let(f"{places[-1]} + {stride}", "at"))
        for term, step in place.extras:
            pairs, factor = _by_lane(places, self.value(term)), self._uniform("step", step)
            places = [self._let(f"{at} + {extra} * {factor}", "at") for at, extra in pairs]
        return places

    def _is_run(self, term: Term) -> bool:
        """Whether the term's lanes can be read from memory as one piece."""
        lanes, place = self._lanes, term.place
        if term.op != "load" or lanes == 1 or lanes * term.dtype.itemsize > 16 or not place:
            return False
        *outer, last = (dim.stride_in(place) for dim in self._dims)
        steps = (place.offset, *outer, *(step for _, step in place.extras))
        return (
            term.detail != PREVIOUS
            and last == 1
            and not any(step % lanes for step in steps)
            and all(len(self.value(extra)) == 1 for extra, _ in place.extras)
        )

    def _load_run(self, term: Term) -> str:
        assert term.place
        (first,) = self._places(term.place, lanes=1)
        return self._read(term, f"{first} / {self._lanes}u", self._lanes * term.dtype.itemsize)

    def _load(self, term: Term, place: Place) -> list[str]:
        size, lanes = term.dtype.itemsize, self._lanes
        if term.detail == PREVIOUS or self._is_run(term):
            run = PREVIOUS if term.detail == PREVIOUS else self._let(self._load_run(term))
            return [lane_of(run, lane, lanes, size) for lane in range(lanes)]
        return [self._read(term, at, size) for at in self._places(place)]

    def _read(self, term: Term, at: str, nbytes: int) -> str:
        """Piece number `at` of a buffer that is cut into pieces of `nbytes`."""
        if self._swept and term.place and term.place.extras:
            at = self._let(f"in_window({at})", "at")
        binding = buffer = term.detail
        if not (is_output := buffer.startswith("out")):  # The kernel binds those itself.
            binding = f"{buffer}_{_BINDING_NAMES.get(nbytes, 'words')}"
            self._reads[binding], self._buffers[binding] = type_of(nbytes), buffer
        if nbytes >= 4:
            return f"{binding}[{at}]"
        per_word, bits = 4 // nbytes, 8 * nbytes
        word = f"{binding}[{at} / {per_word}u]"
        word = f"atomicLoad(&{word})" if is_output else word
        return f"extractBits({word}, {at} % {per_word}u * {bits}u, {bits}u)"


def _by_lane(*columns: list[str]) -> list[list[str]]:
    """A row for each lane. A column of one value serves all lanes."""
    lanes = range(max(map(len, columns)))
    return [[column[lane % len(column)] for column in columns] for lane in lanes]
