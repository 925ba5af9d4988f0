"""The libraries that the pages use, from npm and PyPI, pinned by checksum."""

import sys
import tarfile
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import Any

from .. import assets

_FOR_PAGES = {
    "editor": assets.NpmPackage(
        "prism-code-editor@5.4.0",
        "b735273a0e5aeed63492d0e2a18d75e7e72ccbb960e25b55d75fc4be3eddffa2",
        (
            "LICENSE",
            "dist/layout.css",
            "dist/index.js",
            "dist/extensions/commands/index.js",
            "dist/languages/python.js",
            "dist/prism/index.js",
            "dist/utils/index.js",
            *(f"dist/prism/languages/{name}.js" for name in ("bash", "json", "python", "wgsl")),
            "dist/*-*.js",  # What those import.
        ),
    ),
    "d3": assets.NpmPackage(
        "d3@7.9.2",
        "f0c1d2c2479907a6e3265370d0fd715f7aef0f561cdd2b415df385ba7df9d1aa",
        ("LICENSE", "dist/d3.min.js"),
    ),
    "plot": assets.NpmPackage(
        "@observablehq/plot@0.6.19",
        "667ea5e7c009fdf7d45ab0af5b6c34c366e0f5ed06d9e94b8549650fdec6ddc3",
        ("LICENSE", "dist/plot.umd.min.js"),
    ),
    "inter": assets.NpmPackage(
        "@fontsource-variable/inter@5.3.2",
        "3f4591ec7f7cf1763ce7afb6dc8c4c351ae7c942f18ec344491acb231b27a409",
        ("LICENSE", "files/inter-latin-wght-normal.woff2"),
    ),
    "mono": assets.NpmPackage(
        "@fontsource-variable/jetbrains-mono@5.3.1",
        "a442a795416f8cc3f9e85505f6651a10776c0963cba949ec3dfceefb66f2ccae",
        ("LICENSE", "files/jetbrains-mono-latin-wght-normal.woff2"),
    ),
}
_FOR_MARKDOWN = {
    "markdown_it_py-4.4.0": "54aabf22be5c222fb6267aa11bed4c616658c7cee1ba0dc9bd87a1e3258395ad",
    "mdurl-0.1.2": "84008a41e51615a49fc9966191ff91509e3c40b939176e643fd50a5c2196b8f8",
}


def add_libraries(folder: Path) -> None:
    """Gives each library a folder, which holds its files as they lie in its dist/."""
    for name, package in _FOR_PAGES.items():
        with tarfile.open(assets.npm_tarball(package.spec, package.sha256)) as archive:
            for member in archive:
                file = PurePosixPath("/", member.name.removeprefix("package/"))
                if any(file.match(f"/{pattern}") for pattern in package.files):
                    path = folder / name / str(file).removeprefix("/dist")[1:]
                    path.parent.mkdir(parents=True, exist_ok=True)
                    content = archive.extractfile(member)
                    assert content
                    path.write_bytes(content.read())


def markdown_parser() -> Any:
    """A `MarkdownIt` with tables. It is imported straight from its wheels, so none is installed."""
    entries = {}
    for stem, sha256 in _FOR_MARKDOWN.items():
        name, version = stem.split("-")
        file_name = f"{stem}-py3-none-any.whl"
        entries[name] = {"name": name, "version": version, "file_name": file_name, "sha256": sha256}
    sys.path[:0] = map(str, assets.wheel_files({"packages": entries}))
    return import_module("markdown_it").MarkdownIt().enable("table")
