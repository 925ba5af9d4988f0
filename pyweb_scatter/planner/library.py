"""The number library: plain WGSL in shaders/numbers, of which a kernel gets only what it uses.

Every function, constant and struct there starts at the left margin. Any kernel may use any of
them, provided that it has the uniform `p.zero`.
"""

import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# The wheel carries the shaders inside the package; a checkout keeps them beside it.
SHADERS = _PACKAGE / "shaders" if (_PACKAGE / "shaders").is_dir() else _PACKAGE.parent / "shaders"

_COMMENT = re.compile(r" *//.*")
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_DECLARED = re.compile(r"(?:fn|const|struct|alias) (\w+)")
_NEXT_DEFINITION = re.compile(r"\n(?=fn |const |struct )")
_INSTRUCTION = re.compile(r" [-+*/%&|^<>=!]{1,3}(?<! =)(?<!->) |\b(?:select|min|max|clamp)\(")


@cache
def _definitions() -> dict[str, str]:
    """The text of each definition by its name, without comments."""
    paths = sorted((SHADERS / "numbers").glob("*.wgsl"))
    source = _COMMENT.sub("", "\n".join(path.read_text(encoding="utf-8") for path in paths))
    texts = _NEXT_DEFINITION.split(source)[1:]
    return {_DECLARED.findall(text)[0]: text.strip() for text in texts}


def _mentioned(wgsl: str) -> list[str]:
    definitions = _definitions()
    return [name for name in _NAME.findall(wgsl) if name in definitions]


@cache
def _used_by(name: str) -> list[str]:
    """The definitions that one definition mentions, once for each mention."""
    return [other for other in _mentioned(_definitions()[name]) if other != name]


def definitions_for(wgsl: str) -> str:
    """The definitions that `wgsl` needs, directly or not, and does not have itself."""
    code = _COMMENT.sub("", wgsl)
    seen = set(_DECLARED.findall(code))
    texts = []

    def add(names: list[str]) -> None:
        for name in names:
            if name not in seen:
                seen.add(name)
                add(_used_by(name))
                texts.append(_definitions()[name] + "\n")

    add(_mentioned(code))
    return "".join(texts)


@cache
def _inlined_operators_in(name: str) -> int:
    text = _definitions()[name]
    if not text.startswith("fn "):
        return 0
    return len(_INSTRUCTION.findall(text)) + sum(map(_inlined_operators_in, _used_by(name)))


def inlined_operators(wgsl: str) -> int:
    """How many operators `wgsl` holds once a compiler has inlined its calls to the library."""
    return len(_INSTRUCTION.findall(wgsl)) + sum(map(_inlined_operators_in, _mentioned(wgsl)))
