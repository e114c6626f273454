"""What the app works on: the user's store and the real web, or the demo's own."""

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

RUN = "/runs/<int(max=2147483647):number>"

T = TypeVar("T")


@dataclass(slots=True)
class Workspace:
    store: Store
    crawls: Crawls
    uploads: Uploads
    demo: World | None

    def run(self, number: int) -> Run:
        return get_run(self.store, number)

    def turn_demo_to(self, week: int) -> None:
        """In its second week the invented web has changed, so that a repeated crawl has something to show."""
        if self.demo:
            self.demo.week = week


def workspace() -> Workspace:
    return current_app.extensions["workspace"]  # type: ignore[no-any-return]


def sent(name: str, kind: type[T]) -> T:
    """A value of the request's JSON."""
    body = request.get_json()
    value = body.get(name) if isinstance(body, dict) else None
    if not isinstance(value, kind):
        abort(400)
    return value


# The two kinds of answer that are not a small JSON object: JSON that is long or holds messages, and a file.


def as_json(value: object, status: int = 200) -> Response:
    """Unlike Flask's own, it words messages, keeps the order of the user's columns, and is quick."""
    return Response(page_json(value), status, mimetype="application/json")


def as_file(suffix: str, write: Callable[[Path], object]) -> Response:
    """Answers with the file that `write` makes. The page gives it its name."""
    with TemporaryDirectory(prefix="firmy-") as folder:
        write(path := Path(folder, f"download{suffix}"))
        return Response(path.read_bytes(), mimetype="application/octet-stream")
