"""The range of an array's values, as far as it follows from how they were computed."""

import operator
from collections.abc import Mapping
from functools import cache
from math import ceil, floor, inf, prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..dtypes import DType
from .nodes import Node, value_of_scalar

Bounds: TypeAlias = tuple[Any, Any]
"""The least and the greatest value that is no NaN."""

_DEEPEST = 12
_ARITHMETIC = {"add": operator.add, "subtract": operator.sub, "multiply": operator.mul}
_CHOICES = {"view": slice(1), "copy": slice(1), "after": slice(1), "store": slice(1)}
_CHOICES |= {
    "overwrite": slice(1, 2),
    "where": slice(1, 3),
    "write": slice(2),
    "concatenate": slice(None),
}
"""For ops that only move values: the arguments that those come from."""
_MIRRORED = {"less": "greater", "less_equal": "greater_equal"}
_MIRRORED |= {b: a for a, b in _MIRRORED.items()}


@cache
def limits_of(dtype: DType) -> Bounds:
    if dtype.kind in "iu":
        return int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    return (0, 1) if dtype.kind == "b" else (-inf, inf)


def bounds_on_host(array: NDArray[Any]) -> Bounds:
    """Of integers. The lower one is exact only if it is negative."""
    # Read as unsigned, values that are not negative take only one pass.
    highest = int(array.view(f"u{array.itemsize}").max(initial=0))
    if highest <= limits_of(array.dtype)[1]:
        return 0, highest
    return int(array.min()), int(array.max())


def bounds(node: Node, given: Mapping[Node, Bounds] = {}, depth: int = _DEEPEST) -> Bounds:
    """`given` has narrower bounds for some nodes, which hold for the elements that matter."""
    if node in given:
        return given[node]
    if node.bounds and not (given and node.args):
        return node.bounds
    low, high = limits = limits_of(node.dtype)
    if depth and not node.buffer and node.dtype.kind in "iuf":
        moves = node.kind.op in ("view", "concatenate", "write")  # Other elements matter then.
        found = _derived(node, {} if moves else given, depth - 1)
        limits = found if found and low <= found[0] and found[1] <= high else node.bounds or limits
    if not given:
        node.bounds = limits
    return limits


def implied_by(mask: Node) -> dict[Node, Bounds]:
    """The bounds that integers have where a mask such as `(i >= 0) & (i < n)` is true."""
    implied: dict[Node, Bounds] = {}
    clauses = [mask]
    for clause in clauses:
        op = clause.kind.op
        if op in ("bitwise_and", "logical_and") and len(clauses) < _DEEPEST:
            clauses += clause.args
        elif op in _MIRRORED and all(dtype.kind in "iu" for dtype in clause.kind.detail):
            a, b = clause.args
            for test, x, other in (op, a, b), (_MIRRORED[op], b, a):
                (low, high), (least, most) = bounds(x, implied), bounds(other)
                if test.startswith("less"):
                    implied[x] = low, min(high, most - (test == "less"))
                else:
                    implied[x] = max(low, least + (test == "greater")), high
    return {x: found for x, found in implied.items() if x.shape == mask.shape}


def _derived(node: Node, given: Mapping[Node, Bounds], depth: int) -> Bounds | None:
    op, is_integer = node.kind.op, node.dtype.kind != "f"
    if op == "scalar":
        return (value_of_scalar(node).item(),) * 2
    if op == "view" and node.args[0].kind.op == "iota" and not node.args[0].shape:
        return None  # Places, which go beyond the one element.
    if op == "iota":
        return 0, prod(node.shape) - 1
    args = node.args[_CHOICES.get(op, slice(None))]
    if op == "cast" and is_integer and args[0].dtype.kind == "f":
        low, high = bounds(args[0], given, depth)
        return (
            (min(floor(low), 0), max(ceil(high), 0)) if high - low < inf else None
        )  # NaN gives 0.
    exact = "biu" if is_integer and op not in _CHOICES else ""
    if not all(arg.dtype == node.dtype or arg.dtype.kind in exact for arg in args):
        return None
    if op in _CHOICES or op == "cast":
        lows, highs = zip(*(bounds(arg, given, depth) for arg in args), strict=True)
        return min(lows), max(highs)
    if op in ("floor", "ceil", "rint", "trunc"):
        low, high = bounds(args[0], given, depth)
        return (floor(low), ceil(high)) if high - low < inf else None
    if len(args) != 2 or not (is_integer or op in ("minimum", "maximum")):
        return None
    (a, b), (c, d) = (bounds(arg, given, depth) for arg in args)
    if op in _ARITHMETIC:
        corners = [_ARITHMETIC[op](x, y) for x in (a, b) for y in (c, d)]
        return min(corners), max(corners)
    match op:
        case "minimum":
            return min(a, c), min(b, d)
        case "maximum":
            return max(a, c), max(b, d)
        case "remainder" if c >= 0:
            return 0, max(d - 1, 0)
        case "floor_divide" if c > 0:
            return min(a // c, a // d), max(b // c, b // d)
        case "right_shift" if a >= 0 and c >= 0:
            return 0, b >> c
        case "bitwise_and" if max(a, c) >= 0:
            return 0, min(high for low, high in ((a, b), (c, d)) if low >= 0)
    return None
