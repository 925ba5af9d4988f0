"""A visitor's program, with the library of our choice in NumPy's place."""

import ast
import inspect
import linecache
from collections.abc import Callable
from typing import Any, Literal

from . import pyplot
from .rewriting import NOTE, READ, rewritten

FILE = "your program"
HOME_VIEW = (-1.0, -1.0, 2.0)
"""Left, top and width."""

_GENERATORS = {"default_rng", "RandomState", "Random", "PCG64", "MT19937", "SeedSequence"}
_CLOCKS = {"time", "timeit", "datetime"}


class Program:
    """A script, or a text that defines `picture`, which then gives the frames.

    Attributes:
        note: Gets the name and the value of each thing that the program prints, draws or ends in.
        names: Its global variables.
    """

    def __init__(self, source: str, library: str) -> None:
        linecache.cache[FILE] = len(source), None, source.splitlines(keepends=True), FILE
        tree = ast.parse(source, FILE)
        self.is_unseeded = _is_unseeded(tree)
        self.reads_clock = not _CLOCKS.isdisjoint(_modules(tree))
        self.has_picture = _only_defines_picture(tree)
        self.kind: Literal["still", "animation", "view"] = "still"
        self.note: Callable[[str, Any], None] = lambda name, value: None
        self.names: dict[str, Any] = {}
        self._code = compile(rewritten(tree, library), FILE, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        self._picture: Callable[..., Any]
        pyplot.install()

    async def run(self) -> Any:
        """Runs the whole text, and returns the value of its last line."""
        self.names = {"__name__": "__main__", NOTE: self._noted, READ: _read}
        try:
            if running := eval(self._code, self.names):
                await running
        except SystemExit as stop:
            if stop.code:
                raise RuntimeError(f"the program exited with {stop.code!r}") from None
        return self.names.get("__last__")

    async def set_up(self) -> None:
        """Runs the part that is not timed."""
        if not self.has_picture:
            return
        await self.run()
        self._picture = self.names["picture"]
        if inspect.isgeneratorfunction(self._picture):
            frames = self._picture()
            self.kind, self._picture = "animation", lambda: next(frames, None)
        elif inspect.signature(self._picture).parameters:
            self.kind = "view"

    async def frame(self, view: tuple[float, ...] = HOME_VIEW) -> Any:
        """What `picture` gives, or the value of a script's last line."""
        if not self.has_picture:
            return await self.run()
        return self._picture(*view) if self.kind == "view" else self._picture()

    def _noted(self, name: str, value: Any) -> Any:
        self.note(name, value)
        return value


async def _read(array: Any) -> Any:
    return await array.numpy() if hasattr(array, "numpy") else array.copy()


def _only_defines_picture(tree: ast.Module) -> bool:
    """A script that calls its own function of that name is just a script."""
    return any(
        isinstance(node, ast.FunctionDef) and node.name == "picture" for node in tree.body
    ) and not any(isinstance(node, ast.Name) and node.id == "picture" for node in ast.walk(tree))


def _modules(tree: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names.add(node.module or "")
    return names


def _is_unseeded(tree: ast.Module) -> bool:
    """Whether it makes a generator with no seed, or uses a module's own and never seeds that."""
    imported = {
        alias.asname or alias.name
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and (node.module or "").endswith("random")
        for alias in node.names
    }
    draws = is_seeded = False
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        *owners, name = ast.unparse(call.func).split(".")
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        has_seed = any(ast.unparse(argument) != "None" for argument in arguments)
        if name in _GENERATORS:
            if not has_seed:
                return True
        elif name == "seed":
            is_seeded = has_seed
        elif name != "Generator":
            draws |= owners[-1] == "random" if owners else name in imported
    return draws and not is_seeded
