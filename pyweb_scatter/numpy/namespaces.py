"""Makes this package and its submodules answer to NumPy's names, as `homes.py` lays down."""

import sys
from collections.abc import Callable
from functools import cache, reduce
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from .borrowing import borrowed, or_borrowed
from .homes import MODULE_OF, home_of, warns

_PACKAGE = __name__.rpartition(".")[0]
_WITH_FILES = ("fft", "linalg", "random")


@cache
def lookup(name: str) -> Any:
    """What we have for a name such as "sum" or "linalg.norm"."""
    numpys = _numpys(name)
    home = home_of(name, numpys)
    if home == "own":
        return numpys
    if isinstance(numpys, ModuleType):
        return import_module(f"{_PACKAGE}.{name}")
    if isinstance(numpys, np.ufunc) and MODULE_OF.get(name, "ufuncs") == "ufuncs":
        return import_module(f"{_PACKAGE}.ufuncs").wrap(numpys)
    if home == "borrowed" and isinstance(numpys, type):
        return getattr(import_module(f"{_PACKAGE}.looping"), name)
    if home == "borrowed":
        return borrowed(name, numpys, warn=warns(name))
    module = import_module(f"{_PACKAGE}.{MODULE_OF[name]}")
    is_reused = MODULE_OF[name] == "reused"
    ours = module.rebound(numpys) if is_reused else getattr(module, name.rpartition(".")[2])
    return or_borrowed(name, ours, numpys) if isinstance(ours, FunctionType) else ours


def namespace(module_name: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The `__getattr__` and `__dir__` of this package, or of one of its public submodules."""
    path = module_name.removeprefix(_PACKAGE).lstrip(".")

    def get(name: str) -> Any:
        value = lookup(f"{path}.{name}".lstrip("."))
        setattr(sys.modules[module_name], name, value)
        return value

    return get, lambda: dir(_numpys(path))


def _numpys(name: str) -> Any:
    return reduce(getattr, name.split("."), np) if name else np


class _Submodules:
    """Lets `import` find the submodules that have no file here, such as `lib.stride_tricks`."""

    def find_spec(self, module_name: str, *_: object) -> ModuleSpec | None:
        package, _dot, name = module_name.partition(f"{_PACKAGE}.")
        first = name.partition(".")[0]
        if package or first in _WITH_FILES or first not in np.__all__:
            return None
        return ModuleSpec(module_name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Python's default will do."""

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__.removeprefix(f"{_PACKAGE}.")
        numpys = import_module("numpy.lib.scimath" if name == "emath" else f"numpy.{name}")
        if home_of(name, numpys) == "own":
            sys.modules[module.__name__] = numpys
        else:
            vars(module)["__getattr__"], vars(module)["__dir__"] = namespace(module.__name__)


sys.meta_path.insert(0, _Submodules())
