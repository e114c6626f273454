"""Puts the app together, and serves it on this machine to the one person who has its link."""

import logging
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from hmac import compare_digest
from pathlib import Path
from secrets import token_urlsafe
from tempfile import TemporaryDirectory

from flask import Flask, Response, abort, request
from waitress.server import TcpWSGIServer
from werkzeug.exceptions import Forbidden, HTTPException

from ...demo.register import EXAMPLE
from ...demo.world import World
from ...enrichment.corrections import CORRECTABLE
from ...errors import FirmyError
from ...export.correcting.records import StaleView
from ...languages import words_in
from ...messages import Message, message_of
from ...store.database import Store
from ..page import page
from . import changes, decisions, register, results, runs, starting
from .crawls import Crawls
from .uploads import MAX_UPLOAD_MEGABYTES, Uploads
from .workspace import Workspace, json_response

logger = logging.getLogger(__name__)

ADDRESS = "127.0.0.1"
THREADS = 8
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # the page states the rest of its policy itself
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # the key is in the address
    "X-Content-Type-Options": "nosniff",
}
WITHOUT_KEY = (
    "Otevřete celý odkaz, který vypsal příkaz `firmy ui`, i s klíčem.\n"
    "Open the whole link that `firmy ui` printed, with its key."
)


class ExclusiveServer(TcpWSGIServer):
    """A Waitress server that does not share its port."""

    def set_reuse_addr(self) -> None:
        """Sets SO_EXCLUSIVEADDRUSE on the socket where that option exists, and otherwise SO_REUSEADDR.

        On Windows, Waitress's SO_REUSEADDR would let it bind to a port that another program is using.
        """
        assert self.socket
        self.socket.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR), 1)


@contextmanager
def opened_app(location: str | None, port: int, demo: World | None) -> Iterator[tuple[str, Callable[[], None]]]:
    """Yields the app's link, and a function that serves it until Ctrl-C. On exit, stops the app's crawls.

    `location` is the store's path or URL. With `demo`, crawls go to the demo's invented sites.
    """
    with ExitStack() as stack:
        app, key = Flask(__name__, static_folder=None), token_urlsafe(24)
        server = _listen(app, port)
        host = f"{ADDRESS}:{server.getsockname()[1]}"
        _guard(app, host, key)
        store = stack.enter_context(closing(Store(location, create=True)))
        logs = stack.enter_context(TemporaryDirectory(prefix="firmy-", ignore_cleanup_errors=True))
        environment, settings = (demo.environment, demo.settings) if demo else (os.environ, {})
        crawls = stack.enter_context(closing(Crawls(store, Path(logs), environment, settings)))
        workspace = Workspace(store, crawls, Uploads(store), demo)
        workspace.uploads.remove_unused()
        _add_routes(app, workspace)
        yield f"http://{host}/?key={key}", server.run


def _listen(app: Flask, port: int) -> ExclusiveServer:
    """Returns a server that listens on the port, or on any free one if `port` is 0."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it would warn of each request that has to wait
    largest = MAX_UPLOAD_MEGABYTES * 1_000_000
    try:
        return ExclusiveServer(app, host=ADDRESS, port=port, threads=THREADS, max_request_body_size=largest)
    except OSError as error:
        raise FirmyError(f"port {port} cannot be used ({error.strerror}). Name another with --port.") from None


def _guard(app: Flask, host: str, key: str) -> None:
    """Makes the app refuse each request that lacks the secret `key`, or whose Host or Origin is not `host`.

    The key is a URL parameter, because a cookie would also be sent to every other port of this machine. Each response
    also gets the security HEADERS.
    """

    @app.before_request
    def refuse_strangers() -> None:
        if request.headers.get("Host") != host or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, f"This app answers only at http://{host}, and only to its own page.")
        if not compare_digest(request.args.get("key", "").encode(), key.encode()):
            abort(403, WITHOUT_KEY)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response


def _add_routes(app: Flask, workspace: Workspace) -> None:
    """Adds the page at `/`, the routes under `/api`, and the handler of errors."""
    app.extensions["workspace"] = workspace
    for module in (starting, register, runs, results, decisions, changes):
        app.register_blueprint(module.routes, url_prefix="/api")
    codes, demo = words_in("en")["values"], workspace.demo
    settings = {
        "megabytes": MAX_UPLOAD_MEGABYTES,
        "correctable": {field: list(codes[field]) if field in codes else None for field in CORRECTABLE},
        "demo": demo and {"what": demo.what, "where": demo.where, "directory": demo.directory_url, "register": EXAMPLE},
    }
    app.add_url_rule("/", "page", lambda: "".join(page("app", settings)))
    app.register_error_handler(Exception, _error_response)


def _error_response(error: Exception) -> Response:
    """Returns any exception as a message that the page can show in either language."""
    if isinstance(error, Forbidden):  # the browser itself shows this one
        return Response(error.description, error.code, mimetype="text/plain")
    if isinstance(error, HTTPException):
        return json_response(Message("app.bad_request"), error.code or 400)
    message = message_of(error)
    if message.code == "general.failed":  # the page gets no details, so the terminal does
        logger.error("%s", error, exc_info=None if isinstance(error, FirmyError | OSError) else error)
    return json_response(message, 409 if isinstance(error, StaleView) else 400)
