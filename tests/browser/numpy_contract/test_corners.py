"""Corners of NumPy's behaviour that drawn examples would seldom reach."""

from pathlib import Path

import pytest

from .comparing import Operand, agree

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
}


def pytest_generate_tests(metafunc):
    lines = Path(__file__).with_name("corners.txt").read_text().splitlines()
    cases = {f"line{n}": line for n, line in enumerate(lines, 1) if line[:1] not in ("", "#")}
    metafunc.parametrize("line", cases.values(), ids=cases)


@pytest.mark.webgpu
async def test_agrees_with_numpy(line):
    await agree(line, "close", **OPERANDS)
