"""The Python behind the site's pages. js/worker.js calls `dispatch`."""

import json
from importlib import import_module
from typing import Any

import js

import pyweb_scatter  # noqa: F401  # Slow to import, so done while the progress bar shows.


async def dispatch(target: str, arguments: str) -> str:
    module, name = target.split(".")
    function = getattr(import_module(f"{__name__}.{module}"), name)
    return json.dumps(await function(*json.loads(arguments)))


def tell(event: str, value: Any) -> None:
    js.tellPage(event, json.dumps(value))
