"""Writes the ONNX model of one operator. The numbers are onnx.proto's field tags."""

from typing import Any

from pyweb_scatter.benchmark.workloads import Inputs

_TYPES = {"float32": 1, "int8": 3, "int32": 6, "int64": 7, "float16": 10, "float64": 11}
_IR_VERSION, _OPSET = 9, 18


def one_node_model(op: str, attrs: dict[str, Any], inputs: Inputs) -> bytes:
    node = b"".join(_field(1, name) for name in inputs) + _field(2, "output") + _field(4, op)
    for name, value in attrs.items():
        tag, kind = (4, 3) if isinstance(value, str) else (3, 2)
        node += _field(5, _field(1, name) + _field(tag, value) + _field(20, kind))
    graph = _field(1, node) + _field(2, op)
    for name, array in inputs.items():
        graph += _field(11, _value(name, array.dtype.name, array.shape))
    graph += _field(12, _value("output", inputs["data"].dtype.name, None))
    return _field(1, _IR_VERSION) + _field(7, graph) + _field(8, _field(2, _OPSET))


def _value(name: str, dtype: str, shape: tuple[int, ...] | None) -> bytes:
    tensor = _field(1, _TYPES[dtype])
    if shape is not None:
        tensor += _field(2, b"".join(_field(1, _field(1, n)) for n in shape))
    return _field(1, name) + _field(2, _field(1, tensor))


def _field(tag: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(tag << 3) + _varint(value)
    content = value.encode() if isinstance(value, str) else value
    return _varint(tag << 3 | 2) + _varint(len(content)) + content


def _varint(n: int) -> bytes:
    return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + _varint(n >> 7)
