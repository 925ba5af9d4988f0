"""Checks on this GPU: the self-test for the front page, and fixture cases for the command line."""

import pickle
from base64 import b64decode

import pyweb_scatter as ps
from pyweb_scatter.testing.checking import check

from . import tell


async def check_pickled(case: str) -> str | None:
    return await check(pickle.loads(b64decode(case)))


async def report() -> str:
    def show(name: str, done: int, total: int) -> None:
        tell("checking", {"done": done, "total": total})

    return str(await ps.self_test(on_progress=show))
