"""The programs of NPBench (github.com/spcl/npbench), read from a folder that the user names."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias
from unittest.mock import patch

import numpy

Source: TypeAlias = dict[str, Any]
"""A program's description, with its text as `program` and that which makes inputs as `maker`."""

_ARRAY_PROGRAMS = {
    "L": """arc_distance azimint_hist cavity_flow conv2d_bias deriche fdtd_2d floyd_warshall gemm
        hdiff jacobi_1d jacobi_2d mandelbrot1 stockham_fft""",
    "M": "atax compute gemver softmax",  # Their size L does not fit in Pyodide's memory.
}
ARRAY_SIZES = {name: size for size, names in _ARRAY_PROGRAMS.items() for name in names.split()}
"""The other programs loop over rows or elements, and run at size S."""
CHAOTIC = ("npbench_mandelbrot1", "npbench_mandelbrot2")
"""These magnify one rounding. A desktop fuses multiplies and adds, so it cannot check them."""


def read(folder: Path) -> dict[str, Source]:
    """Each NAME_numpy.py in `folder`, with the NAME.json and NAME.py beside it."""
    sources = {}
    for program in sorted(folder.glob("*_numpy.py")):
        name = program.name.removesuffix("_numpy.py")
        source = json.loads((folder / f"{name}.json").read_bytes())["benchmark"]
        source["program"] = program.read_text("utf-8")
        if "init" in source:
            source["maker"] = (folder / f"{name}.py").read_text("utf-8")
        sources[name] = source
    return sources


def make_inputs(name: str, source: Source, full_size: bool) -> dict[str, Any]:
    sizes = source["parameters"]
    values = dict(sizes[ARRAY_SIZES.get(name, "S")] if full_size else sizes.get("tiny", sizes["S"]))
    if init := source.get("init"):
        maker = _define(source["maker"], numpy)[init["func_name"]]
        with patch.object(numpy, "fromfunction", _from_function):
            made = maker(*(values[argument] for argument in init["input_args"]))
        names = init["output_args"]
        values |= zip(names, made if len(names) > 1 else [made], strict=True)
    return {argument: values[argument] for argument in source["input_args"]}


def program(source: Source) -> Callable[..., tuple[Any, ...]]:
    """As a function of the array module, which also returns the arrays that it was given."""

    def run(np: ModuleType, /, **inputs: Any) -> tuple[Any, ...]:
        result = _define(source["program"], np)[source["func_name"]](*inputs.values())
        returned = () if result is None else result if isinstance(result, tuple) else (result,)
        return (*returned, *(x for x in inputs.values() if getattr(x, "ndim", 0)))

    return run


@cache
def _define(text: str, np: ModuleType) -> dict[str, Any]:
    names = {"np": np}
    exec(text.replace("import numpy as np", ""), names)
    return names


def _from_function(function: Callable[..., Any], shape: tuple[int, ...], dtype: Any = float) -> Any:
    """NumPy's, but without a whole array for each coordinate, for which Pyodide has no room."""
    values = function(*numpy.indices(shape, dtype, sparse=True))
    return values if values.shape == shape else numpy.broadcast_to(values, shape).copy()
