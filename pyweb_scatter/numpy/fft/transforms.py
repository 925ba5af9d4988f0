"""The transforms. Each is a complex one, with its input or its result cut or extended."""

import operator
from collections.abc import Sequence
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ... import primitives
from ...array import DeviceArray
from ...planner.strategies.fourier import Transform, prime_factors, transform

Sizes: TypeAlias = Sequence[int | None] | None
Axes: TypeAlias = Sequence[int] | None
Norm: TypeAlias = str | None

_POWERS = {None: 0.0, "backward": 0.0, "ortho": 0.5, "forward": 1.0}
"""A forward transform is divided by this power of its length, and an inverse one by the rest."""


def fft(a: Any, n: int | None = None, axis: int = -1, norm: Norm = None) -> DeviceArray:
    return fftn(a, _one_size(n), (axis,), norm)


def ifft(a: Any, n: int | None = None, axis: int = -1, norm: Norm = None) -> DeviceArray:
    return ifftn(a, _one_size(n), (axis,), norm)


def rfft(a: Any, n: int | None = None, axis: int = -1, norm: Norm = None) -> DeviceArray:
    return rfftn(a, _one_size(n), (axis,), norm)


def irfft(a: Any, n: int | None = None, axis: int = -1, norm: Norm = None) -> DeviceArray:
    return irfftn(a, _one_size(n), (axis,), norm)


def hfft(a: Any, n: int | None = None, axis: int = -1, norm: Norm = None) -> DeviceArray:
    return irfft(primitives.asarray(a).conj(), n, axis, _opposite(norm))


def ihfft(a: Any, n: int | None = None, axis: int = -1, norm: Norm = None) -> DeviceArray:
    return primitives.elementwise(np.conjugate, rfft(a, n, axis, _opposite(norm)))


def fft2(a: Any, s: Sizes = None, axes: Axes = (-2, -1), norm: Norm = None) -> DeviceArray:
    return fftn(a, s, axes, norm)


def ifft2(a: Any, s: Sizes = None, axes: Axes = (-2, -1), norm: Norm = None) -> DeviceArray:
    return ifftn(a, s, axes, norm)


def rfft2(a: Any, s: Sizes = None, axes: Axes = (-2, -1), norm: Norm = None) -> DeviceArray:
    return rfftn(a, s, axes, norm)


def irfft2(a: Any, s: Sizes = None, axes: Axes = (-2, -1), norm: Norm = None) -> DeviceArray:
    return irfftn(a, s, axes, norm)


def fftn(a: Any, s: Sizes = None, axes: Axes = None, norm: Norm = None) -> DeviceArray:
    x = primitives.asarray(a)
    return _transform(x, _lengths(x, s, axes), False, _power(norm))


def ifftn(a: Any, s: Sizes = None, axes: Axes = None, norm: Norm = None) -> DeviceArray:
    x = primitives.asarray(a)
    return _transform(x, _lengths(x, s, axes), True, 1 - _power(norm))


def rfftn(a: Any, s: Sizes = None, axes: Axes = None, norm: Norm = None) -> DeviceArray:
    x, power = primitives.asarray(a), _power(norm)
    if x.dtype.kind == "c":
        raise TypeError(f"a has dtype {x.dtype}; expected a real dtype")
    others = _lengths(x, s, axes)
    axis, n = others.pop()
    half = _resized(_transform(x, [(axis, n)], False, power), axis, n // 2 + 1)
    return _transform(half, others, False, power) if others else primitives.copy(half)


def irfftn(a: Any, s: Sizes = None, axes: Axes = None, norm: Norm = None) -> DeviceArray:
    x, power = primitives.asarray(a), 1 - _power(norm)
    others = _lengths(x, s, axes, last_is_half=True)
    axis, n = others.pop()
    half = _transform(_resized(x, axis, n // 2 + 1), others, True, power)
    # The frequencies past the middle mirror those before it.
    k = primitives.iota((n,))
    mirrored = primitives.take(half, primitives.elementwise(np.minimum, k, n - k), axis)
    whole = primitives.where(_along(k > n // 2, axis, x.ndim), mirrored.conj(), mirrored)
    result = primitives.part(_transform(whole, [(axis, n)], True, power), 0)
    return primitives.cast(result, np.result_type(half.dtype.type().real, 1.0))


def _one_size(n: int | None) -> Sizes:
    if n is not None and n < 1:
        raise ValueError(f"Invalid number of FFT data points ({n}) specified.")
    return (n,)


def _power(norm: Norm) -> float:
    if norm not in _POWERS:
        raise ValueError(f'norm is {norm!r}; expected "backward", "ortho" or "forward"')
    return _POWERS[norm]


def _opposite(norm: Norm) -> Norm:
    return {0.0: "forward", 0.5: "ortho", 1.0: "backward"}[_power(norm)]


def _lengths(
    x: DeviceArray, s: Sizes, axes: Axes, last_is_half: bool = False
) -> list[tuple[int, int]]:
    """Each axis to transform, with the length of its transform."""
    axes = range(-(x.ndim if s is None else len(s)), 0) if axes is None else axes
    if s is not None and len(s) != len(axes):
        raise ValueError("Shape and axes have different lengths.")
    lengths = []
    for k, named in enumerate(axes):
        axis, n = normalize_axis_index(named, x.ndim), None if s is None else s[k]
        if n is None and last_is_half and k == len(axes) - 1:
            n = 2 * (x.shape[axis] - 1)
        n = x.shape[axis] if n is None or operator.index(n) == -1 else operator.index(n)
        if n < 1:
            raise ValueError(f"Invalid number of FFT data points ({n}) specified.")
        lengths.append((axis, n))
    if len(dict(lengths)) < len(lengths):
        raise NotImplementedError("an axis that is transformed twice")
    return lengths


def _resized(x: DeviceArray, axis: int, n: int) -> DeviceArray:
    """Cut, or extended by zeros."""
    missing = n - x.shape[axis]
    if missing <= 0:
        return primitives.getitem(x, (*[slice(None)] * axis, slice(n))) if missing else x
    zeros = primitives.full((*x.shape[:axis], missing, *x.shape[axis + 1 :]), 0, x.dtype)
    return primitives.concatenate([x, zeros], axis)


def _along(line: DeviceArray, axis: int, ndim: int) -> DeviceArray:
    return primitives.reshape(line, (line.size, *[1] * (ndim - 1 - axis)))


def _transform(
    x: DeviceArray, lengths: list[tuple[int, int]], inverse: bool, power: float
) -> DeviceArray:
    """The complex transform, divided by that power of its lengths."""
    if not lengths:
        return x
    for axis, n in lengths:
        x = _resized(x, axis, n)
    x = primitives.asarray(x, np.result_type(x.dtype, 1j))
    if not x.size or all(n == 1 for _, n in lengths):
        return primitives.copy(x)
    for axis, n in lengths:
        if n > 1 and not prime_factors(n):
            x = _as_convolution(x, axis, inverse, n**-power)
    if axes := tuple(axis for axis, n in reversed(lengths) if prime_factors(n)):
        scale = 1 / prod(x.shape[axis] for axis in axes) ** power
        (x,) = primitives.launch(
            transform, Transform(axes, inverse, scale), [(x.shape, x.dtype)], x
        )
    return x


def _as_convolution(x: DeviceArray, axis: int, inverse: bool, scale: float) -> DeviceArray:
    """Bluestein's method, for a length with a large prime factor.

    As 2jk = j^2 + k^2 - (k - j)^2, the transform is a convolution with a chirp, which transforms
    of any greater length can do.
    """
    n = x.shape[axis]
    length = 1 << (2 * n - 2).bit_length()
    k = primitives.iota((length,))
    distance = primitives.cast(
        primitives.elementwise(np.minimum, k, length - k), np.dtype(np.int64)
    )
    half_turns = primitives.cast(distance * distance % (2 * n), np.finfo(x.dtype).dtype)
    angle = half_turns * ((np.pi if inverse else -np.pi) / n)
    cosine, sine = (primitives.elementwise(ufunc, angle) for ufunc in (np.cos, np.sin))
    chirp = primitives.make_complex(cosine, sine)
    response = _transform(chirp.conj(), [(0, length)], False, 1) * scale
    chirp, response = (_along(line, axis, x.ndim) for line in (chirp[:n], response))
    spectrum = _transform(x * chirp, [(axis, length)], False, 0) * response
    return _resized(_transform(spectrum, [(axis, length)], True, 0), axis, n) * chirp
