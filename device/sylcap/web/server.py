"""HTTP for the page: its files, a stream of JSON lines, and its buttons."""

import json
import socketserver
import threading
import time
from contextlib import closing, suppress
from dataclasses import replace
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, cast
from urllib.parse import parse_qsl

from sylcap.errors import SettingsError, SylcapError
from sylcap.web.access import Access
from sylcap.web.page import Message, Page

_STATIC = Path(__file__).with_name("static")
_TYPES = {".html": "text/html; charset=utf-8", ".css": "text/css", ".js": "text/javascript", ".mp4": "video/mp4"}
_FILES = {f"/{path.name}": path for path in _STATIC.iterdir()} | {"/": _STATIC / "index.html"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; media-src blob:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_MOST_CONNECTIONS = 32
_LONGEST_BODY = 2000
_RECHECK_S = 3.0  # a viewer whose secret has been replaced is cut off by then


class Server(socketserver.ThreadingTCPServer):
    """Not `http.server`'s own, which looks its name up in the DNS as it starts."""

    daemon_threads = allow_reuse_address = True
    request_queue_size = _MOST_CONNECTIONS
    page: Page

    def __init__(self, access: Access) -> None:
        try:
            super().__init__((access.host, access.port), _Handler)
        except OSError as error:
            where = f"{access.host}:{access.port}"
            raise SettingsError(
                f"the page cannot listen on {where}: {error.strerror}; choose another with --listen"
            ) from error
        self.access = replace(access, port=self.server_address[1])
        self._places = threading.BoundedSemaphore(_MOST_CONNECTIONS)

    def start(self, page: Page) -> None:
        self.page = page
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_close(self) -> None:
        if hasattr(self, "page"):
            self.shutdown()
        super().server_close()

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return self._places.acquire(blocking=False)

    def process_request_thread(self, request: Any, client_address: Any) -> None:
        try:
            super().process_request_thread(request, client_address)
        finally:
            self._places.release()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 5  # seconds; a viewer that stops reading is dropped, and catches up when it comes back
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError):
            super().handle()

    def log_message(self, format: str, *arguments: Any) -> None:
        """Who read what, and when, is not recorded."""

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if self._refused(needs_secret=path not in _FILES):
            return
        if file := _FILES.get(path):
            self._start(HTTPStatus.OK, _TYPES.get(file.suffix, "application/octet-stream"), file.read_bytes())
        elif path == "/choices":
            self._reply(HTTPStatus.OK, self.server.page.choices())
        elif path == "/captions":
            self._stream(dict(parse_qsl(query)))
        else:
            self._reply(HTTPStatus.NOT_FOUND, {"error": "there is no such page"})

    def do_POST(self) -> None:
        if self._refused(needs_secret=True):
            return
        try:
            if not 0 <= (length := int(self.headers.get("Content-Length", 0))) <= _LONGEST_BODY:
                raise ValueError(f"a request has at most {_LONGEST_BODY} bytes")
            self._reply(HTTPStatus.OK, self.server.page.act(self.path[1:], json.loads(self.rfile.read(length))))
        except (ValueError, RecursionError, SylcapError, OSError) as error:
            self._reply(HTTPStatus.BAD_REQUEST, {"error": self.server.page.say(str(error))})

    def _refused(self, needs_secret: bool) -> bool:
        access, headers = self.server.access, cast(dict[str, str], self.headers)
        if not access.is_own_page(headers):
            self._reply(HTTPStatus.FORBIDDEN, {"error": "open the page at the address that Sylcap printed"})
        elif needs_secret and not access.admits(headers):
            self._reply(HTTPStatus.UNAUTHORIZED, {"error": self.server.page.say("scan the QR code again")})
        else:
            return False
        return True

    def _stream(self, query: dict[str, str]) -> None:
        self._start(HTTPStatus.OK, "application/x-ndjson")
        count, checked_at = query.get("count", "")[:9], time.monotonic()
        messages = self.server.page.watch(query.get("run", ""), int(count) if count.isdecimal() else 0)
        with closing(messages):
            for message in messages:
                if time.monotonic() > checked_at + _RECHECK_S:
                    checked_at = time.monotonic()
                    if not self.server.access.admits(cast(dict[str, str], self.headers)):
                        return
                self.wfile.write(json.dumps(message).encode() + b"\n")

    def _reply(self, status: HTTPStatus, message: Message) -> None:
        self._start(status, "application/json", json.dumps(message).encode())

    def _start(self, status: HTTPStatus, kind: str, body: bytes | None = None) -> None:
        self.send_response_only(status)
        length = {} if body is None else {"Content-Length": str(len(body))}
        for name, value in (_HEADERS | {"Content-Type": kind} | length).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body or b"")
