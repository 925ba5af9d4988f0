"""What stays on the GPU: fusion, uniforms, waiting, failures and display."""

import gc
from collections import deque

import numpy
import pytest

import pyweb_scatter as ps
import pyweb_scatter.numpy as np
from pyweb_scatter.explanation import placeholder

from .comparing import assert_same, counting, read_all, where_python_cannot_wait

pytestmark = pytest.mark.webgpu


def upload(*shape, dtype="float32"):
    return np.asarray(numpy.arange(numpy.prod(shape)).reshape(shape).astype(dtype))


async def values(array):
    return (await array.numpy()).tolist()


# Fusion


def test_a_chain_is_one_kernel():
    def chain(x, i):
        return np.sqrt(x[i] * 2 + x[0]).astype(np.int32) % 7

    explanation = ps.explain(chain, upload(100, 4), upload(30, dtype="int32"))
    assert [plan.strategy for plan in explanation.plans] == ["gather"]
    assert "sqrt" in explanation.wgsl


def test_a_chain_runs_inside_the_reduction_or_scatter_that_uses_it():
    def distances(x, centres):
        return ((x[:, None] - centres[None]) ** 2).sum(-1)

    def layer(x, sources, targets):
        out = np.zeros_like(x)
        np.add.at(out, targets, 0.5 * x[sources])
        return out

    # Unfused, each would have a temporary of 1 GiB or more.
    points = placeholder((2048, 256), numpy.dtype("float32"))
    ends = placeholder((2**20,), numpy.dtype("int32"))
    for explanation in ps.explain(distances, points, points), ps.explain(layer, points, ends, ends):
        assert explanation.scratch_bytes < 1 << 26


async def test_a_result_past_the_limit_is_refused_before_any_work():
    column = upload(2**15, 1, dtype="float64")
    with pytest.raises(MemoryError):
        await (column + column.T).numpy()
    assert await values(column[-1] + 1) == [2**15]


async def test_a_later_write_never_changes_an_earlier_result():
    host, x, i = numpy.ones(4, "float32"), upload(4), np.asarray([3, 0])
    results = [x + host, x[i], x.copy(), x[::-1] * 1, x.sum(), np.roll(x, 1), x.astype("int8")]
    host[:], x[1:], i[0] = 7, -1, 1
    ps.scatter(x, [0], [50], out=x)
    assert [await values(result) for result in results] == [
        [1, 2, 3, 4],
        [3, 0],
        [0, 1, 2, 3],
        [3, 2, 1, 0],
        6,
        [3, 0, 1, 2],
        [0, 1, 2, 3],
    ]


def test_work_used_many_times_is_not_redone_many_times():
    def reuse(x):
        costly = np.tanh(np.exp(x))
        return [(costly * k).max() for k in range(20)]

    passes = ps.explain(reuse, upload(5000, dtype="float64")).passes
    assert 1 <= sum("tanh" in step.kernel.wgsl for step in passes) <= 3


async def test_an_expression_that_doubles_stays_small():
    x = upload(4, dtype="uint32")
    for _ in range(200):
        x = x * x + x + 1
    expected = numpy.arange(4, dtype="uint32")
    for _ in range(200):
        expected = expected * expected + expected + 1
    assert await values(x) == expected.tolist()


async def test_a_long_loop_holds_bounded_memory():
    x, one = np.zeros(256, np.int32), np.ones(256, np.int32)

    def steps(count):
        nonlocal x
        for _ in range(count):
            x = x + one
        gc.collect()
        return len(gc.get_objects()), ps.info()["live_bytes"], ps.info()["cached_kernels"]

    early, late = steps(1000), steps(99_000)
    assert (numpy.subtract(late, early) <= (5000, 1 << 16, 2)).all()
    assert await values(x) == [100_000] * 256


@pytest.mark.parametrize(
    "step",
    [
        "x * (t / 7) + t",
        "x[t].copy()",
        "x[t, t]",
        "x[:, t] + 1",
        "x[t : t + 5] * 2",
        "x[:t].sum(0)",
        "x[i + t]",
        "x[t] = t",
        "np.add.at(x[t], i, t)",
        "np.arange(t) + t",
        "np.roll(x, t, 0) + 1",
    ],
)
async def test_a_new_scalar_offset_or_length_compiles_nothing(step):
    names = {"np": np, "x": upload(64, 64), "i": np.asarray([0, 2, 2])}

    async def run(times):
        for t in times:
            scope = names | {"t": t}
            exec(step if " = " in step else f"y = {step}", scope)
            await ps.synchronize()

    await run(range(17, 25))
    with counting("cached_kernels") as compiled:
        await run(range(25, 32))
    assert compiled == [0]


# Waiting

WAITS = [
    "bool(x[1])",
    "int(x[1])",
    "float(x[1])",
    "x[1].item()",
    "x.tolist()",
    "len(x[x > 1])",
    "np.nonzero(x)",
    "np.flatnonzero(x)",
    "np.unique(x)",
    "np.repeat(x, x)",
    "np.bincount(x * x * x - x)",
]


@pytest.mark.parametrize("source", WAITS)
def test_a_wait_is_counted_can_be_forbidden_and_names_the_way_round(source):
    def run():
        return eval(source, {"np": np, "x": np.asarray(numpy.array([0, 2, 2, 3]))})

    with counting("reads") as reads:
        run()
    assert reads == [1]
    with ps.forbid_reads(), pytest.raises(RuntimeError, match="forbid_reads"):
        run()
    with pytest.raises(RuntimeError, match=r"\.numpy\(\)|where|size=|length="):
        where_python_cannot_wait(run)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("np.nonzero(x, size=5, fill_value=-1)[0]", [1, 2, 3, -1, -1]),
        ("np.nonzero(x.reshape(2, 2), size=4)[1]", [1, 0, 1, 0]),
        ("np.flatnonzero(x, size=2)", [1, 2]),
        ("np.unique(x, size=5, fill_value=9)", [0, 2, 3, 9, 9]),
        ("np.unique(x, size=2)", [0, 2]),
        ("np.unique(x, return_counts=True, size=4)[1]", [1, 2, 1, 0]),
        ("np.unique(x, return_inverse=True, size=4)[1]", [0, 1, 1, 2]),
        ("np.repeat(x, x, size=9, fill_value=-1)", [2, 2, 2, 2, 3, 3, 3, -1, -1]),
        ("np.repeat(x, x, size=3)", [2, 2, 2]),
        ("np.bincount(x, minlength=5)", [1, 0, 2, 1, 0]),
        ("x.__setitem__(x == 2, 7) or x", [0, 7, 7, 3]),
        ("x[numpy.array([True, False, False, True])]", [0, 3]),
        ("x[x.argmax()]", 3),
        ("np.histogram(x, 3, (0, 3))[0]", [1, 0, 3]),
        ("np.histogram(x, 3)[0]", [1, 0, 3]),
        ("np.array([x[1], x.sum(), 4])", [2, 7, 4]),
        ("np.full(2, x.max())", [3, 3]),
    ],
)
async def test_these_never_wait(source, expected):
    names = {"np": np, "numpy": numpy, "x": np.asarray([0, 2, 2, 3])}
    result = where_python_cannot_wait(lambda: eval(source, names))
    assert await values(result) == expected


@pytest.mark.parametrize(
    "source",
    [
        "np.where(x[m] > 1, x[m], 0).sum(), np.clip(x[m], 0, y[m]).max(), np.round(x[m]).sum()",
        "x[m].std(), np.ptp(x[m]), np.nanmean(x[m]), np.average(x[m], weights=y[m])",
        "x[x > 9].any(), x[x > 9].all(), x[x > 9].max(initial=1), x[m].sum(where=y[m] > 1)",
        "x[m] @ y[m], np.vdot(x[m], y[m]), np.linalg.norm(x[m]), (p[m] @ p[0]).sum()",
        "p[m].var(0), p[m, 0].sum(), (p[m] - p[m].mean(0, keepdims=True)).max()",
        "np.interp(x[m], [0, 1], [1, 2]).sum(), np.digitize(x[m], [0, 1]).sum()",
        "np.isin(x[m], [1, 2]).sum(), np.polyval([1, 2], x[m]).sum(), np.ones_like(x[m]).sum()",
        "np.histogram(x[m], 3, (0, 3), weights=y[m]), np.histogram2d(x[m], y[m], [[0, 1, 2]] * 2)",
        "np.angle(x[m] * 1j).sum(), (x[m] * 1j).var(), np.round(x[m] + 1j).sum()",
        "np.zeros(np.prod(p.shape)), np.ones(int(np.ceil(np.log2(np.max([3, 9])))))",
        "np.ones(np.argmax([1, 5, 2])), np.ones(int(np.mean([1, 5]) * np.linalg.norm((3, 4))))",
        "np.ones(int(np.percentile([1, 9], 50))), np.average([1, 2], 0, [3, 1], True)",
        "np.split(x, np.cumsum([1, 2])), np.repeat(p, np.array([2, 1]), 1)",
        "np.array(deque([x, y])), np.mean(deque([x, y]), 0), np.ones(int(np.mean(deque([1, 5]))))",
    ],
)
async def test_selections_and_sizes_from_the_host_need_no_wait(source):
    def run(np):
        p = np.arange(-4, 8, dtype="float32").reshape(6, 2) / 2
        arrays = {"p": p, "x": p[:, 0], "y": p[:, 1], "m": p[:, 0] > 0}
        return eval(source, {"np": np, "deque": deque, **arrays})

    with ps.forbid_reads():
        results = run(np)
    assert_same(await read_all(results), run(numpy), "close")


def test_a_list_of_scalars_from_the_host_is_one_upload():
    def table():
        return np.array([(np.cos(t), np.sin(t), t) for t in range(500)]) * 2

    assert len(ps.explain(table).passes) == 1
    assert table()[499].tolist() == [2 * numpy.cos(499), 2 * numpy.sin(499), 998]


def test_real_numpy_follows_the_array():
    y, host = upload(3), numpy.ones(3, "float32")
    assert numpy.allclose(y, y + 1e-9)
    with ps.forbid_reads():
        results = [host + y, y + host, host < y, host @ y, numpy.float32(2) * y, [1, 2, 3] * y]
        results += numpy.exp(y), numpy.sum(y), numpy.reshape(y, (3, 1)), numpy.add(host, y)
        y += host
    assert {type(result) for result in [*results, y]} == {ps.DeviceArray}
    assert {y: 1, y.copy(): 2}[y] == 1


def test_other_names_are_numpys_own():
    for name in ("float32", "pi", "errstate", "newaxis"):
        assert getattr(np, name) is getattr(numpy, name)


# Failures


@pytest.mark.parametrize(
    "source",
    [
        "x[bad] * 0 + 1",
        "x[good.astype('int64') + 2**32]",
        "x[good.astype('uint64') - 1]",
        "(x[bad] * 2).sum()",
        "np.where(bad < 4, x[bad], 0)",
        "x[bad][:1]",
        "x[bad][good[:1]]",
        "x[good[bad]]",
        "x[bad] @ x[good]",
        "np.sort(x[bad])",
        "np.cumsum(x[bad])",
        "np.bincount(good, x[bad], 4)",
        "ps.bincount(bad, length=4)",
        "ps.bincount(good - 1, length=4)",
        "np.concatenate([x, x[bad]])",
    ],
)
async def test_a_bad_index_raises_at_the_next_read(source):
    names = {"np": np, "x": upload(4), "bad": np.asarray([0, 9]), "good": np.asarray([0, 1])}
    result = eval(source, {"ps": ps, **names})
    with pytest.raises(IndexError):
        await result.numpy()
    assert await values(names["x"]) == [0, 1, 2, 3]
    await ps.synchronize()


@pytest.mark.parametrize(
    "statement",
    [
        "x[bad] = 7",
        "x[bad] += 7",
        "x[:2] = x[bad]",
        "x[good] = x[bad] + 1",
        "x[::2] += x[bad]",
        "x[...] = x[bad].sum()",
        "x[x > 0] = x[bad].max()",
        "np.add.at(x, bad, 7)",
        "np.maximum.at(x, good, x[bad] + 7)",
        "np.put_along_axis(x, bad, 7, 0)",
    ],
)
async def test_a_failed_assignment_leaves_its_array(statement):
    x = upload(4)
    exec(statement, {"np": np, "x": x, "bad": np.asarray([0, 9]), "good": np.asarray([0, 1])})
    with pytest.raises(IndexError, match="9"):
        await x.numpy()
    assert await values(x) == [0, 1, 2, 3]


# Display


@pytest.mark.parametrize("shape", [(), (5,), (0, 3), (2000,), (40, 50), (3, 400, 2)])
def test_print_shows_what_numpy_would(shape):
    x = upload(*shape) if shape else np.asarray(1.5)
    assert str(x) == str(numpy.asarray(x))


def test_print_reads_only_what_it_shows():
    assert str(np.broadcast_to(upload(2**15), (2**15, 2**15))).count("...") == 7


def test_an_arrays_repr_reads_nothing_and_print_works_where_python_cannot_wait():
    x = upload(3)
    with counting("reads") as reads:
        assert "float32" in repr(x)
        assert where_python_cannot_wait(lambda: str(x)) == repr(x)
        assert "shape=()" in where_python_cannot_wait(lambda: repr(x[0]))
    assert reads == [0]


def test_a_notebook_shows_the_values():
    assert "[0. 1. 2.]" in upload(3)._repr_html_()
    assert "await array.numpy()" in where_python_cannot_wait(upload(3)._repr_html_)


def test_a_format_applies_to_a_single_value():
    assert f"{upload(4).mean():.2f}" == "1.50"


async def test_print_leaves_a_failure_for_the_next_read():
    x = upload(4)
    x[np.asarray([9])] = 1
    assert "raises IndexError" in str(x)
    assert "raises IndexError" in repr(x[0])
    with pytest.raises(IndexError):
        await x.numpy()


async def test_explain_runs_nothing_and_refuses_a_wait():
    def bump(x):
        x[1:] += 1

    x = upload(3)
    assert ps.explain(bump, x).passes
    assert await values(x) == [0, 1, 2]
    with pytest.raises(Exception, match=r"wait|read"):
        ps.explain(lambda x: x[x > 0][::2], x)
