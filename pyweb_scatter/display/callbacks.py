"""Lets a widget's callback wait for the GPU."""

import asyncio
import inspect
import sys
import traceback
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, partial, wraps
from typing import Any


def callback(function: Callable[..., Any]) -> Callable[..., None]:
    """Lets a function that a widget or JavaScript calls wait for the GPU. Put it below `@interact`.

    Python cannot wait inside such a call, so the function runs just after it, in a task. Its calls
    run in order, one at a time. With ipywidgets, what it prints, shows or returns appears where it
    would have.

    Args:
        function: A plain function, which needs a browser with JSPI in order to wait, or an
            `async def`, which can `await x.numpy()` in every browser.
    """
    turn = asyncio.Lock()
    tasks: set[asyncio.Future[None]] = set()
    output = _Output() if "ipywidgets" in sys.modules else None

    async def run(call: Callable[[], Any]) -> None:
        async with turn:
            if output:
                output.begin()
            try:
                result = call()
                result = await result if inspect.isawaitable(result) else result
                if output and result is not None:
                    _display(result)
            except Exception:
                traceback.print_exc()
            if output:
                output.flush()

    @wraps(function)
    def start(*args: Any, **kwargs: Any) -> None:
        if output:
            _display(output.widget)
        task = asyncio.ensure_future(run(partial(function, *args, **kwargs)))
        tasks.add(task)
        task.add_done_callback(tasks.discard)

    return start


def _display(value: object) -> None:
    sys.modules["IPython.display"].display(value)


class _Output:
    """Takes a task's output. `with Output():` cannot, once the widget's message is answered."""

    def __init__(self) -> None:
        _divert_output()
        self.widget = sys.modules["ipywidgets"].Output()
        self._items: dict[object, dict[str, Any]] = {}

    def begin(self) -> None:
        """The last call's output stays until this one has some, so that nothing flickers."""
        _output_of_task.set(self)
        self._items = {}

    def flush(self) -> None:
        self.widget.outputs = tuple(self._items.values())

    def write(self, stream: str, text: str) -> None:
        key, last = next(reversed(self._items.items()), (None, {}))
        if last.get("name") == stream:
            self._items[key] = last | {"text": last["text"] + text}
        else:
            self._items[object()] = {"output_type": "stream", "name": stream, "text": text}
        if text.endswith("\n"):
            self.flush()

    def publish(
        self,
        data: dict[str, Any],
        metadata: dict[str, Any] | None = None,
        *,
        transient: dict[str, str] | None = None,
        update: bool = False,
        **_: object,
    ) -> bool:
        """False for an update of something that is shown elsewhere."""
        key = (transient or {}).get("display_id") or object()
        if update and key not in self._items:
            return False
        self._items[key] = {"output_type": "display_data", "data": data, "metadata": metadata or {}}
        self.flush()
        return True


_output_of_task: ContextVar[_Output | None] = ContextVar("output_of_task", default=None)


class _Stream:
    """Stands for `sys.stdout` or `sys.stderr`."""

    def __init__(self, name: str) -> None:
        self._name, self._original = name, getattr(sys, name)

    def write(self, text: str) -> int:
        if output := _output_of_task.get():
            output.write(self._name, text)
        else:
            self._original.write(text)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)


@cache
def _divert_output() -> None:
    """Output goes by task, because a cell may run and print while a callback waits."""
    publisher = sys.modules["IPython"].get_ipython().display_pub
    original = publisher.publish

    def publish(*args: Any, **kwargs: Any) -> None:
        output = _output_of_task.get()
        if not (output and output.publish(*args, **kwargs)):
            original(*args, **kwargs)

    publisher.publish = publish
    sys.stdout, sys.stderr = _Stream("stdout"), _Stream("stderr")
