"""Which definitions of the number library a kernel is given."""

import re

from pyweb_scatter.planner.library import definitions_for


def declared(wgsl):
    return re.findall(r"^(?:fn|const|struct) (\w+)", wgsl, re.MULTILINE)


def test_a_kernel_gets_what_it_uses_once_and_nothing_else():
    wgsl = "let x = negate64(negate64(y)); // Not float64_add."
    assert declared(definitions_for(wgsl)) == ["subtract64", "negate64"]


def test_a_kernels_own_definition_wins():
    wgsl = "fn subtract64(a: vec2u, b: vec2u) -> vec2u { return a; }\nlet x = negate64(y);"
    assert declared(definitions_for(wgsl)) == ["negate64"]
