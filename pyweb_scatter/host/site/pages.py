"""Fills the templates in site/pages/."""

import ast
import shutil
from pathlib import Path
from typing import Any

import jinja2

from ... import __version__
from ...benchmark.captions import caption
from ...benchmark.workloads import DESKTOP_GROUPS, GROUPS
from .libraries import add_libraries
from .manual import DOCS, TUTORIAL, Manual
from .sources import SOURCES

_PROGRAMS = ("slime", "plasma", "fluid", "graph", "points", "script")


def add_pages(folder: Path) -> None:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(SOURCES / "pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )

    def write(address: str, template: str, **context: Any) -> None:
        root = "../" * address.count("/") or "./"
        shared = {"root": root, "address": address, "version": __version__, "tutorial": TUTORIAL}
        html = templates.get_template(template).render(shared | context)
        (folder / address).write_text(html, encoding="utf-8")

    add_libraries(folder / "vendor")
    manual = Manual()
    (wheel,) = folder.glob("pyodide/pyweb_scatter-*.whl")
    write(
        "index.html",
        "front.html",
        speed_up=manual.speed_up(),
        wheel=f"pyodide/{wheel.name}",
        programs=[_program(name) for name in _PROGRAMS],
    )
    write("playground.html", "playground.html")
    groups = [
        (caption(name), [caption(workload.name) for workload in members])
        for name, members in GROUPS.items()
        if name not in DESKTOP_GROUPS
    ]
    write("benchmark.html", "benchmark.html", groups=groups)
    shutil.copytree(DOCS, folder / "manual", ignore=shutil.ignore_patterns("*.md"))
    chapters = manual.chapters()
    for chapter in chapters:
        write(f"manual/{chapter.address}", "manual.html", chapter=chapter, chapters=chapters)


def _program(name: str) -> dict[str, str]:
    """An example for the editor. Its docstring is a title, and then a sentence."""
    source = (SOURCES / "programs" / f"{name}.py").read_text(encoding="utf-8")
    title, _, about = (ast.get_docstring(ast.parse(source)) or "").partition(".\n\n")
    code = source.split('"""', 2)[2].lstrip()
    poster = f"images/{name}.webp"
    return {"name": name, "title": title, "about": about, "source": code, "poster": poster}
