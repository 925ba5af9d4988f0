"""The playground: one call from the form's text, with a picture of it."""

from typing import Any

import numpy as np

import pyweb_scatter as ps

from . import literals, moves

MOST_CELLS = 200

_ARRAYS = ("data", "indices", "updates")
_TENSOR_SCATTER = {"data": "past_cache", "updates": "update", "indices": "write_indices"}
"""That operator's own names for the form's fields, in the order that it takes them."""
_NUMBERS = ("axis", "batch_dims")
_CHOICES = ("reduction", "mode", "out_of_bounds")


async def run(form: dict[str, str]) -> dict[str, Any]:
    """`form` has just the fields that its operator takes."""
    reply: dict[str, Any] = {}
    try:
        await _run(form, reply)
    except (ValueError, TypeError, IndexError, OverflowError, MemoryError) as error:
        reply["error"] = f"{type(error).__name__}: {error}"
    return reply


async def _run(form: dict[str, str], reply: dict[str, Any]) -> None:
    """Fills `reply` as far as it gets, so that a bad index still has its picture."""
    op = form["op"]
    names = _TENSOR_SCATTER if op == "tensor_scatter" else {n: n for n in _ARRAYS if n in form}
    arrays = {field: literals.read(name, form[field]) for field, name in names.items()}
    options = {name: literals.read(name, form[name]) for name in _NUMBERS if name in form}
    options |= {name: form[name] for name in _CHOICES if name in form}
    reply["python"] = _python(op, {names[f]: x for f, x in arrays.items()}, form["dtype"], options)

    try:
        arrays["data"] = np.array(arrays["data"], form["dtype"])
    except (ValueError, TypeError, OverflowError) as error:
        raise ValueError(f"{names['data']} does not fit dtype {form['dtype']}: {error}") from None
    _refuse_if_large(names["data"], arrays["data"].size)
    function = getattr(ps, op)
    raises = options["out_of_bounds"] == "raise"
    lenient = options | {"out_of_bounds": "ignore"} if raises else options
    result = await function(*arrays.values(), **lenient).numpy()
    _refuse_if_large("the result", result.size)
    places = moves.places(op, arrays, lenient)
    _refuse_if_large(names.get("updates", "the result"), places.size)
    reply["picture"] = moves.picture(op, names, arrays, options, places, result)
    if raises:
        await function(*arrays.values(), **options).numpy()

    with np.printoptions(floatmode="unique"):
        reply["result"] = repr(result)
    explanation = ps.explain(function, *arrays.values(), **options)
    reply["strategy"] = f"Strategy “{explanation.strategy}”: show its passes and WGSL"
    reply["wgsl"] = f"{explanation}\n\n{explanation.wgsl}"


def _refuse_if_large(name: str, size: int) -> None:
    if size > MOST_CELLS:
        raise ValueError(f"{name} has {size} elements; the playground draws at most {MOST_CELLS}")


def _python(op: str, arrays: dict[str, Any], dtype: str, options: dict[str, Any]) -> str:
    """The call, whole, to paste into a notebook."""
    first, *rest = [(name, literals.source(value)) for name, value in arrays.items()]
    arguments = [*arrays, *(f"{name}={value!r}" for name, value in options.items())]
    return "\n".join(
        [
            "import numpy as np",
            "import pyweb_scatter as ps",
            "",
            "await ps.init()",
            f"{first[0]} = np.array({first[1]}, np.{dtype})",
            *(f"{name} = {text}" for name, text in rest),
            f"result = ps.{op}({', '.join(arguments)})",
            "await result.numpy()",
        ]
    )
