"""The number library: plain WGSL in shaders/numbers, of which a kernel gets only what it uses.

Every function, constant and struct there starts at the left margin. Any kernel may use any of
them, provided that it has the uniform `p.zero`.

The files in its folder `generic` are written once for both widths. For 32 bits, they are read so:

    Float, Complex        u32, vec2u
    Float(0.5)            the bits of that float32
    z.real, z.imag        z.x, z.y
    add, PI               float32_add, float32_PI: any name that the library has with that prefix
    complex_add           complex64_add
    real_to_float         real_to_float32: any name that ends so
"""

import re
import struct
from functools import cache
from pathlib import Path
from typing import NamedTuple

_PACKAGE = Path(__file__).parent.parent
# The wheel carries the shaders inside the package; a checkout keeps them beside it.
SHADERS = _PACKAGE / "shaders" if (_PACKAGE / "shaders").is_dir() else _PACKAGE.parent / "shaders"

_COMMENT = re.compile(r" *//.*")
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_DECLARED = re.compile(r"(?:fn|const|struct|alias) (\w+)")
_NEXT_DEFINITION = re.compile(r"\n(?=fn |const |struct )")
_INSTRUCTION = re.compile(r" [-+*/%&|^<>=!]{1,3}(?<! =)(?<!->) |\b(?:select|min|max|clamp)\(")
_GENERIC_WORD = re.compile(r"Float\(([^()]+)\)|\.?\b[A-Za-z_]\w*", re.ASCII)
_COEFFICIENT = re.compile(r"Coefficient\(1 / (\d+)\)")

_SPELLINGS = {
    32: {"Float": "u32", "Complex": "vec2u", ".real": ".x", ".imag": ".y"},
    64: {"Float": "vec2u", "Complex": "vec4u", ".real": ".xy", ".imag": ".zw"},
}


class _Source(NamedTuple):
    text: str
    bits: int | None = None
    """The width of the floats, if the text is generic."""


def _read(folder: Path) -> dict[str, str]:
    """The text of each definition by its name, without comments."""
    source = "\n".join(path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.wgsl")))
    texts = _NEXT_DEFINITION.split(_COMMENT.sub("", source))[1:]
    return {_DECLARED.findall(text)[0]: text.strip() for text in texts}


@cache
def sources() -> dict[str, _Source]:
    """Every definition, by the name that kernels call it."""
    found = {name: _Source(text) for name, text in _read(SHADERS / "numbers").items()}
    for name, text in _read(SHADERS / "numbers" / "generic").items():
        found |= {_at_width(name, bits): _Source(text, bits) for bits in _SPELLINGS}
    return found


def _at_width(name: str, bits: int) -> str:
    if name.startswith("complex_"):
        return name.replace("complex", f"complex{2 * bits}", 1)
    return f"{name}{bits}" if name.endswith("_float") else f"float{bits}_{name}"


def _specialised(word: re.Match[str], bits: int) -> str:
    if literal := word[1]:
        if bits == 32:
            return "{:#x}u".format(*struct.unpack("<I", struct.pack("<f", float(literal))))
        return "vec2u({:#x}u, {:#x}u)".format(
            *struct.unpack("<II", struct.pack("<d", float(literal)))
        )
    name = _at_width(word[0], bits)
    return name if name in sources() else _SPELLINGS[bits].get(word[0], word[0])


def _coefficient(fraction: re.Match[str]) -> str:
    """In the fixed point of series.wgsl."""
    high, low = divmod(2**60 // int(fraction[1]) + 2**29, 2**30)
    return f"vec2i({low - 2**29}, {high})"


@cache
def _definition(name: str) -> str:
    text, bits = sources()[name]
    if bits:
        return _GENERIC_WORD.sub(lambda word: _specialised(word, bits), text)
    return _COEFFICIENT.sub(_coefficient, text)


def _mentioned(wgsl: str) -> list[str]:
    return list(filter(sources().__contains__, _NAME.findall(wgsl)))


@cache
def _used_by(name: str) -> list[str]:
    """The definitions that one definition mentions, once for each mention."""
    return [other for other in _mentioned(_definition(name)) if other != name]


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
                texts.append(_definition(name) + "\n")

    add(_mentioned(code))
    return "".join(texts)


@cache
def _inlined_operators_in(name: str) -> int:
    text = _definition(name)
    if not text.startswith("fn "):
        return 0
    return len(_INSTRUCTION.findall(text)) + sum(map(_inlined_operators_in, _used_by(name)))


def inlined_operators(wgsl: str) -> int:
    """How many operators `wgsl` holds once a compiler has inlined its calls to the library."""
    return len(_INSTRUCTION.findall(wgsl)) + sum(map(_inlined_operators_in, _mentioned(wgsl)))
