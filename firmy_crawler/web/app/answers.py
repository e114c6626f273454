"""The two kinds of answer that are not a small JSON object: JSON that is long or holds messages, and a file."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Response

from ..page import page_json


def as_json(value: object, status: int = 200) -> Response:
    """Unlike Flask's own, it words messages, keeps the order of the user's columns, and is quick."""
    return Response(page_json(value), status, mimetype="application/json")


def as_file(suffix: str, write: Callable[[Path], object]) -> Response:
    """Answers with the file that `write` makes. The page gives it its name."""
    with TemporaryDirectory(prefix="firmy-") as folder:
        write(path := Path(folder, f"download{suffix}"))
        return Response(path.read_bytes(), mimetype="application/octet-stream")
