"""Puts the app together and serves it on this machine."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from secrets import token_urlsafe
from tempfile import TemporaryDirectory

from flask import Flask, Response
from waitress.server import BaseWSGIServer, create_server
from werkzeug.exceptions import HTTPException

from ...demo.register import EXAMPLE
from ...demo.world import World
from ...enrichment.corrections.values import CORRECTABLE
from ...errors import FirmyError
from ...languages import words_in
from ...store.database import Store
from ..page import page
from .crawls import Crawls
from .guard import guard
from .routes import changes, decisions, register, results, runs, starting
from .uploads import MEGABYTES, Uploads
from .workspace import Workspace

ADDRESS = "127.0.0.1"


@contextmanager
def opened_app(location: str | None, port: int, demo: World | None) -> Iterator[tuple[str, Callable[[], None]]]:
    """Gives the app's link, and a function that serves it until Ctrl-C. Leaving stops the crawls that it started."""
    with ExitStack() as stack:
        app, key = Flask(__name__, static_folder=None), token_urlsafe(24)
        server = _listening(app, port)
        host = f"{ADDRESS}:{server.getsockname()[1]}"
        guard(app, host, key)
        store = stack.enter_context(closing(Store(location, create=True)))
        logs = stack.enter_context(TemporaryDirectory(prefix="firmy-", ignore_cleanup_errors=True))
        environment, settings = (demo.environment, demo.settings) if demo else (os.environ, {})
        crawls = stack.enter_context(closing(Crawls(store, Path(logs), environment, settings)))
        workspace = Workspace(store, crawls, Uploads(store), demo)
        workspace.uploads.remove_unused()
        _add_routes(app, workspace)
        yield f"http://{host}/?key={key}", server.run


def _listening(app: Flask, port: int) -> BaseWSGIServer:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a request that has to wait is no news
    try:
        server = create_server(app, host=ADDRESS, port=port, threads=8, max_request_body_size=MEGABYTES * 1_000_000)
    except OSError as error:
        raise FirmyError(f"port {port} cannot be used ({error.strerror}). Name another with --port.") from None
    assert isinstance(server, BaseWSGIServer)  # there is one address
    return server


def _add_routes(app: Flask, workspace: Workspace) -> None:
    app.extensions["workspace"] = workspace
    for module in (starting, register, runs, results, decisions, changes):
        app.register_blueprint(module.routes, url_prefix="/api")
    codes, demo = words_in("en")["values"], workspace.demo
    settings = {
        "megabytes": MEGABYTES,
        "correctable": {field: list(codes[field]) if field in codes else None for field in CORRECTABLE},
        "demo": demo and {"what": demo.what, "where": demo.where, "directory": demo.directory_url, "register": EXAMPLE},
    }
    app.add_url_rule("/", "page", lambda: "".join(page("app", settings)))
    for kind in (FirmyError, OSError, HTTPException):
        app.register_error_handler(kind, _in_words)


def _in_words(error: Exception) -> Response:
    """As the command line would print it."""
    if isinstance(error, HTTPException):
        return Response(error.description, error.code, mimetype="text/plain")
    return Response(str(error), 400, mimetype="text/plain")
