"""`default_rng` and its `Generator`, whose commonest draws are made on the GPU."""

import operator
from math import ceil, prod
from typing import Any, Literal

import numpy as np

from ... import primitives
from ...array import DeviceArray
from ...dtypes import Shape
from ...planner.strategies.drawing import Draw
from ..arguments import deliver, is_on_gpu, on_host
from .borrowed import borrow_other_methods, from_numpy
from .picking import choose, has_rows, permuted_rows, shuffle_rows
from .scaling import scaled_normal, scaled_uniform, shape_of
from .stream import Stream, words_for

_NORMAL_WORDS = 1.0225
"""A little over the words that a normal deviate takes on average."""
_SOURCES = (np.random.BitGenerator, np.random.Generator, np.random.RandomState)


def default_rng(seed: Any = None) -> "Generator":
    if isinstance(seed, Generator):
        return seed
    generator = Generator(np.random.default_rng(on_host(seed, "default_rng")).bit_generator)
    generator._stream.is_shared = isinstance(seed, _SOURCES)
    return generator


class Generator(np.random.Generator):
    """NumPy's generator, with its arrays on the GPU."""

    def __init__(self, bit_generator: np.random.BitGenerator) -> None:
        super().__init__(bit_generator)
        self._stream = Stream(bit_generator)

    def _host(self) -> np.random.Generator:
        return self._stream.host()

    @property
    def bit_generator(self) -> np.random.BitGenerator:
        self._stream.is_shared = True
        return self._host().bit_generator

    def __reduce__(self) -> Any:
        return Generator, (self.bit_generator,)

    def spawn(self, n_children: int) -> Any:
        children: Any = super().spawn(n_children)
        for child in children:
            child._stream.is_shared = False
        return children

    def random(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        return self._floats("uniform", "random", size, dtype, out)

    def standard_normal(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        return self._floats("normal", "standard_normal", size, dtype, out)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        if self._suits_numpy(size, low, high):
            return from_numpy(self._host().uniform, low, high, size)
        return scaled_uniform(self, low, high, size)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        if self._suits_numpy(size, loc, scale):
            return from_numpy(self._host().normal, loc, scale, size)
        return scaled_normal(self, loc, scale, size)

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Any = None,
        dtype: Any = np.int64,
        endpoint: bool = False,
    ) -> Any:
        if size is not None and self._stream.suits_gpu(prod(shape := shape_of(size))):
            ends = (0, low) if high is None else (low, high)
            if np.ndim(ends[0]) == np.ndim(ends[1]) == 0:
                first, last = int(ends[0]), int(ends[1]) - (not endpoint)
                if _fits(first, last, np.dtype(dtype)):
                    return self._integers(first, last, shape, np.dtype(dtype))
        return from_numpy(self._host().integers, low, high, size, dtype, endpoint)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        if isinstance(x, DeviceArray):
            shuffle_rows(self._host(), x, axis)
        else:
            self._host().shuffle(x, axis)

    def permutation(self, x: Any, axis: int = 0) -> Any:
        if has_rows(x):
            return permuted_rows(self._host(), x, axis)
        return from_numpy(self._host().permutation, x, axis)

    def choice(
        self,
        a: Any,
        size: Any = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        return choose(self, a, size, replace, p, axis, shuffle=shuffle)

    def _suits_numpy(self, size: Any, *parameters: Any) -> bool:
        if any(map(is_on_gpu, parameters)):
            return False
        return size is None or not self._stream.suits_gpu(prod(shape_of(size)))

    def _floats(
        self, distribution: Literal["uniform", "normal"], name: str, size: Any, dtype: Any, out: Any
    ) -> Any:
        if isinstance(out, DeviceArray):
            if out.dtype != dtype:
                raise TypeError(f"out has dtype {out.dtype}; expected {np.dtype(dtype)}")
            size = out.shape if size is None else size
            numbers = self._floats(distribution, name, size, dtype, None)
            if out.flags.f_contiguous:  # NumPy fills it in the order of its memory.
                numbers = numbers.reshape(numbers.shape[::-1]).T
            return deliver(numbers, out)
        if size is None or out is not None:
            return getattr(self._host(), name)(size, dtype, out)
        shape, dtype = shape_of(size), np.dtype(dtype)
        count = prod(shape)
        on_numpy = operator.methodcaller(name, shape, dtype)
        if dtype not in (np.float32, np.float64) or not self._stream.suits_gpu(count):
            return primitives.upload_and_keep(on_numpy(self._host()))
        marked = words_for(count, _NORMAL_WORDS) if distribution == "normal" else 0
        task = Draw(distribution, 8 * dtype.itemsize, count, marked)
        return self._stream.draw(task, (shape, dtype), on_numpy)

    def _integers(self, first: int, last: int, shape: Shape, dtype: np.dtype[Any]) -> DeviceArray:
        highest, count = last - first, prod(shape)
        bits = 1 if dtype.kind == "b" else min(8 * dtype.itemsize, 32 if highest < 2**32 else 64)
        threshold = 2**bits % (highest + 1)
        # Rounded up, so that many ranges share one plan.
        words_each = ceil(64 / (1 - threshold / 2**bits)) / 64
        task = Draw("integers", bits, count, words_for(count, words_each) if threshold else 0)
        offsets = self._stream.draw(
            task,
            (shape, np.dtype(np.uint64 if bits == 64 else np.uint32)),
            operator.methodcaller("integers", first, last, shape, dtype, True),
            primitives.asarray(np.uint64(highest)),
            primitives.asarray(np.uint64(threshold)),
        )
        numbers = primitives.cast(offsets, dtype)
        return numbers + first if first else numbers


borrow_other_methods(Generator)


def _fits(first: int, last: int, dtype: np.dtype[Any]) -> bool:
    """Whether the range has several of that dtype's integers, and no others."""
    if dtype.kind == "b":
        return (first, last) == (0, 1)
    return dtype.kind in "iu" and np.iinfo(dtype).min <= first < last <= np.iinfo(dtype).max
