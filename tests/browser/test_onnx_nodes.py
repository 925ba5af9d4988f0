"""Every scatter and gather node test that the onnx package generates."""

import pkgutil
from importlib import import_module

import pytest

import pyweb_scatter as ps
from pyweb_scatter.onnx_names import find
from pyweb_scatter.testing.checking import difference


def node_cases():
    # Imported here because this module is also loaded in the browser, which has no onnx.
    from onnx.backend.test.case import node
    from onnx.helper import get_attribute_value

    for module in pkgutil.iter_modules(node.__path__):
        if "scatter" in module.name or "gather" in module.name:
            import_module(f"{node.__name__}.{module.name}")
    for case in node._NodeTestCases:
        (call,), ((arrays, (expected,)),) = case.model.graph.node, case.data_sets
        attrs = {attribute.name: get_attribute_value(attribute) for attribute in call.attribute}
        operator = find(call.op_type)
        inputs = dict(zip(operator.inputs + operator.optional, arrays, strict=False))
        yield pytest.param(call.op_type, inputs, attrs, expected, id=case.name)


def pytest_generate_tests(metafunc):
    cases = list(node_cases())
    assert len(cases) >= 25
    metafunc.parametrize(("op", "inputs", "attrs", "expected"), cases)


@pytest.mark.webgpu
async def test_node(op, inputs, attrs, expected):
    for given in (inputs, {name: ps.asarray(x) for name, x in inputs.items()}):
        got = await ps.run_op(f"ai.onnx.{op}", given, attrs).numpy()
        assert got.dtype == expected.dtype
        assert not difference(got, expected, relative=2e-7 if got.dtype.kind == "f" else 0)
