"""What a fixture file holds, once it has been read."""

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dtypes import Shape


@dataclass(frozen=True)
class Tensor:
    """A recipe for an array: `values` repeated, or a formula of the element's number."""

    dtype: str
    shape: Shape
    kind: str
    values: NDArray[Any]

    def make(self) -> NDArray[Any]:
        size = prod(self.shape)
        if self.kind == "linspace":
            flat = np.linspace(self.values[0], self.values[1], size)
        elif self.kind == "fillFloat32":
            sin_step, cos_step, scale, offset = self.values
            i = np.arange(size)
            flat = offset + scale * (np.sin(i * sin_step) + np.cos(i * cos_step)) / 2
        else:
            flat = np.tile(self.values, -(-size // max(self.values.size, 1)))[:size]
        return flat.astype(self.dtype, copy=False).reshape(self.shape)


@dataclass(frozen=True)
class Case:
    name: str
    op: str
    attrs: dict[str, Any]
    inputs: dict[str, Tensor]
    output: Tensor
    """Of kind "reference" if the file gives no values."""
    tolerance: float
    relative_tolerance: float
    keeps_subnormals: bool = False
    """The file marks it `skipGpu`, because a GPU's own arithmetic may flush them."""
