"""`RandomState`, and those functions of the global one that take arrays. NumPy draws for all."""

from typing import Any

import numpy as np

from ...array import DeviceArray
from .borrowed import borrow_other_methods, from_numpy
from .picking import choose, has_rows, permuted_rows, shuffle_rows
from .scaling import scaled_normal, scaled_uniform


class RandomState(np.random.RandomState):
    """NumPy's legacy generator, with its arrays on the GPU."""

    def __init__(self, seed: Any = None) -> None:
        self._plain = np.random.RandomState(int(seed) if isinstance(seed, DeviceArray) else seed)
        super().__init__(self._plain._bit_generator)

    def _host(self) -> np.random.RandomState:
        return self._plain

    def get_state(self, legacy: Any = True) -> Any:
        return self._plain.get_state(legacy)

    def __reduce__(self) -> Any:
        return _around, (self._plain,)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        if has_rows(low) or has_rows(high):
            return scaled_uniform(self, low, high, size)
        return from_numpy(self._plain.uniform, low, high, size)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        if has_rows(loc) or has_rows(scale):
            return scaled_normal(self, loc, scale, size)
        return from_numpy(self._plain.normal, loc, scale, size)

    def shuffle(self, x: Any) -> None:
        if isinstance(x, DeviceArray):
            shuffle_rows(self._plain, x, 0)
        else:
            self._plain.shuffle(x)

    def permutation(self, x: Any) -> Any:
        if has_rows(x):
            return permuted_rows(self._plain, x, 0)
        return from_numpy(self._plain.permutation, x)

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        if isinstance(a, DeviceArray) and a.ndim > 1:
            raise ValueError("a must be 1-dimensional")
        return choose(self, a, size, replace, p, 0)


borrow_other_methods(RandomState)


def _around(plain: np.random.RandomState) -> RandomState:
    ours = RandomState(plain._bit_generator)
    ours._plain = plain
    return ours


_global = _around(np.random.mtrand._rand)
shuffle, permutation, choice = _global.shuffle, _global.permutation, _global.choice
uniform, normal = _global.uniform, _global.normal
