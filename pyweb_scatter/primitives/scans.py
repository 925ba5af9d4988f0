"""Running totals."""

from ..array import DeviceArray
from ..dtypes import widened
from ..planner.strategies import scanning
from .making import copy, operand
from .recording import launch
from .reducing import ON_BOOLS


def scan(op: str, x: DeviceArray, axis: int) -> DeviceArray:
    """`accumulate` of the ufunc named `op`, in the dtype of `x`."""
    if x.dtype.kind == "c" and op not in ("add", "multiply"):
        raise NotImplementedError
    if not x.size:
        return copy(x)
    values = operand(x, widened(x.dtype))
    task = scanning.ScanTask(ON_BOOLS.get(op, op) if x.dtype.kind == "b" else op, axis)
    return operand(launch(scanning.scan, task, [(x.shape, values.dtype)], values)[0], x.dtype)
