"""Keeps the lists that were dropped on the app, since continuing or repeating a run reads its list again."""

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from werkzeug.utils import secure_filename

from ...errors import FirmyError
from ...export.staging import ABANDONED_SECONDS, staged
from ...store.database import Store
from ...store.runs import list_runs

MEGABYTES = 20
LONGEST_NAME = 100

_UPLOAD = re.compile(r"[0-9a-f]{16}")


def safe_name(name: str) -> str:
    return secure_filename(name[-LONGEST_NAME:]) or "list"


@contextmanager
def by_name(path: Path) -> Iterator[Path]:
    """Errors speak of the file that the user chose, and not of where its copy lies."""
    try:
        yield path
    except FirmyError as error:
        raise FirmyError(str(error).replace(str(path), path.name)) from None


class Uploads:
    """Each lies alone in a folder that is named after its content. That name is all that the browser knows."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._folder = Path(f"{store.path or 'firmy'}-lists").absolute()

    def add(self, name: str, content: bytes) -> str:
        name = safe_name(name)
        upload = sha256(name.encode() + b"/" + content).hexdigest()[:16]
        with staged(self._folder / upload / name) as file:
            file.write(content)
        return upload

    def path(self, upload: str) -> Path:
        found = sorted((self._folder / upload).glob("[!.]*")) if _UPLOAD.fullmatch(upload) else []
        if not found:
            raise FirmyError("the list is no longer here; choose its file again")
        return found[0]

    def remove_unused(self) -> None:
        """Those that were never crawled, or whose runs have been pruned."""
        used = {Path(value).parent.name for run in list_runs(self._store) for value in run.arguments.values()}
        for folder in self._folder.glob("*"):
            is_old = time.time() - folder.stat().st_mtime > ABANDONED_SECONDS
            if _UPLOAD.fullmatch(folder.name) and folder.name not in used and is_old:
                shutil.rmtree(folder, ignore_errors=True)
