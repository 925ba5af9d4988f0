"""What the compiler makes of a graph, as the printed program shows it. No device is needed."""

import re

import numpy
import pytest

import pyweb_scatter as ps
import pyweb_scatter.numpy as np
from pyweb_scatter.explanation import placeholder
from pyweb_scatter.runtime import session

PRELUDE = """
def softmax(x):
    weights = np.exp(x - x.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)

def layer_norm(x):
    return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)

def stencil(y):
    return y[1:-1, :-2] + y[1:-1, 2:] + y[2:, 1:-1] + y[:-2, 1:-1]
"""


def arrays():
    names = {name: placeholder((512, 512), numpy.dtype("f4")) for name in "xy"}
    names |= {name: placeholder((100_000,), numpy.dtype("f4")) for name in "vw"}
    names |= {"np": np, "ps": ps, "i": placeholder((100_000,), numpy.dtype("i4"))}
    exec(PRELUDE, names)
    return names


def program_of(source):
    """A line for each step. The variables that `source` leaves are its results."""
    names = arrays()
    return [line for line in ps.explain(exec, source, names).program.splitlines() if line]


def methods_of(source):
    return [re.search(r"(\w[\w ]*)\(", line.split(" = ")[-1])[1] for line in program_of(source)]


@pytest.mark.parametrize(
    "source",
    [
        "r = stencil(x * x + 1)",
        "r = (x + 1).T.reshape(4, -1)[::2] * 2",
        "r = np.roll(x * 2, 1, 0) + np.roll(x * 2, -1, 1)",
        "r = np.pad(x + 1, 1)[2:, 2:] + y",
        "r = np.concatenate([x[:5] * 2, y[5:]]) + 1",
        "r = np.stack([x * k for k in range(10)])",
        "r = np.sqrt(v[i % 100_000] * 2 + w)",
        "r = x + 1, x * y",
        "r = x.sum(), x.max(), (x * x).sum()",
        "r = softmax(x)",
        "r = layer_norm(x)",
        "r = np.sqrt((x * y).sum(1)) + 1",
        "r = np.maximum(x @ y + 1, 0)",
        "r = np.bincount(i, weights=v, length=100) * 2 + 1",
        "y[1:-1, 1:-1] = stencil(x) / 4",
    ],
)
def test_it_is_one_step(source):
    assert len(program_of(source)) == 1


@pytest.mark.parametrize(
    ("source", "method"),
    [
        ("v[v > 0] *= -1", "assign"),
        ("r = v[v > 0].sum()", "reduce"),
        ("m = w > 0; w[m] = np.exp(v[m]) + 1; del m", "assign"),
        ("w[v > 0] = np.exp(v[v > 0])", "assign"),
    ],
)
def test_a_mask_neither_compacts_nor_waits(source, method):
    assert methods_of(source) == [method]


def test_a_shared_subexpression_is_computed_once_and_a_dead_one_never():
    (step,) = program_of("np.sin(v); r = np.exp(v) * 2 + np.exp(v)")
    assert (step.count("exp"), step.count("sin")) == (1, 0)


def test_costly_work_that_several_kernels_need_is_stored():
    steps = program_of("z = np.exp(x.astype(float)); r = z.sum(0), z.max(1); del z")
    assert sum("exp" in step for step in steps) == 1


def test_no_temporary_is_as_large_as_the_broadcast():
    (step,) = program_of("r = ((x[:, None] - y[None]) ** 2).sum(-1)")
    assert step.startswith("v2: float32[512, 512] = reduce(")


def test_an_index_array_is_checked_once_until_it_is_written():
    def checks(source):
        return " ".join(step.partition("#")[2] for step in program_of(source)).count("check")

    assert checks("r = v[i].sum(), w[i].cumsum(), v[i].cumsum()") == 1
    assert checks("r = v[i].cumsum(); i[0] = 1; s = v[i].cumsum()") == 2


@pytest.mark.parametrize(
    "index", ["i % 512", "i.clip(0, 511)", "i & 255", "x.argmin(1)", "np.arange(512)", "[1, -2]"]
)
def test_an_index_whose_range_is_known_is_not_checked(index):
    assert "check" not in " ".join(program_of(f"r = x[np.asarray({index}), 0]"))


@pytest.mark.parametrize(
    ("starts", "is_checked"), [([0, 5], False), ([0, 6], True), ([-1, 0], True)]
)
def test_a_window_is_checked_only_if_it_may_overhang(starts, is_checked):
    cache, update = numpy.zeros((2, 8), "f4"), numpy.zeros((2, 3), "f4")
    plan = ps.explain(lambda: ps.tensor_scatter(cache, update, ps.asarray(starts), axis=1))
    assert ("report_row" in "".join(plan.wgsl)) == is_checked


@pytest.mark.parametrize(("axis", "is_swept"), [(0, True), (1, False)])
def test_a_gather_is_swept_only_along_an_axis_that_outgrows_the_cache(axis, is_swept):
    x, i = (placeholder((4096, 4096), numpy.dtype(code)) for code in ("f4", "i4"))
    plan = ps.explain(lambda: np.take_along_axis(x, i % 4096, axis))
    assert ("in_window" in "".join(plan.wgsl)) == is_swept


def test_clipped_floats_keep_their_range_once_they_are_stored():
    names = arrays() | {"flush": lambda x: session.current().flush(x._value())}
    source = "at = v.clip(0, 510); flush(at); r = w[at.astype('i4') + 1]"
    program = ps.explain(exec, source, names).program
    assert "gather" in program and "check" not in program


def test_operator_and_brackets_share_a_path():
    ours, onnx = (ps.explain(exec, f"r = {s}", arrays()) for s in ("v[i]", "ps.gather(v, i)"))
    assert ours.wgsl == onnx.wgsl


def test_a_step_with_more_inputs_than_bindings_is_split():
    inputs = [placeholder((9,), numpy.dtype("f4")) for _ in range(20)]
    passes = ps.explain(sum, inputs).passes
    assert 1 < len(passes) < 6
    assert max(len(step.buffers) for step in passes) <= 8


def test_add_at_has_a_deterministic_mode():
    usual = ps.explain(exec, "np.add.at(v, i, w)", arrays())
    with ps.deterministic():
        inside = ps.explain(exec, "np.add.at(v, i, w)", arrays())
    asked = "ps.scatter_elements(v, i, w, reduction='add', out=v, deterministic=True)"
    assert inside.strategy == ps.explain(exec, asked, arrays()).strategy
    assert inside.wgsl != usual.wgsl


@pytest.mark.parametrize(
    "step",
    [
        "y[1:-1] = (x[:-2] + x[1:-1] + x[2:]) / t",
        "x[t, 200] -= x[t, :t] @ x[:t, 200]",
        "x[:, t] = y[:, t - 1] * 0.5 + t",
        "v = v * t + w",
        "w = np.bincount(i, v[i] * w, length=100_000).astype('f4')",
    ],
)
def test_a_loop_soon_compiles_nothing(step):
    names = arrays()
    loop = compile(f"for t in steps: {step}", "<loop>", "exec")
    with session.rehearse() as context:
        for steps in range(65, 85), range(85, 105):
            exec(loop, names | {"steps": steps})
            context.flush(finish=True)
        compiled = context.programs.compilations
        exec(loop, names | {"steps": range(105, 125)})
        context.flush(finish=True)
        assert context.programs.compilations == compiled <= 4
