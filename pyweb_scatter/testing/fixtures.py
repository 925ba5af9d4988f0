"""Reads fixture files. docs/testing.md gives the format."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import prod
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .. import onnx_names
from ..dtypes import NAMES, Shape

MOST_ELEMENTS = 1 << 28
"""A few bytes of JSON can describe a tensor of any size."""

_T = TypeVar("_T")
_JSON_NAMES: dict[type, str] = {dict: "an object", list: "a list", str: "a string"}
_FORMULAS: dict[str, dict[str, float | None]] = {
    "linspace": {"start": None, "end": None},
    "fillFloat32": {"sinStep": None, "cosStep": None, "scale": 1, "offset": 0},
}


class FixtureError(ValueError):
    """A fixture file is malformed. The message names the case and the field."""


@dataclass(frozen=True)
class Tensor:
    """A recipe for an array: `values` repeated, or a formula of the element's number."""

    dtype: str
    shape: Shape
    kind: str
    values: NDArray[Any]

    def make(self) -> NDArray[Any]:
        size = prod(self.shape)
        if self.kind == "linspace":
            flat = np.linspace(self.values[0], self.values[1], size)
        elif self.kind == "fillFloat32":
            sin_step, cos_step, scale, offset = self.values
            i = np.arange(size)
            flat = offset + scale * (np.sin(i * sin_step) + np.cos(i * cos_step)) / 2
        else:
            flat = np.tile(self.values, -(-size // max(self.values.size, 1)))[:size]
        return flat.astype(self.dtype, copy=False).reshape(self.shape)


@dataclass(frozen=True)
class Case:
    name: str
    op: str
    attrs: dict[str, Any]
    inputs: dict[str, Tensor]
    output: Tensor
    """Of kind "reference" if the file gives no values."""
    tolerance: float
    relative_tolerance: float


def parse(content: bytes | str, op: str | None = None) -> list[Case]:
    """The cases of a fixture file. `op` serves where neither the file nor a case names one."""
    try:
        file = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise FixtureError(f"not valid JSON: {error}") from None
    if not isinstance(file, dict):
        raise FixtureError(f"the file holds {file!r:.60}; expected an object with cases")
    arrays = _field(file, "fixtureArrays", dict, {})
    cases = []
    for number, case in enumerate(_field(file, "cases", list), 1):
        name = case.get("name") if isinstance(case, dict) else None
        with _within(f"case {name!r}: " if isinstance(name, str) else f"case number {number}: "):
            if not isinstance(case, dict):
                raise FixtureError(f"is {case!r:.60}; expected an object")
            cases.append(_case(case, case.get("op") or file.get("op") or op, arrays))
    return cases


def _case(case: dict[str, Any], op: Any, arrays: dict[str, Any]) -> Case:
    if op is None:
        raise FixtureError("op is missing; name it in the case, in the file, or with --op")
    name, attrs = _field(case, "name", str), _field(case, "attrs", dict, {})
    inputs, outputs = _field(case, "inputs", dict), _field(case, "outputs", dict)
    try:
        onnx_names.check_names(op, inputs, attrs)
    except ValueError as error:
        raise FixtureError(error) from None
    if len(outputs) != 1:
        raise FixtureError(f"outputs has {list(outputs)}; expected one tensor")
    with _within("inputs."):
        tensors = {key: _tensor(inputs, key, arrays, "cycle") for key in inputs}
    (key,) = outputs
    with _within("outputs."):
        output = _tensor(outputs, key, arrays, "reference")
    tolerances = []
    for field in ("tolerance", "relTolerance"):
        with _within(f"outputs.{key}." if field in outputs[key] else ""):
            tolerances.append(_number(case | outputs[key], field, 0))
    return Case(name, op, attrs, tensors, output, *tolerances)


def _tensor(parent: dict[str, Any], key: str, arrays: dict[str, Any], default: str) -> Tensor:
    tensor = _field(parent, key, dict)
    with _within(f"{key}."):
        dtype, shape = _field(tensor, "dtype", str), tuple(_field(tensor, "shape", list))
        if dtype not in NAMES:
            raise FixtureError(f"dtype is {dtype!r}; expected one of {', '.join(NAMES)}")
        if not all(type(n) is int and n >= 0 for n in shape):
            raise FixtureError(f"shape is {list(shape)}; expected integers of 0 or more")
        if prod(n or 1 for n in shape) > MOST_ELEMENTS:
            raise FixtureError(f"shape is {list(shape)}; expected at most {MOST_ELEMENTS} elements")
        if "data" not in tensor:
            return Tensor(dtype, shape, default, np.arange(97) * 37 % 97)
        data = _field(tensor, "data", dict)
        with _within("data."):
            kind = _field(data, "kind", str)
            return Tensor(dtype, shape, kind, _values(data, kind, dtype, prod(shape), arrays))


def _values(
    data: dict[str, Any], kind: str, dtype: str, size: int, arrays: dict[str, Any]
) -> NDArray[Any]:
    if kind in _FORMULAS:
        return np.array([_number(data, key, default) for key, default in _FORMULAS[kind].items()])
    if kind == "constant":
        return _convert([_field(data, "value", object)], dtype, "value")
    if kind not in ("values", "cycle"):
        kinds = ", ".join(("values", "cycle", "constant", *_FORMULAS))
        raise FixtureError(f"kind is {kind!r}; expected one of {kinds}")
    if isinstance(pointer := data.get("values"), dict):
        name = str(pointer.get("$ref")).removeprefix("#/fixtureArrays/")
        if name not in arrays:
            raise FixtureError(f"values is {pointer}; expected a $ref to one of fixtureArrays")
        data = {"values": arrays[name]}
    values = _field(data, "values", list)
    if len(values) != size if kind == "values" else size and not values:
        expected = size if kind == "values" else "at least one"
        raise FixtureError(f"values has {len(values)} items; expected {expected}")
    return _convert(values, dtype, "values")


def _convert(values: list[Any], dtype: str, field: str) -> NDArray[Any]:
    readers: dict[str, Callable[[Any], Any]] = {"f": float, "c": complex}
    read: Callable[[Any], Any] = readers.get(np.dtype(dtype).kind, _integer)
    try:
        with np.errstate(over="ignore"):
            return np.array([read(value) for value in values], dtype)
    except (ValueError, TypeError, OverflowError) as error:
        raise FixtureError(f"{field} does not convert to {dtype}: {error}") from None


def _integer(value: Any) -> int:
    if isinstance(value, float) and not value.is_integer():
        raise ValueError(f"{value} is not a whole number")
    return int(value)


def _field(parent: dict[str, Any], key: str, kind: type[_T], default: _T | None = None) -> _T:
    value = parent.get(key, default)
    if value is None:
        raise FixtureError(f"{key} is missing")
    if not isinstance(value, kind):
        raise FixtureError(f"{key} is {value!r:.60}; expected {_JSON_NAMES[kind]}")
    return value


def _number(parent: dict[str, Any], key: str, default: float | None) -> float:
    return float(_convert([_field(parent, key, object, default)], "float64", key)[0])


@contextmanager
def _within(prefix: str) -> Iterator[None]:
    try:
        yield
    except FixtureError as error:
        raise FixtureError(f"{prefix}{error}") from None
