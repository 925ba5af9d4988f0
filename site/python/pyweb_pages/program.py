"""A visitor's program, with `np` bound to the library of our choice, as a source of frames."""

import ast
import inspect
import linecache
from collections.abc import Callable
from typing import Any, Literal

FILE = "your program"
HOME_VIEW = (-1.0, -1.0, 2.0)
"""Left, top and width."""

_LIBRARIES = ("numpy", "pyweb_scatter.numpy")


class Program:
    """If the text defines `picture`, that gives the frames. Otherwise its last line does."""

    def __init__(self, source: str, library: str) -> None:
        linecache.cache[FILE] = len(source), None, source.splitlines(keepends=True), FILE
        tree = ast.parse(source, FILE)
        _import_as_np(tree, library)
        self._has_picture = any(
            isinstance(node, ast.FunctionDef) and node.name == "picture" for node in tree.body
        )
        if not self._has_picture:
            _keep_last_value(tree)
        self._code = compile(tree, FILE, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        self._picture: Callable[..., Any]
        self.kind: Literal["still", "animation", "view"] = "still"

    async def set_up(self) -> None:
        """Runs the part that is not timed."""
        if not self._has_picture:
            return
        self._picture = (await self._run())["picture"]
        if inspect.isgeneratorfunction(self._picture):
            frames = self._picture()
            self.kind, self._picture = "animation", lambda: next(frames, None)
        elif inspect.signature(self._picture).parameters:
            self.kind = "view"

    async def frame(self, view: tuple[float, ...] = HOME_VIEW) -> Any:
        """None when there is no more to show."""
        if not self._has_picture:
            return (await self._run())["_"]
        return self._picture(*view) if self.kind == "view" else self._picture()

    async def _run(self) -> dict[str, Any]:
        names: dict[str, Any] = {"__name__": "__main__"}
        if running := eval(self._code, names):
            await running
        return names


def _import_as_np(tree: ast.Module, library: str) -> None:
    imports = [
        node
        for statement in ast.walk(tree)
        if isinstance(statement, ast.Import)
        for node in statement.names
        if node.asname == "np" and node.name in _LIBRARIES
    ]
    if not imports:
        raise ValueError("the program needs the line `import pyweb_scatter.numpy as np`")
    for node in imports:
        node.name = library


def _keep_last_value(tree: ast.Module) -> None:
    """Assigns it to `_`, as a notebook does."""
    last = tree.body[-1]
    if not isinstance(last, ast.Expr):
        raise ValueError("the program must end with the array to show, or define `picture()`")
    tree.body[-1] = ast.copy_location(ast.Assign([ast.Name("_", ast.Store())], last.value), last)
    ast.fix_missing_locations(tree)
