"""Keeps the lists that were dropped on the app, since continuing or repeating a run reads its list again."""

import re
import shutil
import time
import unicodedata
from hashlib import sha256
from pathlib import Path

from ...errors import FirmyError
from ...export.staging import ABANDONED_SECONDS, staged
from ...messages import Message
from ...store.database import Store
from ...store.runs import list_runs

MAX_UPLOAD_MEGABYTES = 20
LONGEST_NAME = 150  # bytes

_UPLOAD_ID = re.compile(r"[0-9a-f]{16}")
_FORBIDDEN = re.compile(r'[\x00-\x1f<>:"|?*]|^(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$))', re.IGNORECASE)


def safe_name(name: str) -> str:
    """Returns the file's own name, with its diacritics, and without a folder or anything that Windows forbids."""
    last_part = re.split(r"[/\\]", unicodedata.normalize("NFC", name))[-1]
    shortened = last_part.encode()[-LONGEST_NAME:].decode(errors="ignore")
    return _FORBIDDEN.sub("_", shortened.strip(". ")) or "list"


class Uploads:
    """The uploaded lists. Each has a folder of its own, named by a hash that the browser uses as the upload's id."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._folder = Path(f"{store.path or 'firmy'}-lists").absolute()

    def add(self, name: str, content: bytes) -> str:
        """Saves a file, and returns its upload id."""
        name = safe_name(name)
        upload = sha256(name.encode() + b"/" + content).hexdigest()[:16]
        with staged(self._folder / upload / name) as file:
            file.write(content)
        return upload

    def path(self, upload: str) -> Path:
        """Returns the path of the file that has this upload id."""
        found = sorted((self._folder / upload).glob("[!.]*")) if _UPLOAD_ID.fullmatch(upload) else []
        if not found:
            raise FirmyError(Message("app.list_gone"))
        return found[0]

    def remove_unused(self) -> None:
        """Removes the old uploads that no stored run uses."""
        used = {Path(value).parent.name for run in list_runs(self._store) for value in run.arguments.values()}
        for folder in self._folder.glob("*"):
            is_old = time.time() - folder.stat().st_mtime > ABANDONED_SECONDS
            if _UPLOAD_ID.fullmatch(folder.name) and folder.name not in used and is_old:
                shutil.rmtree(folder, ignore_errors=True)
