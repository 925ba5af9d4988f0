"""Renders README.md and docs/*.md as the chapters of the site's manual."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from .. import HostError
from .libraries import markdown_parser
from .sources import ROOT, SOURCES

README = ROOT / "README.md"
DOCS = ROOT / "docs"
_NOTEBOOK = "notebook/lab/index.html?path="
TUTORIAL = f"{_NOTEBOOK}slow_to_live.ipynb"


@dataclass(frozen=True)
class Chapter:
    address: str
    """Within manual/."""
    title: str
    sections: dict[str, str]
    """The title of each, by its anchor."""
    html: str


@dataclass(frozen=True)
class SpeedUp:
    factor: str
    sentence: str


class Manual:
    def __init__(self) -> None:
        self._parser = markdown_parser()
        self._readme = README.read_text(encoding="utf-8")

    def chapters(self) -> list[Chapter]:
        """The README, the pages in the order of its table of them, and then any others."""
        listed = re.findall(r"^\| \[.*?\]\(docs/([\w-]+\.md)\)", self._readme, re.M)
        paths = dict.fromkeys([*(DOCS / name for name in listed), *sorted(DOCS.glob("*.md"))])
        return [self._chapter(path) for path in (README, *paths) if path.exists()]

    def speed_up(self) -> SpeedUp:
        """The README's headline figure, so that the front page has no copy to go stale."""
        section = self._readme.partition("\n## Speed\n")[2].partition("\n## ")[0]
        for paragraph in map(_text, self._parser.parse(section)):
            if found := re.search(r"(\d[\d,.]*( to [\d,.]+)?) times faster than NumPy", paragraph):
                return SpeedUp(found[1], paragraph)
        raise HostError("README.md's Speed section must say 'N times faster than NumPy'")

    def _chapter(self, path: Path) -> Chapter:
        tokens = self._parser.parse(path.read_text(encoding="utf-8"))
        title, sections = "Overview", {}
        for token, following in pairwise(tokens):
            if token.type == "heading_open":
                text = _text(following)
                anchor = token.attrs["id"] = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
                if token.tag == "h1" and path != README:
                    title = text
                elif token.tag == "h2":
                    sections[anchor] = text
            for child in token.children or ():
                _relink(child, path)
        html = self._parser.renderer.render(tokens, self._parser.options, {})
        return Chapter(_address(path), title, sections, html)


def _text(token: Any) -> str:
    """A token's words, without their markup."""
    return "".join(" " if t.type == "softbreak" else t.content for t in token.children or ())


def _address(path: Path) -> str:
    return "index.html" if path == README else path.name.replace(".md", ".html")


def _relink(token: Any, page: Path) -> None:
    """Points a link into the site. One to a source file, which the site lacks, becomes text."""
    for attribute in token.attrs.keys() & {"href", "src"}:
        link = urlsplit(token.attrs[attribute])
        if link.scheme or not link.path:
            continue
        target = (page.parent / unquote(link.path)).resolve()
        if target == README or target.parent == DOCS:
            token.attrs[attribute] = link._replace(path=_address(target)).geturl()
        elif target.parent == SOURCES / "notebook" / "files":
            token.attrs[attribute] = f"../{_NOTEBOOK}{target.name}"
        else:
            token.attrs = {"title": f"{link.path.removeprefix('../')}, in the project's source"}
