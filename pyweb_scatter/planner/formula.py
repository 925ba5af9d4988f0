"""Compiles an expression into a WGSL function, which any kernel can call for its operands.

A value is a u32, a vec2u or a vec4u by its size, with narrow integers extended to 32 bits.
Extents, strides, offsets and scalars are uniforms, so the text depends on none of them.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..dtypes import DType, Shape
from . import elementwise
from .expression import Expression, input_name
from .plan import PerCall
from .terms import Dim, Term, merge_axes, terms_of

_MOST_REPEATED_COST = 12
_TYPES = {8: "vec2u", 16: "vec4u"}
_BINDING_NAMES = {8: "pairs", 16: "quads"}


class Formula(NamedTuple):
    wgsl: str
    reads: Mapping[str, str]
    """The element type of each binding."""
    buffers: Mapping[str, str]
    """The input behind each binding."""
    uniforms: Mapping[str, int | PerCall]


def type_of(nbytes: int) -> str:
    """The WGSL type that holds that many bytes."""
    return _TYPES.get(nbytes, "u32")


def cost_of(expression: Expression) -> int:
    """Roughly, the instructions for one element."""
    terms = terms_of(expression, expression.form.shape)
    return sum(cost_of_step(term.op, term.detail, term.dtype) for term in terms)


def is_costly(expression: Expression) -> bool:
    """Whether to write it only once in a kernel: compiling copies takes longer than they save."""
    return cost_of(expression) > _MOST_REPEATED_COST


def cost_of_step(op: str, detail: Any, dtype: DType) -> int:
    if op == "cast":
        return elementwise.cost_of_cast(detail[0], dtype)
    return elementwise.cost_of(op, detail) if op in elementwise.OPERATIONS else 1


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
    shape = expression.form.shape if shape is None else shape
    terms = terms_of(expression, shape)
    groups = parameters or {"element": range(len(shape))}
    dims = {parameter: merge_axes(axes, shape, terms) for parameter, axes in groups.items()}
    return _Writer(name, dims, terms[-1].dtype, unit).write(terms)


def last_run(expression: Expression, shape: Shape, axes: Iterable[int]) -> int:
    """How many elements at the end of `axes` are evenly spaced in every input."""
    return merge_axes(axes, shape, terms_of(expression, shape))[-1].extent


class _Writer:
    """Writes one function. A unit has several lanes: neighbouring elements along the last dim."""

    def __init__(self, name: str, dims: dict[str, list[Dim]], dtype: DType, unit: int) -> None:
        self._name = name
        self._parameters = dims
        self._dims = [dim for group in dims.values() for dim in group]
        self._dtype = dtype
        self._unit = unit
        self._lanes = max(unit // dtype.itemsize, 1)
        self._lines: list[str] = []
        self._reads: dict[str, str] = {}
        self._buffers: dict[str, str] = {}
        self._uniforms: dict[str, int | PerCall] = {}
        self._coordinates: list[str] = []
        self._values: dict[Term, list[str]] = {}
        """The name of each term's value in each lane, or one name for all lanes."""

    def write(self, terms: Sequence[Term]) -> Formula:
        *leading, last = self._parameters
        half = 0 < self._unit < self._dtype.itemsize  # One part of a complex number.
        for parameter in leading:
            self._split(parameter, parameter)
        scale = " / 2u" if half else f" * {self._lanes}u" if self._lanes > 1 else ""
        self._split(last, last + scale)

        *inner, root = terms
        for term in inner:
            self._values[term] = self._evaluate(term)
        if self._unit and not half and self._is_run(root):
            result = self._load_run(root)
        elif half:
            (value,) = self._evaluate(root)
            parts = (_part(value, k, self._dtype) for k in (0, 1))
            result = f"select({', '.join(parts)}, {last} % 2u == 1u)"
        else:
            values = self._evaluate(root)
            result = self._pack(values * (self._lanes // len(values))) if self._unit else values[0]

        parameters = ", ".join(f"{parameter}: u32" for parameter in self._parameters)
        head = f"fn {self._name}({parameters}) -> {type_of(self._unit or self._dtype.itemsize)} {{"
        wgsl = "\n  ".join([head, *self._lines, f"return {result};"]) + "\n}\n"
        return Formula(wgsl, self._reads, self._buffers, self._uniforms)

    def _let(self, wgsl: str, stem: str = "v") -> str:
        name = f"{stem}{len(self._lines)}"
        self._lines.append(f"let {name} = {wgsl};")
        return name

    def _uniform(self, stem: str, value: int | PerCall) -> str:
        name = f"{self._name}_{stem}{len(self._uniforms)}"
        self._uniforms[name] = value
        return f"p.{name}"

    def _split(self, parameter: str, number: str) -> None:
        """Turns a parameter's number into a coordinate for each of its dims."""
        rest = self._let(number, "at")
        coordinates = []
        for dim in self._parameters[parameter][:0:-1]:
            extent = self._uniform("extent", dim.extent)
            quotient = self._let(f"{rest} / {extent}", "at")
            coordinates.append(self._let(f"{rest} - {quotient} * {extent}", "at"))
            rest = quotient
        self._coordinates += [rest, *reversed(coordinates)]

    def _evaluate(self, term: Term) -> list[str]:
        if term.op == "scalar":
            count = max(term.dtype.itemsize // 4, 1)
            words = [self._uniform("scalar", PerCall(term.detail + k)) for k in range(count)]
            return [self._let(f"{type_of(term.dtype.itemsize)}({', '.join(words)})")]
        if term.op == "previous":
            return [self._let(_extended("previous", term.dtype))]
        if term.op == "place":
            return self._places(term, term.detail)
        if term.op == "load":
            return self._load(term)
        arguments = [self._values[arg] for arg in term.args]
        if term.op == "position":
            return [self._let(self._position(term, index)) for index in arguments[0]]
        arguments = [
            [self._cast(value, arg.dtype, dtype) for value in values]
            for values, arg, dtype in zip(arguments, term.args, term.detail, strict=True)
        ]
        return [
            self._let(_operation(term, [values[lane % len(values)] for values in arguments]))
            for lane in range(max(map(len, arguments)))
        ]

    def _cast(self, value: str, given: DType, wanted: DType) -> str:
        if given == wanted:
            return value
        return self._let(elementwise.wgsl_of_cast(given, wanted, value))

    def _position(self, term: Term, index: str) -> str:
        dtype, (size, step, wraps) = term.args[0].dtype, term.detail
        index = self._cast(index, dtype, np.dtype(dtype.kind + "8"))
        numbers = {"size": size, "from_end": size * (wraps and dtype.kind == "i"), "step": step}
        uniforms = (self._uniform(stem, number) for stem, number in numbers.items())
        return f"steps_along_axis({index}, {', '.join(uniforms)})"

    def _first_place(self, term: Term, offset_word: int | None) -> tuple[str, str]:
        """The place of the first lane without the argument, and the stride between lanes."""
        parts = [self._uniform("offset", 0 if offset_word is None else PerCall(offset_word))]
        stride = ""
        for dim, coordinate in zip(self._dims, self._coordinates, strict=True):
            stride = self._uniform("stride", dim.stride_in(term)) if dim.stride_in(term) else ""
            parts += [f"{coordinate} * {stride}"] if stride else []
        return self._let(" + ".join(parts), "at"), stride

    def _places(self, term: Term, offset_word: int | None) -> list[str]:
        first, stride = self._first_place(term, offset_word)
        places = [first]
        for _ in range(self._lanes - 1 if stride else 0):
            places.append(self._let(f"{places[-1]} + {stride}", "at"))
        for extras in (self._values[arg] for arg in term.args):
            places = [
                self._let(f"{places[lane % len(places)]} + {extras[lane % len(extras)]}", "at")
                for lane in range(max(len(places), len(extras)))
            ]
        return places

    def _is_run(self, term: Term) -> bool:
        """Whether the term's lanes can be read from memory as one piece."""
        lanes = self._lanes
        if term.op != "load" or lanes == 1 or lanes * term.dtype.itemsize > 16:
            return False
        *outer, last = (dim.stride_in(term) for dim in self._dims)
        return (
            last == 1
            and not any(step % lanes for step in (*outer, term.detail.alignment))
            and all(len(self._values[arg]) == 1 for arg in term.args)
        )

    def _load_run(self, term: Term) -> str:
        first, _ = self._first_place(term, term.detail.offset_word)
        place = " + ".join([first, *(self._values[arg][0] for arg in term.args)])
        run = self._let(f"({place}) / {self._lanes}u", "at")
        return self._read(term.detail.input, run, self._lanes * term.dtype.itemsize)

    def _load(self, term: Term) -> list[str]:
        size = term.dtype.itemsize
        if self._is_run(term):
            run = self._let(self._load_run(term))
            stored = [_lane(run, lane, self._lanes, size) for lane in range(self._lanes)]
        else:
            places = self._places(term, term.detail.offset_word)
            stored = [self._read(term.detail.input, place, size) for place in places]
        return [self._let(_extended(bits, term.dtype)) for bits in stored]

    def _read(self, number: int, at: str, nbytes: int) -> str:
        """Piece number `at` of an input that is cut into pieces of `nbytes`."""
        binding = f"{_BINDING_NAMES.get(nbytes, 'words')}{number}"
        self._reads[binding] = type_of(nbytes)
        self._buffers[binding] = input_name(number)
        if nbytes >= 4:
            return f"{binding}[{at}]"
        per_word, bits = 4 // nbytes, 8 * nbytes
        return f"extractBits({binding}[{at} / {per_word}u], {at} % {per_word}u * {bits}u, {bits}u)"

    def _pack(self, values: list[str]) -> str:
        """One value for each lane, as a unit."""
        bits = 8 * self._dtype.itemsize
        if bits < 32:
            per_word = 32 // bits
            fields = [
                f"(({value} & {2**bits - 1}u) << {lane % per_word * bits}u)"
                for lane, value in enumerate(values)
            ]
            values = [" | ".join(fields[k : k + per_word]) for k in range(0, len(fields), per_word)]
        return values[0] if len(values) == 1 else f"{type_of(self._unit)}({', '.join(values)})"


def _operation(term: Term, arguments: list[str]) -> str:
    match term.op, arguments:
        case "cast", [x]:
            return elementwise.wgsl_of_cast(term.detail[0], term.dtype, x)
        case "where", [condition, chosen, other]:
            return f"select({other}, {chosen}, {condition} != 0u)"
        case "sort_key", [x]:
            return elementwise.wgsl_of_sort_key(term.detail[0], x)
        case "real" | "imag", [x]:
            return _part(x, int(term.op == "imag"), term.detail[0])
        case "complex", [real, imag]:
            return f"{type_of(term.dtype.itemsize)}({real}, {imag})"
    return elementwise.wgsl_of(term.op, term.detail, arguments)


def _part(value: str, k: int, dtype: DType) -> str:
    """The real (0) or imaginary (1) part of a complex value."""
    return _lane(value, k, 2, dtype.itemsize // 2)


def _lane(run: str, lane: int, lanes: int, size: int) -> str:
    """The stored bits of one of a run's elements, each of `size` bytes."""
    if size == 8:
        return f"{run}.{('xy', 'zw')[lane]}"
    word = f"{run}.{'xyzw'[lane * size // 4]}" if lanes * size > 4 else run
    return word if size == 4 else f"extractBits({word}, {8 * lane * size % 32}u, {8 * size}u)"


def _extended(bits: str, dtype: DType) -> str:
    """Stored bits as a value."""
    if dtype.kind == "b":
        return f"min({bits}, 1u)"
    if dtype.kind == "i" and dtype.itemsize < 4:
        return f"u32(extractBits(i32({bits}), 0u, {8 * dtype.itemsize}u))"
    return bits
