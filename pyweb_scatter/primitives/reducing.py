"""Reductions along axes."""

from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from ..array import DeviceArray
from ..dtypes import DType, Shape, widened
from ..planner.expression import Reduction
from ..planner.registers import identity_of
from ..runtime.nodes import Kind, kind_of
from .arithmetic import elementwise, sort_key, where
from .checks import require
from .making import full, iota, operand, snapshot
from .recording import INT32, INTP, constant, record, record_elementwise
from .selections import Selection, selected, selection_in
from .views import reshape, with_last_axes

ON_BOOLS = {"add": "maximum", "multiply": "minimum", "fmin": "minimum", "fmax": "maximum"}
"""Kernels hold a bool as a 32-bit number. These do the same to such numbers."""
_NO_IDENTITY = ("minimum", "maximum", "fmin", "fmax", "argmin", "argmax")
_RANKED = {4: np.dtype(np.uint64), 8: np.dtype(np.complex128)}
"""What holds a sort key of that size beside a position."""


def reduce(
    op: str, x: DeviceArray, axes: Shape, keepdims: bool = False, may_be_empty: bool = False
) -> DeviceArray:
    """`op` is a ufunc's name, or "argmin" or "argmax". A ufunc's result has the dtype of `x`.

    The minimum of no elements is an error, or else the dtype's greatest value if `may_be_empty`.
    """
    if x.dtype.kind == "c" and op not in ("add", "multiply"):
        raise NotImplementedError
    selection = selection_in(x)
    if selection and not (op.startswith("arg") and 0 in axes):
        return _reduce_selection(op, selection, axes, keepdims, may_be_empty)
    node = x._value()
    shape, is_empty, kind = _form_of(op, node.dtype, node.shape, axes)
    if is_empty:
        if op in _NO_IDENTITY and not may_be_empty:
            raise ValueError(_empty_message(op))
        result = snapshot(full(shape, identity_of(op, x.dtype), x.dtype))
    elif op.startswith("arg"):
        result = _position_of_least(_keys(op, DeviceArray(node)), axes, shape)
    elif axes:
        terms = (
            node if kind.dtype is node.dtype else operand(DeviceArray(node), kind.dtype)._value()
        )
        result = operand(DeviceArray(terms.home.record(kind, shape, (terms,))), node.dtype)
    else:
        result = snapshot(x)
    return _with_axes(result, x.shape, axes) if keepdims and axes else result


@lru_cache(1024)
def _form_of(op: str, dtype: DType, shape: Shape, axes: Shape) -> tuple[Shape, bool, Kind]:
    """The result's shape, whether its elements have no terms, and the kind of a ufunc's node."""
    detail = Reduction(ON_BOOLS.get(op, op) if dtype.kind == "b" else op, axes)
    rest = tuple(n for k, n in enumerate(shape) if k not in axes)
    return rest, not prod(shape[k] for k in axes), kind_of("reduce", widened(dtype), detail)


def count(x: DeviceArray, axes: Shape) -> Any:
    """How many elements a reduction combines: an int, or an array if that would take a wait."""
    if not (selection := selection_in(x)):
        return prod([x.shape[k] for k in axes])
    others = prod([selection.last_axes[k - 1] for k in axes if k])
    if 0 not in axes:
        return others
    flags = selection.mask.flags
    total = reduce("add", operand(flags, INT32), tuple(range(flags.ndim)))
    return total if others == 1 else elementwise(np.multiply, total, others)


def _reduce_selection(
    op: str, selection: Selection, axes: Shape, keepdims: bool, may_be_empty: bool
) -> DeviceArray:
    flags, values = selection.mask.flags, selection.values
    later = tuple([k + flags.ndim - 1 for k in axes if k])
    if 0 not in axes:
        return selected(selection.mask, reduce(op, values, later, keepdims, may_be_empty))
    own, identity = tuple(range(flags.ndim)), constant(identity_of(op, values.dtype), values.dtype)
    terms = where(with_last_axes(flags, len(selection.last_axes)), values, identity)
    result = reduce(op, terms, own + later, may_be_empty=may_be_empty)
    if op in _NO_IDENTITY and not may_be_empty:
        result = require(reduce("maximum", flags, own), result, _empty_message(op))
    return _with_axes(result, (1, *selection.last_axes), axes) if keepdims else result


def _with_axes(result: DeviceArray, shape: Shape, axes: Shape) -> DeviceArray:
    return reshape(result, tuple([1 if k in axes else n for k, n in enumerate(shape)]))


def _empty_message(op: str) -> str:
    if op.startswith("arg"):
        return f"attempt to get {op} of an empty sequence"
    return f"zero-size array to reduction operation {op} which has no identity"


def _keys(op: str, x: DeviceArray) -> DeviceArray:
    """The least of these is at the position that is sought."""
    keys = sort_key(x)
    if op == "argmax":
        return elementwise(np.invert, keys)
    # NaN sorts last, but it wins here.
    return where(elementwise(np.isnan, x), 0, keys) if x.dtype.kind == "f" else keys


def _position_of_least(keys: DeviceArray, axes: Shape, shape: Shape) -> DeviceArray:
    pair: DType = _RANKED[max(keys.itemsize, 4)]
    positions = iota(tuple([n if k in axes else 1 for k, n in enumerate(keys.shape)]))
    ranked = record_elementwise(kind_of("ranked", pair), keys, positions)
    least = (
        record("reduce", pair, shape, ranked, detail=Reduction("least", axes)) if axes else ranked
    )
    found = record("rank", INT32, shape, least)
    found._value().bounds = 0, positions.size - 1
    return operand(found, INTP)
