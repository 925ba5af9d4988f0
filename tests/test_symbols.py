"""A traced function gives what the plain one does, for all numbers that pass its guards."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyweb_scatter as ps
import pyweb_scatter.numpy as on_gpu
from pyweb_scatter.compiler.symbols import Symbol, Trace
from pyweb_scatter.explanation import placeholder
from pyweb_scatter.planner.builder import ceil_div, unit_of
from pyweb_scatter.runtime import session


def plan(offset, rows, columns):
    """Branches and arithmetic of the kinds that the planner has."""
    lanes = unit_of(columns, 4) if offset % 4 == 0 else 1
    groups = ceil_div(rows * columns // lanes, 256)
    team = min(1 << (rows.bit_length() - 1), 32)
    return [lanes, groups, team, offset - rows * columns, max(rows, columns), int(f"{lanes}")]


NUMBERS = st.tuples(st.integers(0, 40), st.integers(1, 40), st.integers(1, 40))


@given(NUMBERS, st.lists(NUMBERS, max_size=30))
def test_a_binder_agrees_with_the_plain_function(first, others):
    trace = Trace()
    traced = plan(trace.offset(first[0]), trace.length(first[1]), trace.length(first[2]))
    places = [trace.word(x) if type(x) is Symbol else None for x in traced]
    bind = trace.binder()
    assert bind(*first) is not None
    for numbers in (first, *others):
        if (words := bind(*numbers)) is not None:
            pairs = zip(traced, places, strict=True)
            assert [x if k is None else words[k] for x, k in pairs] == plan(*numbers)


def test_one_binder_serves_many_numbers():
    trace = Trace()
    plan(trace.offset(5), trace.length(17), trace.length(100))
    bind = trace.binder()
    assert sum(bind(5, 20, columns) is not None for columns in range(32, 200)) == 168


def launches_of(context, source, n, m):
    """What `source` runs for arrays of those lengths, with every number filled in."""
    forms = {"v": ((n,), "f4"), "d": ((n,), "f8"), "i": ((n,), "i4"), "rows": ((n, 12), "f4")}
    forms |= {"slots": ((m,), "f4"), "table": ((m, 12), "f4")}
    names = {name: placeholder(shape, np.dtype(dtype)) for name, (shape, dtype) in forms.items()}
    exec(source, names := names | {"np": on_gpu, "ps": ps, "n": n, "m": m})
    context.flush(finish=True)
    plans = [step.plan for program in context.dry_run.programs for step in program.steps]
    context.dry_run.programs.clear()
    passes = [[x._replace(kernel=x.kernel.wgsl) for x in plan.passes] for plan in plans]
    return json.dumps([plan._replace(passes=own) for plan, own in zip(plans, passes, strict=True)])


LAUNCHES = [
    "r = np.cumsum(v)",
    "r = np.sort(v)",
    "r = np.argsort(d)",
    "r = np.searchsorted(slots, v)",
    "r = np.flatnonzero(v, size=m)",
    "r = rows @ table.T",
    "r = rows.T @ rows",
    "r = np.fft.fft(rows)",
    "r = np.bincount(i, d, length=m)",
    "r = ps.segment_reduce(v, i, m, reduction='mean', out_of_bounds='drop')",
    "r = ps.scatter_nd(slots, i[:, None], v, out_of_bounds='drop')",
    "r = ps.scatter_nd(table, i[:, None], rows, reduction='add', out_of_bounds='drop')",
    "r = ps.scatter_elements(slots, i, v, reduction='max', out_of_bounds='drop')",
]


@pytest.mark.parametrize("source", LAUNCHES)
def test_a_program_serves_other_lengths_with_the_plans_that_they_would_get(source):
    rng = np.random.default_rng(0)
    lengths = [(int(n), int(m)) for n, m in 2 ** rng.uniform(0, (20, 5), (6, 2))]
    lengths += [(50_000 + 12 * k, 300 + 4 * k) for k in range(12)]
    with session.rehearse() as shared:
        for n, m in lengths:
            with session.rehearse() as new:
                expected = launches_of(new, source, n, m)
            assert launches_of(shared, source, n, m) == expected
        assert shared.programs.compilations <= 9
