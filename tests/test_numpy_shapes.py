"""Shapes and dtypes need no GPU, so the desktop checks them, on the oldest NumPy too."""

import numpy
import pytest

import pyweb_scatter as ps
import pyweb_scatter.numpy as gpu

CALLS = """
    np.floor(x) * 2.5 + np.sqrt(i[0])
    x // 3, x % 5, x ** 2, x ** 3, -x, x >= 300, np.maximum(x, 1), x.clip(1, 5), np.where(x, x, 0)
    x[i], x[:, i], x[None, ::-1, 2], x[i, i], x.T.reshape(-1), x.take(i), x[numpy.eye(3, 4) > 0]
    x.sum(0), x.prod(), x.mean(1, keepdims=True), x.std(), x.argmax(1), x.cumsum(), x.any(0)
    x @ x.T, np.dot(x, x[0]), np.count_nonzero(x, 1)
    np.sort(x, 0), np.argsort(x), np.searchsorted(x[0], x), np.take_along_axis(x, i[None], 1)
    np.concatenate([x, x]), np.stack([i, i], -1), np.roll(x, 1, 0), np.repeat(x, [1, 0, 2], 0)
    np.zeros_like(x), np.full(2, 7), np.arange(1, 9, 2), np.arange(0.5, 3), np.expand_dims(x, 1)
    np.bincount(i, minlength=3), np.bincount(i, x[0, :2], 3)
    *np.histogram(x, 4), *np.histogram2d(x[0], x[1], 3, [(0, 9), (0, 9)])
"""


@pytest.mark.parametrize("dtype", ["int16", "uint64", "float16", "float64"])
@pytest.mark.parametrize("source", [line.strip() for line in CALLS.strip().splitlines()])
def test_results_have_numpys_shape_and_dtype(source, dtype):
    def results(np):
        x, i = np.asarray(numpy.arange(12).reshape(3, 4), dtype), np.asarray([2, 0])
        return eval(f"({source},)", {"np": np, "numpy": numpy, "x": x, "i": i})

    planned = []
    ps.explain(lambda: planned.extend(results(gpu)))
    for got, expected in zip(planned, results(numpy), strict=True):
        assert isinstance(got, ps.DeviceArray)
        assert (got.shape, got.dtype) == (numpy.shape(expected), numpy.result_type(expected))
