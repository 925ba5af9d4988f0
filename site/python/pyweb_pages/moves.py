"""Works out which element goes where in a call, as the `Picture` of js/playground/picture.js."""

from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyweb_scatter import reference

Named: TypeAlias = dict[str, Any]


def places(op: str, arrays: Named, options: Named) -> NDArray[Any]:
    """For each update or gathered element, its flat position in `data`, or -1."""
    data, indices = arrays["data"], arrays["indices"]
    numbers = np.arange(1, data.size + 1).reshape(data.shape)
    options = {name: value for name, value in options.items() if name != "reduction"}
    if op != "tensor_scatter":
        twin = "gather_elements" if op == "scatter" else op.replace("scatter", "gather")
        return np.asarray(getattr(reference, twin)(numbers, indices, **options) - 1)

    # It has no gather for a twin, so we scatter tags and see where they land.
    axis = options["axis"]
    found = np.full(np.shape(arrays["updates"]) or data.take([0], axis).shape, -1)
    tags = np.arange(1, found.size + 1).reshape(found.shape)
    landed = reference.tensor_scatter(0 * numbers, tags, indices, **options).ravel()
    found.flat[landed[landed > 0] - 1] = np.flatnonzero(landed)
    if options["mode"] == "circular" and data.size:  # A later lap hides an earlier one's tags.
        steps, lap = np.arange(found.shape[axis]), data.shape[axis]
        found = found.take(steps + steps[::-1] // lap * lap, axis)
    return found


def picture(
    op: str, names: Named, arrays: Named, options: Named, found: NDArray[Any], result: NDArray[Any]
) -> Named:
    """`names` has the operator's name for each of `arrays`, and `found` is their `places`."""
    data, indices, gathers = arrays["data"], np.array(arrays["indices"]), "updates" not in arrays
    overwrites = not gathers and options.get("reduction", "none") == "none"
    flat, links = found.ravel().tolist(), []
    for k, place in enumerate(flat):
        mark = "duplicate" if flat.count(place) > 1 else "single"
        if place < 0:
            mark, place = "bad", None
        elif overwrites and place in flat[k + 1 :]:
            mark = "overwritten"
        start, end = (place, k) if gathers else (k, place)
        by = _index_cells(op, indices, found.shape, options.get("axis", 0), k)
        links.append({"mark": mark, "from": start, "to": end, "by": list(by)})

    grids = {"indices": _grid(names["indices"], indices), "result": _grid("result", result)}
    if gathers:
        return grids | {"source": _grid("data", data), "links": links}
    updates = np.broadcast_to(np.array(arrays["updates"], data.dtype), found.shape)
    grids |= {"before": _grid(names["data"], data), "source": _grid(names["updates"], updates)}
    return grids | {"links": links}


def _index_cells(
    op: str, indices: NDArray[Any], shape: tuple[int, ...], axis: int, k: int
) -> range:
    """The flat positions in `indices` that address element `k` of those that move."""
    depth = indices.shape[-1] if op.endswith("_nd") else 1
    if not indices.size:
        return range(0)
    addresses = indices.size // depth
    if op == "gather":
        axis %= len(shape) - indices.ndim + 1
        address = k // prod(shape[axis + indices.ndim :]) % addresses
    else:
        address = k // (prod(shape) // addresses)
    return range(address * depth, (address + 1) * depth)


def _grid(name: str, array: NDArray[Any]) -> Named:
    # A NumPy scalar prints the fewest digits that tell it from every other of its dtype.
    values = [str(x).strip("()").removesuffix(".0") for x in array.flat]
    return {"name": name, "shape": array.shape, "values": values}
