"""The programs of NPBench run with only their import changed. They are not in this repository."""

import json
import warnings
from pathlib import Path

import numpy
import pytest

import pyweb_scatter as ps
import pyweb_scatter.numpy as np

FOLDER = Path(__file__).parents[3].parent / "shared" / "outside" / "npbench"
MAY_BORROW = ["cholesky2"]
"""It factorises a large matrix."""


def pytest_generate_tests(metafunc):
    cases = {}
    for file in sorted(FOLDER.glob("*.json")):
        setup, program = (FOLDER / f"{file.stem}{end}.py" for end in ("", "_numpy"))
        about = json.loads(file.read_bytes())["benchmark"]
        cases[file.stem] = about, setup.read_text("utf-8"), program.read_text("utf-8")
    metafunc.parametrize(("about", "setup", "program"), cases.values(), ids=cases)


def function_in(source, name):
    names = {}
    exec(source, names)
    return names[name]


def inputs_for(about, setup):
    values = dict(about["parameters"]["tiny"])
    if init := about.get("init"):
        made = function_in(setup, init["func_name"])(*[values[key] for key in init["input_args"]])
        made = made if isinstance(made, tuple) else (made,)
        values |= zip(init["output_args"], made, strict=True)
    return values


def outputs_of(module, about, setup, program):
    """What the program returns, and then its array arguments."""
    values = inputs_for(about, setup)
    values |= {key: module.asarray(values[key]) for key in about["array_args"]}
    source = program.replace("import numpy as np", f"import {module.__name__} as np")
    result = function_in(source, about["func_name"])(*[values[key] for key in about["input_args"]])
    returned = () if result is None else result if isinstance(result, tuple) else (result,)
    return [*returned, *[values[key] for key in about["array_args"]]]


@pytest.mark.webgpu
async def test_gives_numpys_result_on_the_gpu(about, setup, program):
    action = "ignore" if about["module_name"] in MAY_BORROW else "error"
    with warnings.catch_warnings(action=action, category=ps.HostFallbackWarning):
        results = outputs_of(np, about, setup, program)
    for got, expected in zip(results, outputs_of(numpy, about, setup, program), strict=True):
        if isinstance(expected, int):
            assert got == expected
            continue
        share = 1e-4 if expected.dtype == "float32" else 1e-9
        margin = share * numpy.abs(expected).mean()
        numpy.testing.assert_allclose(await got.numpy(), expected, share, margin, strict=True)
