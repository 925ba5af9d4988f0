"""The demo's playground: one call from the form's text, with a picture of it."""

import ast
import re
from math import inf, nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

import pyweb_scatter as ps
from pyweb_scatter.onnx_names import OPERATORS

MOST_CHARACTERS = 2000
MOST_CELLS = 200

_OPERATORS = {operator.function: operator for operator in OPERATORS.values()}
_WORDS = {"nan": nan, "inf": inf, "infinity": inf, "true": True, "false": False}


async def run(form: dict[str, str]) -> dict[str, Any]:
    reply: dict[str, Any] = {}
    try:
        await ps.init()
        await _run(form, reply)
    except (ValueError, TypeError, IndexError, OverflowError, ps.WebGPUError) as error:
        reply["error"] = f"{type(error).__name__}: {error}"
    return reply


async def _run(form: dict[str, str], reply: dict[str, Any]) -> None:
    """Fills `reply` as far as it gets, so that a bad index still has its picture."""
    op = form["op"]
    order = (
        ["data", "updates", "indices"] if op == "tensor_scatter" else ["data", "indices", "updates"]
    )
    given = {name: _literal(name, form[name]) for name in order if name in form}
    options = {
        name: form[name] if name in ("reduction", "mode") else _literal(name, form[name])
        for name in _OPERATORS[op].attrs
    }
    keywords = options | {"out_of_bounds": form["out_of_bounds"]}
    data = np.array(given["data"], form["dtype"])
    arguments = [*given, *(f"{name}={value!r}" for name, value in keywords.items())]
    lines = [f"{name} = {value!r}" for name, value in given.items()]
    lines[0] = f"data = np.array({given['data']!r}, {form['dtype']!r})"
    lines += [f"y = ps.{op}({', '.join(arguments)})", "await y.numpy()"]
    reply["python"] = re.sub(r"\b(nan|inf)\b", r"np.\1", "\n".join(lines))

    given["data"] = data
    function = getattr(ps, op)
    explanation = ps.explain(function, *given.values(), **options, out_of_bounds="ignore")
    if max(data.size, explanation.plans[-1].outputs["out"] // data.itemsize) > MOST_CELLS:
        raise ValueError(f"the playground draws arrays of at most {MOST_CELLS} elements")
    result = await function(*given.values(), **options, out_of_bounds="ignore").numpy()
    reply["picture"] = _picture(op, given, options, result)
    ps.explain(function, *given.values(), **keywords)  # Raises as the call itself would.
    reply["result"] = repr(result)
    reply["strategy"] = f"Strategy “{explanation.strategy}”: show its passes and WGSL"
    reply["wgsl"] = f"{explanation}\n\n{explanation.wgsl}"


class _Words(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(_WORDS[node.id.lower()])


def _literal(name: str, text: str) -> Any:
    """Links come from anyone, so the text is parsed and never run."""
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"{name} has {len(text)} characters; expected at most {MOST_CHARACTERS}")
    try:
        return ast.literal_eval(_Words().visit(ast.parse(text.strip(), mode="eval")))
    except (SyntaxError, ValueError, KeyError, RecursionError, MemoryError):
        raise ValueError(f"{name} is {text!r:.60}; expected a number or a list of them") from None


def _picture(
    op: str, given: dict[str, Any], options: dict[str, Any], result: NDArray[Any]
) -> dict[str, Any]:
    data, gathers = given["data"], "updates" not in given
    places = _places(op, given, {k: v for k, v in options.items() if k != "reduction"})
    if places.size > MOST_CELLS:
        raise ValueError(f"the playground draws at most {MOST_CELLS} updates")
    overwrites = not gathers and options.get("reduction", "none") == "none"
    flat, links = places.ravel().tolist(), []
    for k, place in enumerate(flat):
        mark = "duplicate" if flat.count(place) > 1 else "single"
        if place < 0:
            mark, place = "bad", None
        elif overwrites and place in flat[k + 1 :]:
            mark = "overwritten"
        start, end = (place, k) if gathers else (k, place)
        links.append({"mark": mark, "top": start, "bottom": end})
    top = data if gathers else np.broadcast_to(np.array(given["updates"], data.dtype), places.shape)
    return {
        "top": _strip("data" if gathers else "updates", top),
        "bottom": _strip("result", result),
        "links": links,
    }


def _places(op: str, given: dict[str, Any], options: dict[str, Any]) -> NDArray[Any]:
    """For each update or gathered element, its flat position in `data`, or -1."""
    data, indices = given["data"], given["indices"]
    numbers = np.arange(1, data.size + 1).reshape(data.shape)
    options = options | {"out_of_bounds": "ignore"}
    if op != "tensor_scatter":
        twin = "gather_elements" if op == "scatter" else op.replace("scatter", "gather")
        return np.asarray(getattr(ps.reference, twin)(numbers, indices, **options) - 1)
    shape = np.shape(given["updates"]) or data.take([0], options["axis"]).shape
    places = np.full(shape, -1)
    tags = np.arange(1, places.size + 1).reshape(shape)
    landed = ps.reference.tensor_scatter(0 * numbers, tags, indices, **options).ravel()
    places.flat[landed[landed > 0] - 1] = np.flatnonzero(landed)
    return places


def _strip(title: str, array: NDArray[Any]) -> dict[str, Any]:
    return {
        "title": f"{title} {array.shape}",
        "values": [
            f"{x:.4g}" if array.dtype.kind in "fc" else str(x) for x in array.ravel().tolist()
        ],
        "row": array.shape[-1] if array.ndim else 1,
    }
