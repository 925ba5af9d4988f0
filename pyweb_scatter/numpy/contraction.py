"""`einsum`: each axis has a label, and the labels that the result lacks are summed over."""

from collections import Counter
from functools import cache
from itertools import combinations
from math import prod
from string import ascii_lowercase, ascii_uppercase
from typing import Any, NamedTuple

import numpy as np

from .. import primitives
from ..array import DeviceArray
from ..dtypes import widened
from .arguments import deliver
from .products import grouped, sum_of_products

_LETTERS = ascii_uppercase + ascii_lowercase
_ELLIPSIS_LABELS = "".join(map(chr, range(0x100, 0x140)))
"""For the axes that `...` stands for, which line up from the last."""


class _Term(NamedTuple):
    array: DeviceArray
    labels: str
    """One for each axis, all different."""


def einsum(
    *operands: Any,
    out: Any = None,
    optimize: Any = False,
    dtype: Any = None,
    order: str = "K",
    casting: Any = "safe",
) -> Any:
    """Multiplies two operands at a time in a cheap order, whatever `optimize` says."""
    subscripts, *given = operands if isinstance(operands[0], str) else _with_letters(operands)
    arrays = [primitives.asarray(x) for x in given]
    inputs, output = _parse(subscripts, tuple(x.ndim for x in arrays))
    dtype = np.result_type(*[x.dtype for x in arrays]) if dtype is None else np.dtype(dtype)
    if not all(np.can_cast(x.dtype, dtype, casting) for x in arrays):
        raise TypeError(f"an operand does not cast to {dtype} under {casting!r}")
    terms = list(map(_without_repeats, arrays, inputs))
    sizes = _sizes(terms)
    if len(terms) == 1 and len(terms[0].labels) == len(output):
        view = primitives.asarray(_arranged(terms[0], output), dtype)
        return deliver(view, out)

    working = widened(dtype) if dtype.kind == "f" else dtype
    terms = [_squeezed(primitives.asarray(x, working), labels, sizes) for x, labels in terms]
    while len(terms) > 1:
        pairs = combinations(range(len(terms)), 2)
        i, j = min(pairs, key=lambda pair: _cost(terms, pair, output, sizes))
        b, a = terms.pop(j), terms.pop(i)
        terms.append(_contracted(a, b, output + "".join(term.labels for term in terms)))
    return deliver(primitives.asarray(_arranged(_summed(terms[0], output), output), dtype), out)


def _with_letters(operands: tuple[Any, ...]) -> list[Any]:
    """Rewrites the form `einsum(a, [0, 1], b, [1, 2], [0, 2])` with subscripts."""

    def letters(numbers: Any) -> str:
        if not all(n is ... or 0 <= n < len(_LETTERS) for n in numbers):
            raise ValueError(f"a subscript is not within the valid range [0, {len(_LETTERS)})")
        return "".join("..." if n is ... else _LETTERS[n] for n in numbers)

    output = "->" + letters(operands[-1]) if len(operands) % 2 else ""
    return [",".join(map(letters, operands[1::2])) + output, *operands[:-1:2]]


@cache
def _parse(subscripts: str, ranks: tuple[int, ...]) -> tuple[list[str], str]:
    """The labels of each operand, and those of the result."""
    np.einsum(subscripts, *[np.ones((1,) * rank) for rank in ranks])  # NumPy finds any mistake.
    left, arrow, output = subscripts.replace(" ", "").partition("->")
    inputs, longest = [], ""
    for labels, rank in zip(left.split(","), ranks, strict=True):
        unnamed = _ELLIPSIS_LABELS[: rank - len(labels.replace("...", ""))][::-1]
        inputs.append(labels.replace("...", unnamed))
        longest = max(longest, unnamed, key=len)
    if not arrow:
        once = [label for label, n in Counter(left).items() if n == 1 and label in _LETTERS]
        output = "..." + "".join(sorted(once))
    return inputs, output.replace("...", longest)


def _without_repeats(x: DeviceArray, labels: str) -> _Term:
    """Axes that share a label become their diagonal."""
    if len(set(labels)) == len(labels):
        return _Term(x, labels)
    sizes: dict[str, int] = {}
    strides: Counter[str] = Counter()
    for label, size, stride in zip(labels, x.shape, x.strides, strict=True):
        if sizes.setdefault(label, size) != size:
            raise ValueError(f"the axes labelled {label!r} of shape {x.shape} differ in length")
        strides[label] += stride
    view = primitives.strided(x, tuple(sizes.values()), tuple(strides.values()), 0, x.writeable)
    return _Term(view, "".join(sizes))


def _sizes(terms: list[_Term]) -> dict[str, int]:
    """The length of each label's axes. Those of length 1 broadcast."""
    sizes: dict[str, int] = {}
    for x, labels in terms:
        for label, size in zip(labels, x.shape, strict=True):
            if sizes.get(label, 1) == 1:
                sizes[label] = size
            elif size not in (1, sizes[label]):
                shapes = ", ".join(str(term.array.shape) for term in terms)
                raise ValueError(f"operands could not be broadcast together with shapes {shapes}")
    return sizes


def _squeezed(x: DeviceArray, labels: str, sizes: dict[str, int]) -> _Term:
    """Without the axes that broadcast."""
    kept = "".join(label for label, n in zip(labels, x.shape, strict=True) if n == sizes[label])
    return _Term(primitives.reshape(x, tuple(sizes[label] for label in kept)), kept)


def _cost(
    terms: list[_Term], pair: tuple[int, ...], output: str, sizes: dict[str, int]
) -> tuple[bool, int]:
    """Outer products come last, and before them the pair that frees the most memory is first."""
    a, b = (terms[k] for k in pair)
    needed = output + "".join(term.labels for k, term in enumerate(terms) if k not in pair)
    size = prod(sizes[label] for label in set(a.labels + b.labels) if label in needed)
    return set(a.labels).isdisjoint(b.labels), size - a.array.size - b.array.size


def _contracted(a: _Term, b: _Term, needed: str) -> _Term:
    """Their product, summed over the labels that are not needed afterwards."""
    a, b = _summed(a, needed + b.labels), _summed(b, needed + a.labels)
    batch = "".join(label for label in a.labels if label in b.labels and label in needed)
    depth = "".join(label for label in a.labels if label not in needed)
    rows = "".join(label for label in a.labels if label not in b.labels)
    columns = "".join(label for label in b.labels if label not in a.labels)
    if rows and columns and depth:
        left = grouped(a.array, *[_axes(a, group) for group in (batch, rows, depth)])
        right = grouped(b.array, *[_axes(b, group) for group in (batch, depth, columns)])
        shape = [a.array.shape[k] for k in _axes(a, batch + rows)]
        shape += [b.array.shape[k] for k in _axes(b, columns)]
        return _Term(primitives.matmul(left, right).reshape(shape), batch + rows + columns)
    # The larger operand keeps its order, so that the kernel reads it as it lies in memory.
    larger, smaller = (a, b) if a.array.size >= b.array.size else (b, a)
    labels = "".join(dict.fromkeys(larger.labels + smaller.labels))
    axes = tuple(k for k, label in enumerate(labels) if label in depth)
    sums = sum_of_products(_arranged(a, labels), _arranged(b, labels), axes)
    return _Term(sums, "".join(label for label in labels if label not in depth))


def _summed(term: _Term, needed: str) -> _Term:
    x, labels = term
    axes = tuple(k for k, label in enumerate(labels) if label not in needed)
    if not axes:
        return term
    sums = primitives.reduce("add", x, axes)
    return _Term(sums, "".join(label for label in labels if label in needed))


def _axes(term: _Term, labels: str) -> tuple[int, ...]:
    return tuple(term.labels.index(label) for label in labels if label in term.labels)


def _arranged(term: _Term, labels: str) -> Any:
    """A view with its axes in the order of `labels`, and one of length 1 for each that it lacks."""
    x = primitives.transpose(term.array, _axes(term, labels))
    if x.ndim == len(labels):
        return x
    return x[tuple(slice(None) if label in term.labels else None for label in labels)]
