"""Bad calls. They are refused before a device is needed, so `explain` provokes them anywhere."""

import re

import numpy as np
import pytest

import pyweb_scatter as ps

D = np.zeros((3, 4), np.float32)
ROW = np.zeros((1, 4), np.float32)

BAD = [
    (ValueError, "indices has shape (); expected rank 1", "scatter_nd", (D, 0, 1), {}),
    (ValueError, "expected a last dimension of at most 2", "gather_nd", (D, [[0, 0, 0]]), {}),
    (ValueError, "updates has shape (4,); expected (1, 4)", "scatter_nd", (D, [[0]], D[0]), {}),
    (ValueError, "batch_dims is 2; expected 0 to 1", "gather_nd", (D, [[0]]), {"batch_dims": 2}),
    (ValueError, "expected it to start with (3,)", "gather_nd", (D, [[0]]), {"batch_dims": 1}),
    (ValueError, "axis is -3; expected -2 to 1", "gather", (D, [0]), {"axis": -3}),
    (ValueError, "data has shape (); expected rank 1", "gather", (1.0, [0]), {}),
    (ValueError, "expected the rank of data", "gather_elements", (D, [0]), {}),
    (ValueError, "no larger a dimension", "scatter", (D, [[0] * 5], 1), {}),
    (
        ValueError,
        "reduction is 'sum'; expected one",
        "scatter_nd",
        (D, [0], 1),
        {"reduction": "sum"},
    ),
    (ValueError, "out_of_bounds is 'clip'", "gather", (D, [0]), {"out_of_bounds": "clip"}),
    (ValueError, "the batch axis", "tensor_scatter", (D, D), {}),
    (ValueError, "mode is 'ring'", "tensor_scatter", (D, D), {"axis": 1, "mode": "ring"}),
    (ValueError, "update has shape (1, 4)", "tensor_scatter", (D, ROW), {"axis": 1}),
    (ValueError, "write_indices has shape (1,)", "tensor_scatter", (D, D, [0]), {"axis": 1}),
    (ValueError, "indices does not convert", "gather", (D, [[0], [0, 1]]), {}),
    (TypeError, "axis is 1.0; expected an integer", "gather", (D, [0]), {"axis": 1.0}),
    (TypeError, "indices has dtype float64; expected an integer", "gather", (D, [0.0]), {}),
    (TypeError, "indices has dtype bool", "gather", (D, [True]), {}),
    (TypeError, "data has dtype <U1; expected one of bool", "gather", (["a"], [0]), {}),
    (TypeError, "updates has dtype float32", "scatter_nd", (D.astype(int), [[0]], ROW), {}),
    (TypeError, "'max' got dtype complex64", "scatter_nd", (D * 1j, [0], 1), {"reduction": "max"}),
    (TypeError, "'mean' got dtype bool", "scatter_nd", (D > 0, [0], 1), {"reduction": "mean"}),
    (OverflowError, "updates does not convert", "scatter", (np.zeros(1, np.int8), [0], 300), {}),
    (IndexError, "index 3 is out of bounds for axis 0 with size 3", "gather", (D, [3]), {}),
    (IndexError, "index -5 is out of bounds for axis 1 with size 4", "gather_nd", (D, [0, -5]), {}),
    (IndexError, "index 4294967297 is", "gather", (D, np.array([2**32 + 1])), {}),
    (IndexError, f"index {2**64 - 1} is", "gather", (D, np.array([2**64 - 1], np.uint64)), {}),
    (IndexError, f"index {2**70} is", "gather", (D, [0, 2**70]), {}),
    (IndexError, "axis 0 with size 0", "gather", (D[:0], [0]), {}),
    (IndexError, "index 4 is", "tensor_scatter", (D, D[:, :2], [0, 3, 0]), {"axis": 1}),
    (IndexError, "index 2 is", "bincount", ([2],), {"length": 2}),
]


@pytest.mark.parametrize(("error", "text", "function", "args", "options"), BAD)
def test_the_gpu_and_the_reference_refuse_alike(error, text, function, args, options):
    with pytest.raises(error, match=re.escape(text)):
        ps.explain(function, *args, **options)
    with pytest.raises(error, match=re.escape(text)):
        getattr(ps.reference, function)(*args, **options)


EDGES = [0, 1], [1, 0]


@pytest.mark.parametrize(
    ("error", "text", "call"),
    [
        (TypeError, "out is a ndarray", lambda: ps.gather(D, [0], out=ROW)),
        (ValueError, "out has shape (3, 4)", lambda: ps.gather(D, [0], out=ps.asarray(D))),
        (TypeError, "out has dtype float64", lambda: ps.gather(D, [0], out=ps.zeros((1, 4)))),
        (ValueError, "segment_ids has shape (2,)", lambda: ps.segment_reduce(D, [0, 0], 1)),
        (ValueError, "num_segments is -1", lambda: ps.segment_reduce([1], [0], -1)),
        (ValueError, "weights has shape (2,)", lambda: ps.bincount([0], [1, 2], length=1)),
        (ValueError, "shape is None", lambda: ps.Edges(*EDGES)),
        (ValueError, "weights has shape (1,)", lambda: ps.Edges(*EDGES, [1], (2, 2))),
        (IndexError, "index 1 is out of bounds for axis 1", lambda: ps.Edges(*EDGES, shape=(2, 1))),
        (ValueError, "x has shape (3, 4)", lambda: ps.Edges(*EDGES, shape=(2, 2)).reduce(D)),
        (IndexError, "index -1 is out", lambda: ps.Edges([0], [-1], shape=(2, 2))),
        (IndexError, "index -1 is out", lambda: ps.bincount([-1], length=2)),
        (ValueError, "could not broadcast", lambda: ps.full(3, [1, 2])),
        (ValueError, "shape is (-1,)", lambda: ps.zeros(-1)),
        (ValueError, "attrs has ['axes']", lambda: ps.run_op("Gather", INPUTS, {"axes": 0})),
        (ValueError, "inputs has ['data', 'indices']", lambda: ps.run_op("ScatterND", INPUTS)),
    ],
)
def test_other_bad_calls(error, text, call):
    with pytest.raises(error, match=re.escape(text)):
        ps.explain(call)


INPUTS = {"data": D, "indices": [0]}


def test_too_large_is_refused_before_any_copy():
    vast = np.broadcast_to(np.float32(0), (2**40,))
    with pytest.raises(MemoryError, match=f"needs {2**42} bytes, and the limit .* is {128 << 20}"):
        ps.explain("scatter", vast, [0], 1)
    with pytest.raises(MemoryError, match="elements"):
        ps.explain("gather", np.empty((2**40, 0)), [0])


def test_desktop_python_says_where_the_gpu_is():
    with pytest.raises(ps.WebGPUUnavailableError, match="pyweb-scatter run"):
        ps.gather([1], [0])
