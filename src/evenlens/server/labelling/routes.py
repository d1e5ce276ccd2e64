"""The server of the page that `label` and `prove` share: its files, the pictures on offer, and the answers."""

import hmac
import os
import re
import signal
import socketserver
import sys
import threading
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qs

import msgspec

from evenlens.errors import InputError
from evenlens.workflows.search.asking.files import page_token
from evenlens.workflows.search.asking.session import Session

_FILES = {
    "/": ("page.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_LONGEST_BODY = 2**16
_PORTS, _PORTS_TRIED = range(20_000, 32_000), 20  # below those that systems hand out
LOOPBACK = "127.0.0.1"
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class _Message:
    tab: str
    key: str = ""
    column: str = ""
    label: str = ""


class LabellingServer(ThreadingHTTPServer):
    """Listens on loopback from the moment it is made. Its address holds a token, which keeps other accounts out."""

    allow_reuse_address = sys.platform != "win32"  # there it would let two servers share a port

    def __init__(self, session: Session, port: int) -> None:
        self.session, self.token = session, page_token(session.task.path)
        first = _PORTS[zlib.crc32(os.fsencode(session.task.path)) % len(_PORTS)]
        for tried in [port] if port else [*range(first, first + _PORTS_TRIED), 0]:
            try:
                super().__init__((LOOPBACK, tried), _Handler)
                return
            except OSError as error:
                reason = error.strerror
        raise InputError(f"Can't listen on port {port}: {reason}. Choose another with --port.")

    def ask(self) -> None:
        """Serve until the task is decided or the user stops it."""
        is_main = threading.current_thread() is threading.main_thread()
        stops = (signal.SIGINT, signal.SIGTERM) if is_main else ()
        handlers = {stop: signal.signal(stop, signal.default_int_handler) for stop in stops}
        try:
            with suppress(KeyboardInterrupt):
                print(f"Open {self.url} to answer. Each answer is saved at once; press Ctrl+C to stop.", flush=True)
                self.serve_forever(0.1)
        finally:
            for stop, handler in handlers.items():
                signal.signal(stop, handler)

    def server_bind(self) -> None:
        """Without HTTPServer's look-up of its own name, which can take long with no network."""
        socketserver.TCPServer.server_bind(self)

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.server_address[1]}/?token={self.token}"


class _Handler(BaseHTTPRequestHandler):
    server: LabellingServer
    timeout = 60

    def handle(self) -> None:
        with suppress(ConnectionError):  # a tab was closed
            super().handle()

    def parse_request(self) -> bool:
        if not super().parse_request():
            return False
        self.path, _, query = self.path.partition("?")
        token = parse_qs(query).get("token", [""])[0].encode(errors="replace")
        allowed = self.path in ("/page.css", "/page.js") or hmac.compare_digest(token, self.server.token.encode())
        if not (allowed := allowed and is_local({name.lower(): value for name, value in self.headers.items()})):
            self._refuse(HTTPStatus.FORBIDDEN, "Open the whole address that evenlens printed, on its own computer.")
        return allowed

    def do_GET(self) -> None:
        if self.path in _FILES:
            name, kind = _FILES[self.path]
            return self._send((files(__package__) / name).read_bytes(), f"{kind}; charset=utf-8")
        folder, _, key = self.path.rpartition("/")
        if folder == "/pictures" and (jpeg := self.server.session.pictures.jpeg(key)):
            return self._send(jpeg, "image/jpeg")
        self._refuse(HTTPStatus.NOT_FOUND, "There is no such page or picture.")

    def do_POST(self) -> None:
        session = self.server.session
        if self.path not in ("/show", "/answer", "/undo"):
            return self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")
        if (sent := self._message()) is None:
            return self._refuse(HTTPStatus.BAD_REQUEST, "Send a short JSON object with the name of a tab.")
        try:
            if self.path == "/answer":
                view = session.answer(sent.tab, sent.key, sent.column, sent.label)
            else:
                view = session.undo(sent.tab) if self.path == "/undo" else session.show(sent.tab)
        except InputError as error:
            return self._refuse(HTTPStatus.CONFLICT, str(error))
        self._send(msgspec.json.encode(view), "application/json")
        if view["status"].decided:
            self.server.shutdown()

    def log_message(self, *_: Any, **__: Any) -> None:
        """A line for each key pressed would bury the page's address."""

    def _message(self) -> _Message | None:
        with suppress(ValueError, RecursionError, msgspec.DecodeError):
            size = int(self.headers.get("Content-Length", ""))
            if 0 <= size <= _LONGEST_BODY and self.headers.get_content_type() == "application/json":
                return msgspec.json.decode(self.rfile.read(size), type=_Message)
        return None

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self._send(reason.encode(errors="replace"), "text/plain; charset=utf-8", status)

    def _send(self, content: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(status)
        for name, value in {**_HEADERS, "Content-Type": kind, "Content-Length": str(len(content))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)


def is_local(headers: Mapping[str, str]) -> bool:
    """Whether a request, by its headers in lower case, comes from this server's page, a link to it, or no browser.

    Another name in Host means that a site has pointed its own name at this computer. The port may be any, as it is
    through an SSH tunnel.
    """
    host = headers.get("host", "")
    follows_link = headers.get("sec-fetch-dest") == "document"
    return (
        _LOCAL_HOST.fullmatch(host) is not None
        and headers.get("origin") in (None, f"http://{host}")
        and (headers.get("sec-fetch-site") in (None, "none", "same-origin") or follows_link)
    )
