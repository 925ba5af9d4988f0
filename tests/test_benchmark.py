"""The parts of the benchmark that need no GPU."""

import asyncio
import json
import sys
import time
import types
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pyweb_scatter.benchmark import baseline, npbench, reports, samples, targets, timing
from pyweb_scatter.benchmark.captions import caption
from pyweb_scatter.benchmark.workloads import GROUPS, WORKLOADS, Settings, fingerprint
from pyweb_scatter.host import cupy_bench, desktop_bench
from pyweb_scatter.host.turns import Turns

TINY = Settings("tiny")


@pytest.mark.parametrize("workload", TINY.select([]), ids=lambda workload: workload.name)
def test_numpy_passes_the_check_and_a_wrong_result_does_not(workload):
    inputs = workload.make()
    assert fingerprint(inputs) == fingerprint(workload.make())
    check = baseline.checker(workload, inputs)
    for version in baseline.numpy_versions(workload, inputs):
        result = version()
        # NumPy rounds float16 at every step, which the contract does not allow.
        assert not check(result) or result.dtype == np.float16
    result = np.asarray(result) if np.isscalar(result) else result
    baseline.outputs(result)[-1].flat[-1] += 1000 if workload.op == "Operation" else 1
    assert check(result)


def test_timing_is_per_call_and_leaves_out_the_warm_up(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(timing, "perf_counter", lambda: clock[0])

    async def run(count):
        clock[0] += count * 0.002 + (0.3 if not clock[0] else 0)

    assert asyncio.run(timing.per_call_ms(run, 0.15)) == pytest.approx(2)


def test_single_runs_are_prepared_off_the_clock(monkeypatch):
    clock, steps = [0.0], []
    monkeypatch.setattr(timing, "perf_counter", lambda: clock[0])

    async def before():
        steps.append("before")
        clock[0] += 1

    async def run(count):
        steps.append(count)
        clock[0] += 0.04

    assert asyncio.run(timing.per_run_ms(run, 0.15, before)) == pytest.approx(40)
    assert steps == ["before", 1] * 5


def test_a_pattern_is_a_group_or_part_of_a_name_in_any_case():
    def names(*patterns):
        return [workload.name for workload in TINY.select(patterns)]

    assert len(names("Programs")) == 10
    assert len(names("ordinary", "LARGE", "add_points")) == 17 + 4
    assert names("put_rows_unique", "large")[:2] == ["put_rows_unique", "gather_embed"]
    assert names("PageRank") == ["program_pagerank", "pagerank", "program_pagerank/x10"]
    assert names("K-Means") == ["program_kmeans", "program_kmeans/x10"]


def test_each_workload_and_group_has_a_caption_of_its_own():
    captions = [caption(name) for name in (*GROUPS, *WORKLOADS)]
    assert len({each["title"] for each in captions}) == len(captions)
    assert all(each["about"].endswith(".") for each in captions)


def row(name, **results):
    results = {who: {"status": "ok"} | result for who, result in results.items()}
    return {"name": name, "new_page": True, "results": results}


def test_a_wrong_peer_counts_and_is_named_but_our_wrong_result_wins_nothing():
    wrong, slow = {"resident_ms": 2, "status": "wrong"}, {"round_trip_ms": 6}
    rows = [
        row("a", ours={"resident_ms": 1}, tfjs={"resident_ms": 6}),
        row("b", ours={"resident_ms": 3}, tfjs=wrong, numpy=slow),
        row("c", ours=wrong, numpy=slow),
    ]
    report = {"planned": ["a", "b", "c"], "workloads": rows[::-1]}
    reports.tally(report)
    assert report["workloads"] == rows
    assert report["summary"]["resident_ms"] == {
        "numpy": {"wins": 1, "of": 1, "speed_up": pytest.approx(2), "wrong": 0},
        "peers": {"wins": 1, "of": 2, "speed_up": pytest.approx(2), "wrong": 1},
    }
    assert list(targets.judge(report)) == [
        ("time / fastest peer's (worst: b, where tfjs is wrong)", 1.5, "<= 1.1", False)
    ]


def test_the_programs_are_judged_together_and_each():
    ours = {"round_trip_ms": 10, "resident_ms": 2, "first_ms": 500}
    rivals = {"numpy": {"round_trip_ms": 2000}, "torch": {"resident_ms": 4}}
    rows = [row(workload.name, ours=ours, **rivals) for workload in GROUPS["programs"]]
    rows[1]["results"]["numpy"]["round_trip_ms"] = 100
    verdicts = list(targets.judge({"workloads": rows}))
    assert [v.value for v in verdicts] == pytest.approx([200 / 20**0.1, 10, 0.5, 0.5, 500, 9])
    assert [v.met for v in verdicts] == [True, False, True, True, False, True]
    assert "program_groupby" in verdicts[1].what
    assert not list(targets.judge({"workloads": rows[1:]}))
    rows[0]["new_page"] = False
    assert len(list(targets.judge({"workloads": rows}))) == 5


def test_each_program_gets_a_page_to_itself():
    planned = ["program_kmeans", "program_zoom", "gather_embed", "add_scalar"]
    parts = reports.parts(WORKLOADS[name] for name in planned)
    assert list(parts) == [planned[:1], planned[1:2], planned[2:]]


def sample(array):
    return json.loads(json.dumps([samples.describe(array, samples.pick(np, array))]))


def test_samples_differ_by_value_shape_or_type():
    right = np.append(np.arange(99.0), np.nan)
    assert not samples.difference(sample(right * (1 + 1e-12)), sample(right))
    wrong = right * (1 + 1e-6)
    assert not samples.difference(sample(wrong), sample(right), tolerance=1e-3)
    for other in (wrong, np.nan_to_num(right), right.reshape(10, 10), right.astype("f4")):
        assert samples.difference(sample(other), sample(right))
    assert samples.difference(sample(right + 1j), sample(right + 0j))
    assert not samples.difference(sample(np.arange(9, dtype="i4")), sample(np.arange(9)))


def test_a_program_in_npbench_s_format_gives_its_result_and_what_it_changes(tmp_path):
    description = {
        "func_name": "double",
        "parameters": {"S": {"N": 3}},
        "init": {"func_name": "make", "input_args": ["N"], "output_args": ["table"]},
        "input_args": ["table"],
        "output_args": ["table"],
    }
    files = {
        "twice.json": json.dumps({"benchmark": description}),
        "twice.py": "def make(n): return np.fromfunction(lambda i, j: i, (n, n))",
        "twice_numpy.py": "def double(x): x *= 2; return np.sum(x)",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(
            text if name.endswith("json") else f"import numpy as np\n{text}"
        )
    settings = Settings("full", npbench=npbench.read(tmp_path))
    assert [each.name for each in settings.select(["npbench_loops"])] == ["npbench_twice"]
    desktop_bench.prepare("npbench_twice", settings, [])
    total, table = desktop_bench.check()["samples"]
    assert set(total["real"]) == {18}
    assert (table["shape"], set(table["real"])) == ([3, 3], {0, 2, 4})


class OnDevice(np.ndarray):
    def get(self):
        return np.asarray(self)


@pytest.fixture
def cupy(monkeypatch):
    """NumPy, with what the benchmark uses of CuPy's own."""

    def on_device(x):
        return tuple(map(on_device, x)) if isinstance(x, tuple) else np.array(x).view(OnDevice)

    module, nothing = types.ModuleType("cupy"), lambda: None
    vars(module).update(
        __getattr__=lambda name: getattr(np, name),
        asarray=on_device,
        is_available=lambda: True,
        cuda=types.SimpleNamespace(Device=lambda: types.SimpleNamespace(synchronize=nothing)),
        get_default_memory_pool=lambda: types.SimpleNamespace(free_all_blocks=nothing),
    )
    read = cupy_bench.Trial._read

    def read_from_device(trial):
        trial._last = on_device(trial._last)
        return read(trial)

    monkeypatch.setattr(cupy_bench.Trial, "_read", read_from_device)
    monkeypatch.setitem(sys.modules, "cupy", module)
    yield
    desktop_bench._version.cache_clear()


@pytest.mark.parametrize("name", ["program_groupby", "sum_f64", "program_groupby/x10"])
def test_cupy_is_timed_and_checked(cupy, name):
    desktop_bench.prepare(name, TINY, ["cupy"])
    desktop_bench.measure(0)
    theirs = json.loads(json.dumps(desktop_bench.check()))
    assert theirs["results"]["cupy"]["status"] == "ok"
    assert theirs["results"]["cupy"]["resident_ms"] > 0
    assert ("samples" in theirs) == name.endswith("x10")


def test_the_lowest_rank_is_timed_first():
    turns, order = Turns(), []

    def timed(rank):
        with turns.to_time(rank):
            order.append(rank)

    with ThreadPoolExecutor(3) as threads, turns.to_get_ready():
        threads.map(timed, [2, 0, 1])
        while len(turns._waiting) < 3:
            time.sleep(0.001)
    assert order == [0, 1, 2]


def test_nothing_gets_ready_while_something_is_timed():
    turns, busy, beside_timing = Turns(), [], []

    def part(number):
        for _ in range(20):
            with turns.to_get_ready():
                busy.append(number)
                time.sleep(0.001)
                busy.remove(number)
            with turns.to_time():
                busy.append(number)
                time.sleep(0.001)
                beside_timing.append(len(busy) - 1)
                busy.remove(number)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(part, range(4)))
    assert beside_timing == [0] * 80
