"""An invented web on loopback. It answers as a proxy for any host that was added, and directly for `*.localhost`."""

import socket
import ssl
import tempfile
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from urllib.parse import unquote, urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


@dataclass
class Reply:
    """A body that is an iterable of bytes is sent piece by piece, with no length."""

    body: str | bytes | Iterable[bytes] = ""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Raw:
    """An answer that is sent as it is, head and all. The server then closes, unless it `lingers`."""

    data: bytes
    lingers: bool = False


def redirect(location, status=301):
    return Reply(status=status, headers={"Location": location})


@dataclass
class Seen:
    scheme: str
    host: str  # without the port
    path: str  # with the query
    headers: dict[str, str]
    at: float

    @property
    def url(self):
        return f"{self.scheme}://{self.host}{self.path}"


class Web:
    def __init__(self):
        self.requests = []
        self.tunnels = []  # the host and the headers of each CONNECT
        self.down = False  # while set, every connection is dropped
        self.before_reply = lambda seen: None
        self._sites = {}
        self._certificates = {}
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.web = self
        self.port = self._server.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        self._thread = threading.Thread(target=self._server.serve_until_stopped, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.down = True
        self._server.is_stopped = True
        socket.create_connection(self._server.server_address).close()  # wakes the thread that waits for a connection
        self._thread.join()
        self._server.server_close()

    def add(self, host, pages, schemes=("http", "https"), certificate_for=None, common_name=None):
        """`pages` maps a path to HTML, a Reply, or a function from Seen to either. It may be such a function itself."""
        self._sites.update({(scheme, host): pages for scheme in schemes})
        self._certificates[host] = (None, common_name) if common_name else (certificate_for or host, "test")

    def paths(self, host):
        return [seen.path for seen in self.requests if seen.host == host]

    def answer_slowly(self, seconds):
        """Returns a list that gets, for each request, how many were then being answered."""
        busy, counts = [], []

        def wait(seen):
            busy.append(seen)
            counts.append(len(busy))
            time.sleep(seconds)
            busy.remove(seen)

        self.before_reply = wait
        return counts

    def reply(self, seen):
        self.requests.append(seen)
        self.before_reply(seen)
        pages = self._sites.get((seen.scheme, seen.host))
        if pages is None:
            return Reply(status=502)
        reply = pages if callable(pages) else pages.get(seen.path, pages.get(unquote(seen.path)))
        reply = reply(seen) if callable(reply) else reply
        return Reply(status=404) if reply is None else Reply(reply) if isinstance(reply, str) else reply


class _Server(ThreadingTCPServer):
    request_queue_size = 512
    daemon_threads = True
    is_stopped = False

    def serve_until_stopped(self):
        """Unlike `serve_forever`, this does not poll, so it costs nothing while idle and stops at once."""
        while not self.is_stopped:
            self.handle_request()

    def handle_error(self, *_):
        """The crawler hangs up on purpose, and is killed on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    scheme = "http"

    def handle(self):
        if self.rfile.peek(1)[:1] != b"\x16":  # TLS is served only inside a tunnel
            super().handle()

    def do_CONNECT(self):
        web, host = self.server.web, self.path.rpartition(":")[0]
        web.tunnels.append((host, dict(self.headers)))
        self.close_connection = web.down or ("https", host) not in web._sites
        self.send_response(502 if self.close_connection else 200)
        self.end_headers()
        if not self.close_connection:
            self.request = _tls(*web._certificates[host]).wrap_socket(self.connection, server_side=True)
            self.scheme = "https"
            self.setup()

    def do_GET(self):
        web = self.server.web
        path = self.path if self.path.startswith("/") else "/" + self.path.split("/", 3)[3]
        seen = Seen(
            self.scheme, urlsplit("//" + self.headers["Host"]).hostname, path, dict(self.headers), time.monotonic()
        )
        reply = None if web.down else web.reply(seen)
        if web.down:
            self.close_connection = True
            return
        if isinstance(reply, Raw):
            self.wfile.write(reply.data)
            self.close_connection = not reply.lingers
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        framing = {"Content-Length": str(len(body))} if isinstance(body, bytes) else {"Connection": "close"}
        self.send_response(reply.status)
        for name, value in {"Content-Type": "text/html; charset=utf-8", **framing, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [body] if isinstance(body, bytes) else body:
            self.wfile.write(piece)

    def finish(self):
        with suppress(OSError):
            super().finish()
        if self.scheme == "https":
            self.connection.close()

    def log_message(self, *_):
        pass


@cache
def _tls(host, common_name):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, common_name)])
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
    if host:
        builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "server.pem")
        file.write_bytes(secret + builder.sign(key, hashes.SHA256()).public_bytes(pem))
        context.load_cert_chain(file)
    return context
