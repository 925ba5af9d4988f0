"""Reads an array from a form's text, as Python or NumPy would write or print it.

Links come from anyone, so the text is parsed and never run.
"""

import ast
import re
from math import inf, nan, prod
from typing import Any

import numpy as np

MOST_CHARACTERS = 2000

_WORDS: dict[str, complex] = {"nan": nan, "inf": inf, "infinity": inf, "true": True, "false": False}
_WORDS |= {"nanj": complex(0, nan), "infj": complex(0, inf)}
_MISSING_COMMA = re.compile(
    r"""
    (?<=[\w.\])]) \s+                        # Space after a value,
    (?= [\w.\[(]                             # before another,
      | [-+] (?!\s | [\w.]*(e[-+]\d+)?j) )   # or before its sign. "1. +2.j" is one number.
    """,
    re.VERBOSE,
)


def read(name: str, text: str) -> Any:
    """A number, or nested lists of them. An empty array with a `shape=` becomes an ndarray.

    Raises:
        ValueError: If the text is anything else. The message calls it `name`.
    """
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"{name} has {len(text)} characters; expected at most {MOST_CHARACTERS}")
    try:
        tree = ast.parse(_MISSING_COMMA.sub(", ", text.strip()), mode="eval")
        value = _as_lists(ast.literal_eval(_NumPyWords().visit(tree)))
    except (SyntaxError, ValueError, TypeError, LookupError, RecursionError, MemoryError):
        raise ValueError(f"{name} is {text!r:.60}; expected a number or a list of them") from None
    try:
        np.shape(value)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths; expected them equal") from None
    return value


def source(value: Any) -> str:
    """Python for what `read` returned."""
    if isinstance(value, list):
        return f"[{', '.join(map(source, value))}]"
    if isinstance(value, np.ndarray):
        return f"np.zeros({value.shape}, int)"
    if isinstance(value, complex) and not np.isfinite(value):
        return f"complex({source(value.real)}, {source(value.imag)})"
    return re.sub(r"nan|inf", r"np.\g<0>", repr(value))


def _as_lists(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_as_lists(item) for item in value]
    if isinstance(value, str):
        return float(value)
    if isinstance(value, int | float | complex | np.ndarray):
        return value
    raise TypeError


class _NumPyWords(ast.NodeTransformer):
    """Replaces `np.nan`, `array(...)` and their kin by literals."""

    def visit_Name(self, node: ast.Name | ast.Attribute) -> ast.AST:
        return ast.Constant(_WORDS[_word(node).lower()])

    visit_Attribute = visit_Name

    def visit_Call(self, node: ast.Call) -> Any:
        if _word(node.func) not in ("array", "asarray", *np.sctypeDict):
            raise ValueError
        values = self.visit(node.args[0])
        for keyword in node.keywords:
            if keyword.arg == "shape" and ast.literal_eval(values) == []:
                empty: Any = np.zeros(0, int).reshape(ast.literal_eval(keyword.value))
                if prod(filter(None, empty.shape)) > MOST_CHARACTERS:
                    raise ValueError
                return ast.Constant(empty)
        return values


def _word(node: ast.expr) -> str:
    return re.sub(r"^(np|numpy|math)\.", "", ast.unparse(node))
