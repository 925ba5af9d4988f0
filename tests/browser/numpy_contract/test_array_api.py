"""The Array API's test suite, run through the plugin as a user would. It is not in this repository.

With `--rounds 10` all of it runs, on that many examples.
"""

import sys
from fnmatch import fnmatchcase
from xml.etree import ElementTree

import pytest
from installed import run
from suites import ROOT

SUITE = ROOT.parent / "shared" / "outside" / "array-api-tests"
PACKAGES = ("hypothesis==6.177.3", "ndindex==1.8", "pytest-json-report==1.5.0")

EXPECTED_FAILURES = {
    "test_dunder_dlpack": "copy=False is refused, since DLPack cannot share a WebGPU buffer",
    # NumPy fails all the others too.
    "test_meshgrid": "a tuple, not a list",
    "test_broadcast_arrays": "a tuple, not a list",
    "test_devices": "a tuple, not a list",
    "test_finfo?float32?": "the limits are NumPy's scalars, not Python's",
    "test_finfo?complex64?": "the limits are NumPy's scalars, not Python's",
    "test_func_signature?clip?": "the bounds are called a_min and a_max",
    "test_*fftfreq*": "there is no dtype argument",
    "test_*floor*div*infinity*": "infinities divide as in Python",
    "test_unary?expm1(*real(*": "NumPy's values at complex zeros and infinities",
    "test_unary?acosh(real(x_i) is +0 and imag(x_i) is NaN*": "NumPy's value",
    "test_unary?tanh(real(x_i) is +infinity and isfinite*": "NumPy's sign of zero",
}


@pytest.mark.parametrize("suite", [SUITE] if SUITE.exists() else [], ids=lambda path: path.name)
def test_it_passes_wherever_numpy_does(suite, rounds, tmp_path):
    report = tmp_path / "report.xml"
    options = [f"--webgpu-with={package}" for package in PACKAGES]
    options += ["--derandomize", "--disable-deadline", f"--max-examples={max(rounds, 2)}"]
    if rounds == 1:  # These draw their examples with no seed.
        options += ["--ignore=array_api_tests/test_special_cases.py"]
    done = run(
        *(sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", "--webgpu-all"),
        *(f"--junitxml={report}", "--tb=short", *options, "array_api_tests"),
        cwd=suite,
        env={
            "PYTHONPATH": str(ROOT),
            "ARRAY_API_TESTS_MODULE": "pyweb_scatter.numpy",
            "ARRAY_API_TESTS_VERSION": "2024.12",
        },
    )
    assert report.exists(), done.stdout + done.stderr
    cases = ElementTree.parse(report).findall(".//testcase")
    unexpected = {
        case.get("name"): problem.text
        for case in cases
        for problem in [*case.findall("failure"), *case.findall("error")]
        if not any(fnmatchcase(case.get("name"), pattern) for pattern in EXPECTED_FAILURES)
    }
    assert not unexpected
    assert len(cases) > 700
