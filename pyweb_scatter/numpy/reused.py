"""Functions whose Python source in NumPy runs on the GPU, once the names in it are ours."""

import sys
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from .namespaces import lookup


def rebound(function: Any) -> FunctionType:
    source = getattr(function, "_implementation", function)
    code, names = source.__code__, source.__globals__
    ours = names | {name: _ours(names[name]) for name in code.co_names if name in names}
    result = FunctionType(code, ours, None, source.__defaults__, source.__closure__)
    result.__kwdefaults__ = source.__kwdefaults__
    return result


def _ours(value: Any) -> Any:
    """What stands in for one of NumPy's modules or public names."""
    if isinstance(value, ModuleType) and hasattr(value, "asarray"):
        return sys.modules[__name__.rpartition(".")[0]]
    name = getattr(value, "__name__", "")
    return lookup(name) if vars(np).get(name) is value else value
