"""Serves the invented directory and its companies' sites. As a proxy on loopback, it can give each a domain."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from ..vocabulary import vocabulary
from .directory import Premises, detail_page, list_page, render

DIRECTORY_URL = "http://katalog.example"
CATEGORY = "Remesla-a-sluzby"


@contextmanager
def serving() -> Iterator[str]:
    """Gives the proxy's URL."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 64  # all sites are asked for at once


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        url = urlsplit(self.path)
        site = vocabulary("sites", __package__).get((url.hostname or "").removeprefix("www."), {})
        if self.path.startswith(f"{DIRECTORY_URL}/"):
            self._send(_directory_page(self.path.removeprefix(DIRECTORY_URL)))
        elif url.path == "/robots.txt":
            self._send(site.get("robots"))
        elif "moved_to" in site:
            self.send_response(HTTPStatus.MOVED_PERMANENTLY)
            self.send_header("Location", site["moved_to"])
            self.end_headers()
        else:
            page = site.get("pages", {}).get(url.path)
            self._send(page and render("site.html", site=site, page=page), site.get("encoding", "utf-8"))

    def _send(self, text: str | None, encoding: str = "utf-8") -> None:
        body = (text or "").encode(encoding)
        self.send_response(HTTPStatus.OK if text else HTTPStatus.NOT_FOUND)
        self.send_header("Content-Type", f"text/html; charset={encoding}")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """The crawl reports its own progress."""


def _directory_page(path: str) -> str | None:
    entries = [Premises(**entry) for entry in vocabulary("directory", __package__)["entries"]]
    if path.partition("?")[0] == f"/{CATEGORY}":
        return list_page(DIRECTORY_URL, path, entries, len(entries))
    return next((detail_page(DIRECTORY_URL, entry, entries) for entry in entries if entry.path == path), None)
