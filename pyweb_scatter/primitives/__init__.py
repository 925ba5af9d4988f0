"""The few operations on arrays from which all others are made.

They take arguments that have been checked, and axes that are not negative. Each only records its
work, unless it says that it waits. NotImplementedError means that the GPU lacks a dtype.
"""

from ..runtime.reading import can_wait
from . import operators as operators
from .arithmetic import DIRECT, binary, elementwise, make_complex, sort_key, where
from .checks import bounds, require
from .gathering import take
from .indexing import getitem, scatter_at, setitem
from .making import (
    asarray,
    broadcast_to,
    cast,
    concatenate,
    copy,
    full,
    holds_arrays,
    iota,
    operand,
    snapshot,
)
from .masks import nonzero
from .ordering import argsort, search, sort
from .ownership import base_of, become, footprints, is_scalar, set_writeable
from .products import matmul
from .reading import (
    adapter_of,
    can_print,
    extremes,
    glimpse,
    has_values,
    is_current,
    kept_values,
    read,
    upload_and_keep,
    warn_fallback,
)
from .recording import launch
from .reducing import count, reduce
from .scans import scan
from .scattering import bincount, segment_reduce
from .selections import by_rows, have_one_shape
from .views import part, reinterpret, reshape, strided, transpose
from .writing import assign

__all__ = [
    "DIRECT",
    "adapter_of", "argsort", "asarray", "assign", "base_of", "become", "binary", "bincount",
    "bounds", "broadcast_to", "by_rows", "can_print", "can_wait", "cast", "concatenate", "copy",
    "count", "elementwise", "extremes", "footprints", "full", "getitem", "glimpse", "has_values",
    "have_one_shape", "holds_arrays", "iota", "is_current", "is_scalar", "kept_values", "launch",
    "make_complex", "matmul", "nonzero", "operand", "part", "read", "reduce", "reinterpret",
    "require", "reshape", "scan", "scatter_at", "search", "segment_reduce", "set_writeable",
    "setitem", "snapshot", "sort", "sort_key", "strided", "take", "transpose", "upload_and_keep",
    "warn_fallback", "where",
]  # fmt: skip
