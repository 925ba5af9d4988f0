"""The fixture reader, and the comparison behind `check`."""

import json
import pickle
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
FILL = {"kind": "fillFloat32", "sinStep": 1}


def with_output(**keys):
    return file_with({}, outputs={"y": {"dtype": "float32", "shape": [1]} | keys})


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"kind": "values", "values": [1, "NaN", "-Infinity", 2]}, [1, np.nan, -np.inf, 2]),
        ({"kind": "values", "values": {"$ref": "#/fixtureArrays/four"}}, [4, 3, 2, 1]),
        ({"kind": "cycle", "values": [1, 2, 3]}, [1, 2, 3, 1]),
        ({"kind": "constant", "value": 0}, [0, 0, 0, 0]),
        ({"kind": "linspace", "start": 1, "end": 7}, [1, 3, 5, 7]),
        ({"kind": "fillFloat32", "sinStep": 0, "cosStep": 0, "scale": 4, "offset": 1}, [3] * 4),
        ({"kind": "fillFloat32", "sinStep": np.pi / 2, "scale": 2}, [1, 2, 1, 0]),
    ],
)
def test_kinds_of_data(data, expected):
    (case,) = fixtures.parse(json.dumps(file_with({"data": data})))
    np.testing.assert_allclose(case.inputs["data"].make(), expected, atol=1e-9, rtol=0)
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
        (file_with({}, tolerance=None), "tolerance is null"),
        (file_with({}, tolerance=np.nan), "tolerance is nan; expected a finite number"),
        (with_output(relTolerance=np.inf), "outputs.y.relTolerance is inf"),
        (file_with({}, attrs={"mode": 1}), "attrs has ['mode']"),
        (file_with({"shape": [2**60] * 50_000}), "shape has 50000 axes; expected at most 64"),
        (file_with({"data": {"kind": "cycle", "values": [1, None]}}), "values has null at 1"),
        (with_output(values=[999]), "outputs.y.values is misplaced; it belongs in data"),
        (with_output(value=999), "outputs.y.value is misplaced"),
        (with_output(kind="linspace", start=0, end=1), "outputs.y.kind is misplaced"),
        (with_output(Data=INDEX["data"]), "outputs.y: 'Data' is not a field; did you mean 'data'?"),
        (with_output(daat=INDEX["data"]), "did you mean 'data'?"),
        (with_output(rel_tolerance=0.1), "did you mean 'relTolerance'?"),
        (with_output(data=INDEX["data"] | {"tolerance": 1}), "data.tolerance is misplaced"),
        (file_with({"data": FILL | {"cos_step": 1}}), "did you mean 'cosStep'?"),
        (file_with({"data": FILL, "scale": 2}), "inputs.data.scale is misplaced"),
        (file_with({}, attributes={"axis": 0}), "did you mean 'attrs'?"),
        (file_with({}, Op="GatherND"), "did you mean 'op'?"),
        (file_with({}, axis=0), "axis is misplaced; it belongs in attrs"),
        (file_with({}) | {"attrs": {"axis": 0}}, "attrs is misplaced"),
    ],
)
def test_malformed_files_name_the_case_and_field(file, message):
    with pytest.raises(fixtures.FixtureError, match=re.escape(message)):
        fixtures.parse(json.dumps(file))


def test_other_keys_are_notes():
    notes = {"date": "2020", "metadata": {}, "_data": {}, "kind": "regression", "value": "high"}
    notes |= {"toleranceNote": "none", "opset": 18, "mode": "slow", "axis": "the first", "scale": 2}
    file = with_output(**notes) | notes
    file["cases"][0] |= notes
    (case,) = fixtures.parse(json.dumps(file))
    assert (case.attrs, case.output.kind, case.tolerance) == ({}, "reference", 0)


@pytest.mark.parametrize("spell", [float, str])
def test_whole_numbers_with_a_point_or_as_text(spell):
    file = file_with({"shape": [spell(4)]}, attrs={"axis": spell(-1)})
    (case,) = fixtures.parse(json.dumps(file))
    assert repr((case.inputs["data"].shape, case.attrs)) == "((4,), {'axis': -1})"


def test_an_empty_file():
    with pytest.raises(fixtures.FixtureError, match="the file is empty"):
        fixtures.parse(b"\r\n")


def test_a_cache_under_its_publishers_names_needs_no_operator():
    cache = {"dtype": "int8", "shape": [1, 2, 1]}
    inputs = {"past": cache, "update": cache, "writeIndices": INDEX}
    (case,) = fixtures.parse(json.dumps(file_with({}, inputs=inputs) | {"op": None}))
    assert case.op == "TensorScatter"
    assert list(case.inputs) == ["past_cache", "update", "write_indices"]
    with pytest.raises(fixtures.FixtureError, match="names one input twice"):
        fixtures.parse(json.dumps(file_with({}, inputs=inputs | {"past_cache": cache})))


def test_cases_share_an_array_that_they_refer_to():
    file = file_with({"data": {"kind": "cycle", "values": {"$ref": "#/fixtureArrays/long"}}})
    file |= {"fixtureArrays": {"long": list(range(100_000))}, "cases": file["cases"] * 1000}
    first, *_, last = fixtures.parse(json.dumps(file))
    assert np.shares_memory(first.inputs["data"].values, last.inputs["data"].values)
    assert len(pickle.dumps(last)) < 10_000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"cases": [}', "line 2 column 11"),
        ('{"cases": [', "where the file ends"),
        ("```json\n{}", "at '```json.*Remove the Markdown fence"),
        ('// mine\n{"cases": []}', "JSON has no comments"),
        ('{"cases": [],\n}', "comma"),
    ],
)
def test_broken_json_gives_its_position_and_cause(text, message):
    with pytest.raises(fixtures.FixtureError, match=f"not valid JSON: .*{message}"):
        fixtures.parse(text.encode())


def test_difference_names_the_first_element():
    expected = np.array([[1, np.nan], [0.0, 4]])
    assert difference(expected.copy(), expected) is None
    got = np.array([[1, np.nan], [-0.0, 4.5]])
    assert difference(got, expected) == "element [1, 0] is -0.0; expected 0.0 (2 of 4 differ)"
    assert difference(got, expected, tolerance=0.5) is None
    assert difference(np.array([2**62]), np.array([2**62 + 2]), tolerance=1)
