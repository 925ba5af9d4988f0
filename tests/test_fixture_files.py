"""The fixture reader, and the comparison behind `check`."""

import json
import re

import numpy as np
import pytest

from pyweb_scatter.testing import fixtures
from pyweb_scatter.testing.checking import difference


def file_with(data, **changes):
    case = {
        "name": "größe",
        "inputs": {"data": {"dtype": "float32", "shape": [4]} | data, "indices": INDEX},
        "outputs": {"y": {"dtype": "float32", "shape": [1]}},
    }
    arrays = {"four": [4, 3, 2, 1]}
    return {"op": "ai.onnx.Gather", "fixtureArrays": arrays, "cases": [case | changes]}


INDEX = {
    "dtype": "int64",
    "shape": [1],
    "data": {"kind": "values", "values": ["-9007199254740993"]},
}


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"kind": "values", "values": [1, "NaN", "-Infinity", 2]}, [1, np.nan, -np.inf, 2]),
        ({"kind": "values", "values": {"$ref": "#/fixtureArrays/four"}}, [4, 3, 2, 1]),
        ({"kind": "cycle", "values": [1, 2, 3]}, [1, 2, 3, 1]),
        ({"kind": "constant", "value": 0}, [0, 0, 0, 0]),
        ({"kind": "linspace", "start": 1, "end": 7}, [1, 3, 5, 7]),
        ({"kind": "fillFloat32", "sinStep": 0, "cosStep": 0, "scale": 4, "offset": 1}, [3] * 4),
    ],
)
def test_kinds_of_data(data, expected):
    (case,) = fixtures.parse(json.dumps(file_with({"data": data})))
    np.testing.assert_array_equal(case.inputs["data"].make(), expected)
    assert case.inputs["indices"].make().tolist() == [-9007199254740993]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows(encoding):
    text = json.dumps(file_with({}), indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert fixtures.parse(text.encode(encoding))[0].name == "größe"


def test_the_caller_may_name_the_operator():
    text = json.dumps(file_with({}) | {"op": None})
    assert fixtures.parse(text, "Gather")[0].op == "Gather"
    with pytest.raises(fixtures.FixtureError, match="op is missing"):
        fixtures.parse(text)


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ([], "expected an object with cases"),
        ({"cases": [3]}, "case number 1: is 3"),
        (file_with({"dtype": "float"}), "case 'größe': inputs.data.dtype is 'float'"),
        (file_with({"shape": [-1]}), "inputs.data.shape is [-1]"),
        (file_with({"shape": [2**20, 2**20]}), "expected at most 268435456 elements"),
        (file_with({"data": {"kind": "noise"}}), "inputs.data.data.kind is 'noise'"),
        (file_with({"data": {"kind": "values", "values": [1]}}), "has 1 items; expected 4"),
        (file_with({"data": {"kind": "cycle", "values": ["x"]}}), "does not convert to float32"),
        (file_with({"data": {"kind": "cycle", "values": {"$ref": "no"}}}), "one of fixtureArrays"),
        (file_with({"data": {"kind": "linspace", "start": 0}}), "data.end is missing"),
        (file_with({}, outputs={}), "outputs has []"),
        (file_with({}, tolerance="loose"), "tolerance does not convert"),
        (file_with({}, attrs={"mode": 1}), "attrs has ['mode']"),
    ],
)
def test_malformed_files_name_the_case_and_field(file, message):
    with pytest.raises(fixtures.FixtureError, match=re.escape(message)):
        fixtures.parse(json.dumps(file))


def test_broken_json_gives_its_position():
    with pytest.raises(fixtures.FixtureError, match=r"not valid JSON: .* line 2"):
        fixtures.parse(b'{\n"cases": [}')


def test_difference_names_the_first_element():
    expected = np.array([[1, np.nan], [0.0, 4]])
    assert difference(expected.copy(), expected) is None
    got = np.array([[1, np.nan], [-0.0, 4.5]])
    assert difference(got, expected) == "element [1, 0] is -0.0; expected 0.0 (2 of 4 differ)"
    assert difference(got, expected, tolerance=0.5) is None
    assert difference(np.array([2**62]), np.array([2**62 + 2]), tolerance=1)
