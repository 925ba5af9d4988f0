"""The `pyweb-scatter` command."""

import argparse
import json
import os
import signal
import sys
import threading
from io import TextIOWrapper
from pathlib import Path
from tempfile import TemporaryDirectory

from .. import __version__
from ..testing.manifest import manifest
from . import HostError, server, settings, site
from .bench import add_options as add_bench_options
from .bench import bench
from .check import check
from .doctor import doctor
from .script import run
from .site.python import browser_wheel

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def build_site(folder: Path) -> int:
    notebook = site.can_build_notebook()
    if not notebook:
        print("Leaving out JupyterLite, which needs the `site` extra", file=sys.stderr)
    print(f"Built the site in {site.build(folder, pages=True, peers=True, notebook=notebook)}")
    return 0


def serve(port: int) -> int:
    with TemporaryDirectory() as folder, server.serve(Path(folder), port, fill=build_site) as url:
        print(f"Serving {url} (Ctrl+C stops it)", flush=True)
        while True:
            threading.Event().wait(1)  # Windows does not interrupt an endless wait.


def wheel(folder: Path) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    print(f"Wrote {browser_wheel(folder)}")
    return 0


def kernels() -> int:
    print(json.dumps(manifest(), indent=2))
    return 0


def seconds(text: str) -> float:
    if not float(text) >= 0:
        raise ValueError(text)
    return float(text)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="pyweb-scatter",
        description="Runs pyweb_scatter in headless Chromium or Firefox.",
        epilog="Settings: PYWEB_SCATTER_BROWSER (chromium, firefox or a program), "
        "PYWEB_SCATTER_ADAPTER (auto, software or hardware), PYWEB_SCATTER_CACHE (a folder).",
    )
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, action: object, text: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=text, description=text)
        sub.set_defaults(action=action)
        if action in (check, run, bench, doctor):
            sub.add_argument("--browser", help="chromium (the default), firefox or a program")
        return sub

    add = command("check", check, "run fixture files").add_argument
    add("files", metavar="FILE", nargs="+", type=Path)
    add("--op", help="the operator of cases that name none, such as ai.onnx.GatherND")
    add("-k", dest="pattern", metavar="TEXT", default="", help="only cases with this in their name")
    add("--junit", metavar="FILE", type=Path, help="also write a JUnit report")

    add = command("run", run, "run a script under Pyodide; top-level await is allowed").add_argument
    add("--timeout", metavar="SECONDS", type=seconds, default=0, help="stop it after this long")
    for flag, name, metavar, text in (
        ("--with", "requirements", "PACKAGE", "a requirement or a wheel to install; repeatable"),
        ("--file", "patterns", "GLOB", "files or folders that the script may read; repeatable"),
    ):
        add(flag, dest=name, metavar=metavar, action="append", default=[], help=text)
    add("--output", metavar="FOLDER", type=Path, help="hand back what the script writes here")
    add("script", type=Path)
    add("arguments", nargs=argparse.REMAINDER)

    add_bench_options(command("bench", bench, "run the benchmark").add_argument)

    add = command("serve", serve, "serve the demo, benchmark and notebook on loopback").add_argument
    add("--port", type=int, default=8000, help="0 takes a free one")

    add = command("site", build_site, "write the static site to a folder").add_argument
    add("folder", type=Path)

    add = command("wheel", wheel, "write the wheel for notebooks to a folder").add_argument
    add("folder", type=Path)

    command("doctor", doctor, "check the browser and its adapter")
    command("kernels", kernels, "print the shader templates' manifest")
    return top


def main(argv: list[str] | None = None) -> int:
    """0 for success, 1 for a failed check, 2 for a problem with the input or the machine."""
    options = vars(parser().parse_args(argv))
    if browser := options.pop("browser", None):
        os.environ[settings.BROWSER] = browser
    if isinstance(sys.stdout, TextIOWrapper):  # A pipe on Windows cannot hold every character.
        sys.stdout.reconfigure(errors="backslashreplace")
    for number in _STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)
    try:
        return int(options.pop("action")(**options))
    except (HostError, OSError) as error:
        print(f"pyweb-scatter: {error}", file=sys.stderr)
        return 2


def _stop(number: int, frame: object) -> None:
    """Unwinds, which closes the browser and removes temporary files. That is not interrupted."""
    for other in _STOP_SIGNALS:
        signal.signal(other, signal.SIG_IGN)
    sys.exit(128 + number)
