"""A server of large files on loopback, which answers ranges and can be told to misbehave."""

import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class FileServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}  # by path
        self.modified = "Tue, 15 Dec 2026 08:00:00 GMT"
        self.ranges = []  # the first and the last byte of each range that was asked for
        self.fault = lambda first, last: None  # may give an HTTP status, "cut", "stall" or "whole"
        self.released = threading.Event()


@contextmanager
def serving_files():
    with FileServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.released.set()
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        """It is also a proxy for any host, whose files are its own."""
        fault, status = None, 200
        if asked := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            first, last = map(int, asked.groups())
            self.server.ranges.append((first, last))
            fault = self.server.fault(first, last)
        body = whole = self.server.files.get(unquote(urlsplit(self.path).path))
        if whole is None or isinstance(fault, int):
            self.send_error(fault or 404)
            return
        if asked and fault != "whole":
            status, body = 206, whole[first : last + 1]
        self.send_response(status)
        if status == 206:
            self.send_header("Content-Range", f"bytes {first}-{first + len(body) - 1}/{len(whole)}")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Last-Modified", self.server.modified)
        self.end_headers()
        if self.command == "GET":
            with suppress(ConnectionError):
                self.wfile.write(body[: len(body) // 2] if fault in ("cut", "stall") else body)
        if fault == "stall":
            self.server.released.wait()

    do_HEAD = do_GET

    def do_CONNECT(self):
        self.send_error(403, f"no tunnel to {self.path}")

    def log_message(self, *_):
        pass
