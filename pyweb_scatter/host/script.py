"""`pyweb-scatter run`: runs a script in the browser."""

from base64 import b64encode
from contextlib import nullcontext
from pathlib import Path

from . import runtime
from .workspace import Workspace, browser_path, find_files, find_requirements, python_files


def run(
    script: Path,
    arguments: list[str],
    timeout: float,
    requirements: list[str],
    patterns: list[str],
    output: Path | None,
) -> int:
    """Returns the script's exit status."""
    here = Path.cwd()
    source = b64encode(script.read_bytes()).decode()  # The browser's Python will decode it.
    files = python_files(script.absolute().parent) | find_files(patterns, here, "--file")
    wanted = find_requirements(requirements, here, "--with")
    if output:
        output.mkdir(parents=True, exist_ok=True)
    with runtime.start() as browser:
        workspace = Workspace(browser, wanted, files)
        workspace.prepare()
        request = browser_path(script), source, browser_path(here), [str(script), *arguments]
        with workspace.handing_back(output) if output else nullcontext():
            return int(browser.call("remote.run_script", *request, timeout=timeout))
