"""Calls by ONNX's names for operators, inputs and attributes."""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, NamedTuple

from . import ops
from .array import DeviceArray


class Operator(NamedTuple):
    function: str
    inputs: tuple[str, ...]
    attrs: tuple[str, ...]
    optional: tuple[str, ...] = ()


_SCATTER = ("data", "indices", "updates")
OPERATORS = {
    "ScatterND": Operator("scatter_nd", _SCATTER, ("reduction",)),
    "ScatterElements": Operator("scatter_elements", _SCATTER, ("axis", "reduction")),
    "Scatter": Operator("scatter", _SCATTER, ("axis",)),
    "TensorScatter": Operator(
        "tensor_scatter", ("past_cache", "update"), ("axis", "mode"), ("write_indices",)
    ),
    "GatherND": Operator("gather_nd", _SCATTER[:2], ("batch_dims",)),
    "GatherElements": Operator("gather_elements", _SCATTER[:2], ("axis",)),
    "Gather": Operator("gather", _SCATTER[:2], ("axis",)),
}


def find(op: str) -> Operator:
    operator = OPERATORS.get(str(op).removeprefix("ai.onnx."))
    if operator is None:
        names = ", ".join(f"ai.onnx.{name}" for name in OPERATORS)
        raise ValueError(f"op is {op!r}; expected one of {names}")
    return operator


def check_names(op: str, inputs: Mapping[str, Any], attrs: Mapping[str, Any]) -> Operator:
    operator = find(op)
    if not set(operator.inputs) <= set(inputs) <= {*operator.inputs, *operator.optional}:
        expected = [*operator.inputs, *(f"maybe {name}" for name in operator.optional)]
        raise ValueError(f"inputs has {list(inputs)}; expected {', '.join(expected)} for {op}")
    if not set(attrs) <= set(operator.attrs):
        raise ValueError(f"attrs has {list(attrs)}; expected only {list(operator.attrs)} for {op}")
    return operator


def call(
    module: ModuleType,
    op: str,
    inputs: Mapping[str, Any],
    attrs: Mapping[str, Any] | None,
    options: Mapping[str, Any],
) -> Any:
    # The onnx package gives string attributes as bytes.
    attrs = {k: v.decode() if isinstance(v, bytes) else v for k, v in (attrs or {}).items()}
    function: Callable[..., Any] = getattr(module, check_names(op, inputs, attrs).function)
    return function(**inputs, **attrs, **options)


def run_op(
    op: str, inputs: Mapping[str, Any], attrs: Mapping[str, Any] | None = None, **options: Any
) -> DeviceArray:
    """Calls an operator by its ONNX name. `options` are its other keywords, such as `out`.

    Example:
        run_op("ai.onnx.Gather", {"data": [5, 6], "indices": [1]}, {"axis": 0})  # [6]
    """
    result: DeviceArray = call(ops, op, inputs, attrs, options)
    return result
