"""Renders WGSL from the Jinja2 templates."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from .library import SHADERS, definitions_for
from .plan import Kernel

if TYPE_CHECKING:
    import jinja2

WORKGROUP = 256
"""Invocations in a workgroup: the most that every device allows, and the sort's largest radix."""

SUFFIX = ".wgsl.jinja"


class Binding(NamedTuple):
    name: str
    element: str
    writable: bool


@cache
def environment() -> "jinja2.Environment":
    import jinja2  # It is slow to import, so that is left until the GPU starts.

    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(SHADERS),
        undefined=jinja2.StrictUndefined,
        line_statement_prefix="#",
        keep_trailing_newline=True,
        auto_reload=False,
    )


@lru_cache(maxsize=512)
def render(
    body: str,
    bindings: tuple[Binding, ...],
    params: tuple[str, ...],
    context: tuple[tuple[str, Any], ...],
) -> Kernel:
    """Sizes are not in `context`: they travel in the uniforms that `params` names."""
    text = (
        environment()
        .get_template("kernel" + SUFFIX)
        .render(
            dict(context),
            body=body,
            bindings=bindings,
            params=params,
        )
    )
    text += "\n" + definitions_for(text)
    paragraphs = filter(None, (part.strip("\n") for part in text.split("\n\n")))
    return Kernel(body, "\n\n".join(paragraphs) + "\n", tuple(b.writable for b in bindings))
