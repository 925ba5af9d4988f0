"""Rewrites the lock of the site's wheels with pyodide-build, which needs Python 3.12."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from . import assets
from .programs import run_tool

_PACKAGE = "numpy==2.6.0rc1 jinja2==3.1.6 markupsafe==3.0.3"
_TESTS = "pytest==9.2.0 iniconfig==2.3.1 packaging==26.4 pluggy==1.7.0 pygments==2.20.0"
_NOTEBOOK = """
    micropip==0.11.1 comm==0.2.3 ipython==9.12.0 ipython-pygments-lexers==1.1.1 asttokens==3.0.1
    decorator==5.2.1 executing==2.2.1 jedi==0.19.2 matplotlib-inline==0.2.1 parso==0.8.6
    prompt-toolkit==3.0.52 pure-eval==0.2.3 stack-data==0.6.3 traitlets==5.14.3 wcwidth==0.6.0
"""
REQUIREMENTS = f"{_PACKAGE} {_TESTS} {_NOTEBOOK}".split()


def main() -> None:
    if sys.version_info < (3, 12):
        sys.exit("pyodide-build, which writes the lock, needs Python 3.12 or later")
    info = json.loads((assets.npm_folder(assets.PYODIDE) / "pyodide-lock.json").read_text())["info"]
    with TemporaryDirectory() as work:
        assets.download(REQUIREMENTS, Path(work))
        # The command knows a binary wheel only by the lock's older name for its platform.
        for wheel in list(Path(work).glob("*_wasm32.whl")):
            wheel.rename(str(wheel).replace(assets.WASM_PLATFORM, info["platform"]))
        Path(work, "empty.json").write_text(json.dumps({"info": info, "packages": {}}))
        # With the checkout on its path, it would take our build.py for the `build` package.
        command = [sys.executable, "-E", "-P", "-m", "pyodide_cli", "lockfile", "add-wheels"]
        command += ["--input", "empty.json", "--output", "full.json", "--base-path", work]
        run_tool([*command, *map(str, Path(work).glob("*.whl"))], cwd=work)
        lock = json.loads(Path(work, "full.json").read_text())
    for entry in lock["packages"].values():
        entry["file_name"] = entry["file_name"].replace(info["platform"], assets.WASM_PLATFORM)
    assets.LOCK.write_text(json.dumps(lock, indent=1, sort_keys=True) + "\n")
    print(f"Wrote {len(lock['packages'])} packages to {assets.LOCK}")


if __name__ == "__main__":
    main()
