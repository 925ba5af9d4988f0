"""NumPy's classes that loop over elements in Python. They are borrowed, and loop on the host."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import primitives
from .borrowing import HostCopies, borrow


class vectorize(np.vectorize):
    """NumPy's, with its results on the GPU."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return borrow("vectorize", super().__call__, args, kwargs)


class nditer:
    """NumPy's. What is written through it reaches the GPU when it ends, or is closed or dropped."""

    def __init__(self, op: Any, *args: Any, **options: Any) -> None:
        self._copies = HostCopies("nditer")
        self._iterator: Any = np.nditer(self._copies.to_host(op), *args, **options)
        if self._copies.has_read:
            primitives.warn_fallback("nditer")

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_iterator"), name)

    def __getitem__(self, key: Any) -> Any:
        return self._iterator[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._iterator[key] = value

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        if (item := next(self._iterator, None)) is None:
            self._copies.write_back()
            raise StopIteration
        return item

    def iternext(self) -> bool:
        if not (goes_on := bool(self._iterator.iternext())):
            self._copies.write_back()
        return goes_on

    def close(self) -> None:
        self._iterator.close()
        self._copies.write_back()

    def __enter__(self) -> "nditer":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        self._copies.write_back()
