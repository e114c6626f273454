"""Puts the app of `firmy ui` together, and serves it on this machine to the one person who has its link."""

import logging
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from hmac import compare_digest
from pathlib import Path
from secrets import token_urlsafe
from tempfile import TemporaryDirectory
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from flask.json.provider import DefaultJSONProvider
from waitress.server import TcpWSGIServer
from werkzeug.exceptions import Forbidden, HTTPException

from ..demo.world import EXAMPLES, World
from ..enrichment.corrections import CORRECTABLE
from ..errors import FirmyError
from ..export.correcting.records import StaleView
from ..languages import words_in
from ..messages import Message, message_of
from ..store.database import Store
from ..store.runs import get_run
from . import result_routes, run_routes, start_routes
from .page import page_html, page_json
from .uploads import remove_unused_uploads
from .workspace import Workspace

logger = logging.getLogger(__name__)

ADDRESS = "127.0.0.1"
THREADS = 8
MAX_UPLOAD_MEGABYTES = 20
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
        """Sets the socket to exclusive use on Windows, where SO_REUSEADDR would let two programs share the port."""
        assert self.socket
        self.socket.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR), 1)


class _PageJSON(DefaultJSONProvider):
    def dumps(self, obj: Any, **kwargs: Any) -> str:
        """Encodes a route's result as JSON in which each message for the user has its text in every language."""
        return page_json(obj).decode()


@contextmanager
def opened_app(location: str | None, port: int, demo: World | None) -> Iterator[tuple[str, Callable[[], None]]]:
    """Yields the app's link, and a function that serves the app until Ctrl-C. On exit, it stops the app's crawls.

    `location` is the store's path or URL. With `demo`, crawls go to the demo's invented sites.
    """
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # Waitress would warn of each queued request.
    app, key = Flask(__name__, static_folder=None), token_urlsafe(24)
    try:
        largest = MAX_UPLOAD_MEGABYTES * 1_000_000
        server = ExclusiveServer(app, host=ADDRESS, port=port, threads=THREADS, max_request_body_size=largest)
    except OSError as error:
        raise FirmyError(f"port {port} cannot be used ({error.strerror}). Name another with --port.") from None
    with (
        closing(Store(location, create=True)) as store,
        TemporaryDirectory(prefix="firmy-", ignore_cleanup_errors=True) as logs,
        closing(Workspace(store, Path(logs), demo)) as workspace,
    ):
        remove_unused_uploads(store)
        _add_routes(app, workspace, host := f"{ADDRESS}:{server.getsockname()[1]}", key)
        yield f"http://{host}/?key={key}", server.run


def _add_routes(app: Flask, workspace: Workspace, host: str, key: str) -> None:
    """Adds the page at `/`, the routes under `/api`, and a check that each request has this `host` and secret `key`."""
    app.json, app.extensions["workspace"] = _PageJSON(app), workspace
    for module in (start_routes, run_routes, result_routes):
        app.register_blueprint(module.routes)
    app.register_error_handler(Exception, _error_response)

    @app.before_request
    def refuse_strangers() -> None:
        """Refuses a request that lacks the secret key, or whose Host or Origin is not the app's own address."""
        if request.headers.get("Host") != host or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, f"This app answers only at http://{host}, and only to its own page.")
        # The key is a URL parameter, because a cookie would also be sent to every other port of this machine.
        if not compare_digest(request.args.get("key", "").encode(), key.encode()):
            abort(403, WITHOUT_KEY)

    @app.before_request
    def load_run() -> None:
        """Replaces the run's id in the route's arguments with the stored run, or raises if there is no such run."""
        if request.view_args and "run" in request.view_args:
            request.view_args["run"] = get_run(workspace.store, request.view_args["run"])

    @app.after_request
    def add_security_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.get("/")
    def app_page() -> str:
        """Returns the app's only HTML page, with the settings that its scripts need."""
        codes = words_in("en")["values"]
        correctable = {field: list(codes[field]) if field in codes else None for field in CORRECTABLE}
        settings = {"megabytes": MAX_UPLOAD_MEGABYTES, "correctable": correctable, "demo": workspace.demo and EXAMPLES}
        return "".join(page_html("app", settings))


def _error_response(error: Exception) -> tuple[Response, int]:
    """Returns any exception as a message that the page can show in either language, with its HTTP status."""
    if isinstance(error, Forbidden):  # The page has not loaded, so the browser shows this as plain text.
        return Response(error.description, mimetype="text/plain"), 403
    if isinstance(error, HTTPException):
        return jsonify(Message("app.bad_request")), error.code or 400
    message = message_of(error)
    if message.code == "general.failed":  # The page shows no details of such an error, so they are logged.
        logger.error("%s", error, exc_info=None if isinstance(error, FirmyError | OSError) else error)
    return jsonify(message), 409 if isinstance(error, StaleView) else 400
