"""What the released manual offers. A change to it needs an upgrade step in CHANGELOG.md.

The formats that users stored are tested in ../test_fixture_files.py and test_site_playground.py.
"""

import copy
import inspect
from operator import attrgetter

import numpy as np
import pytest

import pyweb_scatter as ps
from pyweb_scatter import tuning

# fmt: off
# ruff: noqa: E501
SIGNATURES = {
    "Edges": lambda sources, targets, weights=None, shape=None, *, out_of_bounds="raise": 0,
    "asarray": lambda x, dtype=None: 0,
    "bincount": lambda ids, weights=None, *, length, deterministic=False, out=None, out_of_bounds="raise": 0,
    "explain": lambda op, /, *args, **kwargs: 0,
    "from_gpu_buffer": lambda buffer, shape, dtype: 0,
    "full": lambda shape, value, dtype=None: 0,
    "gather": lambda data, indices, *, axis=0, out=None, out_of_bounds="raise": 0,
    "gather_elements": lambda data, indices, *, axis=0, out=None, out_of_bounds="raise": 0,
    "gather_nd": lambda data, indices, *, batch_dims=0, out=None, out_of_bounds="raise": 0,
    "gpu_device": lambda: 0,
    "info": lambda: 0,
    "init": lambda *, device=None: 0,
    "run_op": lambda op, inputs, attrs=None, **options: 0,
    "scatter": lambda data, indices, updates, *, axis=0, out=None, out_of_bounds="raise": 0,
    "scatter_elements": lambda data, indices, updates, *, axis=0, reduction="none", out=None, out_of_bounds="raise", deterministic=False, unique_indices=False: 0,
    "scatter_nd": lambda data, indices, updates, *, reduction="none", out=None, out_of_bounds="raise", deterministic=False, unique_indices=False: 0,
    "segment_reduce": lambda values, segment_ids, num_segments, *, reduction="add", deterministic=False, out=None, out_of_bounds="raise": 0,
    "synchronize": lambda: 0,
    "tensor_scatter": lambda past_cache, update, write_indices=None, *, axis=-2, mode="linear", out=None, out_of_bounds="raise": 0,
    "zeros": lambda shape, dtype=np.float64: 0,
    "Edges.reduce": lambda self, x, reduction="add", initial=None, *, out=None: 0,
    "reference.scatter_nd": lambda data, indices, updates, *, reduction="none", out_of_bounds="raise", deterministic=False, unique_indices=False: 0,
    "reference.scatter_elements": lambda data, indices, updates, *, axis=0, reduction="none", out_of_bounds="raise", deterministic=False, unique_indices=False: 0,
    "reference.scatter": lambda data, indices, updates, *, axis=0, out_of_bounds="raise": 0,
    "reference.tensor_scatter": lambda past_cache, update, write_indices=None, *, axis=-2, mode="linear", out_of_bounds="raise": 0,
    "reference.gather_nd": lambda data, indices, *, batch_dims=0, out_of_bounds="raise": 0,
    "reference.gather_elements": lambda data, indices, *, axis=0, out_of_bounds="raise": 0,
    "reference.gather": lambda data, indices, *, axis=0, out_of_bounds="raise": 0,
    "reference.segment_reduce": lambda values, segment_ids, num_segments, *, reduction="add", deterministic=False, out_of_bounds="raise": 0,
    "reference.bincount": lambda ids, weights=None, *, length, deterministic=False, out_of_bounds="raise": 0,
    "reference.run_op": lambda op, inputs, attrs=None, **options: 0,
}
# fmt: on


@pytest.mark.parametrize("name", SIGNATURES)
def test_every_argument_keeps_its_name_place_and_default(name):
    then, now = (
        list(inspect.signature(f).parameters.values())
        for f in (SIGNATURES[name], attrgetter(name)(ps))
    )
    by_name = {parameter.name: parameter for parameter in now}
    for place, old in enumerate(then):
        new = by_name.pop(old.name)
        assert (new.kind, new.default) == (old.kind, old.default)
        assert old.kind >= old.KEYWORD_ONLY or now[place] is new
    assert all(added.default is not added.empty for added in by_name.values())


def test_the_classes():
    assert issubclass(ps.WebGPUError, RuntimeError)
    assert issubclass(ps.DeviceLostError, ps.WebGPUError)
    assert issubclass(ps.WebGPUUnavailableError, ps.WebGPUError)
    assert {name for name in SIGNATURES if "." not in name} <= set(ps.__all__)
    assert {"DeviceArray", "Explanation", "reference"} <= set(ps.__all__)


@pytest.mark.parametrize(
    "line",
    [
        "check a.json b.json --op ai.onnx.GatherND -k text --junit report.xml",
        "run --timeout 5 script.py --its own",
        "bench --preset tiny -k add --no-peers --json report.json",
        "bench --preset quick",
        "bench --preset full",
        "serve --port 0",
        "site folder",
        "doctor",
        "kernels",
    ],
)
def test_the_commands(line):
    from pyweb_scatter.host.cli import parser

    assert callable(parser().parse_args(line.split()).action)


def test_the_settings(monkeypatch, tmp_path):
    from pyweb_scatter.host import assets, settings

    monkeypatch.setenv("PYWEB_SCATTER_CACHE", str(tmp_path))
    monkeypatch.setenv("PYWEB_SCATTER_BROWSER", "my-chrome")
    assert (assets.cache(), settings.browser()) == (tmp_path.resolve(), "my-chrome")
    for adapter in ("auto", "software", "hardware"):
        monkeypatch.setenv("PYWEB_SCATTER_ADAPTER", adapter)
        assert settings.adapter() == adapter


def test_the_page_addresses(site_folder):
    for address in ("index.html", "benchmark.html", "notebook/lab/index.html"):
        assert "<html" in (site_folder / address).read_text("utf-8")


def test_explain_and_the_strategies():
    call = "scatter_elements", np.zeros(8, np.float32), np.zeros(1000, int), 1
    explanation = ps.explain(*call, reduction="add")
    assert isinstance(explanation, ps.Explanation)
    assert explanation.strategy == "workgroup"
    assert explanation.scratch_bytes > 0
    assert "@compute" in explanation.wgsl
    for strategy in ("direct", "workgroup", "atomic", "sorted"):
        with tuning.override(strategy=strategy):
            assert ps.explain(*call, reduction="add").strategy == strategy
    with tuning.override(strategy="last_wins"):
        assert ps.explain(*call).strategy == "last_wins"
    with tuning.override(strategy="sorted"):
        assert ps.explain(*call, reduction="add").passes[0].kernel.name == "sort/entries"
    for op in ("gather", "Gather", "ai.onnx.Gather", ps.gather):
        assert ps.explain(op, [1, 2], [0]).strategy == "gather"


EXAMPLES = [
    ("scatter_nd", ([0, 0, 0], [[2], [0], [2]], [1, 2, 3]), {"reduction": "add"}, [2, 0, 4]),
    ("scatter_nd", ([1, 2], [[-1], [5]], 9), {"out_of_bounds": "ignore"}, [1, 9]),
    ("scatter_nd", ([1, 2], [], [3, 4]), {}, [3, 4]),
    ("scatter_elements", ([[1, 2, 3]], [[2, 2]], [[9, 5]]), {"axis": 1, "reduction": "max"}, [[1, 2, 9]]),
    ("scatter_elements", ([1], [0, 0], [2.0, 4.0]), {"reduction": "mean"}, [2]),
    ("scatter", ([1, 2, 3], [0, 0], [8, 9]), {}, [9, 2, 3]),
    ("tensor_scatter", ([[1, 2, 3]], [[8, 9]], [2]), {"axis": 1, "mode": "circular"}, [[9, 2, 8]]),
    ("tensor_scatter", ([[1, 2, 3]], [[8, 9]], [-2]), {"axis": 1}, [[1, 8, 9]]),
    ("gather_nd", ([[1, 2], [3, 4]], [[1], [0]]), {"batch_dims": 1}, [2, 3]),
    ("gather_elements", ([[1, 2], [3, 4]], [[0, 0], [1, 0]]), {"axis": 1}, [[1, 1], [4, 3]]),
    ("gather", ([[1, 2], [3, 4]], [1, -2, 7]), {"out_of_bounds": "ignore"}, [[3, 4], [1, 2], [0, 0]]),
    ("segment_reduce", ([5, 1, 3], [2, 0, 2], 3), {"reduction": "min"}, [1, 0, 3]),
    ("bincount", ([0, 2, 2],), {"length": 4}, [1, 0, 2, 0]),
    ("run_op", ("ai.onnx.Gather", {"data": [5, 6], "indices": [1]}, {"axis": 0}), {}, [6]),
]  # fmt: skip


@pytest.mark.webgpu
async def test_the_operators():
    for name, args, options, expected in EXAMPLES:
        assert (await getattr(ps, name)(*args, **options).numpy()).tolist() == expected, name
        assert getattr(ps.reference, name)(*args, **options).tolist() == expected, name
    edges = ps.Edges([0, 1, 1], [1, 1, 0], [1, 10, 100], shape=(3, 2))
    assert (len(edges), edges.shape) == (3, (3, 2))
    assert (await edges.reduce([2.0, 3.0], initial=0.5).numpy()).tolist() == [300.5, 32.5, 0.5]
    edges.release()


@pytest.mark.webgpu
async def test_arrays_in_place_and_errors():
    await ps.init()
    table = ps.asarray(np.arange(6, dtype=np.float32).reshape(3, 2))
    flat, before = table.reshape(-1), copy.deepcopy(table)
    rows = ps.gather(table, [2, 2, 0])
    assert ps.scatter_nd(table, [[1], [1], [1]], rows, reduction="add", out=table) is table
    assert (await flat.numpy()).tolist() == [0, 1, 10, 14, 4, 5]
    assert np.asarray(before).tolist() == [[0, 1], [2, 3], [4, 5]]
    assert (table.shape, table.ndim, table.size, table.nbytes, len(table)) == ((3, 2), 2, 6, 24, 3)
    assert repr(table) == "DeviceArray(shape=(3, 2), dtype=float32)"
    assert {table: 1, before: 2}[table] == 1
    with pytest.raises(ValueError, match="out shares its memory"):
        ps.gather(table, [0, 1, 2], out=table)
    table.release()
    with pytest.raises(ValueError, match="released"):
        table.copy()

    counts = ps.zeros(2, np.int32)
    ps.scatter_nd(counts, ps.asarray([[0], [5]]), 1, reduction="add", out=counts)
    with pytest.raises(IndexError, match="index 5 is out of bounds for axis 0 with size 2"):
        await counts.numpy()
    assert (await counts.numpy()).tolist() == [0, 0]
    await ps.synchronize()


@pytest.mark.webgpu
async def test_real_numpy_takes_arrays():
    y, host = ps.full((2, 2), 1.5), np.ones((2, 2))
    for result in (np.exp(y), np.sum(y, axis=0), np.reshape(y, 4), np.concatenate([y, host])):
        assert type(np.asarray(result)) is np.ndarray
    assert np.allclose(y, 1.5)
    alias = host
    host += y
    assert alias.tolist() == [[2.5, 2.5], [2.5, 2.5]]


@pytest.mark.webgpu
async def test_the_device_and_its_buffers():
    keys = (
        "adapter is_software features limits max_array_bytes live_bytes live_buffers pooled_bytes "
        "pooled_buffers pool_cap_bytes staging_bytes cached_plans cached_kernels"
    )
    assert set(keys.split()) <= ps.info().keys()
    await ps.init(device=ps.gpu_device())
    owner = ps.asarray(np.arange(4, dtype=np.int32))
    wrapped = ps.from_gpu_buffer(owner.gpu_buffer, (2, 2), np.int32)
    assert (await wrapped.numpy()).tolist() == [[0, 1], [2, 3]]
