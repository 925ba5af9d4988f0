"""Finds, installs and runs other programs."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from . import HostError, settings

_DEBIAN = Path("/etc/debian_version")


def run_tool(command: list[str], cwd: str | Path | None = None) -> None:
    # An interrupted tool is killed, and cannot remove its own temporary files.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        env = os.environ | {"TMPDIR": scratch}
        done = subprocess.run(
            command,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
        )
    if done.returncode:
        raise HostError(f"`{' '.join(command)}` failed:\n{(done.stdout + done.stderr)[-3000:]}")


def named_browser() -> str:
    """The program that the browser setting names."""
    if found := shutil.which(settings.browser()):
        return found
    raise HostError(
        f"{settings.BROWSER} is {settings.browser()!r}; "
        "expected chromium, firefox or a program that exists"
    )


def find_or_install(names: Sequence[str], packages: Sequence[str]) -> str | None:
    """The first of `names` that exists. If none does, root on Debian gets `packages` from apt."""

    def find() -> str | None:
        return next(filter(None, map(shutil.which, names)), None)

    if not find() and sys.platform == "linux" and _DEBIAN.exists() and os.geteuid() == 0:
        import fcntl

        with _DEBIAN.open() as lock:  # Parallel test workers take turns, or apt would refuse one.
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not find():
                print(f"Installing {' and '.join(packages)} with apt", file=sys.stderr)
                run_tool(["apt-get", "update"])
                run_tool(["apt-get", "install", "--yes", "--no-install-recommends", *packages])
    return find()
