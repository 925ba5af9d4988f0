"""Turns each operator's shapes into the one description that all kernels work from.

`data` is seen as `slots` rows of `width` elements. A call has `rows` rows of that width, and each
addresses one slot. A row's number is split into coordinates along `dims`, and then

    tuple = sum(coordinate * dim.tuple_step)
    slot = sum(coordinate * dim.slot_step) + sum(indices[tuple, k] * axes[k].step)
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod
from typing import NamedTuple

from ..dtypes import Shape


class Dim(NamedTuple):
    extent: int
    slot_step: int
    tuple_step: int


class Axis(NamedTuple):
    """An axis of `data` that an index runs along."""

    size: int
    step: int


@dataclass(frozen=True, eq=False)
class Layout:
    """The functions below share equal layouts, so that they hash quickly, by identity."""

    shape: Shape
    """Of all the rows together: a gather's result, or a scatter's updates."""
    slots: int
    width: int
    dims: tuple[Dim, ...]
    axes: tuple[Axis, ...]
    first_axis: int
    """The number, in `data`, of `axes[0]`."""
    window: str = ""
    """If "linear" or "circular", the last coordinate is added to the index."""

    @property
    def overhang(self) -> int:
        """How far a linear window reaches past its start."""
        return max(self.dims[-1].extent - 1, 0) if self.window == "linear" else 0

    @cached_property
    def safe_indices(self) -> int:
        """Any index from 0 up to this is in range, with all of its window."""
        return min((axis.size for axis in self.axes), default=0) - self.overhang

    @cached_property
    def rows(self) -> int:
        return prod(dim.extent for dim in self.dims)

    @property
    def index_span(self) -> int:
        """How many slots apart the indices alone can put two rows."""
        return max((axis.size * axis.step for axis in self.axes), default=1)

    def resized(self, change: Callable[[int], int]) -> "Layout":
        """With `change(n)` for each of its extents and steps."""
        return _shared_layout(
            tuple(map(change, self.shape)),
            change(self.slots),
            change(self.width),
            tuple(Dim(*map(change, dim)) for dim in self.dims),
            tuple(Axis(*map(change, axis)) for axis in self.axes),
            self.first_axis,
            self.window,
        )


_shared_layout = lru_cache(1024)(Layout)


@lru_cache(1024)
def nd(data: Shape, indices: Shape, batch_dims: int) -> Layout:
    """ScatterND and GatherND."""
    if not indices:
        raise ValueError("indices has shape (); expected rank 1 or more, with tuples along the end")
    most = max(min(len(data), len(indices)) - 1, 0)
    if not 0 <= batch_dims <= most:
        raise ValueError(
            f"batch_dims is {batch_dims}; expected 0 to {most} for data of shape {data} "
            f"and indices of shape {indices}"
        )
    if indices[:batch_dims] != data[:batch_dims]:
        raise ValueError(
            f"indices has shape {indices}; expected it to start with {data[:batch_dims]}, "
            "the batch dimensions of data"
        )
    end = batch_dims + indices[-1]
    if end > len(data):
        raise ValueError(
            f"indices has shape {indices}; expected a last dimension of at most "
            f"{len(data) - batch_dims} for data of shape {data}{_column_hint(indices)}"
        )
    tuples = prod(indices[batch_dims:-1])
    batches = Dim(prod(data[:batch_dims]), prod(data[batch_dims:end]), tuples)
    return Layout(
        shape=indices[:-1] + data[end:],
        slots=prod(data[:end]),
        width=prod(data[end:]),
        dims=(batches, Dim(tuples, 0, 1)) if batch_dims else (Dim(tuples, 0, 1),),
        axes=tuple(Axis(data[k], prod(data[k + 1 : end])) for k in range(batch_dims, end)),
        first_axis=batch_dims,
    )


@lru_cache(1024)
def take(data: Shape, indices: Shape, axis: int) -> Layout:
    """Gather."""
    axis = _axis(axis, data, "data")
    picks = Dim(prod(indices), 0, 1)
    return Layout(
        shape=data[:axis] + indices + data[axis + 1 :],
        slots=prod(data[: axis + 1]),
        width=prod(data[axis + 1 :]),
        dims=(Dim(prod(data[:axis]), data[axis], 0), picks) if axis else (picks,),
        axes=(Axis(data[axis], 1),),
        first_axis=axis,
    )


@lru_cache(1024)
def elements(data: Shape, indices: Shape, axis: int) -> Layout:
    """Scatter, ScatterElements and GatherElements."""
    axis = _axis(axis, data, "data")
    if len(indices) != len(data) or any(
        n > data[k] for k, n in enumerate(indices) if k != axis
    ):  # fmt: skip
        raise ValueError(
            f"indices has shape {indices}; expected the rank of data, whose shape is {data}, "
            f"and no larger a dimension except on axis {axis}"
        )
    dims: list[Dim] = []
    for k, extent in enumerate(indices):
        dim = Dim(extent, 0 if k == axis else prod(data[k + 1 :]), prod(indices[k + 1 :]))
        # Neighbours that run through `data` as one dimension save the kernels a division.
        if dims and dims[-1].slot_step == extent * dim.slot_step:
            dim = dim._replace(extent=dims.pop().extent * extent)
        dims.append(dim)
    return Layout(
        shape=indices,
        slots=prod(data),
        width=1,
        dims=tuple(dims),
        axes=(Axis(data[axis], prod(data[axis + 1 :])),),
        first_axis=axis,
    )


@lru_cache(1024)
def window(cache: Shape, starts: Shape, update: Shape, given_axis: int, mode: str) -> Layout:
    """TensorScatter."""
    axis = _axis(given_axis, cache, "past_cache")
    if axis == 0:
        raise ValueError(
            f"axis is {given_axis}, the batch axis of past_cache, whose shape is {cache}; "
            "expected a later axis"
        )
    update = update or (*cache[:axis], 1, *cache[axis + 1 :])
    # A circular update may go round more than once, if there is a position to go round.
    endless = mode == "circular" and cache[axis] > 0
    if (
        len(update) != len(cache)
        or update[:axis] + update[axis + 1 :] != cache[:axis] + cache[axis + 1 :]
        or (update[axis] > cache[axis] and not endless)
    ):
        raise ValueError(
            f"update has shape {update}; expected that of past_cache, {cache}, "
            f"with {'any length' if endless else f'at most {cache[axis]}'} on axis {axis}"
        )
    if starts != cache[:1]:
        raise ValueError(f"write_indices has shape {starts}; expected {cache[:1]}")
    return Layout(
        shape=update,
        slots=prod(cache[: axis + 1]),
        width=prod(cache[axis + 1 :]),
        dims=(
            Dim(cache[0], prod(cache[1 : axis + 1]), 1),
            Dim(prod(cache[1:axis]), cache[axis], 0),
            Dim(update[axis], 0, 0),
        ),
        axes=(Axis(cache[axis], 1),),
        first_axis=axis,
        window=mode,
    )


def check_updates(layout: Layout, updates: Shape, tuples: Shape = ()) -> None:
    """`tuples` is the shape of the indices, if they are ScatterND's."""
    if updates and updates != layout.shape:
        raise ValueError(
            f"updates has shape {updates}; expected {layout.shape} or a scalar"
            + _column_hint(tuples)
        )


def _column_hint(tuples: Shape) -> str:
    hint = ". One-dimensional indices are a single tuple; for row numbers i, pass i[:, None]"
    return hint if len(tuples) == 1 else ""


def _axis(axis: int, shape: Shape, name: str) -> int:
    if not shape:
        raise ValueError(f"{name} has shape (); expected rank 1 or more")
    if not -len(shape) <= axis < len(shape):
        raise ValueError(
            f"axis is {axis}; expected {-len(shape)} to {len(shape) - 1} "
            f"for {name} of shape {shape}"
        )
    return axis % len(shape)
