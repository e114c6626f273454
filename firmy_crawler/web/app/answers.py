"""The two kinds of answer that are not a small JSON object: long JSON, and a file."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
from flask import Response


def as_json(value: object) -> Response:
    """Unlike Flask's own, it keeps the order of keys, which is that of the user's columns, and is quick."""
    return Response(orjson.dumps(value), mimetype="application/json")


def as_file(suffix: str, write: Callable[[Path], object]) -> Response:
    """The page names it."""
    with TemporaryDirectory(prefix="firmy-") as folder:
        write(path := Path(folder, f"download{suffix}"))
        return Response(path.read_bytes(), mimetype="application/octet-stream")
