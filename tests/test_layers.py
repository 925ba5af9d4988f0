"""Imports point down the layers of docs/architecture.md, and never in a circle."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pyweb_scatter

ROOT = Path(pyweb_scatter.__file__).parent
LAYERS = [
    "errors dtypes tuning markup version",
    "planner",
    "compiler inputs",
    "js_bridge",
    "runtime",
    "array",
    "primitives",
    "calls creation device dispatch edges explanation onnx_names ops reference segments",
    "numpy",
    "display profiler",
    "testing",
    "__init__",
    "benchmark",
    "host",
]
HEIGHTS = {name: height for height, names in enumerate(LAYERS) for name in names.split()}
MODULES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.rglob("*.py")
}


def imported_by(module):
    """Also inside functions, where a circle could hide."""
    path = MODULES[module]
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield f"{source}.{alias.name}" if f"{source}.{alias.name}" in MODULES else source


IMPORTS = {module: set(imported_by(module)) for module in MODULES}


def height(module):
    return HEIGHTS[[*module.split("."), "__init__"][1]]


def test_imports_point_down():
    upward = [
        (module, other)
        for module, others in IMPORTS.items()
        for other in others & MODULES.keys()
        if height(other) > height(module)
    ]
    assert not upward


def test_no_import_goes_in_a_circle():
    order = list(TopologicalSorter(IMPORTS).static_order())
    assert MODULES.keys() <= set(order)


def test_only_the_bridge_touches_javascript():
    touching = {
        module.split(".")[1]
        for module, others in IMPORTS.items()
        if any(other.split(".")[0] in ("js", "pyodide", "pyodide_js") for other in others)
    }
    assert touching - {"testing"} == {"js_bridge"}  # A self-test names the browser.
