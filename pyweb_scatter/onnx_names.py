"""Calls by ONNX's names for operators, inputs and attributes."""

from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

from . import ops
from .array import DeviceArray

Inputs: TypeAlias = Mapping[str, Any] | Sequence[Any]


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


def _by_name(op: str, inputs: Sequence[Any]) -> dict[str, Any]:
    if not isinstance(inputs, list | tuple):
        raise TypeError(f"inputs is a {type(inputs).__name__}; expected a dict or a list")
    operator = find(op)
    names = operator.inputs + operator.optional
    if len(inputs) > len(names):
        raise ValueError(f"inputs has {len(inputs)} items; expected {', '.join(names)} for {op}")
    return dict(zip(names, inputs, strict=False))


def call(
    module: ModuleType,
    op: str,
    inputs: Inputs,
    attrs: Mapping[str, Any] | None,
    options: Mapping[str, Any],
) -> Any:
    if not isinstance(inputs, Mapping):
        inputs = _by_name(op, inputs)
    # The onnx package gives string attributes as bytes.
    attrs = {k: v.decode() if isinstance(v, bytes) else v for k, v in (attrs or {}).items()}
    function: Callable[..., Any] = getattr(module, check_names(op, inputs, attrs).function)
    return function(**inputs, **attrs, **options)


def run_op(
    op: str, inputs: Inputs, attrs: Mapping[str, Any] | None = None, **options: Any
) -> DeviceArray:
    """Calls an operator by its ONNX name.

    Args:
        op: Such as "ScatterND", with or without "ai.onnx." before it.
        inputs: A dict by ONNX's names, or a list in its order.
        attrs: The operator's attributes, by ONNX's names.
        options: The function's other keywords, such as `out`.

    Raises:
        ValueError: For an unknown operator, input or attribute. The operator raises its own too.

    Example:
        run_op("ai.onnx.Gather", {"data": [5, 6], "indices": [1]}, {"axis": 0})  # [6]
    """
    result: DeviceArray = call(ops, op, inputs, attrs, options)
    return result
