"""The range of an array's values, as far as it follows from how they were computed."""

from collections.abc import Mapping, Sequence
from functools import cache
from math import ceil, floor, inf, prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..dtypes import DType
from ..inputs import greatest
from .nodes import Node, value_of_scalar

Bounds: TypeAlias = tuple[Any, Any]
"""The least and the greatest value that is no NaN."""

_BLOCK = 1 << 19
_DEEPEST = 12
_CHOICES = {"view": slice(1), "copy": slice(1), "after": slice(1), "store": slice(1)}
_CHOICES |= {"overwrite": slice(1, 2), "where": slice(1, 3), "write": slice(2)}
_CHOICES |= {"concatenate": slice(None)}
"""For ops that only move values: the arguments that those come from."""
_REORDERING = ("view", "concatenate", "write")
_ROUNDING = ("floor", "ceil", "rint", "trunc")
_ON_INTEGERS = {"add", "subtract", "multiply", "floor_divide", "right_shift", "bitwise_and"}
_MIRRORED = {"less": "greater", "less_equal": "greater_equal"}
_MIRRORED |= {b: a for a, b in _MIRRORED.items()}


@cache
def limits_of(dtype: DType) -> Bounds:
    if dtype.kind in "iu":
        return int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    return (0, 1) if dtype.kind == "b" else (-inf, inf)


def bounds_on_host(array: NDArray[Any]) -> Bounds:
    """Of dense integers. The lower one is exact only if it is negative."""
    limits, flat = limits_of(array.dtype), array.reshape(-1)
    low, high = 0, limits[0] if array.size else 0
    for start in range(0, array.size, _BLOCK):
        block = flat[start : start + _BLOCK]
        # Read as unsigned, values that are not negative take only one pass.
        if low < 0 or (top := greatest(block.view(f"u{array.itemsize}"))) > limits[1]:
            low, top = min(low, int(block[block.argmin()])), greatest(block)
        high = max(high, top)
        if (low, high) == limits:  # As the bytes of most images are.
            break
    return low, high


def may_index(node: Node) -> bool:
    """Whether it has integers, or floats that were clipped, as coordinates are."""
    return node.dtype.kind in "iu" or node.kind.op in ("minimum", "maximum")


def bounds(node: Node, given: Mapping[Node, Bounds] = {}, depth: int = _DEEPEST) -> Bounds:
    """`given` has narrower bounds for some nodes, which hold for the elements that matter."""
    if node.bounds and not (given and (node.args or node in given)):
        return node.bounds
    if node in given:
        return given[node]
    limits = limits_of(node.dtype)
    if depth and not node.buffer:
        # Where elements change places, others matter than those that `given` is about.
        found = _derived(node, {} if node.kind.op in _REORDERING else given, depth - 1)
        is_sound = found and limits[0] <= found[0] and found[1] <= limits[1]
        limits = found if found and is_sound else node.bounds or limits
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
    op, args, kind = node.kind.op, node.args, node.dtype.kind
    if op in _CHOICES:
        return _hull(node, args[_CHOICES[op]], given, depth)
    if op == "remainder" and kind in "iu":  # The dividend's range is of no use.
        low, high = bounds(args[1], given, depth)
        return (0, max(high - 1, 0)) if low >= 0 else None
    if op in ("minimum", "maximum") or (op in _ON_INTEGERS and kind in "iu"):
        if kind == "c" or (kind == "f" and not node.dtype == args[0].dtype == args[1].dtype):
            return None
        return _combined(op, *bounds(args[0], given, depth), *bounds(args[1], given, depth))
    if op == "cast" and kind in "iu" and args[0].dtype.kind != "c":
        low, high = bounds(args[0], given, depth)
        if args[0].dtype.kind != "f":
            return low, high
        return (
            (min(floor(low), 0), max(ceil(high), 0)) if high - low < inf else None
        )  # NaN gives 0.
    if op in _ROUNDING and node.dtype == args[0].dtype:
        low, high = bounds(args[0], given, depth)
        return (floor(low), ceil(high)) if high - low < inf else None
    if op == "scalar" and kind != "c":
        return (value_of_scalar(node).item(),) * 2
    return (0, prod(node.shape) - 1) if op == "iota" else None


def _hull(
    node: Node, args: Sequence[Node], given: Mapping[Node, Bounds], depth: int
) -> Bounds | None:
    low, high = inf, -inf
    for arg in args:
        # A view of the one element of `iota(())` is an array of places, which go beyond it.
        if arg.dtype != node.dtype or (arg.kind.op == "iota" and not arg.shape):
            return None
        least, most = bounds(arg, given, depth)
        low, high = min(low, least), max(high, most)
    return low, high


def _combined(op: str, a: Any, b: Any, c: Any, d: Any) -> Bounds | None:
    """For one argument between a and b, and the other between c and d."""
    match op:
        case "add":
            return a + c, b + d
        case "subtract":
            return a - d, b - c
        case "multiply":
            corners = a * c, a * d, b * c, b * d
            return min(corners), max(corners)
        case "minimum":
            return min(a, c), min(b, d)
        case "maximum":
            return max(a, c), max(b, d)
        case "floor_divide" if c > 0:
            return min(a // c, a // d), max(b // c, b // d)
        case "right_shift" if a >= 0 and c >= 0:
            return 0, b >> c
        case "bitwise_and" if max(a, c) >= 0:
            return 0, min(high for low, high in ((a, b), (c, d)) if low >= 0)
    return None
