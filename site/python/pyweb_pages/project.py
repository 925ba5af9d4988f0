"""Imports a desktop project's modules under their desktop names, as pytest would."""

import ast
import sys
from collections.abc import Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from types import CodeType, ModuleType

from _pytest.assertion import util
from _pytest.assertion.rewrite import rewrite_asserts

modules: dict[str, str] = {}
"""The path of each module that the desktop has imported. `sys.path` may not lead to it."""

_OWN = "/lib/python"
"""How the paths of the browser's standard library and packages begin."""


class _Finder(MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        usual = PathFinder.find_spec(fullname, path)
        if (file := modules.get(fullname)) and not (usual and str(usual.origin).startswith(_OWN)):
            return spec_from_file_location(fullname, file, loader=_Explaining(fullname, file))
        if not usual and any(name.startswith(fullname + ".") for name in modules):
            return ModuleSpec(fullname, None, is_package=True)
        return usual


class _Explaining(SourceFileLoader):
    """Makes a failed `assert` show its values."""

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        tree = ast.parse(source, self.path)
        rewrite_asserts(tree, source, self.path)
        return compile(tree, self.path, "exec")


def _explain_comparison(op: str, left: object, right: object) -> str:
    """pytest's own explanations need its configuration, which stays on the desktop."""
    return f"{left!r:.400} {op} {right!r:.400}".replace("\n", "\n~").replace("%", "%%")


util._reprcompare = _explain_comparison
sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder())
