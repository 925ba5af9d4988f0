"""JSON messages to and from a page, through the local server. site/js/runner.js is the other end.

The page listens to one stream of server-sent events, and posts its own messages. That works in any
browser, with no driver.
"""

import json
import secrets
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from queue import Empty, SimpleQueue
from socket import socket
from typing import Any


class Channel:
    def __init__(self) -> None:
        self.path = f"/channel/{secrets.token_urlsafe()}"
        """Secret, so that no other page or user can speak for ours."""
        self._stream: socket | None = None
        self._received: SimpleQueue[dict[str, Any]] = SimpleQueue()

    def send(self, message: dict[str, Any]) -> None:
        assert self._stream, "the page has not connected"
        with suppress(OSError):  # `receive` will tell that the page has gone.
            self._stream.sendall(f"data: {json.dumps(message)}\n\n".encode())

    def receive(self, seconds: float) -> dict[str, Any]:
        """The next message, or an empty one after `seconds`.

        `{"connected": True}` comes first, and `{"gone": True}` when the page closes or crashes.
        """
        try:
            return self._received.get(timeout=seconds)
        except Empty:
            return {}

    def handle(self, request: BaseHTTPRequestHandler) -> None:
        """Answers a request for `path`, on the server's thread."""
        if request.command == "POST":
            for message in json.loads(request.rfile.read(int(request.headers["Content-Length"]))):
                self._received.put(message)
            request.send_response(HTTPStatus.NO_CONTENT)
            request.end_headers()
            return
        request.send_response(HTTPStatus.OK)
        request.send_header("Content-Type", "text/event-stream")
        request.end_headers()
        self._stream = request.connection
        self._received.put({"connected": True})
        try:
            request.rfile.read()  # The page sends nothing here, so this waits for its end.
        finally:
            self._received.put({"gone": True})
