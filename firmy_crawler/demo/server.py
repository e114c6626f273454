"""Serves the invented sites, directory and register. As a proxy on loopback, it can give each a domain."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from ..vocabulary import vocabulary
from .directory import Premises, detail_page, list_page, render
from .register import search_answer

DIRECTORY_URL = "http://katalog.example"
CATEGORY = "Remesla-a-sluzby"


class InventedWeb(ThreadingHTTPServer):
    request_queue_size = 64  # all sites are asked for at once
    week = 1

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}"

    def site(self, host: str) -> dict[str, Any]:
        is_gone = self.week > 1 and host in vocabulary("later", __package__)["gone"]
        return {} if is_gone else vocabulary("sites", __package__).get(host, {})

    def as_of_this_week(self, html: str) -> str:
        for old, new in vocabulary("later", __package__)["replaced"].items() if self.week > 1 else ():
            html = html.replace(old, new)
        return html


@contextmanager
def serving() -> Iterator[InventedWeb]:
    with InventedWeb(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    """It never forwards a request: a host that is not invented has no pages."""

    server: InventedWeb

    def do_POST(self) -> None:
        query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._send(json.dumps(search_answer(self.path, query)), kind="application/json")

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        site = self.server.site((url.hostname or "").removeprefix("www."))
        if self.path.startswith(f"{DIRECTORY_URL}/"):
            self._send(_directory_page(self.path.removeprefix(DIRECTORY_URL)))
        elif "/ekonomicke-subjekty" in url.path:
            found = search_answer(url.path, {"ico": [url.path.rpartition("/")[2]]})["ekonomickeSubjekty"]
            self._send(json.dumps(found[0]) if found else None, kind="application/json")
        elif url.path == "/robots.txt":
            self._send(site.get("robots"))
        elif "moved_to" in site:
            self.send_response(HTTPStatus.MOVED_PERMANENTLY)
            self.send_header("Location", site["moved_to"])
            self.end_headers()
        else:
            page = site.get("pages", {}).get(url.path)
            html = page and self.server.as_of_this_week(render("site.html", site=site, page=page))
            self._send(html, site.get("encoding", "utf-8"))

    def _send(self, text: str | None, encoding: str = "utf-8", kind: str = "text/html") -> None:
        body = (text or "").encode(encoding)
        self.send_response(HTTPStatus.OK if text else HTTPStatus.NOT_FOUND)
        self.send_header("Content-Type", f"{kind}; charset={encoding}")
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
