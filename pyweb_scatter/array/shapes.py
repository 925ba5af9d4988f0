"""Views of an array under other shapes."""

from collections.abc import Iterable
from math import prod
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ..inputs import to_shape
from ..planner.forms import check_count
from ..runtime import views
from .interop import Interop


class Shapes(Interop):
    __slots__ = ()

    def reshape(self, *shape: SupportsIndex | Iterable[SupportsIndex]) -> Self:
        """The same elements under another shape, in which one dimension may be -1.

        As in NumPy, it shares memory unless the array's strides rule that out.
        """
        asked = to_shape(shape[0] if len(shape) == 1 else shape, least=-1)
        known = prod(n for n in asked if n != -1)
        new = tuple(self.size // known if n == -1 and known else n for n in asked)
        if asked.count(-1) > 1 or -1 in new or prod(new) != self.size:
            raise ValueError(f"shape is {asked}; expected one of {self.size} elements")
        if not self.size:
            check_count("the result", new)
        view = views.reshaped(self._live(), new)
        return self._view(view) if view else self.copy().reshape(new)

    def ravel(self) -> Self:
        """The elements in one dimension: a view if they lie in order, else a copy."""
        return self.reshape(self.size) if self._form.dense else self.flatten()

    def flatten(self) -> Self:
        """A copy in one dimension."""
        return self.copy().reshape(self.size)

    def transpose(self, *axes: Any) -> Self:
        """A view with the axes in that order, or reversed."""
        given = axes[0] if len(axes) == 1 else axes or None
        order = range(self.ndim)[::-1] if given is None else to_shape(given, least=-(2**31))
        if len(order) != self.ndim:
            raise ValueError(f"axes is {given}; expected an order for {self.ndim} axes")
        return self._view(views.transpose(self._live(), normalize_axis_tuple(order, self.ndim)))

    @property
    def T(self) -> Self:
        return self.transpose()

    def swapaxes(self, axis1: int, axis2: int) -> Self:
        order = list(range(self.ndim))
        a, b = normalize_axis_index(axis1, self.ndim), normalize_axis_index(axis2, self.ndim)
        order[a], order[b] = b, a
        return self._view(views.transpose(self._live(), order))

    def squeeze(self, axis: int | tuple[int, ...] | None = None) -> Self:
        """A view without the axes of extent 1, or without those given."""
        return self.reshape(self._stand_in().squeeze(axis).shape)

    def item(self, *position: Any) -> Any:
        """One element as a Python scalar. It waits for the GPU."""
        self._stand_in().item(*position)  # NumPy checks the position.
        x = self._live()
        at = to_shape(position[0] if len(position) == 1 else position, least=-(2**31))
        if len(at) != self.ndim:
            at = tuple(map(int, np.unravel_index(sum(at) % self.size, self.shape)))
        steps = zip(at, self.shape, x.form.strides, strict=True)
        element = views.restride(x, (), (), sum(k % n * stride for k, n, stride in steps))
        return type(self)(element)._wait("item()").item()
