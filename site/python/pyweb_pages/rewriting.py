"""Changes a program's imports, and has it note what it shows. Its lines keep their numbers."""

import ast

NUMPY = "numpy"
OURS = "pyweb_scatter.numpy"
NOTE = "__note__"
"""The program calls this with the text and the value of each thing that it prints or draws."""
READ = "__read__"
"""Stands for `x.numpy()`, which NumPy's arrays lack."""

_SHOWING = {"print", "imshow", "matshow", "points", "scatter", "draw"}


def rewritten(tree: ast.Module, library: str) -> ast.Module:
    """The value of its last line, if that has one, goes to `__last__`."""
    _Outputs().visit(_Imports(tree, library).visit(tree))
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        target = ast.Name("__last__", ast.Store())
        tree.body[-1] = ast.copy_location(ast.Assign([target], last.value), last)
    return ast.fix_missing_locations(tree)


class _Imports(ast.NodeTransformer):
    """In a program that imports both libraries, `import numpy` stays the real one."""

    def __init__(self, tree: ast.Module, library: str) -> None:
        imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
        paths = [_path(node, alias) for node in imports for alias in node.names]
        self._old = OURS if any(_is_within(path, OURS) for path in paths) else NUMPY
        self._new = library

    def visit_Import(self, node: ast.Import) -> ast.Import:
        for alias in node.names:
            if alias.asname == "np" and alias.name in (NUMPY, OURS):
                alias.name = self._new
            elif alias.asname:
                alias.name = self._swapped(alias.name)
            elif self._old == NUMPY and _is_within(alias.name, NUMPY):
                alias.name, alias.asname = self._new, NUMPY
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        statements: list[ast.stmt] = []
        for alias in node.names:
            if _path(node, alias) == OURS:
                statements.append(ast.Import([ast.alias(self._new, alias.asname or NUMPY)]))
            else:
                statements.append(ast.ImportFrom(self._swapped(node.module or ""), [alias], 0))
        return [ast.copy_location(statement, node) for statement in statements]

    def _swapped(self, module: str) -> str:
        """Only the submodules that compute are swapped: `numpy.typing` is always NumPy's."""
        rest = module.removeprefix(self._old)
        computes = rest in ("", ".fft", ".linalg", ".random")
        return self._new + rest if module.startswith(self._old) and computes else module


def _path(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> str:
    return f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name


def _is_within(path: str, package: str) -> bool:
    return f"{path}.".startswith(f"{package}.")


class _Outputs(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        names = [ast.unparse(argument) for argument in node.args]
        self.generic_visit(node)
        called = getattr(node.func, "attr", getattr(node.func, "id", None))
        if called in _SHOWING:
            node.args = [_noted(*pair) for pair in zip(names, node.args, strict=True)]
        return node

    def visit_Await(self, node: ast.Await) -> ast.AST:
        self.generic_visit(node)
        match node.value:
            case ast.Call(ast.Attribute(array, "numpy"), [], []):
                node.value = _call(READ, array)
        return node


def _noted(name: str, node: ast.expr) -> ast.expr:
    match node:
        case ast.JoinedStr(parts):
            for part in parts:
                if isinstance(part, ast.FormattedValue):
                    part.value = _noted(ast.unparse(part.value), part.value)
        case ast.Starred() | ast.Constant():
            pass
        case _:
            return _call(NOTE, ast.Constant(name), node)
    return node


def _call(function: str, *arguments: ast.expr) -> ast.expr:
    call = ast.Call(ast.Name(function, ast.Load()), list(arguments), [])
    return ast.copy_location(call, arguments[-1])
