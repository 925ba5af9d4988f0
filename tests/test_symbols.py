"""A traced function gives what the plain one does, for all numbers that pass its guards."""

from hypothesis import given
from hypothesis import strategies as st

from pyweb_scatter.compiler.symbols import Symbol, Trace
from pyweb_scatter.planner.builder import ceil_div, unit_of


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
