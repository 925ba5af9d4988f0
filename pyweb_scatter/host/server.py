"""Serves one folder on loopback."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

from . import HostError

Routes = dict[str, Callable[[BaseHTTPRequestHandler], None]]
"""Paths that a function answers in place of a file."""


class _Handler(SimpleHTTPRequestHandler):
    # Browsers insist on these, and Windows can register other types for them.
    extensions_map = {  # noqa: RUF012
        ".js": "text/javascript",
        ".mjs": "text/javascript",
        ".wasm": "application/wasm",
    }
    disable_nagle_algorithm = True

    def __init__(self, *args: Any, directory: Path, routes: Routes) -> None:
        self._routes = routes
        super().__init__(*args, directory=directory)

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        if route := self._routes.get(self.path):
            route(self)
        else:
            super().do_GET()

    def do_POST(self) -> None:
        if route := self._routes.get(self.path):
            route(self)
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def send_head(self) -> Any:
        # Another name means a page from elsewhere that has pointed its own name at loopback.
        if self.headers.get("Host", "").partition(":")[0] not in ("127.0.0.1", "localhost"):
            return self.send_error(HTTPStatus.FORBIDDEN)
        return super().send_head()

    def list_directory(self, path: Any) -> None:
        self.send_error(HTTPStatus.NOT_FOUND)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        if getattr(self, "path", "").endswith(".whl"):  # For `%pip install` in another notebook.
            self.send_header("Access-Control-Allow-Origin", "*")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # A connection that finds the queue full tries again a second later.


@contextmanager
def serve(
    folder: Path,
    port: int = 0,
    routes: Routes | None = None,
    fill: Callable[[Path], object] | None = None,
) -> Iterator[str]:
    """Yields the folder's URL. Port 0 takes a free one.

    `fill` writes the folder once the port is ours. Requests wait until it has finished.
    """
    handler = partial(_Handler, directory=folder, routes={} if routes is None else routes)
    try:
        server = _Server(("127.0.0.1", port), handler)
    except (OSError, OverflowError) as error:
        raise HostError(f"cannot listen on port {port} ({error}); choose another --port") from None
    with server:
        if fill:
            fill(folder)
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
