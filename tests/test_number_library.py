"""Which definitions of the number library a kernel is given."""

import re

import numpy as np
import pytest

from pyweb_scatter.planner.elementwise import supports, wgsl_of
from pyweb_scatter.planner.library import definitions_for


def declared(wgsl):
    return re.findall(r"^(?:fn|const|struct) (\w+)", wgsl, re.MULTILINE)


def test_a_kernel_gets_what_it_uses_once_and_nothing_else():
    wgsl = "let x = negate64(negate64(y)); // Not float64_add."
    assert declared(definitions_for(wgsl)) == ["subtract64", "negate64"]


def test_a_kernels_own_definition_wins():
    wgsl = "fn subtract64(a: vec2u, b: vec2u) -> vec2u { return a; }\nlet x = negate64(y);"
    assert declared(definitions_for(wgsl)) == ["negate64"]


def test_a_generic_function_is_written_out_for_each_width():
    assert "fn float32_reciprocal(a: u32) -> u32" in definitions_for("float32_reciprocal(x)")
    wide = definitions_for("float64_reciprocal(x)")
    assert "return float64_divide(vec2u(0x0u, 0x3ff00000u), a);" in wide


def loops_of(ufunc):
    """Those that the table must have. NumPy does the others on the host, or in two steps."""
    for types in ufunc.types:
        arguments = types.partition("->")[0]
        if not set(types) & set("OMmgG"):
            yield tuple(map(np.dtype, arguments))


UFUNCS = {x.__name__: x for x in vars(np).values() if isinstance(x, np.ufunc)}
ELEMENTWISE = sorted(name for name, x in UFUNCS.items() if x.nout == 1 and not x.signature)


@pytest.mark.parametrize("name", ELEMENTWISE)
def test_every_numeric_loop_of_a_ufunc_calls_only_what_the_library_has(name):
    for dtypes in loops_of(UFUNCS[name]):
        assert supports(name, dtypes), dtypes
        wgsl = wgsl_of(name, dtypes, "ab"[: len(dtypes)])
        called = re.findall(r"\b(?:float|complex|u?int)\d+_\w+", wgsl)
        assert set(called) <= set(declared(definitions_for(wgsl))), dtypes
