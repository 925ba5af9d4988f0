"""A Hypothesis strategy for calls of every operator."""

from math import prod
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from samples import PAIRS, SPREADS, positions, values

from pyweb_scatter.dtypes import NAMES

ONNX_NAMES = {
    "scatter_nd": "ScatterND",
    "scatter_elements": "ScatterElements",
    "scatter": "Scatter",
    "tensor_scatter": "TensorScatter",
    "gather_nd": "GatherND",
    "gather_elements": "GatherElements",
    "gather": "Gather",
}
_SIZES = st.sampled_from([3, 2, 1, 4, 5, 8, 17, 40])


class Call(NamedTuple):
    function: str
    arrays: tuple
    options: dict


@st.composite
def shapes(draw, least_rank, empty, most=1500):
    shape = draw(st.lists(_SIZES, min_size=least_rank, max_size=draw(st.sampled_from([3, 4, 8]))))
    while prod(shape) > most:
        shape[shape.index(max(shape))] //= 2
    if empty and shape and draw(st.integers(0, 11)) == 11:
        shape[draw(st.integers(0, len(shape) - 1))] = 0
    return tuple(shape)


@st.composite
def calls(draw, function, *, spec_only=False):
    """With `spec_only`, only calls whose result ONNX defines and its evaluator can compute."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    reduces = function in ("scatter_nd", "scatter_elements")
    dtype, reduction = draw(st.sampled_from(PAIRS if reduces else [(n, "none") for n in NAMES]))
    options = {"reduction": reduction} if reduces else {}
    shape = draw(shapes(2 if function == "tensor_scatter" else 1, not spec_only))
    spread = draw(st.sampled_from(SPREADS if spec_only else (*SPREADS, "outside")))
    rank = len(shape)
    axis = draw(st.integers(function == "tensor_scatter", rank - 1))
    size = shape[axis]

    if function.endswith("_nd"):
        batch = axis if function == "gather_nd" else 0
        depth = draw(st.integers(int(spec_only), rank - batch))
        rows = shape[:batch] + draw(shapes(0, not spec_only, 200))
        indices = np.empty((*rows, depth), np.int64)
        for k in range(depth):
            indices[..., k] = positions(rng, rows, shape[batch + k], spread)
        updates = rows + shape[depth:]
        options |= {"batch_dims": batch} if function == "gather_nd" else {}
    elif function == "tensor_scatter":
        options["mode"] = draw(st.sampled_from(["linear", "circular"]))
        length = draw(st.integers(min(size, 1), size))
        room = size - length + 1 if options["mode"] == "linear" else 3 * size
        indices = positions(rng, shape[:1], room, "uniform" if spec_only else spread)
        updates = (*shape[:axis], length, *shape[axis + 1 :])
    else:
        updates = [n if spec_only else draw(st.integers(min(n, 1), n)) for n in shape]
        updates[axis] = draw(_SIZES)
        updates = draw(shapes(0, not spec_only, 50)) if function == "gather" else tuple(updates)
        indices = positions(rng, updates, size, spread)
    if not function.endswith("_nd"):
        options["axis"] = axis - rank * draw(st.booleans())

    def numbers(shape):
        return values(rng, shape, dtype, reduction, special=not spec_only)

    if not spec_only:
        signed = indices.min(initial=0) < 0
        kinds = ["int32", "int64", "int8", "int16"] + ["uint8", "uint32", "uint64"] * (not signed)
        indices = indices.astype(draw(st.sampled_from(kinds)))
        if spread == "outside" or 0 in shape or function == "tensor_scatter" or draw(st.booleans()):
            options["out_of_bounds"] = "ignore"
        if draw(st.integers(0, 7)) == 7 and function != "tensor_scatter":
            updates = ()
    if function.startswith("gather"):
        return Call(function, (numbers(shape), indices), options)
    if function == "tensor_scatter":
        return Call(function, (numbers(shape), numbers(updates), indices), options)
    if reduction == "mul" and not updates and dtype.startswith("float"):
        return Call(function, (numbers(shape), indices, -1), options)  # Others would overflow.
    return Call(function, (numbers(shape), indices, numbers(updates)), options)
