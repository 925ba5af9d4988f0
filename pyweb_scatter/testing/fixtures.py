"""Reads fixture files. docs/testing.md gives the format."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf, prod
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .. import onnx_names
from ..dtypes import NAMES, Shape
from .cases import Case, Tensor
from .notes import NUMBER, Fields, misplaced, misspelt

__all__ = ["Case", "FixtureError", "parse"]

MOST_ELEMENTS = 1 << 28
"""A few bytes of JSON can describe a tensor of any size."""
MOST_AXES = 64

_T = TypeVar("_T")
_JSON_NAMES: dict[type, str] = {dict: "an object", list: "a list", str: "a string"}
_FORMULAS: dict[str, dict[str, float | None]] = {
    "linspace": {"start": None, "end": None},
    "fillFloat32": {"sinStep": None, "cosStep": 0, "scale": 1, "offset": 0},
}
_KINDS = ("values", "cycle", "constant", *_FORMULAS)
_TOLERANCES: Fields = {"tolerance": NUMBER, "relTolerance": NUMBER}
_INPUT_ALIASES = {"past": "past_cache", "writeIndices": "write_indices"}
_ATTR_WORDS = ("none", "add", "mul", "min", "max", "mean", "linear", "circular")


class FixtureError(ValueError):
    """A fixture file is malformed. The message names the case and the field."""


class _Arrays:
    """A file's `fixtureArrays`. Each is converted once, however many tensors refer to it."""

    def __init__(self, lists: dict[str, Any]) -> None:
        self._lists = lists
        self._converted: dict[tuple[str, str], NDArray[Any]] = {}

    def get(self, pointer: dict[str, Any], dtype: str) -> NDArray[Any]:
        name = str(pointer.get("$ref")).removeprefix("#/fixtureArrays/")
        if name not in self._lists:
            raise FixtureError(
                f"values is {pointer!r:.60}; expected a $ref to one of fixtureArrays"
            )
        if (name, dtype) not in self._converted:
            values = _field({"values": self._lists[name]}, "values", list)
            self._converted[name, dtype] = _convert(values, dtype, "values")
        return self._converted[name, dtype]


def parse(content: bytes | str, op: str | None = None) -> list[Case]:
    """The cases of a fixture file. `op` serves where neither the file nor a case names one."""
    if not content.strip():
        raise FixtureError("the file is empty")
    try:
        file = json.loads(content)
    except json.JSONDecodeError as error:
        found = error.doc[error.pos : error.pos + 20]
        where = f"at {found!r}" if found else "where the file ends"
        raise FixtureError(f"not valid JSON: {error}, {where}{_json_hint(error)}") from None
    except (ValueError, RecursionError) as error:
        raise FixtureError(f"not valid JSON: {error}") from None
    if not isinstance(file, dict):
        raise FixtureError(f"the file holds {file!r:.60}; expected an object with cases")
    _refuse(misspelt(file, {"op": str, "cases": list, "fixtureArrays": dict}))
    _refuse(misplaced(file, {"attrs": dict}, "each case"))
    arrays = _Arrays(_field(file, "fixtureArrays", dict, {}))
    cases = []
    for number, case in enumerate(_field(file, "cases", list), 1):
        name = case.get("name") if isinstance(case, dict) else None
        with _within(f"case {name!r}: " if isinstance(name, str) else f"case number {number}: "):
            if not isinstance(case, dict):
                raise FixtureError(f"is {case!r:.60}; expected an object")
            cases.append(_case(case, case.get("op") or file.get("op") or op, arrays))
    return cases


def _json_hint(error: json.JSONDecodeError) -> str:
    if error.doc.startswith(("//", "/*", "#"), error.pos):
        return ". JSON has no comments; put a note under any unknown key"
    if error.doc.startswith("```", error.pos):
        return ". Remove the Markdown fence around it"
    if error.doc.startswith(("]", "}"), error.pos) and error.doc[: error.pos].rstrip()[-1:] == ",":
        return ". JSON allows no comma after the last item"
    return ""


def _case(case: dict[str, Any], op: Any, arrays: _Arrays) -> Case:
    fields = {"name": str, "op": str, "attrs": dict, "inputs": dict, "outputs": dict}
    _refuse(misspelt(case, {**fields, **_TOLERANCES}))
    name, attrs = _field(case, "name", str), _field(case, "attrs", dict, {})
    attrs = {key: _whole(value) for key, value in attrs.items()}
    inputs, outputs = _field(case, "inputs", dict), _field(case, "outputs", dict)
    names = {_INPUT_ALIASES.get(key, str(key)): key for key in inputs}
    if len(names) < len(inputs):
        raise FixtureError(f"inputs has {list(inputs)}, which names one input twice")
    op = _operator(op, names, attrs)
    for attr in set(onnx_names.find(op).attrs) - set(attrs):
        if type(case.get(attr)) is int or case.get(attr) in _ATTR_WORDS:
            raise FixtureError(f"{attr} is misplaced; it belongs in attrs")
    if len(outputs) != 1:
        raise FixtureError(f"outputs has {list(outputs)!r:.60}; expected one tensor")
    with _within("inputs."):
        tensors = {name: _tensor(inputs, key, arrays, "cycle") for name, key in names.items()}
    (key,) = outputs
    with _within("outputs."):
        output = _tensor(outputs, key, arrays, "reference")
    with _within(f"outputs.{key}: "):
        _refuse(misspelt(outputs[key], _TOLERANCES))

    def tolerance(field: str) -> float:
        with _within(f"outputs.{key}." if field in outputs[key] else ""):
            if not 0 <= (value := _number(case | outputs[key], field, 0)) < inf:
                raise FixtureError(f"{field} is {value}; expected a finite number of 0 or more")
            return value

    tolerances = tolerance("tolerance"), tolerance("relTolerance")
    return Case(name, op, attrs, tensors, output, *tolerances, bool(case.get("skipGpu")))


def _operator(op: Any, inputs: dict[str, Any], attrs: dict[str, Any]) -> str:
    """`op` if it takes these inputs and attributes. With no `op`, the only one that does."""
    fitting = []
    for candidate in onnx_names.OPERATORS if op is None else [op]:
        try:
            onnx_names.check_names(candidate, inputs, attrs)
            fitting.append(str(candidate))
        except ValueError as error:
            if op is not None:
                raise FixtureError(error) from None
    if len(fitting) != 1:
        raise FixtureError("op is missing; name it in the case, in the file, or with --op")
    return fitting[0]


def _tensor(parent: dict[str, Any], key: str, arrays: _Arrays, default: str) -> Tensor:
    tensor = _field(parent, key, dict)
    with _within(f"{key}: "):
        _refuse(misspelt(tensor, {"dtype": str, "shape": list, "data": dict}))
    with _within(f"{key}."):
        dtype, shape = _field(tensor, "dtype", str), _shape(_field(tensor, "shape", list))
        if dtype not in NAMES:
            raise FixtureError(f"dtype is {dtype!r:.60}; expected one of {', '.join(NAMES)}")
        _refuse(misplaced(tensor, {"values": (list, dict), "value": NUMBER}, "data"))
        if "data" not in tensor:
            if tensor.get("kind") in _KINDS:
                raise FixtureError("kind is misplaced; it belongs in data")
            return Tensor(dtype, shape, default, np.arange(97) * 37 % 97)
        data = _field(tensor, "data", dict)
        with _within("data."):
            _refuse(misplaced(data, _TOLERANCES, "the output or the case"))
            kind = _field(data, "kind", str)
        formula = dict.fromkeys(_FORMULAS.get(kind, ()), NUMBER)
        _refuse(misplaced(tensor, dict.fromkeys(formula - data.keys(), NUMBER), "data"))
        with _within("data: "):
            _refuse(misspelt(data, formula))
        with _within("data."):
            return Tensor(dtype, shape, kind, _values(data, kind, dtype, prod(shape), arrays))


def _shape(lengths: list[Any]) -> Shape:
    if len(lengths) > MOST_AXES:
        raise FixtureError(f"shape has {len(lengths)} axes; expected at most {MOST_AXES}")
    lengths = list(map(_whole, lengths))
    if not all(type(n) is int and n >= 0 for n in lengths):
        raise FixtureError(f"shape is {lengths!r:.200}; expected integers of 0 or more")
    if prod(n or 1 for n in lengths) > MOST_ELEMENTS:
        raise FixtureError(f"shape is {lengths!r:.200}; expected at most {MOST_ELEMENTS} elements")
    return tuple(lengths)


def _values(
    data: dict[str, Any], kind: str, dtype: str, size: int, arrays: _Arrays
) -> NDArray[Any]:
    if kind not in _KINDS:
        raise FixtureError(f"kind is {kind!r:.60}; expected one of {', '.join(_KINDS)}")
    if kind in _FORMULAS:
        return np.array([_number(data, key, default) for key, default in _FORMULAS[kind].items()])
    if kind == "constant":
        return _convert([_field(data, "value", object)], dtype, "value")
    if isinstance(pointer := data.get("values"), dict):
        values = arrays.get(pointer, dtype)
    else:
        values = _convert(_field(data, "values", list), dtype, "values")
    if len(values) != size if kind == "values" else size and not len(values):
        expected = size if kind == "values" else "at least one"
        raise FixtureError(f"values has {len(values)} items; expected {expected}")
    return values[:size]


def _convert(values: list[Any], dtype: str, field: str) -> NDArray[Any]:
    readers: dict[str, Callable[[Any], Any]] = {"f": float, "c": complex}
    read: Callable[[Any], Any] = readers.get(np.dtype(dtype).kind, _integer)
    if None in values:
        raise FixtureError(f'{field} has null at {values.index(None)}; expected a number or "NaN"')
    try:
        with np.errstate(over="ignore"):
            return np.array([read(value) for value in values], dtype)
    except (ValueError, TypeError, OverflowError) as error:
        raise FixtureError(f"{field} does not convert to {dtype}: {error}") from None


def _integer(value: Any) -> int:
    if isinstance(value, float) and not value.is_integer():
        raise ValueError(f"{value} is not a whole number")
    return int(value)


def _whole(value: Any) -> Any:
    """Some programs write 2 as 2.0, and protobuf's JSON writes it as "2"."""
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,19}", value):
        return int(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _field(parent: dict[str, Any], key: str, kind: type[_T], default: _T | None = None) -> _T:
    value = parent.get(key, default)
    if value is None:
        raise FixtureError(f"{key} is {'null' if key in parent else 'missing'}")
    if not isinstance(value, kind):
        raise FixtureError(f"{key} is {value!r:.60}; expected {_JSON_NAMES[kind]}")
    return value


def _number(parent: dict[str, Any], key: str, default: float | None) -> float:
    return float(_convert([_field(parent, key, object, default)], "float64", key)[0])


def _refuse(mistake: str | None) -> None:
    if mistake:
        raise FixtureError(mistake)


@contextmanager
def _within(prefix: str) -> Iterator[None]:
    try:
        yield
    except FixtureError as error:
        raise FixtureError(f"{prefix}{error}") from None
