"""Checks results that are too large for NumPy under Pyodide, by a sample sent to the desktop."""

from typing import Any, TypeAlias

import numpy

Sample: TypeAlias = dict[str, Any]
"""An array's `shape` and `dtype`, and the `real` and `imag` parts of some elements, as JSON."""

_ELEMENTS = 8192


def pick(np: Any, array: Any) -> Any:
    """The same elements, with any array module."""
    array = np.asarray(array)
    places = numpy.random.default_rng(0).random(_ELEMENTS) * array.size
    return array.ravel()[np.asarray(places.astype(numpy.int32))]


def describe(array: Any, picked: Any) -> Sample:
    """`picked` is what `pick` gave for `array`, as a NumPy array."""
    return {
        "shape": list(getattr(array, "shape", ())),
        "dtype": picked.dtype.name,
        "real": picked.real.tolist(),
        "imag": picked.imag.tolist(),
    }


def difference(got: list[Sample], expected: list[Sample], tolerance: float = 0) -> str | None:
    """As in NPBench, the norm of the error is held to a share of the result's."""
    for ours, theirs in zip(got, expected, strict=True):
        # The default integer is narrower in a browser.
        if ours["shape"] != theirs["shape"] or _type(ours) != _type(theirs):
            return "got {dtype}{shape}; ".format(**ours) + "expected {dtype}{shape}".format(
                **theirs
            )
        share = {"float32": 1e-3, "complex64": 1e-3, "int": 0}.get(_type(theirs), 1e-9)
        a, b = (numpy.nan_to_num([x["real"], x["imag"]], nan=1e30) for x in (ours, theirs))
        error, norm = numpy.linalg.norm(a - b), numpy.linalg.norm(b[b != 1e30])
        if error > max(share, tolerance) * norm:
            return f"a sample with a norm of {norm:.3g} is off by {error:.3g}"
    return None


def _type(sample: Sample) -> str:
    return "int" if sample["dtype"] in ("int32", "int64") else str(sample["dtype"])
