"""What all routes share: the store and crawls that the app works on, and helpers for requests and responses."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from flask import Response, abort, current_app, request

from ...demo.world import World
from ...store.database import Store
from ...store.runs import Run, get_run
from ..page import page_json
from .crawls import Crawls
from .uploads import Uploads

RUN_PATH = "/runs/<int(max=2147483647):number>"

T = TypeVar("T")


@dataclass(slots=True)
class Workspace:
    """The store, crawls and uploaded lists of one running app. `demo` is set if it crawls the invented web."""

    store: Store
    crawls: Crawls
    uploads: Uploads
    demo: World | None

    def run(self, number: int) -> Run:
        """Returns the stored run with this id."""
        return get_run(self.store, number)

    def set_demo_week(self, week: int) -> None:
        """Sets which week the demo's invented sites show, if this is the demo. In week 2 a few have changed."""
        if self.demo:
            self.demo.week = week


def workspace() -> Workspace:
    """Returns the workspace of the app that is handling the current request."""
    return current_app.extensions["workspace"]  # type: ignore[no-any-return]


def posted(name: str, kind: type[T]) -> T:
    """Returns a value of the request's JSON body. A value that is missing or of another type gets status 400."""
    body = request.get_json()
    value = body.get(name) if isinstance(body, dict) else None
    if not isinstance(value, kind):
        abort(400)
    return value


def json_response(value: object, status: int = 200) -> Response:
    """Returns JSON that, unlike Flask's own, has each message in both languages and keeps the order of keys."""
    return Response(page_json(value), status, mimetype="application/json")


def file_response(suffix: str, write: Callable[[Path], object]) -> Response:
    """Calls `write` with a temporary path that ends in `suffix`, and returns the written file as a response.

    The response has no file name, because the page's script names the download.
    """
    with TemporaryDirectory(prefix="firmy-") as folder:
        write(path := Path(folder, f"download{suffix}"))
        return Response(path.read_bytes(), mimetype="application/octet-stream")
