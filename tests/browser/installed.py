"""The package as a user has it: a wheel, installed outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from suites import ROOT


def environment(**settings):
    """Ours, without what would lead a program to the checkout."""
    unwanted = ("PYTHONPATH", "PYTEST_")
    return {k: v for k, v in os.environ.items() if not k.startswith(unwanted)} | settings


def run(*command, cwd=None, env=None):
    env = environment(**env or {})
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=600)


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(*arguments):
    return succeed(sys.executable, "-m", "pip", *arguments)


def build_wheel(folder):
    """From the git URL of a copy of the working tree, so that uncommitted changes count."""
    repository = folder / "repository"
    unwanted = shutil.ignore_patterns(".*", "build", "dist", "node_modules", "__pycache__")
    shutil.copytree(ROOT, repository, ignore=unwanted)
    author = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    for command in (("init",), ("add", "."), (*author, "commit", "--no-gpg-sign", "-m", "Test")):
        succeed("git", *command, cwd=repository)
    pip("wheel", "--no-deps", "--wheel-dir", folder, f"pyweb-scatter @ git+{repository.as_uri()}")
    return next(folder.glob("*-py3-none-any.whl"))


def install(folder, *requirements):
    """Makes an environment, and returns the folder of its programs."""
    succeed(sys.executable, "-m", "venv", "--without-pip", folder)
    programs = Path(sysconfig.get_path("scripts", vars={"base": folder}))
    pip("--python", programs / "python", "install", "--no-compile", *requirements)
    return programs


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
