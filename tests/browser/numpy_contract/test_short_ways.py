"""The commonest keys and scalars skip the general path, and must come to the same."""

import pytest

from .comparing import Literal, Operand, agree

KEYS = """
    i, j;  i, j, k;  :, i;  :, i, j;  i, :;  :, :, k;  i, :, k;  i[:, None], j;  :, i[:, None], j
    i, short;  i, bad;  :, bad;  bad[:1], i[:0];  i, j, k, k;  i, :, :, :;  ::1, i;  i, 1;  k[0], j
"""


@pytest.mark.parametrize("statement", ["a[{}]", "a[{}] = 7", "np.add.at(a, np.s_[{}], 2)"])
def test_index_arrays_between_colons(webgpu, statement):
    keys = ";".join(KEYS.strip().splitlines()).split(";")
    webgpu.call(
        agree,
        "\n".join(statement.format(key.strip()) for key in keys),
        a=Operand("int32", (3, 4, 5), "transposed"),
        i=Literal([2, -3, 2], "int32"),
        j=Literal([3, 0, 3], "uint8"),
        k=Literal([-1, 1, 2], "int64"),
        short=Literal([0, 1], "int32"),
        bad=Literal([9, 0, 0], "int32"),
    )


@pytest.mark.parametrize("dtype", ["uint8", "int32", "uint64", "float32"])
def test_a_numpy_scalar_keeps_its_dtype(webgpu, dtype):
    scalars = "bool(1) int32(-3) int64(2**40+1) float32(0.1) float64(-0.0) float64('nan')"
    steps = (f"s = numpy.{s}; x * s, s - x, x < s, np.maximum(s, x)" for s in scalars.split())
    webgpu.call(agree, "\n".join(steps), "value", x=Operand(dtype, (9,), values="tame"))
