"""What the planner chooses, and the bounds that its plans keep. No GPU is needed."""

import json

import numpy as np
import pytest
import safari
from suites import OWN

import pyweb_scatter as ps
from pyweb_scatter.explanation import placeholder
from pyweb_scatter.planner.render import SHADERS
from pyweb_scatter.planner.strategies.scatter import STRATEGIES
from pyweb_scatter.testing import fixtures
from pyweb_scatter.testing.manifest import manifest

_FILE = (OWN / "scatter_nd.json").read_bytes()
_PLANS = {case["name"]: case["plan"] for case in json.loads(_FILE)["cases"]}
_UNITS = {16: "alias Unit = vec4u", 8: "alias Unit = vec2u"}


def array(*shape, dtype="float32"):
    return placeholder(shape, np.dtype(dtype))


def rows(slots, width, count, dtype="float32", in_place=False, **options):
    data = array(slots, width, dtype=dtype)
    indices, updates = array(count, 1, dtype="int32"), array(count, width, dtype=dtype)
    return ps.explain(
        "scatter_nd", data, indices, updates, out=data if in_place else None, **options
    )


def work(explanation):
    return sum(step.uniforms["groups"] for step in explanation.passes), explanation.scratch_bytes


@pytest.mark.parametrize("case", fixtures.parse(_FILE), ids=_PLANS)
def test_each_fixture_reaches_its_path(case):
    inputs = {name: array(*x.shape, dtype=x.dtype) for name, x in case.inputs.items()}
    explanation = ps.explain(case.op, **inputs, **case.attrs)
    plan, last = _PLANS[case.name], explanation.passes[-1]
    assert explanation.strategy == plan["strategy"]
    assert _UNITS.get(plan["unit"], "alias Unit = u32") in last.kernel.wgsl
    out_bytes = explanation.plans[-1].outputs["out"]
    if "stores" in last.uniforms:
        assert last.uniforms["count"] * plan["unit"] == out_bytes
    assert (last.grid[1] > 1) == ("65535" in case.name)


def test_fixtures_reach_every_strategy():
    assert {plan["strategy"] for plan in _PLANS.values()} == set(STRATEGIES)


def test_a_promise_of_unique_indices_saves_passes():
    assert rows(10**6, 1, 10**6, reduction="add", unique_indices=True).strategy == "direct"


@pytest.mark.parametrize("reduction", ["none", "add", "mean"])
@pytest.mark.parametrize("count", [1, 1000])
def test_work_in_place_follows_the_updates(reduction, count):
    small, large = (rows(n, 8, count, in_place=True, reduction=reduction) for n in (2**14, 2**22))
    # A sort takes one more round for each 8 bits of a slot's number.
    assert all(x <= 4 * y for x, y in zip(work(large), work(small), strict=True))


@pytest.mark.parametrize("reduction", ["none", "add", "mean"])
def test_a_new_length_renders_the_same_shaders(reduction):
    first, second = (rows(50_000 + n, 64, 70_000 + n, reduction=reduction) for n in (0, 777))
    assert first.wgsl == second.wgsl


def test_only_accesses_that_range_far_are_swept():
    square = array(4096, 4096), array(4096, 4096, dtype="int32")
    far, near = (ps.explain("gather_elements", *square, axis=k).passes[0] for k in (0, 1))
    assert far.uniforms["window"] == 2**23
    assert "window" not in near.uniforms


def test_the_check_for_safari_finds_an_array_made_through_an_alias():
    declared = "alias Row = array<u32, 2>; alias Pack = Row; alias Word = u32;"
    assert safari.faults_in(declared + "fn f(a: Pack) -> Word { return Word(a[0]); }") == []
    assert safari.faults_in(declared + "fn f() { let a = Pack(1u, 2u); }") == ["Pack"]


def test_explanation_reads_as_text_and_html():
    explanation = rows(5000, 1, 5000, reduction="add")
    assert repr(explanation).startswith("strategy atomic")
    assert "accumulate: 5 workgroups" in repr(explanation)
    assert "array&lt;atomic&lt;u32&gt;" in explanation._repr_html_()
    with pytest.raises(ValueError, match=r"op is 'Add'; expected one of ai\.onnx\.ScatterND"):
        ps.explain("Add", [1], [1])


def test_manifest_names_every_template():
    found = manifest()
    assert len(found["templates"]) == len(list(SHADERS.rglob("*.wgsl*")))
    assert {*STRATEGIES, "gather", "edges"} <= set(found["strategies"])
    assert "sort/place.wgsl.jinja" in found["strategies"]["sorted"]
