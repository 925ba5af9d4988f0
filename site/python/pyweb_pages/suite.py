"""Fixture cases on this GPU: the project's own for the demo page, and any for the command line."""

import pickle
from base64 import b64decode
from collections.abc import Iterator
from pathlib import Path

import js

import pyweb_scatter as ps
from pyweb_scatter.testing import fixtures
from pyweb_scatter.testing.checking import check
from pyweb_scatter.testing.manifest import manifest

from . import tell


async def check_pickled(case: str) -> str | None:
    return await check(pickle.loads(b64decode(case)))


async def check_one() -> str | None:
    return await check(next(_cases()))


async def report() -> str:
    cases, failures = list(_cases()), []
    for done, case in enumerate(cases):
        tell("checking", {"text": case.name, "done": done, "total": len(cases)})
        if problem := await check(case):
            failures.append(f"FAILED {case.name}: {problem}")
    return "\n".join(
        [
            f"{len(cases) - len(failures)} passed, {len(failures)} failed",
            f"pyweb-scatter {ps.__version__}, kernels {manifest()['digest'][:12]}",
            f"adapter: {ps.info()['adapter']}",
            f"browser: {js.navigator.userAgent}",
            *failures,
        ]
    )


def _cases() -> Iterator[fixtures.Case]:
    for file in sorted(Path(__file__).with_name("fixtures").glob("*.json")):
        yield from fixtures.parse(file.read_bytes())
