"""Runs fixture cases on the GPU, and says where a result differs from the expected one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import reference
from ..errors import WebGPUError
from ..onnx_names import run_op
from .cases import Case

_BLOCK = 1 << 20


async def check(case: Case) -> str | None:
    """What is wrong with the GPU's result, or None."""
    options: dict[str, Any] = {"out_of_bounds": "ignore"}
    if case.keeps_subnormals and "reduction" in case.attrs:
        options["deterministic"] = True
    try:
        inputs = {name: tensor.make() for name, tensor in case.inputs.items()}
        got = await run_op(case.op, inputs, case.attrs, **options).numpy()
    except (ValueError, TypeError, MemoryError, WebGPUError) as error:
        return f"{type(error).__name__}: {error}"
    output = case.output
    if (got.dtype.name, got.shape) != (output.dtype, output.shape):
        return f"got {got.dtype} of shape {got.shape}; expected {output.dtype} of {output.shape}"
    if output.kind == "reference":
        expected = reference.run_op(case.op, inputs, case.attrs, out_of_bounds="ignore")
    else:
        expected = output.make()
    return difference(got, expected, case.tolerance, case.relative_tolerance)


def difference(
    got: NDArray[Any], expected: NDArray[Any], tolerance: float = 0, relative: float = 0
) -> str | None:
    """Describes the first element that differs. NaN equals NaN; with no tolerance, -0 is not 0."""
    if got.shape != expected.shape:
        return f"got shape {got.shape}; expected {expected.shape}"
    a, b = got.ravel(), expected.ravel()
    same = np.empty(a.size, bool)
    for at in range(0, a.size, _BLOCK):
        part = slice(at, at + _BLOCK)
        same[part] = _agree(a[part], b[part], tolerance, relative)
    if same.all():
        return None
    first = int(same.argmin())
    where = [int(k) for k in np.unravel_index(first, got.shape)]
    count = a.size - np.count_nonzero(same)
    return f"element {where} is {a[first]}; expected {b[first]} ({count} of {a.size} differ)"


def _agree(a: NDArray[Any], b: NDArray[Any], tolerance: float, relative: float) -> Any:
    if a.dtype.kind == "c":
        return _agree(a.real, b.real, tolerance, relative) & _agree(
            a.imag, b.imag, tolerance, relative
        )
    same = a == b
    if a.dtype.kind != "f":
        # Python's integers, because a difference of 64-bit ones overflows, and a float rounds it.
        if (tolerance or relative) and not same.all():
            x, y = a[~same].astype(object), b[~same].astype(object)
            same[~same] = abs(x - y) <= tolerance + relative * abs(y)
        return same
    if tolerance or relative:
        with np.errstate(invalid="ignore"):
            same = np.isclose(a.astype(float), b.astype(float), relative, tolerance)
    else:
        same &= np.signbit(a) == np.signbit(b)
    return same | (np.isnan(a) & np.isnan(b))
