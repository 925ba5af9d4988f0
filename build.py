"""Sets up an environment in .venv, then runs one command in it.

    python build.py serve     build the site and serve it on loopback
    python build.py wheel F   write the wheel for notebooks to the folder F
    python build.py test      run every test; further arguments go to pytest
    python build.py oldest    run the desktop tests on the oldest NumPy, Jinja2 and pytest allowed
    python build.py lint      run ruff, mypy, ESLint and tsc
    python build.py bench     run the benchmark, headless
    python build.py lock      rewrite the site's package lock (Python 3.12+)

Any other `pyweb-scatter` command works too. With `--no-venv` first, it uses this Python as it is.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"


def run(*command: str | Path, imports: str = "") -> None:
    """`imports` is a folder of packages that go before the installed ones."""
    path = os.pathsep.join(filter(None, (str(ROOT), imports, os.environ.get("PYTHONPATH"))))
    if status := subprocess.call(command, env=os.environ | {"PYTHONPATH": path}):
        sys.exit(status)


def environment(extra: str) -> Path:
    """The Python of .venv, with the package and `extra` installed."""
    python = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = VENV / f"{extra}.sha256"
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if not python.exists():
        venv.create(VENV, with_pip=True, clear=True)
    if not stamp.exists() or stamp.read_text() != digest:
        print(f"Installing pyweb-scatter[{extra}] into {VENV}", file=sys.stderr)
        install = (python, "-m", "pip", "install", "--quiet", "--no-compile")
        subprocess.run((*install, "--editable", f"{ROOT}[{extra}]"), check=True)
        stamp.write_text(digest)
    return python


def lint(python: Path) -> None:
    npm = shutil.which("npm") or sys.exit("npm is not on PATH; install Node.js")
    run(python, "-m", "ruff", "check")
    run(python, "-m", "ruff", "format", "--check")
    run(python, "-m", "mypy")
    print(f"Installing ESLint and TypeScript into {ROOT / 'node_modules'}", file=sys.stderr)
    run(npm, "ci", "--no-audit", "--no-fund")
    run(npm, "run", "lint")


def test_oldest(python: Path, arguments: list[str]) -> None:
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    pins = ["==".join(pin) for pin in re.findall(r'"(numpy|jinja2|pytest)>=([\d.]+)', project)]
    print(f"Testing with {', '.join(pins)}", file=sys.stderr)
    with TemporaryDirectory() as folder:
        run(python, "-m", "pip", "install", "--quiet", "--target", folder, *pins)
        desktop = ("--ignore", "tests/browser", "-m", "not webgpu")
        run(python, "-m", "pytest", *desktop, *arguments, imports=folder)


def main(arguments: list[str]) -> None:
    own_python = arguments[:1] == ["--no-venv"]
    command, *rest = arguments[own_python:] or ["--help"]
    if command in ("-h", "--help"):
        print(__doc__)
        return
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("pyweb-scatter needs Python 3.11 or later")
    develops = command in ("test", "oldest", "lint")
    python = Path(sys.executable) if own_python else environment("dev" if develops else "site")
    if develops:
        os.chdir(ROOT)
    if command == "test":
        run(python, "-m", "pytest", *rest)
    elif command == "oldest":
        test_oldest(python, rest)
    elif command == "lint":
        lint(python)
    elif command == "lock":
        run(python, "-P", "-m", "pyweb_scatter.host.lock")
    else:
        run(python, "-P", "-m", "pyweb_scatter.host", command, *rest)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
