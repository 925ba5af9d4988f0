"""The rule of failures.

Each failed call is raised by reading what it affected, `synchronize()` raises the earliest one not
yet raised, and unrelated work is untouched.
"""

import asyncio
import gc
import random
from dataclasses import dataclass

import numpy as np
import pytest
from devices import NO_ROOM_FOR_8_MIB, own_device, raise_earlier_failures

import pyweb_scatter as ps
from pyweb_scatter.runtime import session

pytestmark = pytest.mark.webgpu

REJECTED = "rejected"


@pytest.fixture(autouse=True)
def clean_slate(webgpu):
    webgpu.call(raise_earlier_failures)


def zeros():
    return ps.asarray(np.zeros(2, np.int32))


def add(array, index=1, updates=1, **options):
    """Adds to elements 0 and `index`, which only the GPU sees."""
    return ps.scatter_nd(array, ps.asarray([[0], [index]]), updates, reduction="add", **options)


def bad(array, index):
    add(array, index, out=array)


async def outcome(work):
    """The values, or the bad index, or REJECTED."""
    try:
        values = await work
    except IndexError as error:
        return int(str(error).split()[1])
    except ps.WebGPUError:
        return REJECTED
    return None if values is None else values.tolist()


def destroyed_array():
    """WebGPU rejects any call that uses it."""
    from pyodide.code import run_js

    buffer = run_js("(d) => d.createBuffer({ size: 16, usage: 0x84 })")(ps.gpu_device())
    array = ps.from_gpu_buffer(buffer, 2, np.int32)
    buffer.destroy()
    return array


@pytest.mark.parametrize("started", [False, True])
async def test_a_cancelled_wait_loses_nothing(started):
    a = zeros()
    for first in (a.numpy, ps.synchronize):
        for second in (a.numpy, ps.synchronize):
            bad(a, 5)
            wait = first()
            if started:
                wait.send(None).cancel()
            wait.close()
            assert await outcome(zeros().numpy()) == [0, 0]
            assert await outcome(second()) == 5
            assert await outcome(a.numpy()) == [0, 0]
            assert await outcome(ps.synchronize()) is None


async def test_a_cancelled_task_loses_nothing(recwarn):
    a = zeros()
    bad(a, 5)
    task = asyncio.create_task(a.numpy())
    task.cancel()
    assert await outcome(ps.synchronize()) == 5
    assert task.cancelled()
    del task
    gc.collect()
    assert not recwarn.list


async def test_synchronize_raises_each_failure_in_turn():
    a, b, c = zeros(), zeros(), zeros()
    for array, index in ((a, 5), (b, 7), (c, 9)):
        bad(array, index)
    assert await outcome(ps.synchronize()) == 5
    assert await outcome(a.numpy()) == [0, 0]
    assert await outcome(c.numpy()) == 9
    assert [await outcome(ps.synchronize()) for _ in range(2)] == [7, None]


async def test_discarded_results_keep_their_failures():
    for index in (5, 7):
        ps.gather(zeros(), ps.asarray([index]))
    assert [await outcome(ps.synchronize()) for _ in range(3)] == [5, 7, None]


async def test_a_bad_index_that_comes_of_a_failure_is_no_further_one():
    indices = ps.scatter(ps.asarray([8, 9]), ps.asarray([5]), 0)
    assert await outcome(ps.gather(zeros(), indices).numpy()) == 5
    assert await outcome(ps.synchronize()) is None


@pytest.mark.parametrize("failing", [None, 0, 17, 59])
async def test_one_submit_of_many_calls_whose_handles_are_reused(failing):
    async with own_device(batch_ms=1e9):
        step, chain, other = ps.asarray([[0], [1]]), zeros(), zeros()
        await add(zeros()).numpy()  # A new kernel would end the batch.
        for k in range(60):
            chain = add(chain, 5 if k == failing else 1)
            other = ps.scatter_nd(other, step, 1, reduction="add")
        assert await outcome(chain.numpy()) == ([60, 60] if failing is None else 5)
        assert await outcome(other.numpy()) == [60, 60]
        assert await outcome(ps.synchronize()) is None


async def test_a_read_is_of_the_moment_it_was_asked_for():
    a, reads = zeros(), []
    for index in (1, 5, 1, 7, 9, 1):
        add(a, index, out=a)
        reads.append(asyncio.create_task(outcome(a.numpy())))
    assert await asyncio.gather(*reads) == [[1, 1], 5, [2, 2], 7, 9, [3, 3]]
    assert await outcome(ps.synchronize()) is None


async def test_an_array_that_could_not_be_allocated_harms_no_other():
    async with own_device(NO_ROOM_FOR_8_MIB):
        a, large = zeros(), ps.asarray(np.ones(2 << 20, np.int32))
        # The first time round, WebGPU has not yet said that the allocation failed.
        for total in (20, 40):
            for _ in range(20):
                add(a, out=a)
                derived = add(large)
            assert await outcome(a.numpy()) == [total] * 2
            add(a, updates=ps.gather(derived, [0, 1]), out=a)
            for array in (a, derived, large):
                with pytest.raises(MemoryError, match=rf"allocating {8 << 20} bytes .* with \d+"):
                    await array.numpy()
            assert await outcome(a.numpy()) == [total] * 2


async def test_raised_failures_take_no_room():
    """More reads fail than `synchronize` could remember."""
    for _ in range(3):
        reads = [add(zeros(), 5).numpy() for _ in range(100)]
        assert await asyncio.gather(*map(outcome, reads)) == [5] * 100
    add(zeros(), 7)
    assert [await outcome(ps.synchronize()) for _ in range(2)] == [7, None]


async def test_more_failures_than_synchronize_remembers():
    async with own_device():
        results = [add(zeros(), index) for index in range(2, 302)]
        assert await outcome(results[-1].numpy()) == 301
        waits = [outcome(ps.synchronize()) for _ in range(257)]
        assert await asyncio.gather(*waits) == [*range(2, 258), None]


async def test_a_write_that_was_put_off_does_not_raise_a_failure_again():
    failed, target = add(zeros(), 7), zeros()
    session.current().flush()
    add(target, 1, failed, out=target)
    assert [await outcome(x.numpy()) for x in (failed, target)] == [7, [0, 0]]


async def test_the_numbers_of_calls_wrap_around():
    async with own_device():
        queue = session.active.backend._bridge.queue
        queue.calls = 1000
        old = zeros()
        await ps.synchronize()
        queue.calls = 2**32 - 9
        for index in range(5, 9):
            bad(old, index)
            derived = add(old)
            assert [await outcome(old.numpy()) for _ in range(2)] == [index, [0, 0]]
            assert await outcome(derived.numpy()) == index
        assert await outcome(ps.synchronize()) is None


@dataclass
class Modelled:
    array: ps.DeviceArray
    values: np.ndarray
    spoiled: int | None = None
    """The failed call that it comes from. Reading raises that until it is overwritten."""
    refused: tuple[int, ...] = ()
    """The first and the last failed call that left it unchanged, if they are yet to be raised."""

    @property
    def failure(self):
        return self.spoiled or next(iter(self.refused), None)


def inherited(*inputs):
    return min((x.failure for x in inputs if x.failure), default=None)


class Model:
    """Makes random calls, and says what each wait must give. A call's number is its bad index."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.arrays = [self.new() for _ in range(4)]
        # While a shared buffer lives, work is flushed sooner and no call is replayed.
        self.destroyed = destroyed_array() if seed % 2 else None
        self.call = 1
        self.unraised, self.rejected = [], set()

    def new(self):
        values = np.array([self.random.randrange(9) for _ in range(2)], np.int32)
        return Modelled(ps.asarray(values), values)

    def index_and_failure(self, *inputs):
        """A call has one cause of failure at most: with two, either may be the one it reports."""
        if (failure := inherited(*inputs)) or self.random.random() >= 0.25:
            return 1, failure
        self.unraised.append(self.call)
        return self.call, self.call

    def reject(self):
        self.unraised.append(self.call)
        self.rejected.add(self.call)
        return self.call

    def replace(self, new):
        self.arrays[self.random.randrange(len(self.arrays))] = new

    def change(self, x, values, failure):
        if not failure:
            x.values = values
        else:
            x.refused = (failure,) if x.spoiled else (*x.refused[:1], failure)

    def expect(self, failure):
        if failure in self.unraised:
            self.unraised.remove(failure)
        return REJECTED if failure in self.rejected else failure

    async def step(self):
        self.call += 1
        x, y = self.random.sample(self.arrays, 2)
        match self.random.randrange(13):
            case 0 | 1:
                self.replace(self.new())
            case 2:
                index, failure = self.index_and_failure(x, y)
                self.replace(Modelled(add(x.array, index, y.array), x.values + y.values, failure))
            case 3:
                index, failure = self.index_and_failure(x)
                self.replace(
                    Modelled(ps.gather(x.array, ps.asarray([0, index])), x.values, failure)
                )
            case 4 | 5:
                index, failure = self.index_and_failure(y)
                add(x.array, index, y.array, out=x.array)
                self.change(x, x.values + y.values, failure)
            case 6:
                index, failure = self.index_and_failure(y)
                ps.gather(y.array, ps.asarray([0, index]), out=x.array)
                self.change(x, y.values, failure)
                x.spoiled = x.spoiled if failure else None
            case 7 if self.destroyed is None:
                if not (x.refused or y.refused):  # A sum may be put off until they are sound.
                    self.replace(Modelled(x.array + y.array, x.values + y.values, inherited(x, y)))
            case 7 if not x.refused and self.random.random() < 0.5:
                add(x.array, 1, self.destroyed, out=x.array)
                self.change(x, None, self.reject())
            case 7:
                self.replace(Modelled(add(x.array, 1, self.destroyed), x.values, self.reject()))
            case 8:
                self.random.choice([x.array.numpy, ps.synchronize])().close()
            case 9 | 10 | 11:
                failure = x.failure
                assert await outcome(x.array.numpy()) == (self.expect(failure) or x.values.tolist())
                x.refused = ()
                for k, other in enumerate(self.arrays):
                    if failure in self.rejected and failure in other.refused:
                        # If WebGPU rejected this array's own call too, it raises once more.
                        self.arrays[k] = self.new()
                    other.refused = tuple(call for call in other.refused if call != failure)
            case 12:
                await self.synchronize()

    async def synchronize(self):
        earliest = min(self.unraised, default=None)
        assert await outcome(ps.synchronize()) == self.expect(earliest)
        for x in self.arrays:
            if x.failure == earliest:
                x.refused = ()
        return earliest


@pytest.mark.firefox
@pytest.mark.parametrize("first_seed", range(4))
async def test_random_programs_against_a_model(first_seed, rounds):
    for seed in range(first_seed, 8 * rounds, 4):
        model = Model(seed)
        for _ in range(250):
            await model.step()
        while await model.synchronize():
            pass
