"""Corners of NumPy's behaviour that drawn examples would seldom reach."""

from math import inf, nan
from pathlib import Path

import pytest

import pyweb_scatter as ps

from .comparing import Literal, Operand, agree

OPERANDS = {
    "m": Operand("float32", (3, 4), values="tame"),
    "t": Operand("int32", (2, 3, 4), values="tame"),
    "v": Operand("float64", (4,), values="tame", seed=1),
    "i": Operand("int32", (4,), values=range(3)),
    "u": Operand("uint8", (4,)),
    "b": Operand("bool", (4,), seed=2),
    "z": Operand("complex64", (4,)),
    "s": Operand("int32", (), values=range(2, 3)),
    "e": Operand("float32", (0, 3)),
    "h": Operand("float32", (4,), "host", "tame"),
    "n": Literal([nan, 1.5, -inf, nan, inf], "float32"),
}


def pytest_generate_tests(metafunc):
    """Only the desktop has the files, so they are not read on import."""
    if "line" not in metafunc.fixturenames:
        return
    cases = {
        f"{name}{n}": line
        for name in ("corners", "functions", "idioms")
        for n, line in enumerate(Path(__file__).with_name(f"{name}.txt").read_text().split("\n"), 1)
        if line[:1] not in ("", "#")
    }
    metafunc.parametrize("line", cases.values(), ids=cases)


@pytest.mark.webgpu
async def test_agrees_with_numpy(line):
    await agree(line, "close", **OPERANDS)


@pytest.mark.webgpu
@pytest.mark.parametrize(
    "source",
    [
        "x.sum(); x.argmax(); x.cumsum(); x[3:].reshape(-1, 8).max(0); np.flatnonzero(u > 250)",
        "x[1:] = x[:-1]; u[::-1] += u; u[x > 500] = 3; np.concatenate([u[1:], u]); np.roll(u, 5)",
        "x[x]; x[x[::-1]] = np.arange(len(x)); np.add.at(x, u, 1); np.bincount(u, x, 256)",
        "np.argsort(x[::4], stable=True); np.unique(x[::4], True, True, True); u.repeat(u > 99)",
    ],
    ids=["reductions", "moves", "scatters", "order"],
)
async def test_long_arrays(source):
    """On a GPU, they need more workgroups than one dimension of a dispatch has."""
    shape = (2**17 + 3,) if ps.info()["is_software"] else (2**24 + 3,)
    await agree(
        source,
        x=Operand("int32", shape, values=range(10**5)),
        u=Operand("uint8", shape, values=range(256)),
    )
